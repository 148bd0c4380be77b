"""What the names in drawers link: names to each other, and rooms of different wings.

Both are worked out from the closets when asked for, so they are never stale and cost filing nothing.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import combinations, groupby
from typing import NamedTuple, TypedDict

from mempalace.context import Context
from mempalace.errors import NotFoundError
from mempalace.records import name_key
from mempalace.store import facts, names, tunnels
from mempalace.store.scope import Scope
from mempalace.store.tunnels import Tunnel

# Once is chance.
_LEAST_DRAWERS = 2
_ROOMS_LISTED = 5
# A name that is in more wings than this says nothing about any two of them.
_MOST_WINGS = 4


class HallwayReport(TypedDict):
    id: str
    wing: str
    entity_a: str
    entity_b: str
    co_occurrence_count: int
    rooms: list[str]
    label: str


class Hallway(NamedTuple):
    wing: str
    first: str
    second: str
    rooms: list[str]
    """One for each drawer that has both names, newest first."""
    drawer_ids: list[str]

    @property
    def hallway_id(self) -> str:
        return tunnels.hallway_id(self.wing, self.first, self.second)

    def report(self) -> HallwayReport:
        return {
            "id": self.hallway_id,
            "wing": self.wing,
            "entity_a": self.first,
            "entity_b": self.second,
            "co_occurrence_count": len(self.rooms),
            "rooms": list(dict.fromkeys(self.rooms))[:_ROOMS_LISTED],
            "label": f"{self.first} ↔ {self.second}",
        }


class _Mentions(NamedTuple):
    wing: str
    room: str
    drawer_id: str
    sections: list[list[str]]
    """The names under each of one drawer's headings."""

    @property
    def names(self) -> set[str]:
        return {name for section in self.sections for name in section}


def hallways(ctx: Context, scope: Scope) -> list[Hallway]:
    """The most travelled first, without those that were deleted."""
    with ctx.db.snapshot():
        dismissed = tunnels.dismissed_hallways(ctx.db, scope)
        by_wing = groupby(_mentions(ctx, scope), lambda drawer: drawer.wing)
        found = [hallway for wing, drawers in by_wing for hallway in _in_wing(wing, list(drawers))]
    kept = [one for one in found if not dismissed or one.hallway_id not in dismissed]
    return sorted(kept, key=lambda one: (-len(one.rooms), one.wing, one.first, one.second))


def find_hallway(ctx: Context, scope: Scope, hallway_id: str) -> Hallway:
    for hallway in hallways(ctx, scope):
        if hallway.hallway_id == hallway_id:
            return hallway
    raise NotFoundError(f"There is no hallway {hallway_id[:80]!r}.", "list_hallways gives their ids.")


def tunnels_by_names(ctx: Context) -> list[Tunnel]:
    """For a name that few wings have, a tunnel between the rooms that speak of it most. The best come first."""
    rooms_of: defaultdict[str, defaultdict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    with ctx.db.snapshot():
        for drawer in _mentions(ctx, ctx.scope):
            for name in drawer.names:
                rooms_of[name][drawer.wing][drawer.room] += 1
    shared: defaultdict[tuple[str, str, str, str], Counter[str]] = defaultdict(Counter)
    for name, wings in sorted(rooms_of.items()):
        if len(wings) > _MOST_WINGS:
            continue
        for (one, here), (other, there) in combinations(wings.items(), 2):
            ends = one, here.most_common(1)[0][0], other, there.most_common(1)[0][0]
            # A whole name, such as a first name with a surname, is no chance even once.
            shared[ends][name] = min(here.total(), there.total()) * len(name.split())
    return [
        Tunnel(*ends, label=", ".join(name for name, _ in weights.most_common(3)))
        for ends, weights in sorted(shared.items(), key=lambda item: -item[1].total())
        if weights.total() >= _LEAST_DRAWERS
    ]


def has_names(closet_line: str) -> bool:
    """A line made by rule is `topic | names | values`. A language model's has no such parts."""
    return closet_line.count(" | ") >= 2


def _mentions(ctx: Context, scope: Scope) -> Iterator[_Mentions]:
    for wing, closets in groupby(tunnels.closets(ctx.db, scope), lambda closet: closet[0]):
        declared = names.everything(ctx.db, facts.scope_for(ctx.scope, wing))
        spellings = {name_key(alias): one.name for one in declared for alias in (one.name, *one.aliases)}
        for _, room, drawer_id, lines in closets:
            sections = [line.rsplit(" | ", 2)[1].split("; ") for line in filter(has_names, lines.split("\n"))]
            known = [{spellings.setdefault(name_key(n), n) for n in section if n} for section in sections]
            yield _Mentions(wing, room, drawer_id, [sorted(section) for section in known])


def _in_wing(wing: str, drawers: list[_Mentions]) -> Iterator[Hallway]:
    counts = Counter(name for drawer in drawers for name in drawer.names)
    meetings: defaultdict[tuple[str, str], list[_Mentions]] = defaultdict(list)
    for drawer in drawers:
        common = ([name for name in section if counts[name] >= _LEAST_DRAWERS] for section in drawer.sections)
        for pair in {pair for section in common for pair in combinations(section, 2)}:
            meetings[pair].append(drawer)
    for (first, second), together in meetings.items():
        if len(together) >= _LEAST_DRAWERS and not _is_part(first, second):
            rooms, drawer_ids = [one.room for one in together], [one.drawer_id for one in together]
            yield Hallway(wing, first, second, rooms, drawer_ids)


def _is_part(first: str, second: str) -> bool:
    """Such as a first name and the same person's whole name."""
    one, other = set(first.split()), set(second.split())
    return one <= other or other <= one
