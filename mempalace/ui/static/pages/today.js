// What is true now: the agenda, the standing rules, what changed, the latest sessions, and whether all is well.

import { el, href, link } from "../dom.js";
import { backupState, captureState } from "../health.js";
import { folded } from "../lists.js";
import { liveForm } from "../live.js";
import { call, status } from "../palace.js";
import { heading, nothingFiled, panel, wingField, wingLabel } from "../parts.js";
import { pinLine } from "../pins.js";
import { quotationLine } from "../quotations.js";
import { counted, fullDay, shortened, today } from "../words.js";
import { sessionLine } from "./sessions.js";

const AT_ONCE = 5;
const DAYS_AHEAD = 30;
const MOST_CHARACTERS = 20_000;

export default async function ({ wing }) {
  const subtitle = "What is open, what holds, and what changed.";
  if (!status.total_drawers) return [heading(fullDay(today()), subtitle), health(), nothingFiled()];
  const [form, answers] = await liveForm("today", wingField(wing), answer);
  return [heading(fullDay(today()), subtitle, form), answers];
}

async function answer({ wing }) {
  const [agenda, { rules, unlisted }, { changes }, { sessions }] = await Promise.all([
    call("agenda", { wing, days: DAYS_AHEAD, budget: MOST_CHARACTERS }),
    standingRules(wing),
    call("list_changes", { wing, limit: 20 }),
    call("sessions", { wing, limit: 3 }),
  ]);
  const list = async (title, entries, show, none, more) => {
    const lines = entries.length
      ? await folded(title, el("ul.lines"), entries, show, AT_ONCE)
      : el("p.muted", none);
    return panel(title, entries.length && more, lines);
  };
  const leftOut = (count) => count && `${counted(count, "more item")}: choose a wing`;
  const panels = await Promise.all([
    list(
      "To do",
      agenda.open,
      (item) => pinLine({ ...item, kind: "todo" }),
      "Nothing is open.",
      leftOut(agenda.left_out),
    ),
    list(
      "Coming up",
      agenda.upcoming,
      (item) => pinLine({ ...item, kind: "event" }),
      `Nothing in the next ${DAYS_AHEAD} days.`,
    ),
    list(
      "Standing rules",
      rules,
      (rule) => pinLine(rule),
      "None yet. Tell an agent what it should always or never do.",
      leftOut(unlisted),
    ),
    list("Changed lately", changes, change, "No change is known."),
    list(
      "Recent sessions",
      sessions,
      sessionLine,
      "No session has been captured.",
      link("All sessions", "sessions", { wing }),
    ),
  ]);
  return [health(), el("div.columns", el("div.stack", panels.slice(0, 3)), el("div.stack", panels.slice(3)))];
}

/** A wing's own, and those that hold everywhere. The confirmed come first. */
async function standingRules(wing) {
  const rulesOf = (wing) => call("list_pins", { wing, kind: "rule", in_force: true, limit: 100 });
  const [own, all] = await Promise.all([rulesOf(wing), wing && rulesOf()]);
  const others = wing ? all.pins.filter((pin) => pin.everywhere && pin.wing !== wing) : [];
  const rules = [...own.pins, ...others].sort((a, b) => (a.by === "rule") - (b.by === "rule"));
  return { rules, unlisted: own.total - own.pins.length };
}

function change(news) {
  const { wing, was, topic, entity } = news;
  const more = entity ? link("Facts", "facts", { entity }) : link("History", "history", { topic, wing });
  const line = quotationLine(news, {
    remark: was ? ["Before: ", el("bdi", shortened(was))] : "This no longer holds.",
    details: [wing && wingLabel(wing), el("span.end", more)],
  });
  line.classList.toggle("ended", !was);
  return line;
}

function health() {
  const line = ([tone, words]) => el("a", { href: href("capture") }, el(`span.light.${tone}`), words);
  return el("div.row.health.small", line(captureState()), line(backupState()));
}
