// A topic's values over time, as a step chart.

import { el, fill } from "../dom.js";
import { liveForm } from "../live.js";
import { call } from "../palace.js";
import { arrowKeys, asOfField, empty, heading, mainField, stored, wingField } from "../parts.js";
import { memo } from "../place.js";
import { drawerLink, quotationList } from "../quotations.js";
import { counted, dayNumber, daySpan, shortDay, shortened, value } from "../words.js";

const LONGEST_LABEL = 28;

export default async function ({ topic, wing, as_of }) {
  const fields = [mainField("Topic", "topic", topic, "the rent"), wingField(wing), asOfField(as_of)];
  return [
    heading("History", "How an amount, a date or a name changed."),
    await liveForm("history", fields, answer),
  ];
}

async function answer(asked) {
  if (!asked.topic.trim())
    return empty("Name something that has a value", "Such as `launch date` or `travel budget`.");
  const { versions, mentions = [], related, left_out, hint } = await call("history", asked);
  const mentioned = mentions.length && [el("h2", "Other notes that may bear on it"), quotationList(mentions)];
  if (!versions.length) return mentioned || empty("Nothing was found", hint);
  return [
    versions.every(({ values }) => values.length)
      ? chart(versions)
      : [el("p.muted", "It has no value to chart. This is what was said."), quotationList(versions)],
    left_out &&
      el("p.muted.small", `Only the latest ${versions.length} are shown. “As of” reaches earlier ones.`),
    mentioned,
    related && [el("h2", "Or did you mean"), quotationList(related)],
  ];
}

function chart(versions) {
  const quotation = el("figure.card", { "aria-live": "polite" });
  const open = (at) => {
    const { quote, drawer_id, first_seen, last_seen } = versions[at];
    steps.forEach((step, other) =>
      Object.assign(step, { ariaPressed: at === other, tabIndex: at === other ? 0 : -1 }),
    );
    const source = el("span.end", drawerLink("Open the drawer", drawer_id, quote));
    fill(
      quotation,
      el("figcaption.row", el("strong", daySpan(first_seen, last_seen)), source),
      stored(quote, "blockquote.text"),
    );
  };
  const heights = levels(versions);
  const steps = versions.map((version, at) => {
    const until = versions[at + 1]?.first_seen ?? version.last_seen;
    const days = Math.max(dayNumber(until) - dayNumber(version.first_seen), 1);
    const level = heights?.[at] ?? 0.1;
    const choose = () => {
      memo().set("step", at);
      open(at);
    };
    return el(
      "button.step",
      {
        style: { "--days": days, "--level": level, "--before": heights?.[at - 1] ?? level },
        onfocus: choose,
        onclick: choose,
      },
      el("strong", el("bdi", shortened(value(version.values), LONGEST_LABEL))),
      el("span.area"),
      el("span.since", shortDay(version.first_seen)),
    );
  });
  open(Math.min(memo().get("step") ?? Infinity, versions.length - 1));
  const span = daySpan(versions[0].first_seen, versions.at(-1).last_seen);
  return [
    el(
      "section.card",
      el(
        "p.muted.small",
        { role: "status" },
        `${counted(versions.length, "value")}, ${span}`,
        heights && ", drawn to scale",
      ),
      el("div.scroll", el("div.steps", arrowKeys(steps), steps)),
    ),
    quotation,
  ];
}

/** Each version's height, from 0 to 1. Only amounts of one unit have any: a name is neither up nor down. */
function levels(versions) {
  if (!versions.every(({ unit }) => unit && unit === versions[0].unit)) return;
  const amounts = versions.map(({ amount }) => amount);
  const [low, high] = [Math.min(0, ...amounts), Math.max(0, ...amounts)];
  return amounts.map((amount) => (amount - low) / (high - low || 1));
}
