// Forgetting, which always shows what would go before anything does.

import { el, fill, href } from "./dom.js";
import { call } from "./palace.js";
import { problem, stored, wingLabel } from "./parts.js";
import { counted, shortDay, spaced } from "./words.js";

const CHOICES = { sentence: "Only the sentences", drawer: "All of it", erase: "Erase", keep: "Keep" };
// Up to this many characters, a drawer goes whole unless the person chooses otherwise.
const SHORT_DRAWER = 400;

/** `done` gets, in words, what was forgotten, and the whole result. */
export async function previewForgetting(asked, done) {
  const dialog = el("dialog", { "aria-labelledby": "question", onclose: () => dialog.remove() });
  const show = (question, content, ...buttons) => {
    const heading = el("h2", { id: "question", tabindex: -1 }, question);
    fill(dialog, el("div.stack", heading, content, el("div.row", buttons)));
    if (!dialog.isConnected) document.body.append(dialog);
    if (!dialog.open) dialog.showModal();
    (buttons[0] ?? heading).focus();
  };
  const closer = (words) => el("button", { onclick: () => dialog.close() }, words);
  const fail = (error) => show("That did not work", problem(error), closer("Close"));
  // What the person chose, and every item that was shown, since one that is kept leaves the preview.
  const choices = new Map();
  const seen = new Map();
  const request = () => {
    const chosen = (choice) => {
      const ids = [...choices.keys()].filter((id) => choices.get(id) === choice);
      return ids.length ? ids : null;
    };
    const unit = asked.query?.trim() ? "sentence" : "drawer";
    return { ...asked, unit, whole_ids: chosen("drawer"), keep_ids: chosen("keep") };
  };

  let latest = 0;
  const look = async (notice, focusedId) => {
    const turn = ++latest;
    const shown = request();
    const preview = await call("forget", shown);
    if (turn !== latest || (seen.size && !dialog.open)) return;
    const short = preview.matches.filter(
      (one) =>
        one.kind === "sentence" && one.drawer_characters <= SHORT_DRAWER && !choices.has(one.drawer_id),
    );
    short.forEach((one) => choices.set(one.drawer_id, "drawer"));
    return short.length ? look(notice, focusedId) : ask(shown, preview, notice, focusedId);
  };
  const ask = (shown, preview, notice, focusedId) => {
    const what = amounts(preview.counts);
    if (!what && !choices.size) {
      return show("Nothing to forget", [el("p", preview.hint), whatStays(preview)], closer("Close"));
    }
    const danger = el(
      "button.danger",
      { onclick: () => erase(shown, preview).catch(fail) },
      "Forget for good",
    );
    const choose = (id, choice) => {
      danger.disabled = true;
      choices.set(id, choice);
      look(null, id).catch(fail);
    };
    const lines = itemLines(preview, seen, choices, choose);
    const content = [notice && el("p.warn", notice), lines, whatStays(preview), warning(preview)];
    show(what ? `Forget ${what}?` : "Everything is kept", content, closer("Keep"), what && danger);
    [...lines.querySelectorAll("select")].find((one) => one.name === focusedId)?.focus();
  };
  const erase = async (shown, preview) => {
    // It cannot be called off now, so nothing may look as if it could.
    dialog.setAttribute("closedby", "none");
    show("Erasing…", el("p", "The palace is being written afresh. A large one takes a while."));
    try {
      const result = await call("forget", { ...shown, token: preview.token, dry_run: false });
      dialog.close();
      done(amounts(result.counts), result);
    } catch (error) {
      if (!error.message.includes("has changed since the preview")) throw error;
      await look("Something changed while this was open, so nothing was erased. Please look again.");
    } finally {
      dialog.removeAttribute("closedby");
    }
  };
  dialog.addEventListener("cancel", (event) => dialog.hasAttribute("closedby") && event.preventDefault());
  await look().catch(fail);
}

/** What still holds the words, and the files that forgetting does not reach. */
export function whatStays({ remaining = [], remaining_count = 0, out_of_reach = [] }) {
  const lines = remaining.map(({ kind, id, why }) =>
    el("li", kind === "drawer" ? opener("A drawer", id) : el("bdi", `${spaced(kind)} ${id}`), `: ${why}`),
  );
  const more = remaining_count > lines.length && el("li", `And ${remaining_count - lines.length} more.`);
  const files = out_of_reach.map((path) => el("li", el("code", path), " is not touched."));
  const all = [...lines, more, ...files].filter(Boolean);
  return all.length && el("ul.lines.stays.warn.small", { tabindex: 0, "aria-label": "What stays" }, all);
}

function amounts(counts) {
  return new Intl.ListFormat("en").format(
    Object.entries(counts).map(([kind, count]) => counted(count, spaced(kind))),
  );
}

function itemLines({ matches, related, not_shown }, seen, choices, choose) {
  const going = Map.groupBy([...matches, ...related], (item) => item.drawer_id ?? item.id);
  going.forEach((items, id) => {
    items[0].hasUnits = items[0].kind === "sentence" || choices.get(id) === "drawer";
    seen.set(id, items);
  });
  const lines = [...seen]
    .filter(([id]) => going.has(id) || choices.get(id) === "keep")
    .map(([id, items]) => itemLine(id, items, choices.get(id), choose));
  const more = not_shown && el("li.muted", `And ${not_shown} more.`);
  return el("ul.lines", { tabindex: 0, "aria-label": "What would go" }, lines, more);
}

/** One drawer may lose several things, such as sentences and a tag. */
function itemLine(id, items, choice, choose) {
  const { kind, wing, date, drawer_id } = items[0];
  const options = (items[0].hasUnits ? ["sentence", "drawer", "keep"] : ["erase", "keep"]).map((value) =>
    el("option", { value, selected: value === choice }, CHOICES[value]),
  );
  const onchange = (event) => choose(id, event.target.value);
  const head = el(
    "p.row.small",
    el("span.badge", spaced(kind)),
    wing && wingLabel(wing),
    date && shortDay(date),
    drawer_id && opener("Open", drawer_id),
    el("select.end", { name: id, "aria-label": `What to erase of this ${spaced(kind)}`, onchange }, options),
  );
  const texts = items.map((item) => [
    stored(item.text),
    el("p.muted.small", choice === "keep" ? "It stays." : `${item.why} ${size(item)}`),
  ]);
  return el("li", head, texts);
}

function size({ kind, characters, drawer_characters, sentences, revisions }) {
  if (kind === "sentence") {
    const share = `${characters.toLocaleString("en")} of ${counted(drawer_characters, "character")}`;
    return `It takes ${counted(sentences, "sentence")}: ${share}.`;
  }
  const earlier = revisions ? `, and ${counted(revisions, "revision")}` : "";
  return `It takes ${counted(characters, "character")}${earlier}.`;
}

/** In a tab of its own, so that the choices made here are not lost. */
function opener(words, id) {
  return el("a", { href: href("drawer", { id }), target: "_blank" }, words);
}

function warning({ backups }) {
  const copies = "Exports, backups made by hand and your hosts' own transcripts keep their copies.";
  return el("p.muted.small", ["This cannot be undone.", backups?.note, copies].filter(Boolean).join(" "));
}
