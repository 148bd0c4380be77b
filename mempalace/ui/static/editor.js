// The form that corrects a drawer.

import { el, fill } from "./dom.js";
import { call, failure } from "./palace.js";
import { field, problem, stored } from "./parts.js";

/** `done` gets the drawer as it was saved, or nothing if the edit was given up. */
export function editor(drawer, done) {
  const { drawer_id, metadata } = drawer;
  let { version } = drawer;
  const input = (name, value, type = "text") =>
    el("input", { name, value, type, dir: "auto", required: name !== "tags" });
  const [errors, saver] = [el("div.stack"), el("button.primary", "Save")];
  // Only what was changed: a form rewrites line ends, and a date room follows a new date by itself.
  const changed = () => [...new FormData(form)].filter(([name, value]) => value !== before.get(name));
  const save = async () => {
    const changes = Object.fromEntries(changed());
    if ("tags" in changes) changes.tags = changes.tags.split(",");
    if (changes.content?.trim() === "") throw failure("The text is blank. To remove the drawer, forget it.");
    await call("update_drawer", { drawer_id, if_version: version, ...changes });
    done(await call("get_drawer", { drawer_id }));
  };
  const fail = async (error) => {
    const now = await call("get_drawer", { drawer_id }).catch(() => null);
    if (!now || now.version === version) return fill(errors, problem(error));
    ({ version } = now);
    fill(errors, conflict(now));
    fill(saver, "Save mine anyway");
  };
  const onsubmit = (event) => {
    event.preventDefault();
    save().catch(fail);
  };
  const form = el(
    "form.stack",
    { onsubmit, oninput: () => form.classList.toggle("unsaved", changed().length > 0) },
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
      saver,
      el("button", { type: "button", onclick: () => done() }, "Cancel"),
      el("span.muted.small", "The earlier text is kept as a revision."),
    ),
  );
  const before = new FormData(form);
  return form;
}

function conflict({ content, wing, room, date, metadata: { tags = [] } }) {
  const where = [wing, room !== date && room, date, ...tags].filter(Boolean).map((one) => el("bdi", one));
  return [
    problem(
      failure("Someone changed this drawer while you were editing. Nothing was saved.", "It now reads:"),
    ),
    el("blockquote", stored(content), el("p.row.muted.small", where)),
  ];
}
