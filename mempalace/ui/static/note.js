// Adding a note. The dialog is kept while it holds words, so closing it loses none.

import { perform, undo } from "./actions.js";
import { el, fill } from "./dom.js";
import { call, failure, status } from "./palace.js";
import { field, problem } from "./parts.js";
import { drawerLink } from "./quotations.js";
import { today } from "./words.js";

const KINDS = {
  "": "A note",
  todo: "A to-do",
  event: "An appointment",
  rule: "A standing rule",
  fact: "A key fact",
};
let dialog;

export function addNote() {
  if (!dialog?.querySelector(".unsaved")) {
    dialog?.remove();
    dialog = el("dialog", { "aria-label": "Add a note" }, noteForm());
    document.body.append(dialog);
  }
  dialog.showModal();
}

function noteForm() {
  // What the page is about is likely what the note is about.
  const page = new URLSearchParams(location.hash.split("?")[1]);
  const wings = Object.keys(status.wings).sort((a, b) => status.wings[b] - status.wings[a]);
  const wing = page.get("wing") ?? wings[0] ?? status.only_wings?.[0] ?? "notes";
  const kinds = Object.entries(KINDS).map(([value, words]) => el("option", { value }, words));
  const due = field("Due", el("input", { name: "due", type: "date" }));
  const errors = el("div");
  const keepUp = () => {
    form.classList.toggle("unsaved", Boolean(form.elements.content?.value.trim()));
    due.hidden = due.control.disabled = !["todo", "event"].includes(form.elements.pin.value);
  };
  const save = (event) => {
    event.preventDefault();
    file(Object.fromEntries(new FormData(form))).catch((error) => fill(errors, problem(error)));
  };
  const saveByKey = (event) =>
    event.key === "Enter" && (event.ctrlKey || event.metaKey) && form.requestSubmit();
  const form = el(
    "form.stack",
    { onsubmit: save, oninput: keepUp, onkeydown: saveByKey, autocomplete: "off" },
    el("h2", "Add a note"),
    field("What to remember", el("textarea.text", { name: "content", dir: "auto", required: true })),
    el(
      "div.controls",
      field("Wing", el("input", { name: "wing", value: wing, list: "wings", dir: "auto", required: true })),
      field("Date", el("input", { name: "date", type: "date", value: page.get("date") ?? today() })),
      field("It is", el("select", { name: "pin" }, kinds)),
      due,
    ),
    el(
      "datalist",
      { id: "wings" },
      wings.map((value) => el("option", { value })),
    ),
    errors,
    el(
      "div.row",
      el("button.primary", "Save"),
      el("button", { type: "button", onclick: () => dialog.close() }, "Close"),
    ),
  );
  keepUp();
  return form;
}

async function file(note) {
  if (!note.content.trim()) throw failure("The note is blank.");
  const { drawer_id, reason, masked } = await call("add_drawer", note);
  dialog.close();
  dialog.remove();
  dialog = null;
  const takeBack = () => call("delete_drawer", { drawer_id }).then(() => "The note is removed.");
  const words = reason ? "It was filed already. " : masked ? "Filed, with a secret masked. " : "Filed. ";
  await perform(() => [el("span", words, drawerLink("Open it", drawer_id)), !reason && undo(takeBack)]);
}
