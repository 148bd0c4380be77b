// A whole drawer, with its source and revisions, and a drawer as one line of a list.

import { perform } from "./actions.js";
import { el, fill, href, link } from "./dom.js";
import { editor } from "./editor.js";
import { previewForgetting } from "./forgetting.js";
import { refresh } from "./live.js";
import { status } from "./palace.js";
import { stored, wingLabel } from "./parts.js";
import { memo } from "./place.js";
import { drawerLink, withSought } from "./quotations.js";
import { counted, instant, shortDay } from "./words.js";

const LONG_TEXT = 1500;
const OPENING = 400;

/** The wing, and the room unless it is just the date. */
export function place({ wing, room, date }) {
  return [wingLabel(wing), room !== date && el("bdi.muted", room)];
}

export function guessedBadge() {
  const title = "The file gives no date, so this is the day that it was last changed.";
  return el("span.badge.warn", { title }, "date guessed");
}

/** A long text is folded unless `whole`. `gone` is called once the drawer is forgotten. */
export function drawerCard(drawer, whole, gone = () => card.remove()) {
  const card = el("article.card.drawer", { tabindex: -1, "data-id": drawer.drawer_id });
  const edit = () => fill(card, editor(drawer, done)).querySelector("textarea").focus();
  const forget = () =>
    previewForgetting({ drawer_ids: [drawer.drawer_id] }, (what) => {
      gone();
      perform(() => `Forgot ${what}.`);
    });
  const read = () => {
    const { tags = [], date_source } = drawer.metadata;
    const buttons = [
      el("button.quiet", { onclick: edit }, "Edit"),
      el("button.quiet", { onclick: forget }, "Forget…"),
    ];
    const badges = [date_source === "mtime" && guessedBadge(), tags.map((tag) => el("bdi.badge", tag))];
    const head = el("header.row", place(drawer), badges, !status.read_only && el("span.end", buttons));
    const text = whole ? stored(withSought(drawer)) : foldedText(drawer.content, drawer.drawer_id);
    return fill(card, head, text, provenance(drawer), revisions(drawer));
  };
  const done = (saved) => {
    const hasMoved = saved && (saved.date !== drawer.date || saved.wing !== drawer.wing);
    drawer = saved ?? drawer;
    read().focus({ preventScroll: true });
    if (hasMoved && !location.hash.startsWith("#/drawer"))
      location.hash = href("drawer", { id: drawer.drawer_id });
    else refresh();
  };
  return read();
}

/** `name` is unique on the page, so that the text stays unfolded when the page is drawn again. */
export function foldedText(words, name) {
  if (words.length <= LONG_TEXT || memo().has(name)) return stored(words);
  const start = stored(words.slice(0, LONG_TEXT), "p.text.cut");
  const unfold = (event) => {
    memo().set(name, true);
    fill(start, words).classList.remove("cut");
    start.tabIndex = -1;
    start.focus({ preventScroll: true });
    event.target.remove();
  };
  return [start, el("button.more", { onclick: unfold }, `Show all ${counted(words.length, "character")}`)];
}

function provenance({ drawer_id, metadata: { source_file, added_by, filed_at, importance, session, kind } }) {
  return el(
    "footer.row.muted.small",
    kind === "exchange" && session && link("Read the session", "session", { id: session, turn: drawer_id }),
    source_file && el("span", "From ", el("bdi", source_file)),
    el("span", "Filed by ", el("bdi", added_by), ` on ${instant(filed_at)}`),
    importance && el("span", `Importance ${importance}`),
  );
}

function revisions({ revisions }) {
  const earlier = revisions?.toReversed().map(({ replaced_at, content }) => {
    return el("blockquote", el("p.muted.small", `Until ${instant(replaced_at)}`), stored(content));
  });
  return earlier && el("details", el("summary", counted(earlier.length, "earlier revision")), earlier);
}

/** Its opening words, less front matter, labels and markup. `sought` is marked on arrival. */
export function drawerLine(drawer, sought) {
  const spoken = drawer.speeches?.filter(({ voice }) => voice !== "tool").map(({ text }) => text);
  const words = spoken?.join("\n") ?? drawer.content.slice(drawer.front_matter?.length);
  const body = words.trim() || drawer.content;
  const lines = body.slice(0, OPENING).split("\n");
  const opening = lines.map((line) => line.replace(/^\s*(#+|[-*]) |\*\*/g, "").trim()).filter(Boolean);
  const source = drawerLink(shortDay(drawer.date), drawer.drawer_id, sought);
  return el(
    "li.quotation",
    stored(opening.join(" · "), "p.text.brief"),
    el("div.row.muted.small", source, place(drawer)),
  );
}
