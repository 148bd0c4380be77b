// A topic's values over time, as a step chart.

import { el, fill } from "../dom.js";
import { drawerLink, quotationList } from "../drawers.js";
import { call } from "../palace.js";
import { arrowKeys, asOfField, empty, heading, liveForm, mainField, wingField } from "../parts.js";
import { counted, dayNumber, daySpan, shortDay, value } from "../words.js";

const MULTIPLES = { k: 1e3, thousand: 1e3, m: 1e6, million: 1e6, b: 1e9, bn: 1e9, billion: 1e9 };
// A currency, digits, a multiple and a unit. "May 9" and "6:30 AM" are not amounts.
const AMOUNT = /^([A-Z]{0,3}\p{Sc}? ?)(-?\d[\d,]*(?:\.\d+)?)\s*(?:([kKMB]|bn|thousand|[mb]illion)\b)?(\D*)$/u;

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
  const hasValues = versions[0].values.length > 0;
  return [
    hasValues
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
    const source = drawerLink("Open the drawer", drawer_id, quote);
    const caption = el(
      "figcaption.row",
      el("strong", daySpan(first_seen, last_seen)),
      el("span.end", source),
    );
    fill(quotation, caption, el("blockquote.text", { dir: "auto" }, quote));
  };
  const heights = levels(versions);
  const steps = versions.map((version, at) => {
    const until = versions[at + 1]?.first_seen ?? version.last_seen;
    const days = Math.max(dayNumber(until) - dayNumber(version.first_seen), 1);
    const style = { "--days": days, "--level": heights[at], "--before": heights[at - 1] ?? heights[at] };
    return el(
      "button.step",
      { style, onfocus: () => open(at), onclick: () => open(at) },
      el("strong", value(version.values)),
      el("span.area"),
      el("span.since", shortDay(version.first_seen)),
    );
  });
  open(versions.length - 1);
  const summary = `${counted(versions.length, "value")}, ${daySpan(versions[0].first_seen, versions.at(-1).last_seen)}`;
  return [
    el(
      "section.card",
      el("p.muted.small", { role: "status" }, summary),
      el(
        "div.scroll",
        el("div.steps", { style: { "--steps": steps.length }, onkeydown: arrowKeys(steps) }, steps),
      ),
    ),
    quotation,
  ];
}

/** Each version's height, from 0 to 1. Amounts of one unit are to scale; other values get a level each. */
function levels(versions) {
  const amounts = versions.map(({ values }) => values[0].match(AMOUNT));
  const units = new Set(amounts.map((parts) => parts && `${parts[1]} ${parts[4].trim().replace(/s$/, "")}`));
  const written = versions.map(({ values }) => value(values));
  const sizes =
    units.size === 1 && !units.has(null)
      ? amounts.map(
          ([, , digits, multiple]) => digits.replaceAll(",", "") * (MULTIPLES[multiple?.toLowerCase()] ?? 1),
        )
      : written.map((one) => [...new Set(written)].indexOf(one) + 1);
  const [low, high] = [Math.min(0, ...sizes), Math.max(...sizes)];
  return sizes.map((size) => (size - low) / (high - low || 1));
}
