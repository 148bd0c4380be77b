// Buttons that change memory, and the notice that says what came of one.

import { el, fill } from "./dom.js";
import { refresh } from "./live.js";
import { refreshStatus, status } from "./palace.js";
import { problem } from "./parts.js";

const NOTICE_PAUSE = 15_000;
const notice = document.getElementById("notice");
let timer;

/** Nothing, in a read-only viewer. `work` may give the words of a notice, and a button that takes it back. */
export function action(words, work, selector = "button.quiet", attributes = {}) {
  const onclick = async () => {
    // Not `disabled`, which would drop the keyboard's focus.
    if (button.ariaDisabled) return;
    button.ariaDisabled = "true";
    await perform(work);
    button.ariaDisabled = null;
  };
  const button = el(selector, { type: "button", onclick, ...attributes }, words);
  return !status.read_only && button;
}

export async function perform(work) {
  try {
    const outcome = await work();
    if (!outcome) return;
    await refreshStatus();
    await refresh();
    tell(outcome);
  } catch (error) {
    tell(problem(error));
  }
}

export function undo(work) {
  return action("Undo", work, "button.quiet.undo", { "aria-keyshortcuts": "u" });
}

export function undoLast() {
  notice.querySelector(".undo")?.click();
}

export function dismissNotice() {
  clearTimeout(timer);
  fill(notice);
}

function tell(content) {
  const fade = () => {
    if (notice.matches(":hover, :focus-within")) timer = setTimeout(fade, NOTICE_PAUSE);
    else dismissNotice();
  };
  dismissNotice();
  fill(notice, content, el("button.quiet", { onclick: dismissNotice, "aria-label": "Dismiss" }, "×"));
  timer = setTimeout(fade, NOTICE_PAUSE);
}
