// The sessions with agents, newest first.

import { el, link } from "../dom.js";
import { paged } from "../lists.js";
import { liveForm } from "../live.js";
import { call } from "../palace.js";
import { asOfField, empty, heading, stored, wingField, wingLabel } from "../parts.js";
import { counted, dayNumber, instant, isoDay } from "../words.js";

const AT_ONCE = 20;
const MOST = 100;

export default async function ({ wing, as_of }) {
  const [form, answers] = await liveForm("sessions", [wingField(wing), asOfField(as_of)], answer);
  return [heading("Sessions", "Your conversations with agents.", form), answers];
}

async function answer({ wing, as_of }) {
  const before = as_of && isoDay(dayNumber(as_of) + 1);
  const [list, seen] = [el("ul.card.lines"), new Set()];
  const more = el("p.muted.small", { hidden: true }, "“As of” reaches earlier sessions.");
  const lines = await paged("sessions", list, async (shown) => {
    const limit = Math.min(shown + AT_ONCE, MOST);
    const { sessions } = await call("sessions", { wing, before, limit });
    const fresh = sessions.filter((one) => !seen.has(one.session_id) && seen.add(one.session_id));
    more.hidden = sessions.length < MOST;
    return { items: fresh.map(sessionLine), left: sessions.length === limit && more.hidden };
  });
  if (seen.size) return [lines, more];
  return empty(
    "No session is filed here",
    "To remember conversations as they happen, connect your agents: `mempalace init`",
  );
}

export function sessionLine(session) {
  const title = link(session.title || "Untitled", "session", { id: session.session_id });
  return el(
    "li.quotation",
    stored(title, "p.title"),
    session.last_words && stored(session.last_words, "p.text.brief"),
    el("div.row.muted.small", sessionDetails(session)),
  );
}

export function sessionDetails({ ended, wing, host, branch, turns }) {
  return [
    el("span", instant(ended)),
    wingLabel(wing),
    host && el("bdi", host),
    branch && el("bdi", branch),
    el("span", counted(turns, "turn")),
  ];
}
