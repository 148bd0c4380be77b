// Whether conversations are reaching the palace.

import { el } from "../dom.js";
import { status } from "../palace.js";
import { advice, empty, heading, problem } from "../parts.js";
import { ago, instant } from "../words.js";

export default function () {
  const { waiting = 0, failed = 0, oldest, blocked, failures = [], last_heard = {} } = status.capture ?? {};
  const hosts = Object.entries(last_heard).sort(([, a], [, b]) => b.localeCompare(a));
  const when = (at) => el("time.end.muted", { datetime: at, title: instant(at) }, ago(at));
  const failure = ({ host, at, reason }) =>
    el("li", el("p.row", el("strong", host), when(at)), advice(reason));
  return [
    heading("Capture", "Whether your conversations are reaching the palace."),
    el(
      "div.tiles",
      tile(
        waiting,
        "waiting to be filed",
        oldest ? `The oldest came ${ago(oldest)}.` : "The queue is empty.",
        blocked && "warn",
      ),
      tile(
        failed,
        "failed",
        failed ? "`mempalace doctor` says what to do." : "Nothing was set aside.",
        failed && "bad",
      ),
      tile(
        status.vectors.pending,
        "passages without a vector",
        "Keywords find them meanwhile.",
        status.vectors.problem && "warn",
      ),
    ),
    [blocked, status.vectors.problem].filter(Boolean).map((message) => problem({ message })),
    failures.length && [el("h2", "Latest failures"), el("ul.card.lines", failures.map(failure))],
    hosts.length
      ? [
          el("h2", "Last heard from"),
          el(
            "ul.card.lines",
            hosts.map(([host, at]) => el("li.row", el("strong", host), when(at))),
          ),
        ]
      : empty(
          "No host has been heard from",
          "Run `mempalace init` to connect your agents, then finish a turn in one.",
        ),
  ];
}

function tile(number, label, remark, tone) {
  return el(
    "section.card",
    el("p", el(tone ? `strong.${tone}` : "strong", number.toLocaleString("en")), ` ${label}`),
    el("div.muted.small", advice(remark)),
  );
}
