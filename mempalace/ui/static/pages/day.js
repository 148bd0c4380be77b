// One day's drawers, in written order.

import { el, link } from "../dom.js";
import { drawerCard } from "../drawers.js";
import { drawerList, idsOf } from "../lists.js";
import { call } from "../palace.js";
import { empty, heading } from "../parts.js";
import { counted, fullDay, isDay, monthAndDay } from "../words.js";

export default async function ({ date = "", wing }) {
  if (!isDay(date)) return empty("There is no such day", "Choose one in the calendar.");
  const wings = Object.values((await call("calendar", { wing })).wings);
  const total = wings.reduce((sum, counts) => sum + (counts[date] ?? 0), 0);
  const days = wings.flatMap(Object.keys).sort();
  const [earlier, later] = [days.findLast((day) => day < date), days.find((day) => day > date)];
  const neighbours = el(
    "nav.tabs",
    { "aria-label": "Days" },
    earlier && link(`← ${monthAndDay(earlier)}`, "day", { date: earlier, wing }),
    later && link(`${monthAndDay(later)} →`, "day", { date: later, wing }),
  );
  const scope = wing && [" in ", el("bdi", wing), " · ", link("all wings", "day", { date })];
  const show = (drawer) => drawerCard(drawer, total === 1);
  return [
    heading(fullDay(date), [counted(total, "drawer"), scope], neighbours),
    total
      ? await drawerList("day", el("div.stack"), () => idsOf({ date, wing }), show)
      : empty("Nothing is filed on this day"),
  ];
}
