// Names in a column, with arcs between them. Unlike a ring, it stays readable however many there are.

import { el } from "./dom.js";

// An arc over fewer rows than this does not take the whole width.
const FULL_REACH = 16;

/**
 * `nodes` maps each name to its element. A link is `{names, href, title, kind, width}`, and is drawn from each of
 * its names to the next. The links of `chosen` stand out, and so do those of the name that is pointed at.
 */
export function arcDiagram(nodes, links, chosen) {
  const order = linkedFirst([...nodes.keys()], links);
  const drawn = new Map();
  const arcs = links.map(({ names, href, title, kind, width = 2 }) => {
    const rows = [...new Set(names.map((name) => order.indexOf(name)))]
      .filter((row) => row >= 0)
      .sort((a, b) => a - b);
    // A link within one name is a small loop.
    const pairs =
      rows.length > 1
        ? rows.slice(1).map((row, at) => [rows[at], row])
        : rows.map((row) => [row - 0.2, row + 0.2]);
    const curves = pairs.map(([from, to]) => {
      const before = drawn.get(`${from} ${to}`) ?? 0;
      drawn.set(`${from} ${to}`, before + 1);
      const share = (to - from) / Math.max(order.length, FULL_REACH);
      const reach = Math.min(10 + 110 * share ** 0.7 + 9 * before, 130);
      return `M0,${from + 0.5}C${reach},${from + 0.5} ${reach},${to + 0.5} 0,${to + 0.5}`;
    });
    const d = curves.join("");
    const paths = [el("svg:path.reach", { d }), el(`svg:path.${kind}`, { d, "stroke-width": width })];
    // The keyboard reaches the same links in the list beside the drawing.
    return el("svg:a", { href, tabindex: -1 }, el("svg:title", title), paths);
  });
  const light = (name) =>
    arcs.forEach((arc, at) =>
      arc.classList.toggle("faint", Boolean(name) && !links[at].names.includes(name)),
    );
  light(chosen);
  const rows = order.map((name) => {
    const [on, off] = [() => light(name), () => light(chosen)];
    return el(
      "li",
      { onpointerenter: on, onfocusin: on, onpointerleave: off, onfocusout: off },
      nodes.get(name),
    );
  });
  const drawing = { viewBox: `0 0 100 ${order.length}`, preserveAspectRatio: "none", "aria-hidden": true };
  return el("div.arcs", el("ul", rows), el("div", el("svg:svg", drawing, arcs)));
}

/** Each name is followed by those that it is linked to, which keeps the arcs short. Lone names come last. */
function linkedFirst(names, links) {
  const own = (name) => links.filter((link) => link.names.includes(name));
  const placed = new Set();
  const place = (name) => {
    if (placed.has(name) || !names.includes(name)) return;
    placed.add(name);
    own(name)
      .filter((link) => link.names.length === 2)
      .forEach((link) => link.names.forEach(place));
  };
  names.filter((name) => own(name).length).forEach(place);
  return [...new Set([...placed, ...names])];
}
