// Words quoted from a drawer, and the link that opens the drawer at them.

import { el, href } from "./dom.js";
import { stored } from "./parts.js";
import { memo } from "./place.js";
import { shortDay } from "./words.js";

// Held here and not in the address, since the browser's history outlives `forget`.
let followed = {};

/** `quoted` is a quotation, which may be in pieces or cut short, or else a list of words to look for. */
export function drawerLink(text, id, quoted = []) {
  const pieces = typeof quoted === "string" ? quoted.split(/\s\[…\]\s?|…$/) : quoted;
  return el("a", { href: href("drawer", { id }), onclick: () => (followed = { id, pieces }) }, text);
}

/** A drawer's text, with each piece marked of the quotation that led here. */
export function withSought({ drawer_id, content }) {
  if (followed.id === drawer_id) memo().set("sought", followed.pieces);
  followed = {};
  let from = 0;
  const spans = (memo().get("sought") ?? []).flatMap((piece) => {
    const start = [content.indexOf(piece, from), content.indexOf(piece)].find((at) => at >= 0);
    return piece && start !== undefined ? [[start, (from = start + piece.length)]] : [];
  });
  const parts = [];
  let done = 0;
  for (const [start, end] of spans.sort(([a], [b]) => a - b)) {
    if (end <= done) continue;
    parts.push(content.slice(done, start), el("mark.sought", content.slice(Math.max(start, done), end)));
    done = end;
  }
  return [...parts, content.slice(done)];
}

/**
 * One line of a list: the words, a `remark` on them, and a row with their day, which leads to them.
 * `due` stands before that day, and `details` after it.
 */
export function quotationLine(entry, { remark, due, details } = {}) {
  const { text, quote = text, drawer_id, first_seen, date = first_seen } = entry;
  const day = due ? `noted ${shortDay(date)}` : shortDay(date);
  return el(
    "li.quotation",
    { "data-id": `${drawer_id} ${quote}` },
    stored(quote),
    remark && el("p.muted.small", remark),
    el("div.row.muted.small", due, drawer_id ? drawerLink(day, drawer_id, quote) : day, details),
  );
}

export function quotationList(entries) {
  return el(
    "ul.card.lines",
    entries.map((entry) => quotationLine(entry)),
  );
}
