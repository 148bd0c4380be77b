// A heat map of each wing's days.

import { el, fill, href } from "../dom.js";
import { drawerLine } from "../drawers.js";
import { drawerList, folded } from "../lists.js";
import { call, status } from "../palace.js";
import { arrowKeys, heading, nothingFiled, tint, wingLabel } from "../parts.js";
import { counted, dayNumber, daySpan, fullDay, isoDay, month, shortDay } from "../words.js";

const FEWEST_DAYS = 84;
const WINGS_AT_ONCE = 6;
const SHADES = 4;

export default async function ({ year }) {
  if (!status.dates)
    return [heading("Calendar", "Each day that your memory holds will show here."), nothingFiled()];
  const [{ wings }, latest] = await Promise.all([call("calendar"), call("list_drawers", { limit: 4 })]);
  const { first, last, days } = status.dates;
  const years = [
    ...new Set(
      Object.values(wings)
        .flatMap(Object.keys)
        .map((day) => day.slice(0, 4)),
    ),
  ].sort();
  const isLong = dayNumber(last) - dayNumber(first) > 365;
  const shown = isLong && (years.includes(year) ? year : years.at(-1));
  const [start, end] = (shown ? [`${shown}-01-01`, `${shown}-12-31`] : [first, last]).map(dayNumber);
  const used = Object.entries(wings)
    .map(([wing, counts]) => [wing, Object.entries(counts).filter(([day]) => day.startsWith(shown || ""))])
    .filter(([, counts]) => counts.length)
    .sort(([, a], [, b]) => b.length - a.length);
  const show = ([wing, counts]) => heatMap(wing, counts, start, end);
  const yearLink = (one) =>
    el("a", { href: href("calendar", { year: one }), "aria-current": one === shown }, one);
  return [
    heading(
      "Calendar",
      `${counted(status.total_drawers, "drawer")} on ${counted(days, "day")}, ${daySpan(first, last)}`,
    ),
    isLong && el("nav.tabs", { "aria-label": "Years" }, years.map(yearLink)),
    await folded("wings", el("div.heat-maps"), used, show, WINGS_AT_ONCE),
    el("h2", "Latest"),
    await drawerList(
      "latest",
      el("ul.card.lines"),
      () => latest.drawers.map((one) => one.drawer_id),
      (one) => drawerLine(one),
    ),
  ];
}

function heatMap(wing, entries, start, end) {
  const counts = new Map(entries);
  const most = Math.max(...counts.values());
  const total = entries.reduce((sum, [, count]) => sum + count, 0);
  const earliest = Math.min(start, end - FEWEST_DAYS + 7);
  const monday = earliest - ((new Date(isoDay(earliest)).getUTCDay() + 6) % 7);
  const weeks = Math.ceil((end - monday + 1) / 7);
  const days = Array.from({ length: weeks * 7 }, (_, at) => isoDay(monday + at));
  const cells = days.map((date) =>
    counts.has(date) ? cell(wing, date, counts.get(date), most) : el("span"),
  );
  cells.findLast((one) => one.href).tabIndex = 0;
  const months = days.map((day, at) => {
    const column = Math.floor(at / 7) + 1;
    return (
      day.endsWith("-04") && column < weeks && el("span", { style: { "grid-column": column } }, month(day))
    );
  });
  const readout = el("span.end.muted.small", counted(total, "drawer"));
  const tell = ({ target }) => fill(readout, target.dataset.words ?? counted(total, "drawer"));
  const rest = () => fill(readout, counted(total, "drawer"));
  const pointing = { onfocusin: tell, onpointerover: tell, onfocusout: rest, onpointerleave: rest };
  return el(
    "section.card.heat-map",
    { style: { ...tint(wing), "--weeks": weeks } },
    el("header.row", el("h2", wingLabel(wing)), readout),
    el(
      "div.weeks",
      pointing,
      el(
        "div.weekdays",
        { "aria-hidden": true },
        [..."MTWTFSS"].map((letter) => el("span", letter)),
      ),
      el(
        "div.scroll",
        el("div.months", { "aria-hidden": true }, months),
        el("div.days", arrowKeys(cells, 7), cells),
      ),
    ),
  );
}

function cell(wing, date, count, most) {
  const drawers = counted(count, "drawer");
  // By logarithm, or one mined project would bleach every other day.
  const shade = Math.ceil((SHADES * Math.log1p(count)) / Math.log1p(Math.max(most, 2))) / SHADES;
  return el("a", {
    href: href("day", { date, wing }),
    "aria-label": `${fullDay(date)}: ${drawers}`,
    "data-words": `${shortDay(date)}: ${drawers}`,
    tabindex: -1,
    style: { "--shade": shade },
  });
}
