// Whether conversations are reaching the palace, and whether it is backed up.

import { el } from "../dom.js";
import { backupState, captureState } from "../health.js";
import { status } from "../palace.js";
import { advice, heading, panel } from "../parts.js";
import { ago, counted, instant } from "../words.js";

export default function () {
  const { failed, failures = [], last_heard } = status.capture;
  const hosts = Object.entries(last_heard).sort(([, a], [, b]) => b.localeCompare(a));
  const host = (name, at) =>
    el("p.row", el("strong", name), el("time.end.muted.small", { title: instant(at) }, ago(at)));
  const failure = ({ host: name, at, reason }) => el("li", host(name, at), advice(reason));
  const extent =
    failed > failures.length && `The latest ${failures.length} of ${failed.toLocaleString("en")}`;
  return [
    heading("Health", "Whether your conversations are reaching the palace, and whether it is safe."),
    el("div.tiles", capture(), backups(), index()),
    failed && panel("What failed", extent, el("ul.lines", failures.map(failure))),
    hosts.length &&
      panel(
        "Last heard from",
        null,
        el(
          "ul.lines",
          hosts.map((one) => el("li", host(...one))),
        ),
      ),
  ];
}

function capture() {
  const { waiting, failed, oldest, blocked, last_heard } = status.capture;
  const isUnheard = !status.only_wings && !Object.keys(last_heard).length;
  return tile("Capture", captureState(), [
    waiting && `${counted(waiting, "turn")} waiting${oldest ? `, the oldest from ${ago(oldest)}` : ""}.`,
    blocked,
    failed && "To try them again: `mempalace hook drain --retry`",
    !status.capturing && "To go on: `mempalace hook resume`",
    isUnheard && "To connect your agents: `mempalace init`",
  ]);
}

function backups() {
  const { message, problem, on } = status.backups ?? {};
  return tile("Backups", backupState(), [
    message,
    problem && "To try again: `mempalace doctor --fix`",
    on === false && "To make one yourself: `mempalace backup FILE`",
  ]);
}

function index() {
  const { pending, problem } = status.vectors;
  if (!pending && !problem) return tile("Search", ["good", "Everything can be found by meaning."], []);
  const state = `${counted(pending, "passage")} can be found only by keywords for now.`;
  return tile("Search", [problem ? "warn" : "muted", state], [problem]);
}

function tile(title, [tone, state], remarks) {
  const lines = remarks.filter(Boolean).map((remark) => advice(remark, "p.muted.small"));
  return panel(title, null, el("p", el(`span.light.${tone}`), state), lines);
}
