// One day's drawers, in written order.

import { el, link, reload } from "../dom.js";
import { drawerCard } from "../drawers.js";
import { call } from "../palace.js";
import { empty, heading, paged } from "../parts.js";
import { counted, dayNumber, fullDay, isoDay, monthAndDay } from "../words.js";

const AT_ONCE = 25;

export default async function ({ date = "", wing }) {
  if (!/^\d{4}-\d\d-\d\d$/.test(date) || !Number.isFinite(dayNumber(date))) {
    return empty("That is not a day", "Choose one in the calendar.");
  }
  const wings = Object.values((await call("calendar", { wing })).wings);
  const total = wings.reduce((sum, counts) => sum + (counts[date] ?? 0), 0);
  const days = wings.flatMap(Object.keys).sort();
  const [earlier, later] = [days.findLast((day) => day < date), days.find((day) => day > date)];
  const load = async (shown) => {
    // The list runs newest first, so it is read from its end.
    const limit = Math.min(AT_ONCE, total - shown);
    const span = { since: date, before: isoDay(dayNumber(date) + 1) };
    const { drawers } = await call("list_drawers", { wing, ...span, limit, offset: total - shown - limit });
    const { results } = await call("get_drawers", {
      drawer_ids: drawers.map((one) => one.drawer_id).reverse(),
    });
    return {
      items: results.filter((one) => !one.error).map((one) => drawerCard(one, total === 1, reload)),
      total,
    };
  };
  const neighbours = el(
    "nav.tabs",
    { "aria-label": "Days" },
    earlier && link(`← ${monthAndDay(earlier)}`, "day", { date: earlier, wing }),
    later && link(`${monthAndDay(later)} →`, "day", { date: later, wing }),
  );
  const scope = wing && [" in ", el("bdi", wing), " · ", link("all wings", "day", { date })];
  return [
    heading(fullDay(date), [counted(total, "drawer"), scope], neighbours),
    total ? await paged(el("div.stack"), load) : empty("Nothing is filed on this day"),
  ];
}
