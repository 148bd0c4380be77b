// Calling the palace's operations, and what every page needs to know about it.

/** Moves the token out of the address. Storage is per port, so only this viewer's tabs can read it. */
export function takeToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return;
  localStorage.setItem("token", token);
  history.replaceState(history.state, "", "#/today");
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

/** The results of `status` and `this_machine` as one, and the number of proposed pins, as last heard. */
export let status, proposals;
/** It differs whenever a page might. */
export let pulse;

export async function refreshStatus() {
  const [palace, machine, proposed, lastWrite] = await Promise.all([
    call("status"),
    call("this_machine"),
    call("list_pins", { by: "rule", in_force: true, limit: 1 }),
    call("list_writes", { limit: 1 }),
  ]);
  [status, proposals] = [{ ...palace, ...machine }, proposed.total];
  // Time alone ends a day, or a claim on a task.
  pulse = JSON.stringify([status, proposals, lastWrite, Math.floor(Date.now() / 60_000)]);
  dispatchEvent(new Event("statuschange"));
}

export function failure(message, hint) {
  return Object.assign(new Error(message), { hint });
}
