// Drawing a page, and keeping it up with what is typed and with what agents file.

import { el, fill, href } from "./dom.js";
import { pulse, refreshStatus } from "./palace.js";
import { problem } from "./parts.js";
import { memo, returnTo, whereNow } from "./place.js";

const TYPING_PAUSE = 140;
const WATCHING_PAUSE = 4000;
const main = document.querySelector("main");
// For each region, the latest request to draw it. An earlier one that ends later is dropped.
const requests = new WeakMap();
let drawnPulse;

/** Returns whether it was drawn. */
export async function draw(region, build) {
  const request = { build };
  requests.set(region, request);
  region.ariaBusy = "true";
  const content = await build().catch(problem);
  if (requests.get(region) !== request) return false;
  fill(region, content).ariaBusy = "false";
  if (region === main) drawnPulse = pulse;
  return true;
}

/** Draws again what has changed, in the same place, unless something is being written there. */
export async function refresh() {
  const region = main.querySelector(".answers") ?? main;
  const isInUse = () => document.querySelector("[aria-busy=true], main form:not([role=search])");
  if (isInUse()) return;
  const [request, heard] = [{ ...requests.get(region) }, pulse];
  requests.set(region, request);
  const fresh = el("div", await request.build().catch(problem));
  if (requests.get(region) !== request || isInUse()) return;
  drawnPulse = heard;
  if (fresh.textContent === region.textContent) return;
  const spot = whereNow();
  fill(region, [...fresh.childNodes]);
  returnTo(spot);
}

export async function catchUp() {
  const isReading = getSelection().toString() || document.querySelector("dialog[open]");
  if (document.hidden || isReading) return;
  await refreshStatus();
  if (pulse !== drawnPulse) await refresh();
}

/** If the viewer has stopped, the page stays as it is, and the next click says so. */
export function watch() {
  setTimeout(() => catchUp().then(watch, watch), WATCHING_PAUSE);
}

/** A form, and below it what `answer` makes of its values, kept up as they are typed. */
export async function liveForm(page, fields, answer) {
  const answers = el("div.answers");
  const values = () => Object.fromEntries(new FormData(form));
  const update = () => draw(answers, () => answer(values()));
  let timer;
  const after = (pause) => (event) => {
    event.preventDefault();
    history.replaceState(history.state, "", href(page, values()));
    memo().clear();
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
