// One session as a conversation, with what the agent did folded away.

import { el } from "../dom.js";
import { foldedText } from "../drawers.js";
import { drawerList, idsOf } from "../lists.js";
import { call, failure } from "../palace.js";
import { heading, panel, stored } from "../parts.js";
import { drawerLink } from "../quotations.js";
import { shortDay } from "../words.js";
import { sessionDetails } from "./sessions.js";

const SPEAKERS = { user: "You", assistant: "Agent" };

export default async function ({ id, turn: sought }) {
  if (!id) throw failure("No session is named.", "Choose one under Sessions.");
  const [session] = (await call("sessions", { session_id: id })).sessions;
  const { session_id, title, files, more_files, open } = session;
  const show = (drawer) => turn(drawer, drawer.drawer_id === sought);
  const changed = [files.map((file) => el("code", file)), more_files && `and ${more_files} more`];
  const left = open?.map((item) => el("li", stored(item)));
  const outcome = [
    left && panel("Left to do", null, el("ul.lines", left)),
    files.length && panel("Files changed", null, el("p.row.small", changed)),
  ];
  const turns = await drawerList("turns", el("ol.conversation"), () => idsOf({ session_id }), show, sought);
  return el(
    "div.stack.session",
    heading(el("bdi", title || "Untitled"), el("span.row", sessionDetails(session))),
    turns,
    el("div.columns", outcome),
  );
}

function turn({ drawer_id, date, speeches }, isSought) {
  const speech = ({ voice, text, summary }, at) => {
    if (voice === "tool") return el("details.actions", el("summary", summary), el("pre", text));
    return el(
      `div.speech.${voice}`,
      el("p.muted.small", SPEAKERS[voice]),
      foldedText(text, `${drawer_id} ${at}`),
    );
  };
  const source = el("p.source.muted.small", shortDay(date), " · ", drawerLink("Open the drawer", drawer_id));
  return el(isSought ? "li.sought" : "li", { "data-id": drawer_id }, speeches.map(speech), source);
}
