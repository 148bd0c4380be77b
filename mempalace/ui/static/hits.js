// A hit of a search, what came after it, and a person's word on whether that replaces it.

import { action } from "./actions.js";
import { el, link } from "./dom.js";
import { guessedBadge, place } from "./drawers.js";
import { call } from "./palace.js";
import { stored } from "./parts.js";
import { drawerLink, quotationLine } from "./quotations.js";
import { counted, daySpan, shortDay, shortened, spaced, value } from "./words.js";

const DECIDERS = { person: "You said so.", agent: "An agent said so." };

/** `largest` is the largest signal on the page, to which every bar is drawn. */
export function hitCard(hit, as_of, largest) {
  const { also_on, session_id, drawer_id } = hit;
  const revisions = [hit.revised, ...(hit.also_revised ?? [])].filter(Boolean);
  const text = stored(hit.marked.map((piece, at) => (at % 2 ? el("mark", piece) : piece)));
  return el(
    "li.card.hit",
    { "data-id": drawer_id },
    el(
      "header.row",
      el("strong", drawerLink(shortDay(hit.date), drawer_id, hit.text)),
      hit.date_guessed && guessedBadge(),
      place(hit),
      el("bdi.muted", hit.heading),
      session_id &&
        el("span.end.small", link("Read the session", "session", { id: session_id, turn: drawer_id })),
    ),
    text,
    revisions.map((revised) => revision(hit, revised, as_of)),
    later(hit, revisions, text),
    also_on &&
      el("p.muted.small", `Said on ${counted(also_on.days, "day")}, ${daySpan(also_on.first, also_on.last)}`),
    hit.explain && reasons(hit.explain, largest),
  );
}

function revision(hit, revised, as_of) {
  const { quote, latest, was, by, topic = quote } = revised;
  const change = ({ values, drawer_id, date }, sought) => [
    drawerLink(el("bdi", shortened(value(values))), drawer_id, sought),
    ` on ${shortDay(date)}`,
  ];
  // A rule's values speak for themselves. What a pin links is best told by its words.
  const what =
    by === "rule"
      ? [el("bdi", value(was)), " was revised to ", change(revised, quote)]
      : [
          "Replaced by “",
          drawerLink(el("bdi", shortened(quote)), revised.drawer_id, quote),
          `” on ${shortDay(revised.date)}`,
        ];
  const separate = () =>
    unrelated(hit, was.find((one) => hit.text.includes(one)) ?? hit.gist, revised.drawer_id, quote);
  return el(
    "div.row.revised",
    el("span", what, latest && [", and last to ", change(latest, latest.values)], ". ", DECIDERS[by]),
    el(
      "span.end.small",
      link("History", "history", { topic, wing: hit.wing, as_of }),
      action("Unrelated", separate),
    ),
  );
}

function later(hit, revisions, text) {
  const told = revisions.flatMap((one) => [one.drawer_id, one.latest?.drawer_id]);
  const line = (passage) => {
    const replace = () => replacing(hit, meant(hit, text), passage);
    const separate = () => unrelated(hit, meant(hit, text), passage.drawer_id, passage.text);
    // Pressing a button would clear the selection.
    const buttons = el(
      "span.end",
      { onmousedown: (event) => event.preventDefault() },
      action("This replaces that", replace),
      action("Unrelated", separate),
    );
    return quotationLine(passage, { details: buttons });
  };
  const lines = (hit.later ?? []).filter((one) => !told.includes(one.drawer_id)).map(line);
  const about = hit.gist === hit.text ? "the same thing" : ["“", el("bdi", shortened(hit.gist)), "”"];
  return (
    lines.length &&
    el("section.later", el("p.muted.small", "Said later, perhaps about ", about), el("ul.lines", lines))
  );
}

/** The words of the hit that the person has selected, or else those that answer the question. */
function meant(hit, text) {
  const selection = getSelection();
  const selected = text.contains(selection.anchorNode) && selection.toString().trim();
  return selected && hit.text.includes(selected) ? selected : hit.gist;
}

async function replacing(hit, words, { drawer_id, text }) {
  const pinsOn = async (drawer_id, words) => {
    const { pins } = await call("list_pins", { drawer_id, in_force: true, limit: 100 });
    return pins.filter(({ quote }) => words.includes(quote) || quote.includes(words));
  };
  // An appointment that is moved is still one, and so is a rule that is reworded.
  const [own, earlier] = await Promise.all([pinsOn(drawer_id, text), pinsOn(hit.drawer_id, words)]);
  const lasts = ({ kind, by }) => (kind === "rule" && by !== "rule") || (kind === "event" && /\d/.test(text));
  const { kind = "fact", due } = own.find((pin) => pin.kind !== "done") ?? {
    kind: earlier.find(lasts)?.kind,
  };
  await call("pin", { drawer_id, quote: text, kind, due, replaces: hit.drawer_id, replaces_quote: words });
  return "Your agents will now go by the later words.";
}

async function unrelated(hit, quote, other_drawer_id, other_quote) {
  await call("mark_unrelated", { drawer_id: hit.drawer_id, quote, other_drawer_id, other_quote });
  const replace = () => replacing(hit, quote, { drawer_id: other_drawer_id, text: other_quote });
  return ["They will not be shown together again.", action("No, it replaces that", replace)];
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
