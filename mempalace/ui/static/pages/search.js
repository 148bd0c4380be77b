// Search as you type, showing its working.

import { el, link } from "../dom.js";
import { drawerLink, place, quotationList } from "../drawers.js";
import { call } from "../palace.js";
import { advice, asOfField, empty, heading, liveForm, mainField, wingField } from "../parts.js";
import { counted, daySpan, shortDay, spaced, value } from "../words.js";

const VERDICTS = {
  strong: ["Strong evidence", "good"],
  weak: ["Weak evidence", "warn"],
  none: ["No evidence", "bad"],
};

export default async function ({ query, wing, as_of }) {
  const fields = [
    mainField("Question", "query", query, "What happened last Tuesday?"),
    wingField(wing),
    asOfField(as_of),
  ];
  return [heading("Search", "What your agents get when they ask."), await liveForm("search", fields, answer)];
}

async function answer(asked) {
  if (!asked.query.trim()) {
    return empty(
      "Ask in your own words",
      "A date in the question leads to that day, as in `what did we decide on March 3` or `last week`.",
      "“As of” hides everything after a day, to show what was known then.",
    );
  }
  const found = await call("search", { ...asked, limit: 10, explain: true });
  const [verdict, tone] = VERDICTS[found.evidence];
  const told = found.hint && `An agent is told: “${found.hint}”`;
  const largest = Math.max(...found.results.flatMap((hit) => Object.values(hit.explain ?? {}).map(Math.abs)));
  return [
    el(
      "div.row",
      { role: "status" },
      el(`span.badge.${tone}`, verdict),
      found.dates_read && el("span.muted", found.dates_read),
      asked.as_of && el("span.muted", `Nothing after ${shortDay(asked.as_of)} is seen.`),
    ),
    found.results.length ? told && advice(told) : empty("Your memory does not say", told),
    found.facts?.length && el("ul.card.lines", { "aria-label": "Facts" }, found.facts.map(fact)),
    el(
      "ol.stack",
      found.results.map((hit) => hitCard(hit, asked, largest)),
    ),
  ];
}

function fact({ subject, predicate, object }) {
  return el("li", link(subject, "facts", { entity: subject }), ` ${spaced(predicate)} `, el("bdi", object));
}

function hitCard(hit, { query, wing, as_of }, largest) {
  const { also_on } = hit;
  const change = ({ values, quote, drawer_id, date }) => [
    drawerLink(values?.length ? value(values) : `“${quote}”`, drawer_id),
    ` on ${shortDay(date)}`,
  ];
  const note = (revised) =>
    el(
      "p.row.revised",
      el(
        "span",
        `${revised.was?.length ? value(revised.was) : "This"} was revised to `,
        change(revised),
        revised.latest && [", and last to ", change(revised.latest)],
      ),
      el("span.end", link("History", "history", { topic: query, wing, as_of })),
    );
  return el(
    "li.card.hit",
    el(
      "header.row",
      el("strong", drawerLink(shortDay(hit.date), hit.drawer_id, hit.text)),
      hit.date_guessed && el("span.badge", "date guessed"),
      place(hit),
      el("bdi.muted", hit.heading),
    ),
    el(
      "p.text",
      { dir: "auto" },
      hit.marked.map((piece, at) => (at % 2 ? el("mark", piece) : piece)),
    ),
    [hit.revised, ...(hit.also_revised ?? [])].filter(Boolean).map(note),
    hit.later && [el("p.muted.small", "Said later, perhaps about the same thing"), quotationList(hit.later)],
    also_on &&
      el("p.muted.small", `Said on ${counted(also_on.days, "day")}, ${daySpan(also_on.first, also_on.last)}`),
    hit.explain && reasons(hit.explain, largest),
  );
}

function reasons(explain, largest) {
  const signals = Object.entries(explain).sort(([, a], [, b]) => b - a);
  const bars = signals.map(([signal, part]) => [
    el("dt", spaced(signal)),
    el(
      "dd",
      el(part < 0 ? "span.bar.against" : "span.bar", { style: { "--share": Math.abs(part) / largest || 0 } }),
    ),
    el("dd.number", `${part < 0 ? "−" : "+"}${Math.abs(part).toFixed(2)}`),
  ]);
  return el("details", el("summary", "Why it ranks here"), el("dl.reasons.small", bars));
}
