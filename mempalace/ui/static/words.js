// Dates and counts, in words. Days are handled as UTC midnights, so that no time zone shifts them.

const DAY = 86_400_000;
const formatter = (options) => {
  const format = new Intl.DateTimeFormat("en", { timeZone: "UTC", ...options });
  return (day) => format.format(dayNumber(day) * DAY);
};

export const dayNumber = (day) => Date.parse(day.slice(0, 10)) / DAY;
export const isoDay = (number) => new Date(number * DAY).toISOString().slice(0, 10);
export const today = () => isoDay(Date.now() / DAY - new Date().getTimezoneOffset() / 1440);
// A browser reads February 31 as March 3.
export const isDay = (day) => Number.isFinite(dayNumber(day)) && isoDay(dayNumber(day)) === day;

export const fullDay = formatter({ dateStyle: "full" });
export const shortDay = formatter({ dateStyle: "medium" });
export const monthAndDay = formatter({ month: "short", day: "numeric" });
export const month = formatter({ month: "short" });
const weekAndDay = formatter({ weekday: "short", month: "short", day: "numeric" });

export const daySpan = (first, last) =>
  first === last ? shortDay(first) : `${shortDay(first)} to ${shortDay(last)}`;
export const instant = (at) => new Date(at).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" });
export const counted = (number, noun) => `${number.toLocaleString("en")} ${noun}${number === 1 ? "" : "s"}`;
export const spaced = (name) => name.replaceAll("_", " ");
export const value = (values) => values.join(" – ");

export function ago(at) {
  const minutes = (Date.parse(at) - Date.now()) / 60_000;
  const [unit, size] = [
    ["day", 1440],
    ["hour", 60],
  ].find(([, size]) => Math.abs(minutes) >= size) ?? ["minute", 1];
  return Math.abs(minutes) < 1
    ? "just now"
    : new Intl.RelativeTimeFormat("en").format(Math.trunc(minutes / size), unit);
}

/** A day as seen from today. */
export function fromToday(day) {
  const days = dayNumber(day) - dayNumber(today());
  if (Math.abs(days) <= 1) return new Intl.RelativeTimeFormat("en", { numeric: "auto" }).format(days, "day");
  return Math.abs(days) < 180 ? weekAndDay(day) : shortDay(day);
}

export function shortened(text, most = 120) {
  const letters = [...text.replace(/\s+/g, " ")];
  return letters.length > most ? `${letters.slice(0, most).join("").trimEnd()}…` : letters.join("");
}
