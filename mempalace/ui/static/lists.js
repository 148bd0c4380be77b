// Lists that come a page at a time, and are as long again when the page is drawn again.

import { el } from "./dom.js";
import { call } from "./palace.js";
import { problem } from "./parts.js";
import { memo } from "./place.js";

const DRAWERS_AT_ONCE = 25;

/** `load(shown)` gives the next `items`, and how many are `left`: a number, or true if that is unknown. */
export async function paged(name, list, load) {
  const remembered = memo();
  let pages = 0;
  const extend = async () => {
    const { items, left } = await load(list.children.length);
    list.append(...items);
    pages += 1;
    more.hidden = !(left > 0 && items.length);
    more.textContent = left === true ? "Show more" : `Show more (${left.toLocaleString("en")} left)`;
    return items;
  };
  const onclick = async () => {
    more.disabled = true;
    try {
      const [first] = await extend();
      remembered.set(name, pages);
      first?.setAttribute("tabindex", -1);
      first?.focus({ preventScroll: true });
    } catch (error) {
      more.replaceWith(problem(error));
    }
    more.disabled = false;
  };
  const more = el("button.more", { onclick });
  do await extend();
  while (pages < remembered.get(name) && !more.hidden);
  return [list, more];
}

/** For `entries` that are all here already. */
export function folded(name, list, entries, show, atOnce) {
  return paged(name, list, (shown) => ({
    items: entries.slice(shown, shown + atOnce).map(show),
    left: entries.length - shown - atOnce,
  }));
}

/**
 * The drawers whose ids `listIds` gives. It is asked again for each page, which takes those not yet shown,
 * so that none is skipped or repeated while agents file others. The first page reaches as far as `upTo`.
 */
export function drawerList(name, list, listIds, show, upTo) {
  const shown = new Set();
  return paged(name, list, async () => {
    const waiting = (await listIds()).filter((id) => !shown.has(id));
    const wanted = waiting.slice(0, Math.min(waiting.indexOf(upTo) + 1 + DRAWERS_AT_ONCE, 500));
    const results = wanted.length ? (await call("get_drawers", { drawer_ids: wanted })).results : [];
    // One that did not fit in this reply comes with the next.
    const drawers = results.filter((one) => !one.error);
    drawers.forEach((one) => shown.add(one.drawer_id));
    return { items: drawers.map(show), left: waiting.length - drawers.length };
  });
}

export async function idsOf(asked) {
  return (await call("list_drawer_ids", asked)).drawer_ids;
}
