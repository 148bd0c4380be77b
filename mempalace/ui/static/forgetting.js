// Forgetting, which always shows what would go before anything does.

import { el, fill } from "./dom.js";
import { call } from "./palace.js";
import { problem, wingLabel } from "./parts.js";
import { counted, shortDay, spaced } from "./words.js";

/** `done` gets, in words, what was forgotten. */
export async function previewForgetting(asked, done) {
  const dialog = el("dialog", { "aria-labelledby": "question", onclose: () => dialog.remove() });
  const show = (question, content, danger) => {
    const cancel = el("button", { onclick: () => dialog.close() }, danger ? "Keep" : "Close");
    fill(
      dialog,
      el("div.stack", el("h2", { id: "question" }, question), content, el("div.row", cancel, danger)),
    );
    if (!dialog.open) document.body.appendChild(dialog).showModal();
    cancel.focus();
  };
  const fail = (error) => show("That did not work", problem(error));
  const ask = (preview) => {
    const what = amounts(preview.counts);
    if (!what) return show("Nothing to forget", el("p", preview.hint));
    const confirm = async (event) => {
      event.target.disabled = true;
      // An agent may have filed more while this was open, and nothing may go unseen.
      const present = await call("forget", asked);
      if (JSON.stringify(present) !== JSON.stringify(preview)) return ask(present);
      const { counts } = await call("forget", { ...asked, dry_run: false });
      dialog.close();
      done(amounts(counts));
    };
    const danger = el("button.danger", { onclick: (event) => confirm(event).catch(fail) }, "Forget for good");
    show(`Forget ${what}?`, whatGoes(preview), danger);
  };
  await call("forget", asked).then(ask, fail);
}

function amounts(counts) {
  return new Intl.ListFormat("en").format(
    Object.entries(counts).map(([kind, count]) => counted(count, spaced(kind))),
  );
}

function whatGoes({ matches, related, counts, out_of_reach = [] }) {
  const lines = [...matches, ...related].map(({ kind, wing, date, text }) => {
    const head = el(
      "p.row.small",
      el("span.badge", spaced(kind)),
      wing && wingLabel(wing),
      date && shortDay(date),
    );
    return el("li", head, el("p.text", { dir: "auto" }, text));
  });
  const unlisted = Object.values(counts).reduce((sum, count) => sum + count) - lines.length;
  return [
    el(
      "ul.lines",
      { tabindex: 0, "aria-label": "What would go" },
      lines,
      unlisted && el("li.muted", `And ${unlisted} more.`),
    ),
    el(
      "p.muted.small",
      "This cannot be undone. Backups, exports and your hosts' own transcripts keep their copies.",
    ),
    out_of_reach.map((path) =>
      el("p.warn.small", "This older copy is not touched either: ", el("code", path)),
    ),
  ];
}
