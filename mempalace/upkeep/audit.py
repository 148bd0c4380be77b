"""What a palace's owner could put right, each with the way to do it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import pairwise
from math import ceil
from typing import NamedTuple, TypedDict

from mempalace.capture.reports import inbox_summary
from mempalace.context import Context
from mempalace.facts import lookalikes
from mempalace.facts.changes import arrows, dates
from mempalace.facts.merges import name_uses
from mempalace.links.rooms import PalaceMap
from mempalace.records import name_key
from mempalace.store import facts, shelves, undated, vectors
from mempalace.store.facts import Fact

_EXAMPLES = 5
_LONG_BACKLOG = 10
_MANY_VALUED = re.compile(
    r"(?:^|_)(?:has|have|likes?|dislikes?|loves?|enjoys?|knows?|uses?|owns?|speaks?|plays?|met|does|reads?|wrote"
    r"|with|on|of|depends|includes?|contains?|supports?|manages?|mentors?|interested|allergic|related)(?:_|$)"
    r"|[^e]ed$"  # events, such as visited or joined
)


class Check(NamedTuple):
    weight: int
    """The points that it costs if it affects everything of its kind. The weights add up to 100."""
    what: str
    fix: str


_CHECKS = {
    "overlapping_facts": Check(
        25,
        "Facts that hold at the same time as another value",
        "If one replaced the other: mempalace kg supersede SUBJECT PREDICATE OLD NEW --at DATE",
    ),
    "lost_sources": Check(
        15,
        "Facts whose source drawer was deleted",
        "End each with `mempalace kg invalidate`, or add it again with another --source-drawer-id",
    ),
    "lookalike_names": Check(10, "Names or predicates that look like another", "mempalace kg normalize"),
    "lookalike_wings": Check(
        10,
        "Wings that look like another",
        "If they are one: mempalace wing rename FIRST SECOND --merge",
    ),
    "dead_tunnels": Check(10, "Tunnels that have faded or lost a room", "mempalace tunnels prune"),
    "undated_drawers": Check(
        10,
        "Drawers whose date is only a guess",
        "Put the date in the file's name or front matter and mine it again, "
        "or: mempalace drawer update ID --date DAY",
    ),
    "pending_vectors": Check(10, "Passages that only keywords find so far", "mempalace reindex"),
    "capture_backlog": Check(10, "Captured turns that are waiting or have failed", "mempalace doctor"),
}


class AuditFinding(TypedDict):
    kind: str
    count: int
    points: int
    what: str
    fix: str
    examples: list[str]


def findings(ctx: Context) -> list[AuditFinding]:
    """The costliest first."""
    with ctx.db.snapshot():
        checked = [*_of_facts(ctx), *_of_tunnels(ctx), *_of_drawers(ctx), *_of_inbox(ctx)]
    return sorted((one for one in checked if one["count"]), key=lambda one: -one["points"])


def _finding(kind: str, examples: list[str], *, out_of: int, count: int | None = None) -> AuditFinding:
    """Without a `count`, the examples are all that it affects."""
    weight, what, fix = _CHECKS[kind]
    count = len(examples) if count is None else count
    points = ceil(weight * count / max(out_of, count, 1))
    return {
        "kind": kind,
        "count": count,
        "points": points,
        "what": what,
        "fix": fix,
        "examples": examples[:_EXAMPLES],
    }


def _of_facts(ctx: Context) -> Iterator[AuditFinding]:
    believed = facts.timeline(ctx.db, facts.believed(ctx.scope))
    clashes = [f"{arrows(a)} ({dates(a)}), and {b.object} ({dates(b)})" for a, b in _clashes(believed)]
    yield _finding("overlapping_facts", clashes, out_of=len(believed))
    lost = [f"{arrows(f)}, from {f.source_drawer_id}" for f in facts.with_lost_sources(ctx.db, ctx.scope)]
    yield _finding("lost_sources", lost, out_of=len(believed))
    names, predicates = name_uses(believed), Counter(fact.predicate for fact in believed)
    alike = _pairs([*lookalikes.among_names(names), *lookalikes.among_predicates(predicates)])
    yield _finding("lookalike_names", alike, out_of=len(names) + len(predicates))


def _of_tunnels(ctx: Context) -> Iterator[AuditFinding]:
    palace = PalaceMap(ctx)
    dead = [
        f"{one.source_wing}/{one.source_room} ↔ {one.target_wing}/{one.target_room}: {why}"
        for one, why in palace.dead_tunnels()
    ]
    yield _finding("dead_tunnels", dead, out_of=len(palace.tunnels))


def _of_drawers(ctx: Context) -> Iterator[AuditFinding]:
    wings = Counter(shelves.wing_counts(ctx.db, ctx.scope))
    yield _finding("lookalike_wings", _pairs(lookalikes.among_names(wings)), out_of=len(wings))
    guessed = undated.by_source(ctx.db, ctx.scope)
    yield _finding("undated_drawers", list(guessed), count=sum(guessed.values()), out_of=wings.total())
    pending = vectors.pending_count(ctx.db, ctx.scope)
    yield _finding("pending_vectors", [], count=pending, out_of=wings.total())


def _of_inbox(ctx: Context) -> Iterator[AuditFinding]:
    queue = inbox_summary(ctx)
    reasons = [queue.get("blocked"), *(failure["reason"] for failure in queue.get("failures", []))]
    stuck = queue["waiting"] + queue["failed"]
    yield _finding("capture_backlog", list(filter(None, reasons)), count=stuck, out_of=_LONG_BACKLOG)


def _pairs(alike: list[lookalikes.Likeness]) -> list[str]:
    return [f"{one.odd} and {one.usual}" for one in alike]


def _clashes(believed: list[Fact]) -> Iterator[tuple[Fact, Fact]]:
    """Two values at once, where the predicate seems to take one."""
    slots = defaultdict(list)
    for fact in sorted(believed, key=lambda fact: fact.start):
        slots[name_key(fact.subject), fact.predicate].append(fact)
    replaced = {a.predicate for slot in slots.values() for a, b in pairwise(slot) if a.end == b.start}
    listing = {slot[0].predicate for slot in slots.values() if sum(not fact.valid_to for fact in slot) > 3}
    for (_, predicate), slot in slots.items():
        is_figure = all(re.search(r"^\W?\d", fact.object) for fact in slot)
        takes_one = predicate in replaced or is_figure or not _MANY_VALUED.search(predicate)
        if takes_one and predicate not in listing:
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
