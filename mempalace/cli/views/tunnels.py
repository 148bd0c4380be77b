"""Tunnels and hallways in a terminal."""

from rich.text import Text

from mempalace.cli.views import Lines, notices, table, view
from mempalace.language.plurals import counted
from mempalace.records import Json


@view("list_tunnels")
def _tunnels(tunnels: list[Json]) -> Lines:
    rows = [(one["id"], _route(one), one["label"], f"{one['strength']:.2f}") for one in tunnels]
    if rows:
        yield table(rows, "Id", "Rooms", "Label", "Strength")
        yield from notices(tunnels[-1])
    else:
        yield "No tunnels. Try `mempalace tunnels propose`."


@view("create_tunnel")
def _created(tunnel: Json) -> Lines:
    yield f"{'Already linked' if tunnel.get('reason') else 'Linked'} {_route(tunnel)} as {tunnel['id']}."
    yield from notices(tunnel)


@view("delete_tunnel", "delete_hallway")
def _deleted(_: Json) -> Lines:
    yield "Deleted."


@view("prune_tunnels")
def _pruned(result: Json) -> Lines:
    dead = result["tunnels"]
    if not dead:
        yield "No tunnel has faded or lost a room."
        return
    yield table([(one["id"], _route(one), one["why"]) for one in dead], "Id", "Rooms", "Why")
    some = counted(len(dead), "tunnel")
    yield f"Deleted {some}." if result["deleted"] else f"Nothing was changed. Add --yes to delete {some}."


@view("follow_tunnels")
def _followed(ends: list[Json]) -> Lines:
    for end in ends:
        yield Text.assemble(
            (f"{end['connected_wing']} / {end['connected_room']}  ", "bold cyan"), end["label"]
        )
        yield " ".join(end["drawer_preview"].split()) + "\n"
        yield from notices(end)
    yield f"{counted(len(ends), 'tunnel')} from this room."


@view("traverse")
def _reached(rooms: list[Json]) -> Lines:
    rows = [(r["hop"], r["room"], ", ".join(r["wings"]), r["count"], r.get("tunnel_id")) for r in rooms]
    yield table(rows, "Hop", "Room", "Wings", "Drawers", "By tunnel")


@view("find_tunnels")
def _crossings(rooms: list[Json]) -> Lines:
    rows = [(room["room"], ", ".join(room["wings"]), room["count"], room["recent"]) for room in rooms]
    yield table(rows, "Room", "Wings", "Drawers", "Latest") if rows else "No tunnel or topic links them."


@view("list_hallways")
def _hallways(result: Json) -> Lines:
    rows = [(one["label"], one["co_occurrence_count"], one["wing"], one["id"]) for one in result["hallways"]]
    if rows:
        yield table(rows, "Names", "Drawers", "Wing", "Id")
    if result["total"]:
        yield f"{len(rows)} of {counted(result['total'], 'hallway')}."
    else:
        yield result.get("hint", "No hallways: no two names occur together in two drawers.")


def _route(tunnel: Json) -> str:
    return " ↔ ".join(f"{tunnel[end]['wing']} / {tunnel[end]['room']}" for end in ("source", "target"))
