// The drawers behind one link of the map: a tunnel, a room that wings share, or a hallway.

import { action } from "../actions.js";
import { el, link } from "../dom.js";
import { drawerLine } from "../drawers.js";
import { drawerList, idsOf } from "../lists.js";
import { call } from "../palace.js";
import { empty, heading, panel, wingLabel } from "../parts.js";
import { counted } from "../words.js";

export default async function ({ tunnel, room, hallway, wing }) {
  const content = await (tunnel ? ofTunnel(tunnel) : hallway ? ofHallway(hallway, wing) : ofRoom(room));
  return content ?? [heading("Map", back()), empty("This link is gone")];
}

const back = () => link("Back to the map", "map");

async function ofTunnel(tunnel_id) {
  const found = (await call("list_tunnels")).find((one) => one.id === tunnel_id);
  if (!found) return;
  const { label, dead, source, target } = found;
  const remove = () =>
    call("delete_tunnel", { tunnel_id }).then(() => "The tunnel is removed. Its drawers stay.");
  return [
    heading(
      el("bdi", label || "Tunnel"),
      [dead ? `A dead tunnel: ${dead} · ` : "A tunnel · ", back()],
      dead && action("Remove it", remove, "button"),
    ),
    el("div.columns", await Promise.all([source, target].map(end))),
  ];
}

async function ofRoom(room) {
  const found = (await call("find_tunnels", { limit: 1000 })).find(
    (one) => !one.tunnel_id && one.room === room,
  );
  if (!found) return;
  return [
    heading(el("bdi", room), [`A room in ${counted(found.wings.length, "wing")} · `, back()]),
    el("div.columns", await Promise.all(found.wings.map((wing) => end({ wing, room })))),
  ];
}

async function ofHallway(hallway_id, wing) {
  const found = (await call("list_hallways", { wing, limit: 500 })).hallways.find(
    (one) => one.id === hallway_id,
  );
  if (!found) return;
  const names = [found.entity_a, found.entity_b];
  const newestFirst = async () => (await idsOf({ wing, hallway_id })).reverse();
  return [
    heading(
      [el("bdi", names[0]), " and ", el("bdi", names[1])],
      [`Together in ${counted(found.co_occurrence_count, "drawer")} · `, back()],
    ),
    await drawerList("hallway", el("ul.card.lines"), newestFirst, (drawer) => drawerLine(drawer, names)),
  ];
}

/** The drawer that the link names comes first, and then the newest. */
async function end({ wing, room, drawer_id }) {
  const listIds = async () =>
    (await idsOf({ wing, room })).reverse().sort((a, b) => (b === drawer_id) - (a === drawer_id));
  const list = el("ul.lines");
  const lines = await drawerList(`${wing}/${room}`, list, listIds, (drawer) => drawerLine(drawer));
  return panel(
    [wingLabel(wing), " / ", el("bdi", room)],
    null,
    list.children.length ? lines : el("p.muted", "This room is gone."),
  );
}
