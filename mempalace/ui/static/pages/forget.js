// Forgetting by words, source or wing. They never enter the address, since the browser's history would keep them.

import { el, fill } from "../dom.js";
import { previewForgetting, whatStays } from "../forgetting.js";
import { status } from "../palace.js";
import { empty, field, heading, mainField, wingField } from "../parts.js";

export default function () {
  const title = heading("Forget", "Erase something from this palace for good. You see what would go first.");
  if (status.read_only) {
    return [
      title,
      empty("This palace is open read-only", "To edit or forget, open it without `--read-only`."),
    ];
  }
  const outcome = el("p.good", { role: "status" });
  const stays = el("div");
  const preview = (event) => {
    event.preventDefault();
    previewForgetting(Object.fromEntries(new FormData(form)), (what, result) => {
      form.reset();
      fill(outcome, [`Forgot ${what}.`, result.backups?.note].filter(Boolean).join(" "));
      fill(stays, whatStays(result));
    });
  };
  const form = el(
    "form.card",
    { onsubmit: preview, autocomplete: "off" },
    el(
      "div.controls",
      mainField("Words", "query", "", "the old door code"),
      field("Source file", el("input", { name: "source_file", placeholder: "house.md" })),
      wingField(),
    ),
    el(
      "p.muted.small",
      "Whatever you fill in must match. Put an exact phrase in quotes. A wing alone is the whole wing.",
    ),
    el("div.row", el("button.primary", "Preview")),
  );
  return [title, form, outcome, stays];
}
