"""Facts, with two timelines: when each held, and when the palace believed so."""

import datetime as dt
import secrets
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from typing import Literal, NotRequired, TypedDict

from mempalace.records import name_key, timestamp
from mempalace.store import names
from mempalace.store.database import Database, listed
from mempalace.store.scope import Condition, Scope

# These sort before and after every instant.
DAWN, NEVER = "", "~"
_DAY_LENGTH = len("2026-03-14")
_AMONG = "IN (SELECT value FROM json_each(?))"
_LATEST_FIRST = "ORDER BY valid_to DESC NULLS FIRST, valid_from DESC, id DESC"

Direction = Literal["outgoing", "incoming", "both"]
_ROLES = {"outgoing": ["subject"], "incoming": ["object"], "both": ["subject", "object"]}


def instant(bound: str) -> str:
    """When a bound begins. It is an instant, or a local year, month or day: `2024`, `2024-03`, `2024-03-14`."""
    if len(bound) > _DAY_LENGTH:
        return bound
    day = f"{bound}-01-01"[:_DAY_LENGTH]
    try:
        return timestamp(dt.datetime.fromisoformat(day))
    except (OSError, OverflowError, ValueError):  # Windows has no local time before 1970
        return f"{day}T00:00:00.000000Z"


def local_day(bound: str) -> str:
    """A year or a month stays as it is."""
    try:
        return str(dt.datetime.fromisoformat(bound).astimezone().date())
    except (OSError, OverflowError, ValueError):
        return bound[:_DAY_LENGTH]


def last_instant(day: dt.date) -> str:
    """A day's facts are those in force as it ends, so a day on which a value changed has one value."""
    midnight = dt.datetime.fromisoformat(instant(str(day + dt.timedelta(days=1))))
    return timestamp(midnight - dt.timedelta(microseconds=1))


def new_id() -> str:
    return f"fact_{secrets.token_hex(10)}"


class FactReport(TypedDict):
    triple_id: str
    subject: str
    predicate: str
    object: str
    valid_from: str | None
    valid_to: str | None
    current: bool
    source_drawer_id: str | None
    wing: NotRequired[str]
    source_file: NotRequired[str]
    source_closet: NotRequired[str]


@dataclass(frozen=True)
class Fact:
    """One version of a fact. It holds from `valid_from` up to, and not including, `valid_to`."""

    subject: str
    predicate: str
    object: str
    valid_from: str | None = None
    valid_to: str | None = None
    wing: str | None = None
    source_drawer_id: str | None = None
    source_file: str | None = None
    source_closet: str | None = None
    triple_id: str = field(default_factory=new_id)
    recorded_at: str = field(default_factory=timestamp)
    retired_at: str | None = None
    """When a later version replaced this one, or it was withdrawn."""

    @property
    def start(self) -> str:
        return instant(self.valid_from) if self.valid_from else DAWN

    @property
    def end(self) -> str:
        return instant(self.valid_to) if self.valid_to else NEVER

    @property
    def sentence(self) -> str:
        return f"{self.subject} {self.predicate.replace('_', ' ')} {self.object}"

    def holds_at(self, moment: str) -> bool:
        return self.start <= moment < self.end

    def report(self) -> FactReport:
        report: FactReport = {
            "triple_id": self.triple_id,
            "subject": self.subject,
            "predicate": self.predicate,
            "object": self.object,
            "valid_from": shown(self.valid_from),
            "valid_to": shown(self.valid_to),
            "current": self.holds_at(timestamp()),
            "source_drawer_id": self.source_drawer_id,
        }
        for name in ("wing", "source_file", "source_closet"):
            if value := getattr(self, name):
                report[name] = value
        return report


def shown(bound: str | None) -> str | None:
    return bound and bound.replace(".000000Z", "Z")


_COLUMNS = ", ".join("wing_name" if name == "wing" else name for name in Fact.__dataclass_fields__)


def scope_for(caller: Scope, wing: str | None) -> Scope:
    """One wing's facts, along with those of no wing if the caller may see them."""
    return caller.within([wing, ""] if wing else None)


def save(db: Database, fact: Fact, *, overwrite: bool = True) -> bool:
    """Add a version, which retires the one before it. Returns whether anything changed."""
    values = (*vars(fact).values(), *map(name_key, (fact.subject, fact.object, fact.wing or "")))
    with db.transaction():
        changes = db.execute(
            f"""INSERT OR {"REPLACE" if overwrite else "IGNORE"}
            INTO facts ({_COLUMNS}, subject_key, object_key, wing) VALUES ({", ".join("?" * len(values))})""",
            *values,
        )
        if changes:
            names.index_words(db, (fact.subject, fact.object))
            later = "SELECT min(recorded_at) FROM facts WHERE triple_id = f.triple_id AND recorded_at > f.recorded_at"
            sql = f"UPDATE facts AS f SET retired_at = ({later}) WHERE triple_id = ? AND retired_at IS NULL"
            db.execute(sql, fact.triple_id)
        return bool(changes + (retire(db, fact, fact.retired_at) if fact.retired_at else 0))


def retire(db: Database, fact: Fact, at: str) -> int:
    sql = "UPDATE facts SET retired_at = ? WHERE (triple_id, recorded_at) = (?, ?) AND retired_at IS NULL"
    return db.execute(sql, at, fact.triple_id, fact.recorded_at)


def erase(db: Database, triple_ids: Iterable[str]) -> None:
    """Every version goes, and so does each name that nothing else uses."""
    db.execute(f"DELETE FROM facts WHERE triple_id {_AMONG}", listed(triple_ids))


def everything(db: Database, scope: Scope) -> list[Fact]:
    """Every version, retired ones included, in the order of recording."""
    return select(db, scope.wing_condition("wing"), ending="ORDER BY recorded_at, triple_id")


def believed(scope: Scope, known_at: str | None = None) -> Condition:
    """The versions that the palace believes, or believed at an instant."""
    visible, parameters = scope.wing_condition("wing")
    if known_at is None:
        return f"retired_at IS NULL AND {visible}", parameters
    was_standing = "recorded_at <= ? AND coalesce(retired_at > ?, 1)"
    return f"{was_standing} AND {visible}", [known_at, known_at, *parameters]


def about(keys: Iterable[str], direction: Direction = "both") -> Condition:
    rows = [f"SELECT id FROM facts WHERE {role}_key {_AMONG}" for role in _ROLES[direction]]
    return f"id IN ({' UNION ALL '.join(rows)})", [listed(keys)] * len(rows)


def with_predicate(predicate: str) -> Condition:
    return "predicate = ?", [predicate]


def in_force(first: str, last: str | None = None) -> Condition:
    """At an instant, or at any instant from `first` to `last` inclusive."""
    last = last or first
    # Days are stored as days, so that a fact keeps its date when the palace moves to another time zone.
    alike = f"CASE WHEN length({{}}) > {_DAY_LENGTH} THEN ? ELSE ? END"
    started = f"coalesce(valid_from <= {alike.format('valid_from')}, 1)"
    unended = f"coalesce(valid_to > {alike.format('valid_to')}, 1)"
    return f"{started} AND {unended}", [last, local_day(last), first, local_day(first)]


def select(db: Database, *conditions: Condition, ending: str = "") -> list[Fact]:
    test, parameters = _all_of(conditions)
    return [Fact(*row) for row in db.rows(f"SELECT {_COLUMNS} FROM facts WHERE {test} {ending}", *parameters)]


def timeline(db: Database, *conditions: Condition, limit: int = -1, offset: int = 0) -> list[Fact]:
    """By start, with those whose start is unknown first."""
    return select(db, *conditions, ending=f"ORDER BY valid_from, id LIMIT {limit:d} OFFSET {offset:d}")


def spells(
    db: Database, scope: Scope, subjects: Iterable[str], predicate: str, objects: Iterable[str]
) -> list[Fact]:
    """The intervals in which one triple held, in order."""
    # The plus keeps SQLite from starting at the object, which thousands of subjects may share.
    triple = f"subject_key {_AMONG} AND predicate = ? AND +object_key {_AMONG}"
    found = select(db, (triple, [listed(subjects), predicate, listed(objects)]), believed(scope))
    return sorted(found, key=lambda fact: fact.start)


def latest_about(
    db: Database, keys: Collection[str], direction: Direction, *conditions: Condition, limit: int
) -> list[Fact]:
    """Those without an end first, and then the newest. Each key's best few come straight from an index."""
    test, parameters = _all_of(conditions)
    ending = f"{_LATEST_FIRST} LIMIT {limit:d}"
    rows = [
        f"""SELECT best.id FROM json_each(?) name CROSS JOIN facts best
        ON best.id IN (SELECT id FROM facts WHERE {role}_key = name.value AND {test} {ending})"""
        for role in _ROLES[direction]
    ]
    among_best = f"id IN ({' UNION ALL '.join(rows)})", [listed(keys), *parameters] * len(rows)
    return select(db, among_best, ending=ending)


def count_about(db: Database, keys: Collection[str], direction: Direction, *conditions: Condition) -> int:
    """Role by role, since then the indexes alone can answer."""
    named: list[object] = [listed(keys)]
    roles: list[Condition] = [(f"{role}_key {_AMONG}", named) for role in _ROLES[direction]]
    if direction == "both":  # a fact may have the name at both ends
        roles[1] = f"object_key {_AMONG} AND subject_key NOT {_AMONG}", named * 2
    return sum(count(db, role, *conditions) for role in roles)


def last_recorded(db: Database, scope: Scope, limit: int, *where: Condition) -> list[Fact]:
    """Read wing by wing, each straight from an index, so that the cost does not grow with the palace."""
    wings: list[Condition] = [("1", [])] if scope.wings is None else [("wing = ?", [w]) for w in scope.wings]
    ending = f"ORDER BY recorded_at DESC LIMIT {limit:d}"
    found = [fact for wing in wings for fact in select(db, believed(Scope()), wing, *where, ending=ending)]
    return sorted(found, key=lambda fact: fact.recorded_at, reverse=True)[:limit]


def with_lost_sources(db: Database, scope: Scope) -> list[Fact]:
    """Of those that have not ended."""
    is_lost = "source_drawer_id IS NOT NULL AND source_drawer_id NOT IN (SELECT drawer_id FROM drawers)"
    return timeline(db, believed(scope), (is_lost, []), in_force(timestamp(), NEVER))


def count(db: Database, *conditions: Condition) -> int:
    test, parameters = _all_of(conditions)
    return int(db.value(f"SELECT count(*) FROM facts WHERE {test}", *parameters))


def predicates(db: Database, scope: Scope) -> list[str]:
    test, parameters = believed(scope)
    return db.column(f"SELECT DISTINCT predicate FROM facts WHERE {test} ORDER BY predicate", *parameters)


def entity_count(db: Database, scope: Scope) -> int:
    test, parameters = believed(scope)
    keys = " UNION ".join(f"SELECT {role}_key FROM facts WHERE {test}" for role in ("subject", "object"))
    return int(db.value(f"SELECT count(*) FROM ({keys})", *parameters, *parameters))


def _all_of(conditions: Iterable[Condition]) -> Condition:
    tests, parameters = zip(*conditions, strict=True)
    return " AND ".join(tests), [one for own in parameters for one in own]
