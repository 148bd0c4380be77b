// The wings, the tunnels between them, and the hallways between the names of one.

import { arcDiagram } from "../arcs.js";
import { el, href, link } from "../dom.js";
import { folded } from "../lists.js";
import { call, status } from "../palace.js";
import { heading, nothingFiled, panel, tint, wingLabel } from "../parts.js";
import { counted } from "../words.js";

const LINKS_AT_ONCE = 6;
const HALLWAYS_DRAWN = 14;
const WINGS_NAMED = 4;
const FEW_WINGS = 12;
const KINDS = { tunnel: "Tunnel", shared: "Shared room", dead: "Dead tunnel" };

export default async function ({ wing }) {
  const title = heading(
    "Map",
    "Tunnels join rooms of different wings. Hallways join names that occur together.",
  );
  const wings = Object.entries(status.wings).sort(([, a], [, b]) => b - a);
  if (!wings.length) return [title, nothingFiled()];
  const [tunnels, crossings, hallways] = await Promise.all([
    call("list_tunnels"),
    call("find_tunnels", { limit: 1000 }),
    hallwaysOf(wing ?? wings[0][0]),
  ]);
  const all = [...tunnels.map(tunnel), ...crossings.filter((one) => !one.tunnel_id).map(sharedRoom)];
  const listed = all.filter(({ names }) => !wing || names.includes(wing));
  const node = ([name, count]) => [name, wingNode(name, count, name === wing)];
  const lines = listed.length
    ? await folded("links", el("ul.lines"), listed, linkLine, LINKS_AT_ONCE)
    : el("p.muted", "None yet. A topic room in two wings makes one, and so can an agent.");
  const drawing = panel("Wings", null, legend(all), arcDiagram(new Map(wings.map(node)), all, wing));
  const named = wing ? ["Links of ", el("bdi", wing)] : "Links";
  const links = panel(named, wing && link("All wings", "map"), lines);
  // Below a long column of wings, the hallways would be out of sight.
  const isLong = wings.length > FEW_WINGS;
  const [left, right] = isLong ? [drawing, [links, hallways]] : [[drawing, links], hallways];
  return [title, el("div.columns", el("div.stack", left), el("div.stack", right))];
}

function wingNode(wing, drawers, isChosen) {
  return el(
    "a.node",
    { href: href("map", { wing }), "aria-current": isChosen, style: tint(wing), title: wing },
    el("bdi", wing),
    el("small", { title: counted(drawers, "drawer") }, drawers.toLocaleString("en")),
  );
}

function legend(links) {
  const used = Object.entries(KINDS).filter(([kind]) => links.some((one) => one.kind === kind));
  return el(
    "p.row.muted.small",
    used.map(([kind, words]) => el("span", el(`span.key.${kind}`), words)),
  );
}

function tunnel({ id, source, target, label, dead }) {
  const end = ({ wing, room }) => el("span", wingLabel(wing), " / ", el("bdi", room));
  return {
    names: [source.wing, target.wing],
    href: href("link", { tunnel: id }),
    title: label || "Tunnel",
    kind: dead ? "dead" : "tunnel",
    details: [end(source), "↔", end(target), dead && el("span.warn", `Dead: ${dead}`)],
  };
}

function sharedRoom({ room, wings }) {
  const others = wings.length - WINGS_NAMED;
  return {
    names: wings,
    href: href("link", { room }),
    title: room,
    kind: "shared",
    details: ["A room in", wings.slice(0, WINGS_NAMED).map(wingLabel), others > 0 && `and ${others} more`],
  };
}

function linkLine({ href, title, kind, details }) {
  return el(
    "li",
    el("p", el(`span.key.${kind}`), el("a", { href }, el("bdi", title))),
    el("p.row.muted.small", details),
  );
}

async function hallwaysOf(wing) {
  const { hallways, total } = await call("list_hallways", { wing, limit: 100 });
  const title = ["Hallways in ", el("bdi", wing)];
  if (!total) return panel(title, null, el("p.muted", "No two names keep occurring together here."));
  const links = hallways.map(({ id, entity_a, entity_b, co_occurrence_count: count }) => ({
    names: [entity_a, entity_b],
    href: href("link", { hallway: id, wing }),
    title: `${entity_a} and ${entity_b}`,
    kind: "hallway",
    width: 1 + (3 * count) / hallways[0].co_occurrence_count,
    count,
  }));
  const drawn = links.slice(0, HALLWAYS_DRAWN);
  const node = (name) => [
    name,
    el("a.node", { href: href("search", { query: name, wing }), title: name }, el("bdi", name)),
  ];
  const line = ({ names: [a, b], href, count }) => {
    return el(
      "li.row",
      el("a", { href }, el("bdi", a), " and ", el("bdi", b)),
      el("span.end.muted.small", counted(count, "drawer")),
    );
  };
  const extent = total > links.length && `The strongest ${links.length} of ${total.toLocaleString("en")}`;
  const drawing = arcDiagram(new Map(drawn.flatMap((one) => one.names).map(node)), drawn);
  const lines = await folded("hallways", el("ul.lines"), links, line, LINKS_AT_ONCE);
  return panel(title, extent, el("div", { style: tint(wing) }, drawing), lines);
}
