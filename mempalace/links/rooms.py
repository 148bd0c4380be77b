"""The palace as a graph. Rooms are joined by the wing that they are in, and by tunnels.

A topic room is one place however many wings have it. A date room belongs to its wing alone.
"""

import datetime as dt
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from math import comb
from typing import NotRequired, TypedDict

from mempalace.context import Context
from mempalace.drawers.filing import room_date
from mempalace.records import name_key, timestamp
from mempalace.store import shelves, tunnels
from mempalace.store.tunnels import Place, Tunnel

# Hosts cut a longer result.
MOST_ROOMS = 50
_HALF_LIFE_DAYS = 90
_GAIN_BY_FOLLOWING = 0.25
_GREATEST_STRENGTH = 5
# A tunnel that nobody follows falls below this in 300 days.
_FADED = 0.1


class ReachedRoom(TypedDict):
    room: str
    wings: list[str]
    count: int
    hop: int
    connected_via: NotRequired[list[str]]
    tunnel_id: NotRequired[str]


class Crossing(TypedDict):
    room: str
    wings: list[str]
    count: int
    recent: str
    tunnel_id: NotRequired[str]
    label: NotRequired[str]


class MapTotals(TypedDict):
    total_rooms: int
    tunnel_rooms: int
    explicit_tunnels: int
    total_edges: int
    rooms_per_wing: dict[str, int]
    top_tunnels: list[Crossing]


@dataclass(eq=False)
class Room:
    name: str
    is_date: bool
    wings: list[str] = field(default_factory=list)
    drawers: int = 0
    recent: str = ""


class PalaceMap:
    """The rooms and tunnels that a caller can see."""

    def __init__(self, ctx: Context) -> None:
        self.places: dict[Place, Room] = {}
        topics: dict[str, Room] = {}
        with ctx.db.snapshot():
            self.tunnels = tunnels.everything(ctx.db, ctx.scope)
            all_shelves = shelves.shelves(ctx.db, ctx.scope)
        for shelf in all_shelves:
            place = name_key(shelf.wing), name_key(shelf.room)
            if place not in self.places:
                own = Room(shelf.room, shelf.room == shelf.date or bool(room_date(ctx, shelf.room)))
                self.places[place] = own if own.is_date else topics.setdefault(place[1], own)
                self.places[place].wings.append(shelf.wing)
            room = self.places[place]
            room.drawers, room.recent = room.drawers + shelf.drawers, max(room.recent, shelf.date)
        self.shared = [room for room in topics.values() if len(room.wings) > 1]
        self.open_tunnels = [one for one in self.tunnels if all(end in self.places for end in one.ends)]

    def dead_tunnels(self) -> Iterator[tuple[Tunnel, str]]:
        for tunnel in self.tunnels:
            if not all(end in self.places for end in tunnel.ends):
                yield tunnel, "one of its rooms is gone"
            elif strength(tunnel) < _FADED:
                yield tunnel, f"not followed since {tunnel.last_activated[:10]}"

    def walk(self, starts: list[Room], max_hops: int) -> list[ReachedRoom]:
        import networkx as nx

        graph: nx.Graph[Room | str] = nx.Graph()
        # A wing is a node too, half a hop from each of its rooms, so the edges grow no faster than the rooms.
        graph.add_edges_from(((room, wing) for room in self._rooms() for wing in room.wings), weight=0.5)
        for tunnel in self.open_tunnels:
            graph.add_edge(*self._ends(tunnel), weight=1, tunnel=tunnel.tunnel_id)
        hops, paths = nx.multi_source_dijkstra(graph, starts, cutoff=max_hops)
        assert isinstance(hops, dict) and isinstance(paths, dict)
        reached = [room for room in hops if isinstance(room, Room)]
        on_tunnels = {room for tunnel in self.open_tunnels for room in self._ends(tunnel)}
        # A wing has a date room for every day, and those would crowd out whatever lies further on.
        reached.sort(key=lambda room: room.recent, reverse=True)
        reached.sort(key=lambda room: (hops[room] and room.is_date and room not in on_tunnels, hops[room]))

        def described(room: Room) -> ReachedRoom:
            report = ReachedRoom(room=room.name, wings=room.wings, count=room.drawers, hop=int(hops[room]))
            if not hops[room]:
                return report
            previous = paths[room][-2]
            if isinstance(previous, str):
                return {**report, "connected_via": [previous]}
            return {
                **report,
                "connected_via": previous.wings,
                "tunnel_id": graph.edges[previous, room]["tunnel"],
            }

        return [described(room) for room in sorted(reached[:MOST_ROOMS], key=hops.__getitem__)]

    def crossings(self, *wings: str) -> list[Crossing]:
        """What links wings, all of these among them: tunnels, and then the topics that they share."""
        found = [self._crossing(tunnel) for tunnel in sorted(self.open_tunnels, key=strength, reverse=True)]
        busiest = sorted(self.shared, key=lambda room: (-len(room.wings), -room.drawers))
        found += [Crossing(room=r.name, wings=r.wings, count=r.drawers, recent=r.recent) for r in busiest]
        wanted = set(map(name_key, wings))
        return [one for one in found if wanted.issubset(map(name_key, one["wings"]))]

    def totals(self) -> MapTotals:
        rooms = self._rooms()
        linked = {*self.shared, *(room for tunnel in self.open_tunnels for room in self._ends(tunnel))}
        return {
            "total_rooms": len(rooms),
            "tunnel_rooms": len(linked),
            "explicit_tunnels": len(self.tunnels),
            "total_edges": len(self.open_tunnels) + sum(comb(len(room.wings), 2) for room in self.shared),
            "rooms_per_wing": dict(Counter(wing for room in rooms for wing in room.wings)),
            "top_tunnels": self.crossings()[:10],
        }

    def _rooms(self) -> list[Room]:
        return list(dict.fromkeys(self.places.values()))

    def _ends(self, tunnel: Tunnel) -> tuple[Room, Room]:
        source, target = tunnel.ends
        return self.places[source], self.places[target]

    def _crossing(self, tunnel: Tunnel) -> Crossing:
        ends = set(self._ends(tunnel))
        return {
            "room": " ↔ ".join(dict.fromkeys((tunnel.source_room, tunnel.target_room))),
            "wings": list(dict.fromkeys((tunnel.source_wing, tunnel.target_wing))),
            "count": sum(room.drawers for room in ends),
            "recent": max(room.recent for room in ends),
            "tunnel_id": tunnel.tunnel_id,
            "label": tunnel.label,
        }


def strength(tunnel: Tunnel) -> float:
    """Fading is worked out on reading, so nothing has to run, or write, for a tunnel to fade."""
    idle = dt.datetime.now(dt.UTC) - dt.datetime.fromisoformat(tunnel.last_activated).astimezone()
    return float(tunnel.strength * 0.5 ** (max(idle.days, 0) / _HALF_LIFE_DAYS))


def followed(tunnel: Tunnel) -> Tunnel:
    stronger = min(strength(tunnel) + _GAIN_BY_FOLLOWING, _GREATEST_STRENGTH)
    return replace(
        tunnel, strength=stronger, last_activated=timestamp(), access_count=tunnel.access_count + 1
    )
