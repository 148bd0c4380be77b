// Calling the palace's operations, and what every page needs to know about it.

/** Moves the token out of the address. Storage is per port, so only this viewer's tabs can read it. */
export function takeToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return;
  localStorage.setItem("token", token);
  history.replaceState(null, "", "#/calendar");
}

export async function call(operation, args = {}) {
  const response = await fetch(`api/${operation}`, {
    method: "POST",
    headers: { Authorization: `Bearer ${localStorage.getItem("token")}`, "Content-Type": "application/json" },
    body: JSON.stringify(args),
  }).catch(() => {
    throw failure(
      "The viewer has stopped.",
      "Run `mempalace ui` again, and open the address that it prints.",
    );
  });
  const result = await response.json();
  if (!response.ok) throw failure(result.error, result.hint);
  return result;
}

/** The result of `status`, as it was when this page opened. */
export let status;

export async function refreshStatus() {
  status = await call("status");
}

function failure(message, hint) {
  return Object.assign(new Error(message), { hint });
}
