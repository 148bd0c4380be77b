// Asking before something is lost.

import { el } from "./dom.js";

/** Gives whether the person chose `yes`. The focus starts on `no`, which Escape also means. */
export function confirm(question, detail, no, yes) {
  const buttons = el(
    "div.row",
    el("button", { value: "no" }, no),
    el("button.danger", { value: "yes" }, yes),
  );
  const form = el("form.stack", { method: "dialog" }, el("h2", question), el("p", detail), buttons);
  const dialog = el("dialog.narrow", { "aria-label": question }, form);
  document.body.append(dialog);
  dialog.showModal();
  return new Promise((answer) => {
    dialog.onclose = () => {
      dialog.remove();
      answer(dialog.returnValue === "yes");
    };
  });
}

/** A form that holds unsaved words says so with the class `unsaved`. */
export function mayLeave() {
  if (!document.querySelector("main .unsaved")) return true;
  return confirm("Leave without saving?", "Your edit would be lost.", "Keep editing", "Leave");
}

/** They belong to the page that is being left. One that says `closedby` is at work, and stays. */
export function closeDialogs() {
  document.querySelectorAll("dialog[open]:not([closedby])").forEach((dialog) => dialog.close());
}

addEventListener("beforeunload", (event) => document.querySelector(".unsaved") && event.preventDefault());
