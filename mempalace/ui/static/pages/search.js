// Search as you type, showing its working.

import { el, link } from "../dom.js";
import { hitCard } from "../hits.js";
import { liveForm } from "../live.js";
import { call } from "../palace.js";
import { advice, asOfField, empty, heading, mainField, wingField } from "../parts.js";
import { shortDay, spaced } from "../words.js";

const VERDICTS = {
  strong: ["good", "Strong evidence", "A passage seems to answer this."],
  weak: ["warn", "Weak evidence", "These are on the subject, but may not answer the question."],
  none: ["bad", "No evidence"],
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
  const [tone, verdict, meaning] = VERDICTS[found.evidence];
  const told = found.hint && `An agent is told: “${found.hint}”`;
  const largest = Math.max(...found.results.flatMap((hit) => Object.values(hit.explain ?? {}).map(Math.abs)));
  const remarks = [
    meaning,
    found.dates_read && `${found.dates_read}.`,
    asked.as_of && `Nothing after ${shortDay(asked.as_of)} is seen.`,
  ];
  return [
    el(
      "div.row",
      { role: "status" },
      el(`span.badge.${tone}`, verdict),
      remarks.filter(Boolean).map((one) => el("span.muted", one)),
    ),
    found.results.length ? told && advice(told, "p.muted") : empty("Your memory does not say", told),
    found.facts?.length && el("ul.card.lines", { "aria-label": "Facts" }, found.facts.map(fact)),
    el(
      "ol.stack",
      found.results.map((hit) => hitCard(hit, asked.as_of, largest)),
    ),
  ];
}

function fact({ subject, predicate, object }) {
  return el(
    "li",
    el("bdi", link(subject, "facts", { entity: subject })),
    ` ${spaced(predicate)} `,
    el("bdi", object),
  );
}
