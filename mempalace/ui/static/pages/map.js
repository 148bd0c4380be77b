// The wings, the tunnels between them, and the hallways between the names of one.

import { el, href, link } from "../dom.js";
import { call, status } from "../palace.js";
import { empty, heading, tint, wingLabel } from "../parts.js";
import { counted } from "../words.js";

// More than this cannot be read on one ring. The lists below it leave nothing out.
const MOST_NODES = 12;
const MOST_HALLWAYS = 14;

export default async function ({ wing }) {
  const title = heading(
    "Map",
    "Tunnels join rooms of different wings. Hallways join names that occur together.",
  );
  const wings = Object.entries(status.wings).sort(([, a], [, b]) => b - a);
  if (!wings.length)
    return [title, empty("There are no wings yet", "Run `mempalace init`, or `mempalace mine DIR`.")];
  const chosen = wing ?? wings[0][0];
  const [tunnels, crossings, { hallways, total }] = await Promise.all([
    call("list_tunnels"),
    call("find_tunnels"),
    call("list_hallways", { wing: chosen, limit: MOST_HALLWAYS }),
  ]);
  const rooms = crossings.filter((one) => !one.tunnel_id);
  const wingLink = (name, ...content) => {
    return el(
      "a.node",
      { href: href("map", { wing: name }), "aria-current": name === chosen, style: tint(name), title: name },
      content,
    );
  };
  const nodes = wings.map(([name, count]) => [
    name,
    wingLink(name, wingLabel(name), el("small", counted(count, "drawer"))),
  ]);
  const lines = [
    ...rooms.flatMap(({ wings }) =>
      wings.flatMap((a, at) => wings.slice(at + 1).map((b) => [a, b, 2, "shared"])),
    ),
    ...tunnels.map(({ source, target }) => [source.wing, target.wing, 3, "tunnel"]),
  ];
  return [
    title,
    el(
      "div.columns",
      el(
        "section.card",
        el("h2", "Wings and tunnels"),
        ring(nodes, lines),
        el(
          "div.row",
          nodes.slice(MOST_NODES).map(([, node]) => node),
        ),
        el("ul.lines", tunnels.map(tunnel), rooms.map(sharedRoom)),
        !lines.length &&
          el("p.muted", "No tunnels yet. A topic room in two wings makes one, and so can an agent."),
      ),
      el(
        "section.card",
        { style: tint(chosen) },
        el("h2", "Hallways in ", el("bdi", chosen)),
        hallways.length
          ? names(hallways, total, chosen)
          : el("p.muted", "No two names keep occurring together here."),
      ),
    ),
  ];
}

function tunnel({ source, target, label }) {
  const end = ({ wing, room }) => el("span", wingLabel(wing), " / ", el("bdi", room));
  return el(
    "li",
    el("p", el("span.key.tunnel"), el("bdi", label || "Tunnel")),
    el("p.row.muted.small", end(source), "↔", end(target)),
  );
}

function sharedRoom({ room, wings }) {
  return el(
    "li",
    el("p", el("span.key.shared"), "The room ", el("bdi", room)),
    el("p.row.muted.small", wings.map(wingLabel)),
  );
}

function names(hallways, total, wing) {
  const most = Math.max(...hallways.map((one) => one.co_occurrence_count));
  const all = [...new Set(hallways.flatMap((one) => [one.entity_a, one.entity_b]))];
  const nodes = all.map((name) => [
    name,
    el("a.node", { href: href("search", { query: name, wing }), title: name }, el("bdi", name)),
  ]);
  const lines = hallways.map((one) => [
    one.entity_a,
    one.entity_b,
    1 + (4 * one.co_occurrence_count) / most,
    "hallway",
  ]);
  const pair = ({ entity_a, entity_b, co_occurrence_count }) => {
    const together = link([el("bdi", entity_a), " and ", el("bdi", entity_b)], "search", {
      query: `${entity_a} ${entity_b}`,
      wing,
    });
    return el("li.row", together, el("span.end.muted.small", counted(co_occurrence_count, "time")));
  };
  const rest =
    total > hallways.length &&
    el("p.muted.small", `The strongest ${hallways.length} of ${total.toLocaleString("en")}.`);
  return [ring(nodes, lines), el("ul.lines", hallways.map(pair)), rest];
}

/** Named elements around a circle, with lines between them. A line is [name, name, width, class]. */
function ring(nodes, lines) {
  const shown = nodes.slice(0, MOST_NODES);
  const places = new Map(shown.map(([name], at) => [name, onRing(at, shown.length)]));
  for (const [name, node] of shown) [node.style.left, node.style.top] = places.get(name);
  const drawn = lines
    .filter(([a, b]) => places.has(a) && places.has(b))
    .map(([a, b, width, kind]) => {
      const [[x1, y1], [x2, y2]] = [places.get(a), places.get(b)];
      return el(`line.${kind}`, { x1, y1, x2, y2, "stroke-width": width });
    });
  return el(
    "div.ring",
    el("svg", { "aria-hidden": true }, drawn),
    shown.map(([, node]) => node),
  );
}

/** Evenly spaced from top to bottom, and not by angle, since labels are wider than they are tall. */
function onRing(at, count) {
  if (count === 1) return ["50%", "50%"];
  const across = 50 + 50 * Math.sin((2 * Math.PI * at) / count);
  const down = (100 * Math.min(at, count - at)) / Math.floor(count / 2);
  return [`${across}%`, `${down}%`];
}
