// What waits for a person's word: proposed pins, and the runs of tidy.

import { action } from "../actions.js";
import { confirm } from "../dialogs.js";
import { el, href, link } from "../dom.js";
import { paged } from "../lists.js";
import { call } from "../palace.js";
import { advice, empty, heading, panel } from "../parts.js";
import { pinLine } from "../pins.js";
import { counted, instant } from "../words.js";

const AT_ONCE = 20;
const TABS = {
  "": "All",
  rule: "Rules",
  todo: "To-dos",
  event: "Appointments",
  fact: "Facts",
  done: "Finished",
};

export default async function ({ kind = "", run }) {
  const { runs, waiting } = await call("list_tidy_runs", { limit: 100 });
  if (run) return oneRun(runs.find((one) => one.run === run));
  const tab = ([value, words]) =>
    el("a", { href: href("review", { kind: value }), "aria-current": value === kind }, words);
  const unread =
    waiting &&
    `No model has read ${counted(waiting, "drawer")} yet. Ask your agent to tidy, or run \`mempalace tidy\``;
  const proposed = await pinList({ by: "rule", in_force: true, kind }, "Nothing is proposed.");
  const runLines = runs.length ? el("ul.lines", runs.map(runLine)) : el("p.muted", "None yet.");
  return [
    heading("Review", "What was guessed from your words, and what a model made of them."),
    el(
      "div.columns.uneven",
      panel(
        "Proposed",
        null,
        el("nav.tabs.small", { "aria-label": "Kinds" }, Object.entries(TABS).map(tab)),
        proposed,
      ),
      panel("Tidy runs", null, runLines, unread && advice(unread, "p.muted.small")),
    ),
  ];
}

async function pinList(asked, none) {
  const list = el("ul.lines");
  const lines = await paged("pins", list, async (offset) => {
    const { pins, total } = await call("list_pins", { ...asked, offset, limit: AT_ONCE });
    return { items: pins.map((pin) => pinLine(pin, { isMixed: true })), left: total - offset - pins.length };
  });
  return list.children.length ? lines : el("p.muted", none);
}

const extent = ({ drawers, pins }) => `${counted(drawers, "drawer")} read, ${counted(pins, "pin")}`;

function runLine(run) {
  return el(
    "li",
    el("p", link(instant(run.ended), "review", { run: run.run })),
    el("p.muted.small", extent(run)),
  );
}

async function oneRun(found) {
  const back = link("Back to Review", "review");
  if (!found)
    return [heading("A tidy run", back), empty("This run is gone", "It was undone, or its drawers were.")];
  const { run } = found;
  const undoRun = async () => {
    const detail =
      "Its pins go, apart from those that you confirmed. Its drawers stay, and wait to be read again.";
    if (!(await confirm("Undo this run?", detail, "Keep it", "Undo the run"))) return;
    const { pins } = await call("undo_tidy", { run });
    return `Removed ${counted(pins, "pin")}.`;
  };
  return [
    heading(
      `The tidy of ${instant(found.ended)}`,
      [`${extent(found)} · `, back],
      action("Undo this run…", undoRun, "button"),
    ),
    panel("Its pins", null, await pinList({ run }, "None is left to review.")),
  ];
}
