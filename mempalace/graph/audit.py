"""What a palace's owner could put right, each with the way to do it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from math import ceil
from typing import NamedTuple

from mempalace.context import Context
from mempalace.graph import lookalikes
from mempalace.graph.changes import arrows, dates
from mempalace.graph.merges import name_uses
from mempalace.graph.rooms import PalaceMap
from mempalace.inbox import Inbox
from mempalace.records import Json, name_key
from mempalace.store import facts, shelves, undated, vectors
from mempalace.store.facts import Fact

_EXAMPLES = 5
_MANY_VALUED = re.compile(
    r"(?:^|_)(?:has|have|likes?|dislikes?|loves?|enjoys?|knows?|uses?|owns?|speaks?|plays?|met|visited|attended"
    r"|with|on|of|depends|includes?|contains?|supports?|manages?|mentors?|interested|allergic|related)(?:_|$)"
)


class Finding(NamedTuple):
    kind: str
    affected: int
    out_of: int
    weight: int
    """The points that it costs if it affects everything of its kind. The weights add up to 100."""
    what: str
    fix: str
    examples: list[str]

    @property
    def points(self) -> int:
        return ceil(self.weight * self.affected / max(self.out_of, self.affected))

    def report(self) -> Json:
        report = {"kind": self.kind, "count": self.affected, "points": self.points, "what": self.what}
        return report | {"fix": self.fix, "examples": self.examples[:_EXAMPLES]}


def findings(ctx: Context, palace: PalaceMap) -> list[Finding]:
    with ctx.db.snapshot():
        checked = [*_of_facts(ctx), *_of_places(ctx, palace), *_of_backlog(ctx)]
    return sorted((one for one in checked if one.affected), key=lambda one: -one.points)


def _listed(kind: str, examples: list[str], out_of: int, weight: int, what: str, fix: str) -> Finding:
    return Finding(kind, len(examples), out_of, weight, what, fix, examples)


def _of_facts(ctx: Context) -> Iterator[Finding]:
    believed = facts.timeline(ctx.db, facts.believed(ctx.scope))
    yield _listed(
        "overlapping_facts",
        [
            f"{arrows(one)} ({dates(one)}), and {other.object} ({dates(other)})"
            for one, other in _clashes(believed)
        ],
        len(believed),
        25,
        "Facts that hold at the same time as another value",
        "If one replaced the other: mempalace kg supersede SUBJECT PREDICATE OLD NEW --at DATE",
    )
    yield _listed(
        "lost_sources",
        [
            f"{arrows(fact)}, from {fact.source_drawer_id}"
            for fact in facts.with_lost_sources(ctx.db, ctx.scope)
        ],
        len(believed),
        15,
        "Facts whose source drawer was deleted",
        "End each with `mempalace kg invalidate`, or add it again with another --source-drawer-id",
    )
    names, predicates = name_uses(believed), Counter(fact.predicate for fact in believed)
    alike = [*lookalikes.among_names(names), *lookalikes.among_predicates(predicates)]
    yield _listed(
        "lookalike_names",
        [f"{one.odd} and {one.usual}" for one in alike],
        len(names) + len(predicates),
        10,
        "Names or predicates that look like another",
        "mempalace kg normalize",
    )


def _of_places(ctx: Context, palace: PalaceMap) -> Iterator[Finding]:
    wings = Counter(shelves.wing_counts(ctx.db, ctx.scope))
    yield _listed(
        "lookalike_wings",
        [f"{one.odd} and {one.usual}" for one in lookalikes.among_names(wings)],
        len(wings),
        10,
        "Wings that look like another",
        "If they are one, move the first's drawers: mempalace drawer update ID --wing WING",
    )
    yield _listed(
        "dead_tunnels",
        [
            f"{t.source_wing}/{t.source_room} ↔ {t.target_wing}/{t.target_room}: {why}"
            for t, why in palace.dead_tunnels()
        ],
        len(palace.tunnels),
        10,
        "Tunnels that have faded or lost a room",
        "mempalace tunnels prune",
    )
    guessed = undated.by_source(ctx.db, ctx.scope)
    yield Finding(
        "undated_drawers",
        sum(guessed.values()),
        wings.total(),
        10,
        "Drawers whose date is only a guess",
        "Put the date in the file's name or front matter and mine it again, or: mempalace drawer update ID --date DAY",
        list(guessed),
    )


def _of_backlog(ctx: Context) -> Iterator[Finding]:
    pending, drawers = vectors.pending_count(ctx.db, ctx.scope), shelves.wing_counts(ctx.db, ctx.scope)
    what = "Passages that have no vector yet, and are found by keywords alone"
    yield Finding("pending_vectors", pending, sum(drawers.values()), 10, what, "mempalace reindex", [])
    if ctx.scope.wings is None:
        queue = Inbox(ctx.settings.palace).summary()
        reasons = [queue.get("blocked"), *(failure["reason"] for failure in queue.get("failures", []))]
        what, stuck = "Captured turns that are waiting or have failed", queue["waiting"] + queue["failed"]
        yield Finding("capture_backlog", stuck, 10, 10, what, "mempalace doctor", list(filter(None, reasons)))


def _clashes(believed: list[Fact]) -> Iterator[tuple[Fact, Fact]]:
    """Two values at once, where the predicate seems to take one."""
    slots = defaultdict(list)
    for fact in sorted(believed, key=lambda fact: fact.start):
        slots[name_key(fact.subject), fact.predicate].append(fact)
    replaced = {a.predicate for slot in slots.values() for a, b in pairwise(slot) if a.end == b.start}
    listing = {slot[0].predicate for slot in slots.values() if sum(not fact.valid_to for fact in slot) > 3}
    for (_, predicate), slot in slots.items():
        is_figure = all(re.search(r"^\W?\d", fact.object) for fact in slot)
        if predicate not in listing and (
            predicate in replaced or is_figure or not _MANY_VALUED.search(predicate)
        ):
            yield from _overlaps(slot)


def _overlaps(slot: list[Fact]) -> Iterator[tuple[Fact, Fact]]:
    """Two wings may each have their own value."""
    longest: dict[str, Fact] = {}
    for fact in slot:
        wing = name_key(fact.wing or "")
        rivals = (one for own, one in longest.items() if own == wing or not (own and wing))
        for one in rivals:
            if fact.start < one.end and name_key(one.object) != name_key(fact.object):
                yield one, fact
                break
        longest[wing] = max(longest.get(wing, fact), fact, key=lambda one: one.end)
