// A pin as one line of a list, with what a person can say about it.

import { action, undo } from "./actions.js";
import { el } from "./dom.js";
import { call } from "./palace.js";
import { wingLabel } from "./parts.js";
import { drawerLink, quotationLine } from "./quotations.js";
import { fromToday, shortened } from "./words.js";

const KINDS = { todo: "To-do", event: "Appointment", rule: "Rule", fact: "Fact", done: "Finished" };
const GUESS = "A guess, which nobody has confirmed";

/** It takes a pin, or an item of the agenda with its `kind`. With `isMixed`, the line names that kind. */
export function pinLine(pin, { isMixed = false } = {}) {
  const { pin_id, kind, due, replaces, ended } = pin;
  const isProposed = pin.proposed || pin.by === "rule";
  const badge = isProposed && !isMixed && el("span.badge", { title: GUESS }, "proposed");
  const line = quotationLine(pin, {
    remark: replaces && replaced(kind === "done" ? "Ends" : "Replaces", replaces),
    due: due && dueLabel(pin),
    details: [
      wingLabel(pin.wing),
      isMixed && el("span", KINDS[kind]),
      pin.everywhere && el("span", "in every wing"),
      ended && el("span", "no longer holds"),
      el("span.end", badge, decisions(pin, isProposed || pin.run)),
    ],
  });
  if (kind === "todo" && !isMixed) line.prepend(tick(pin_id) || "");
  return line;
}

function dueLabel({ kind, due, overdue }) {
  const verb = kind === "event" ? "" : overdue ? "was due " : "due ";
  return el(overdue ? "strong.due.bad" : "strong.due", verb + fromToday(due));
}

function decisions(pin, isUndecided) {
  const { pin_id } = pin;
  const confirm = () => call("confirm_pin", { pin_id }).then(() => "Confirmed.");
  const remove = async () => {
    await call("unpin", { pin_id });
    return ["Unpinned. The note itself stays.", action("No, keep it", () => pinAgain(pin))];
  };
  return isUndecided ? [action("Confirm", confirm), action("Reject", remove)] : action("Remove", remove);
}

/** It is then the person's own pin. */
async function pinAgain({ text, quote = text, replaces, ...pin }) {
  const same = ["drawer_id", "kind", "due", "topic", "everywhere", "subject", "predicate", "object"];
  await call("pin", {
    ...Object.fromEntries(same.map((name) => [name, pin[name]])),
    quote: uncut(quote),
    replaces: replaces?.drawer_id,
    replaces_quote: replaces && uncut(replaces.quote),
  });
  return "Pinned.";
}

/** A quotation, less the mark that it was cut short. */
const uncut = (quote) => quote.replace(/ \[…\]$|…$/, "");

function replaced(verb, { quote, drawer_id }) {
  return [`${verb} “`, drawerLink(el("bdi", shortened(quote)), drawer_id, quote), "”"];
}

function tick(pin_id) {
  const finish = async () => {
    const { drawer_id } = await call("finish_todo", { pin_id });
    const reopen = () => call("delete_drawer", { drawer_id }).then(() => "It is open again.");
    return ["Done, and noted.", undo(reopen)];
  };
  return action("", finish, "button.tick", { "aria-label": "Done", title: "Done" });
}
