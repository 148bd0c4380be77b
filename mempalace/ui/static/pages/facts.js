// A name's facts, as bars on a timeline.

import { el, link } from "../dom.js";
import { paged } from "../lists.js";
import { liveForm } from "../live.js";
import { call } from "../palace.js";
import { empty, heading, mainField, panel } from "../parts.js";
import { drawerLink } from "../quotations.js";
import { dayNumber, instant, isoDay, shortDay, spaced, today } from "../words.js";

export default async function ({ entity }) {
  const fields = mainField("Name", "entity", entity, "Everyone and everything");
  return [heading("Facts", "What held, and from when until when."), await liveForm("facts", fields, answer)];
}

async function answer({ entity }) {
  const first = await call("kg_timeline", { entity });
  if (first.candidates) {
    const choice = ({ name }) => el("li", el("bdi", link(name, "facts", { entity: name })));
    return panel("Which do you mean?", null, el("ul.lines", first.candidates.map(choice)));
  }
  if (!first.total && entity.trim())
    return empty("No facts about that name", first.hint.match(/Did you mean.*/)?.[0]);
  if (!first.total) {
    return empty(
      "No facts yet",
      "Agents record them as they learn them. To add one yourself, see `mempalace kg add --help`.",
    );
  }
  const chart = el("section.card.timeline");
  const axis = el("div.axis.muted.small", { "aria-hidden": true });
  const days = [dayNumber(today())];
  const load = async (offset) => {
    const { timeline, total } = offset ? await call("kg_timeline", { entity, offset }) : first;
    days.push(
      ...timeline
        .flatMap((fact) => [fact.valid_from, fact.valid_to])
        .filter(Boolean)
        .map(dayNumber),
    );
    // The bars are placed by the style sheet, so those already shown follow a longer axis.
    const [start, end] = [Math.min(...days, days[0] - 2), Math.max(...days)];
    chart.style.setProperty("--start", start);
    chart.style.setProperty("--end", end);
    axis.replaceChildren(...[start, (start + end) / 2, end].map((day) => el("span", shortDay(isoDay(day)))));
    return { items: timeline.map(bar), left: total - offset - timeline.length };
  };
  chart.append(axis, ...(await paged("facts", el("ul.lines"), load)));
  return chart;
}

function bar({ subject, predicate, object, valid_from, valid_to, current, source_drawer_id }) {
  const name = (entity) => el("bdi", link(entity, "facts", { entity }));
  const style = {
    "--from": valid_from ? dayNumber(valid_from) : "var(--start)",
    "--to": valid_to ? dayNumber(valid_to) : "var(--end)",
  };
  const when = held(valid_from, valid_to);
  return el(
    "li",
    el(
      "div",
      el("p", name(subject), ` ${spaced(predicate)} `, name(object)),
      el(
        "p.muted.small",
        when,
        current && " · current",
        source_drawer_id && [" · ", drawerLink("source", source_drawer_id, [object])],
      ),
    ),
    el("div.track", el(current ? "span.span.current" : "span.span", { style, title: when })),
  );
}

function held(...bounds) {
  // A bound is a year, a month, a day or an instant.
  const [from, to] = bounds.map(
    (at) => at && (at.length > 10 ? instant(at) : at.length === 10 ? shortDay(at) : at),
  );
  if (from) return to ? `From ${from} until ${to}` : `From ${from}`;
  return to ? `Until ${to}` : "Undated";
}
