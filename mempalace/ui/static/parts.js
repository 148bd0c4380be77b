// The small pieces that several pages share.

import { el } from "./dom.js";
import { status } from "./palace.js";

const HUES = [175, 55, 290, 130, 15, 240, 90, 335];

export function heading(title, subtitle, ...controls) {
  return el("header.heading", el("div", el("h1", title), el("p.muted", subtitle)), controls);
}

/** A card with a title. `more` stands across from it. */
export function panel(title, more, ...content) {
  const head = el("header.row", el("h2", title), more && el("span.end.small", more));
  return el("section.card.panel", head, content);
}

/** Stored words, each paragraph in its own direction. */
export function stored(words, selector = "p.text") {
  return el(selector, { dir: "auto" }, words);
}

/** Advice, with what stands in backticks set as code. A command is made to reach this very palace. */
export function advice(text, selector = "p") {
  const here = (program) => status?.command ?? program;
  const code = (piece) => el("code.command", piece.replace(/^mempalace(?= (?!demo|.*--palace))/, here));
  return el(
    selector,
    text.split("`").map((piece, at) => (at % 2 ? code(piece) : piece)),
  );
}

export function empty(title, ...hints) {
  return el(
    "section.empty",
    el("h2", title),
    hints.filter(Boolean).map((hint) => advice(hint)),
  );
}

/** For a palace with no drawer in sight. */
export function nothingFiled() {
  if (status.only_wings) {
    const names = new Intl.ListFormat("en", { type: "disjunction" }).format(status.only_wings);
    return empty(
      `Nothing is filed in ${names}`,
      "This viewer was started with `--wings`, and shows no other wing. Check the spelling with `mempalace wings`.",
    );
  }
  return empty(
    "Nothing is filed yet",
    "To remember conversations as they happen, connect your agents: `mempalace init`",
    "To file a folder of notes: `mempalace mine DIR`",
    "To look around an invented palace first: `mempalace demo --keep DIR`",
  );
}

export function problem(error) {
  return el("div.problem", { role: "alert" }, el("strong", error.message), error.hint && advice(error.hint));
}

/** A style that gives a wing the same colour on every page. */
export function tint(wing) {
  return { "--hue": HUES[Math.max(Object.keys(status.wings).indexOf(wing), 0) % HUES.length] };
}

export function wingLabel(wing) {
  return el("span.wing", { style: tint(wing) }, el("bdi", wing));
}

export function field(label, control) {
  return el("label.field", el("span", label), control);
}

export function mainField(label, name, value, placeholder) {
  const input = el("input", { type: "search", name, value, placeholder, autocomplete: "off", dir: "auto" });
  return el("label.field.main", el("span", label), input);
}

export function wingField(chosen) {
  const names = [...new Set([...Object.keys(status.wings), chosen])].filter(Boolean);
  const options = names.map((name) => el("option", { value: name, selected: name === chosen }, name));
  return field("Wing", el("select", { name: "wing" }, el("option", { value: "" }, "All wings"), options));
}

export function asOfField(value) {
  return field("As of", el("input", { type: "date", name: "as_of", value }));
}

/** Makes `cells` one stop for Tab. Arrows move among them, in columns of `height`, skipping the blank ones. */
export function arrowKeys(cells, height = 1) {
  const steps = { ArrowUp: -1, ArrowDown: 1, ArrowLeft: -height, ArrowRight: height };
  const stops = cells.filter((cell) => cell.hasAttribute("tabindex"));
  const onfocusin = (event) => stops.forEach((cell) => (cell.tabIndex = cell === event.target ? 0 : -1));
  const onkeydown = (event) => {
    const step = steps[event.key];
    let at = cells.indexOf(event.target);
    if (!step || at < 0 || event.altKey) return;
    event.preventDefault();
    do at += step;
    while (cells[at] && !stops.includes(cells[at]));
    cells[at]?.focus();
  };
  return { onfocusin, onkeydown };
}
