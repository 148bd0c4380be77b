// The pieces that several pages share.

import { el, fill, href } from "./dom.js";
import { status } from "./palace.js";

const HUES = [175, 55, 290, 130, 15, 240, 90, 335];
const TYPING_PAUSE = 140;

export function heading(title, subtitle, ...controls) {
  return el("header.heading", el("div", el("h1", title), el("p.muted", subtitle)), controls);
}

/** Advice, with what stands in backticks set as code. */
export function advice(text) {
  return el(
    "p",
    text.split("`").map((piece, at) => (at % 2 ? el("code", piece) : piece)),
  );
}

export function empty(title, ...hints) {
  return el("section.empty", el("h2", title), hints.filter(Boolean).map(advice));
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
  const input = el("input", { type: "search", name, value, placeholder, autocomplete: "off" });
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

/** A form, and below it what `answer` makes of its values, kept up as they are typed. */
export async function liveForm(page, fields, answer) {
  const answers = el("div.answers");
  let timer;
  let latest = 0;
  const values = () => Object.fromEntries(new FormData(form));
  const update = async () => {
    const turn = ++latest;
    answers.ariaBusy = "true";
    const content = await answer(values()).catch(problem);
    if (turn === latest) fill(answers, content).ariaBusy = "false";
  };
  const after = (pause) => (event) => {
    event.preventDefault();
    history.replaceState(null, "", href(page, values()));
    clearTimeout(timer);
    timer = setTimeout(update, pause);
  };
  const form = el(
    "form.controls",
    { role: "search", oninput: after(TYPING_PAUSE), onsubmit: after(0) },
    fields,
  );
  await update();
  return [form, answers];
}

/** The first page of a list, with a button for the rest. `load(offset)` gives its items and their total. */
export async function paged(list, load) {
  const more = el("button.more", {
    onclick: () => extend().catch((error) => more.replaceWith(problem(error))),
  });
  const extend = async () => {
    more.disabled = true;
    const { items, total } = await load(list.children.length);
    list.append(...items);
    const left = items.length && total - list.children.length;
    Object.assign(more, { hidden: left <= 0, disabled: false, textContent: `Show more (${left} left)` });
  };
  await extend();
  return [list, more];
}

/** Arrows move the focus among `cells`, which stand in columns of `height`, skipping the blank ones. */
export function arrowKeys(cells, height = 1) {
  const steps = { ArrowUp: -1, ArrowDown: 1, ArrowLeft: -height, ArrowRight: height };
  return (event) => {
    const step = steps[event.key];
    let at = cells.indexOf(event.target);
    if (!step || at < 0 || event.altKey) return;
    event.preventDefault();
    do at += step;
    while (cells[at] && !cells[at].hasAttribute("tabindex"));
    if (!cells[at]) return;
    event.target.tabIndex = -1;
    cells[at].tabIndex = 0;
    cells[at].focus();
  };
}
