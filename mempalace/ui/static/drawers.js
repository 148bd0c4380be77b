// A whole drawer, with its source and revisions, and the form that edits it.

import { el, fill, href, link, reload } from "./dom.js";
import { previewForgetting } from "./forgetting.js";
import { call, status } from "./palace.js";
import { field, problem, wingLabel } from "./parts.js";
import { counted, instant, shortDay } from "./words.js";

const LONG_TEXT = 1500;
// Held here and not in the address, since the browser's history outlives `forget`.
const quotations = new Map();

/** A link that opens a drawer, at a quotation from it if one is given. */
export function drawerLink(text, id, quotation = "") {
  return el("a", { href: href("drawer", { id }), onclick: () => quotations.set(id, quotation) }, text);
}

/** The wing, and the room unless it is just the date. */
export function place({ wing, room, date }) {
  return [wingLabel(wing), room !== date && el("bdi.muted", room)];
}

/** A long text is folded unless `whole`. `gone` is called once the drawer is forgotten. */
export function drawerCard(drawer, whole, gone) {
  const card = el("article.card.drawer", { tabindex: -1 });
  const read = () => {
    const edit = () => fill(card, editor(drawer, done)).querySelector("textarea").focus();
    const forget = () => previewForgetting({ drawer_ids: [drawer.drawer_id] }, gone);
    const buttons = [
      el("button.quiet", { onclick: edit }, "Edit"),
      el("button.quiet", { onclick: forget }, "Forget…"),
    ];
    const tags = (drawer.metadata.tags ?? []).map((tag) => el("bdi.badge", tag));
    const head = el("header.row", place(drawer), tags, !status.read_only && el("span.end", buttons));
    return fill(card, head, text(drawer, whole), provenance(drawer.metadata), revisions(drawer));
  };
  const done = (saved) => {
    if (saved && (saved.date !== drawer.date || saved.wing !== drawer.wing)) {
      const address = href("drawer", { id: saved.drawer_id });
      return location.hash === address ? reload() : location.assign(address);
    }
    drawer = saved ?? drawer;
    read().focus({ preventScroll: true });
  };
  return read();
}

function text({ content, drawer_id }, whole) {
  const sought = whole && quotations.get(drawer_id)?.split("\n[…]\n")[0];
  quotations.delete(drawer_id);
  const at = sought ? content.indexOf(sought) : -1;
  const pieces =
    at < 0 ? content : [content.slice(0, at), el("mark.sought", sought), content.slice(at + sought.length)];
  if (whole || content.length <= LONG_TEXT) return el("p.text", { dir: "auto" }, pieces);
  const start = el("p.text.cut", { dir: "auto" }, content.slice(0, LONG_TEXT));
  const unfold = (event) => {
    fill(start, content).classList.remove("cut");
    event.target.remove();
  };
  return [start, el("button.more", { onclick: unfold }, `Show all ${counted(content.length, "character")}`)];
}

function provenance({ source_file, added_by, filed_at, importance }) {
  return el(
    "footer.row.muted.small",
    source_file && el("span", "From ", el("bdi", source_file)),
    el("span", "Filed by ", el("bdi", added_by), ` on ${instant(filed_at)}`),
    importance && el("span", `Importance ${importance}`),
  );
}

function revisions({ revisions }) {
  const earlier = revisions?.toReversed().map(({ replaced_at, content }) => {
    return el(
      "blockquote",
      el("p.muted.small", `Until ${instant(replaced_at)}`),
      el("p.text", { dir: "auto" }, content),
    );
  });
  return earlier && el("details", el("summary", counted(earlier.length, "earlier revision")), earlier);
}

function editor(drawer, done) {
  const { drawer_id, metadata } = drawer;
  const input = (name, value, type = "text") => el("input", { name, value, type, required: name !== "tags" });
  const errors = el("div");
  const save = async (event) => {
    event.preventDefault();
    // Only what was changed: a form rewrites line ends, and a date room follows a new date by itself.
    const changes = Object.fromEntries(
      [...new FormData(form)].filter(([name, value]) => value !== before.get(name)),
    );
    if ("tags" in changes) changes.tags = changes.tags.split(",");
    try {
      if (changes.content?.trim() === "")
        throw new Error("The text is blank. To remove the drawer, forget it.");
      await call("update_drawer", { drawer_id, ...changes });
      done(await call("get_drawer", { drawer_id }));
    } catch (error) {
      fill(errors, problem(error));
    }
  };
  const form = el(
    "form.stack",
    { onsubmit: save },
    field("Text", el("textarea.text", { name: "content", rows: 6, dir: "auto" }, drawer.content)),
    el(
      "div.controls",
      field("Wing", input("wing", drawer.wing)),
      field("Room", input("room", drawer.room)),
      field("Date", input("date", drawer.date, "date")),
      field("Tags", input("tags", metadata.tags?.join(", "))),
    ),
    errors,
    el(
      "div.row",
      el("button.primary", "Save"),
      el("button", { type: "button", onclick: () => done() }, "Cancel"),
      el("span.muted.small", "The earlier text is kept as a revision."),
    ),
  );
  const before = new FormData(form);
  return form;
}

/** One line of a list of drawers. */
export function drawerLine(drawer) {
  const head = el("div.row", link(shortDay(drawer.date), "day", { date: drawer.date }), place(drawer));
  return el("li", head, el("p.text.brief", { dir: "auto" }, drawer.content_preview));
}

export function quotationList(entries) {
  const line = ({ text, quote = text, drawer_id, first_seen, date = first_seen }) => {
    return el("li", drawerLink(shortDay(date), drawer_id, quote), el("p.text", { dir: "auto" }, quote));
  };
  return el("ul.card.lines", entries.map(line));
}
