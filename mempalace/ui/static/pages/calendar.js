// A heat map of each wing's days.

import { el, href } from "../dom.js";
import { drawerLine } from "../drawers.js";
import { call, status } from "../palace.js";
import { arrowKeys, empty, heading, paged, tint, wingLabel } from "../parts.js";
import { counted, dayNumber, daySpan, fullDay, isoDay, month } from "../words.js";

const FEWEST_DAYS = 84;
const WINGS_AT_ONCE = 12;
const SHADES = 4;

export default async function ({ year }) {
  if (!status.dates) return welcome();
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
  const load = (offset) => ({
    items: used
      .slice(offset, offset + WINGS_AT_ONCE)
      .map(([wing, counts]) => heatMap(wing, counts, start, end)),
    total: used.length,
  });
  const yearLink = (one) =>
    el("a", { href: href("calendar", { year: one }), "aria-current": one === shown }, one);
  return [
    heading(
      "Calendar",
      `${counted(status.total_drawers, "drawer")} on ${counted(days, "day")}, ${daySpan(first, last)}`,
    ),
    isLong && el("nav.tabs", { "aria-label": "Years" }, years.map(yearLink)),
    await paged(el("div.heat-maps"), load),
    el("h2", "Latest"),
    el("ul.card.lines", latest.drawers.map(drawerLine)),
  ];
}

function welcome() {
  return [
    heading("Calendar", "Each day that your memory holds will show here."),
    empty(
      "Nothing is filed yet",
      "Run `mempalace init` to connect your agents, so that conversations are remembered as they happen.",
      "Run `mempalace mine DIR` to file a folder of notes.",
      "Or look around an invented palace first: `mempalace demo --keep DIR`, then `mempalace ui --palace DIR`.",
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
  return el(
    "section.card.heat-map",
    { style: { ...tint(wing), "--weeks": weeks } },
    el("header.row", el("h2", wingLabel(wing)), el("span.end.muted.small", counted(total, "drawer"))),
    el(
      "div.weeks",
      el(
        "div.weekdays",
        { "aria-hidden": true },
        [..."MTWTFSS"].map((letter) => el("span", letter)),
      ),
      el(
        "div.scroll",
        el("div.months", { "aria-hidden": true }, months),
        el("div.days", { onkeydown: arrowKeys(cells, 7) }, cells),
      ),
    ),
  );
}

function cell(wing, date, count, most) {
  const title = `${fullDay(date)}: ${counted(count, "drawer")}`;
  // By logarithm, or one mined project would bleach every other day.
  const shade = Math.ceil((SHADES * Math.log1p(count)) / Math.log1p(Math.max(most, 2))) / SHADES;
  return el("a", {
    href: href("day", { date, wing }),
    title,
    "aria-label": title,
    tabindex: -1,
    style: { "--shade": shade },
  });
}
