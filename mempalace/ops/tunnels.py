"""Links between rooms, and between names."""

from dataclasses import replace
from typing import Annotated, Literal, NotRequired, TypedDict, cast

from mempalace.context import Context
from mempalace.drawers.finding import Hinted, find, place_hint, preview
from mempalace.errors import NotFoundError, UsageError
from mempalace.facts.cleaning import Cleaner, Masked
from mempalace.links import hallways, rooms
from mempalace.links.rooms import PalaceMap
from mempalace.ops.arguments import Offset, Query, clamped
from mempalace.ops.bounds import fitting, left_out
from mempalace.ops.registry import IF_ALLOWED, operation
from mempalace.records import Drawer, Json, name_key
from mempalace.store import drawers, tunnels
from mempalace.store.tunnels import Tunnel


@operation(title="Walk from a room", command="tunnels traverse", positional=("start_room",))
def traverse(
    ctx: Context, start_room: Query, max_hops: Annotated[int, clamped(1, 10)] = 2, wing: Query | None = None
) -> list[rooms.ReachedRoom]:
    """Up to 50 rooms near one. A hop leads to another room of the same wing, or through a tunnel.

    Args:
        max_hops: From 1 to 10.
        wing: Start only from this wing's room of that name.
    """
    palace, start = PalaceMap(ctx), ctx.narrowed(wing, start_room)
    starts = [room for (own, key), room in palace.places.items() if key == start.room and start.allows(own)]
    if not starts:
        raise _no_room(ctx, wing, start_room)
    return palace.walk(starts, max_hops)


@operation(command="tunnels find", positional=("wing_a", "wing_b"))
def find_tunnels(
    ctx: Context,
    wing_a: str | None = None,
    wing_b: str | None = None,
    limit: Annotated[int, clamped(1, 1000)] = rooms.MOST_ROOMS,
) -> list[rooms.Crossing]:
    """What links wings: tunnels, and topic rooms that they share. A shared date links nothing."""
    return PalaceMap(ctx).crossings(*filter(None, (wing_a, wing_b)))[:limit]


@operation(title="Count rooms and tunnels", command="tunnels stats")
def graph_stats(ctx: Context) -> rooms.MapTotals:
    """How many rooms there are, and how they are linked."""
    return PalaceMap(ctx).totals()


class TunnelEnd(TypedDict):
    wing: str
    room: str
    drawer_id: NotRequired[str]


class TunnelReport(Hinted):
    id: str
    source: TunnelEnd
    target: TunnelEnd
    label: str
    kind: str
    created_at: str
    last_activated: str
    access_count: int
    strength: float


class _Repeat(TypedDict):
    reason: NotRequired[str]


class CreatedTunnel(TunnelReport, _Repeat, Masked):
    pass


@operation(
    writes=True,
    destroys=True,
    idempotent=True,
    command="tunnels create",
    positional=("source_wing", "source_room", "target_wing", "target_room"),
)
def create_tunnel(
    ctx: Context,
    source_wing: Query,
    source_room: Query,
    target_wing: Query,
    target_room: Query,
    label: Query | None = None,
    source_drawer_id: Query | None = None,
    target_drawer_id: Query | None = None,
) -> CreatedTunnel:
    """Link two rooms that exist. If they are linked already, this changes the label or the drawers.

    Args:
        label: Why they belong together.
        source_drawer_id: The drawer that following the tunnel shows at that end. Default: the newest.
        target_drawer_id: The same, for the other end.
    """
    cleaner = Cleaner()
    given: Json = {"source_drawer_id": source_drawer_id, "target_drawer_id": target_drawer_id}
    with ctx.db.transaction():
        source = _drawer_in(ctx, source_wing, source_room, source_drawer_id)
        target = _drawer_in(ctx, target_wing, target_room, target_drawer_id)
        new = Tunnel(source.wing, source.room, target.wing, target.room)
        if new.ends[0] == new.ends[1]:
            raise UsageError("Both ends are the same room.", "Name two different rooms.")
        earlier = _stored(ctx).get(new.tunnel_id)
        if earlier and earlier.ends != new.ends:
            given = {"source_drawer_id": target_drawer_id, "target_drawer_id": source_drawer_id}
        given["label"] = label and cleaner.text(label.strip())
        tunnel = replace(earlier or new, **{name: value for name, value in given.items() if value})
        if tunnel != earlier:
            tunnels.save(ctx.db, tunnel)
            # Under no wing, since a caller who sees only one end must not learn of the tunnel.
            ctx.log("create_tunnel", tunnel.tunnel_id)
    repeat: _Repeat = {"reason": "already_exists"} if tunnel == earlier else {}
    return {**_described(tunnel), **repeat, **cleaner.report()}


class ListedTunnel(TunnelReport):
    dead: NotRequired[str]
    """Why `prune_tunnels` would delete it."""


@operation(command="tunnels list")
def list_tunnels(ctx: Context, wing: Query | None = None, offset: Offset = 0) -> list[ListedTunnel]:
    """The stored tunnels, or those with an end in one wing."""
    scope = ctx.narrowed(wing)
    found = [one for one in _stored(ctx).values() if any(scope.allows(own) for own, _ in one.ends)][offset:]
    dead = {one.tunnel_id: why for one, why in PalaceMap(ctx).dead_tunnels()} if found else {}

    def listed(tunnel: Tunnel) -> ListedTunnel:
        report = cast(ListedTunnel, _described(tunnel))
        if why := dead.get(tunnel.tunnel_id):
            report["dead"] = why
        return report

    shown = fitting(map(listed, found))
    # The reply is a list, so its last entry says what is left out.
    return [*shown[:-1], {**shown[-1], **left_out(found, shown, "Give an offset.")}] if shown else []


class FarEnd(Hinted):
    direction: Literal["outgoing", "incoming"]
    connected_wing: str
    connected_room: str
    label: str
    drawer_id: str
    tunnel_id: str
    drawer_preview: str


@operation(writes=IF_ALLOWED, command="tunnels follow", positional=("wing", "room"))
def follow_tunnels(ctx: Context, wing: Query, room: Query) -> list[FarEnd]:
    """Where the tunnels from a room lead, strongest first. Following one strengthens it."""
    place = name_key(wing), name_key(room)

    def touching() -> list[Tunnel]:
        found = (one for one in _stored(ctx).values() if place in one.ends)
        return sorted(found, key=rooms.strength, reverse=True)

    reached = {one.tunnel_id: end for one in touching() if (end := _far_end(ctx, one, place))}
    if reached and not ctx.read_only:
        with ctx.db.transaction():
            for tunnel in touching():
                if tunnel.tunnel_id in reached:
                    tunnels.save(ctx.db, rooms.followed(tunnel))
    shown = fitting(reached.values())
    return [*shown[:-1], {**shown[-1], **left_out(reached, shown, "list_tunnels has them.")}] if shown else []


class DeletedTunnel(TypedDict):
    deleted: str


@operation(writes=True, destroys=True, idempotent=True, command="tunnels delete", positional=("tunnel_id",))
def delete_tunnel(ctx: Context, tunnel_id: Query) -> DeletedTunnel:
    """Delete a tunnel. Its rooms and drawers stay."""
    with ctx.db.transaction():
        if tunnel_id not in _stored(ctx):
            raise NotFoundError(f"There is no tunnel {tunnel_id[:80]!r}.", "list_tunnels gives their ids.")
        tunnels.delete(ctx.db, tunnel_id)
        ctx.log("delete_tunnel", tunnel_id)
    return {"deleted": tunnel_id}


class DeadTunnel(TunnelReport):
    why: str


class Pruned(TypedDict):
    tunnels: list[DeadTunnel]
    deleted: int


@operation(writes="yes", destroys=True, tool=False, command="tunnels prune")
def prune_tunnels(ctx: Context, yes: bool = False) -> Pruned:
    """List the tunnels that have faded or lost a room.

    Args:
        yes: Delete them.
    """
    dead: list[DeadTunnel] = [{**_described(one), "why": why} for one, why in PalaceMap(ctx).dead_tunnels()]
    if yes and dead:
        with ctx.db.transaction():
            for tunnel in dead:
                delete_tunnel(ctx, tunnel["id"])
    return {"tunnels": dead, "deleted": len(dead) if yes else 0}


class HallwayPage(TypedDict):
    hallways: list[hallways.HallwayReport]
    total: int
    count: int
    offset: int
    limit: int
    hint: NotRequired[str]


@operation(command="hallways")
def list_hallways(
    ctx: Context, wing: Query | None = None, limit: Annotated[int, clamped(1, 500)] = 100, offset: Offset = 0
) -> HallwayPage:
    """Pairs of names that occur together in two drawers or more, commonest first."""
    found = hallways.hallways(ctx, ctx.narrowed(wing))
    page = [hallway.report() for hallway in found[offset : offset + limit]]
    report = HallwayPage(hallways=page, total=len(found), count=len(page), offset=offset, limit=limit)
    return report if found else {**report, **place_hint(ctx, wing)}


class DeletedHallway(TypedDict):
    deleted: bool


@operation(writes=True, destroys=True, idempotent=True, command="hallways delete", positional=("hallway_id",))
def delete_hallway(ctx: Context, hallway_id: Query) -> DeletedHallway:
    """Delete a hallway for good: it stays away when its names meet again."""
    hallway = hallways.find_hallway(ctx, ctx.scope, hallway_id)
    with ctx.db.transaction():
        tunnels.dismiss_hallway(ctx.db, hallway_id, hallway.wing)
        ctx.log("delete_hallway", hallway_id, hallway.wing)
    return {"deleted": True}


def _stored(ctx: Context) -> dict[str, Tunnel]:
    return {tunnel.tunnel_id: tunnel for tunnel in tunnels.everything(ctx.db, ctx.scope)}


def _drawer_in(ctx: Context, wing: str, room: str, drawer_id: str | None) -> Drawer:
    """The one named, or else any."""
    scope = ctx.narrowed(wing, room)
    newest = drawers.newest(ctx.db, scope, 1)
    if not newest:
        raise _no_room(ctx, wing, room)
    if drawer_id and not drawers.get(ctx.db, scope, drawer_id):
        own = find(ctx, drawer_id)
        raise UsageError(f"{drawer_id} is in {own.wing} / {own.room}.", "Name that room, or another drawer.")
    return newest[0]


def _no_room(ctx: Context, wing: str | None, room: str) -> NotFoundError:
    place = " / ".join(name[:128] for name in (wing, room) if name)
    hint = place_hint(ctx, wing, room).get("hint", "list_rooms shows those that exist.")
    return NotFoundError(f"No drawer is in {place}.", hint)


def _far_end(ctx: Context, tunnel: Tunnel, place: tunnels.Place) -> FarEnd | None:
    """With its linked drawer, or else that room's newest. A room that is gone leads nowhere."""
    is_outgoing = tunnel.ends[0] == place
    end = _described(tunnel)["target" if is_outgoing else "source"]
    linked = drawers.get(ctx.db, ctx.scope, end.get("drawer_id", ""))
    newest = drawers.newest(ctx.db, ctx.narrowed(end["wing"], end["room"]), 1)
    if not newest:
        return None
    drawer = linked or newest[0]
    return {
        "direction": "outgoing" if is_outgoing else "incoming",
        "connected_wing": end["wing"],
        "connected_room": end["room"],
        "label": tunnel.label,
        "drawer_id": drawer.drawer_id,
        "tunnel_id": tunnel.tunnel_id,
        "drawer_preview": preview(drawer.content),
    }


def _described(tunnel: Tunnel) -> TunnelReport:
    return {
        "id": tunnel.tunnel_id,
        "source": _end(tunnel.source_wing, tunnel.source_room, tunnel.source_drawer_id),
        "target": _end(tunnel.target_wing, tunnel.target_room, tunnel.target_drawer_id),
        "label": tunnel.label,
        "kind": tunnel.kind,
        "created_at": tunnel.created_at,
        "last_activated": tunnel.last_activated,
        "access_count": tunnel.access_count,
        "strength": round(rooms.strength(tunnel), 3),
    }


def _end(wing: str, room: str, drawer_id: str | None) -> TunnelEnd:
    return {"wing": wing, "room": room, "drawer_id": drawer_id} if drawer_id else {"wing": wing, "room": room}
