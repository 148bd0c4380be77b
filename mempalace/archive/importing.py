"""Taking in another palace's records. It adds what is missing, and never deletes or brings back the forgotten."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, partial
from typing import Any, NotRequired, TypedDict

from pydantic import ConfigDict, TypeAdapter, ValidationError

from mempalace.archive import arrivals, pins
from mempalace.archive.exports import (
    Entry,
    Mark,
    Outcome,
    RevisedDrawer,
    read_bound,
    read_id,
    read_instant,
    read_time,
)
from mempalace.context import Context
from mempalace.errors import UsageError
from mempalace.events import log
from mempalace.facts.cleaning import Cleaner
from mempalace.store import drawers, erasure, events, facts, names, projects, tunnels
from mempalace.store.log_records import Artifact, Event

Step = Callable[[], Outcome]
"""Writes a checked record. The slow work comes before it, while other writers have their turn."""

_BATCH_RECORDS, _BATCH_CHARACTERS = 500, 1_000_000
_MOST_PROBLEMS = 20


class ImportReport(TypedDict):
    success: bool
    records: dict[str, dict[str, int]]
    """For each kind of record, how many were read, and how many met each outcome."""
    masked: NotRequired[dict[str, int]]
    problems: NotRequired[list[str]]
    problem_count: NotRequired[int]
    hint: NotRequired[str]


class Import:
    def __init__(self, ctx: Context) -> None:
        self._ctx = ctx
        self._cleaner = Cleaner()
        self._masked: list[str] = []
        self._counts: dict[str, Counter[str]] = defaultdict(Counter)
        self._problems: list[str] = []
        self._twins: dict[str | None, str] = {}
        """Drawers that this palace already holds under another id."""
        self._kinds: dict[str, tuple[type, Callable[[Any], Step | Outcome]]] = {
            "drawer": (RevisedDrawer, self._drawer),
            "pin": (pins.PinRecord, self._pin),
            "tidied": (pins.Tidied, self._tidied),
            "name": (names.Name, self._name),
            "fact": (facts.Fact, self._fact),
            "project": (projects.Key, self._project),
            "tunnel": (tunnels.Tunnel, self._tunnel),
            "deleted_hallway": (Mark, self._deleted_hallway),
            "artifact": (Artifact, self._logged),
            "event": (Event, self._logged),
            "log_tombstone": (Mark, self._log_tombstone),
            "tombstone": (Mark, self._tombstone),
        }

    def run(self, entries: Iterable[Entry]) -> None:
        batch: list[tuple[Entry, Step | Outcome]] = []
        size = 0
        for number, entry in enumerate(entries):
            size += len(str(entry.fields.get("content", "")))
            is_full = len(batch) >= _BATCH_RECORDS or size > _BATCH_CHARACTERS
            if batch and (is_full or entry.kind != batch[-1][0].kind):
                self._write(batch)
                self._ctx.progress(number, 0, f"Importing: {number:,} records")
                batch, size = [], 0
            batch.append((entry, self._attempt(entry, partial(self._check, entry))))
        if batch:
            self._write(batch)

    def complain(self, problem: str) -> None:
        self._problems.append(problem)

    def report(self) -> ImportReport:
        counts = {kind: {"read": own.total(), **own} for kind, own in self._counts.items()}
        report: ImportReport = {"success": not self._problems, "records": counts}
        if masked := self._masked + self._cleaner.report().get("masked", []):
            report["masked"] = dict(Counter(masked))
        if self._problems:
            report |= {"problems": self._problems[:_MOST_PROBLEMS], "problem_count": len(self._problems)}
            report["hint"] = (
                "Everything else was imported. It is safe to import again once these are corrected."
            )
        return report

    def _write(self, batch: list[tuple[Entry, Step | Outcome]]) -> None:
        with self._ctx.db.transaction():
            for entry, step in batch:
                kind = entry.kind if entry.kind in self._kinds else "unknown"
                self._counts[kind][self._attempt(entry, step) if callable(step) else step] += 1

    def _attempt(self, entry: Entry, act: Callable[[], Any]) -> Any:
        try:
            return act()
        except ValidationError as error:
            first = error.errors()[0]
            self.complain(f"{entry.where}: {'.'.join(map(str, first['loc']))}: {first['msg']}.")
        except (UsageError, ValueError, OverflowError) as error:
            self.complain(f"{entry.where}: {str(error)[:300]}")
        return "refused"

    def _check(self, entry: Entry) -> Step | Outcome:
        if entry.kind not in self._kinds:
            raise UsageError(f"{entry.kind[:40]!r} is no kind of record.", "A newer mempalace may read it.")
        shape, check = self._kinds[entry.kind]
        record = _adapter(shape).validate_python(entry.fields)
        wings = (record.source_wing, record.target_wing) if entry.kind == "tunnel" else (record.wing,)
        return check(record) if all(map(self._ctx.scope.allows, wings)) else "other_wing"

    def _drawer(self, given: RevisedDrawer) -> Step:
        arrival = arrivals.prepare(self._ctx, given)

        def write() -> Outcome:
            own = arrivals.own_copy(self._ctx.db, arrival.drawer)
            if not own:
                outcome = arrivals.add(self._ctx, arrival)
                if outcome == "added":
                    self._masked += arrival.masked
                return outcome
            if not self._ctx.scope.allows(own.wing):
                return "other_wing"
            if own.drawer_id != arrival.drawer.drawer_id:
                self._twins[arrival.drawer.drawer_id] = own.drawer_id
            return arrivals.merge(self._ctx, own, arrival)

        return write

    def _pin(self, given: pins.PinRecord) -> Step:
        record = replace(
            self._cleaned(given, "topic", "subject", "predicate", "object"),
            pin_id=read_id(given.pin_id),
            run=given.run and read_id(given.run),
            made_at=read_instant(given.made_at),
            due=given.due and str(read_time(given.due).date()),
        )

        def write() -> Outcome:
            if self._is_forgotten("pin", record.pin_id):
                return "forgotten"
            return pins.take_pin(self._ctx, record, self._own_id)

        return write

    def _tidied(self, given: pins.Tidied) -> Step:
        record = replace(given, run=read_id(given.run), at=read_instant(given.at))
        return lambda: pins.take_tidied(self._ctx, replace(record, drawer_id=self._own_id(given.drawer_id)))

    def _own_id(self, drawer_id: str) -> str:
        return self._twins.get(drawer_id, drawer_id)

    def _name(self, given: names.Name) -> Step:
        name = replace(
            self._cleaned(given, "name", "kind", "wing"),
            aliases=tuple(self._cleaner.name("alias", one) for one in given.aliases),
        )
        return self._unless_forgotten("name", name.name, name.wing, lambda: names.save(self._ctx.db, name))

    def _fact(self, given: facts.Fact) -> Step:
        predicate = self._cleaner.predicate(given.predicate)
        fact = replace(
            self._cleaned(given, "subject", "wing", texts=("source_file", "source_closet")),
            triple_id=read_id(given.triple_id),
            predicate=predicate,
            object=self._cleaner.value(predicate, given.object),
            valid_from=read_bound(given.valid_from),
            valid_to=read_bound(given.valid_to),
            source_drawer_id=self._twins.get(given.source_drawer_id, given.source_drawer_id),
            recorded_at=read_instant(given.recorded_at),
            retired_at=given.retired_at and read_instant(given.retired_at),
        )
        return self._unless_forgotten(
            "fact", fact.triple_id, fact.wing, lambda: facts.save(self._ctx.db, fact, overwrite=False)
        )

    def _tunnel(self, given: tunnels.Tunnel) -> Step:
        places = ("source_wing", "source_room", "target_wing", "target_room", "kind")
        tunnel = replace(
            self._cleaned(given, *places, texts=("label",)),
            source_drawer_id=self._twins.get(given.source_drawer_id, given.source_drawer_id),
            target_drawer_id=self._twins.get(given.target_drawer_id, given.target_drawer_id),
            created_at=read_instant(given.created_at),
            last_activated=read_instant(given.last_activated),
        )
        return self._unless_forgotten(
            "tunnel", tunnel.tunnel_id, None, lambda: tunnels.save(self._ctx.db, tunnel, overwrite=False)
        )

    def _project(self, given: projects.Key) -> Step:
        key = self._cleaned(given, "wing")
        return lambda: _added(projects.add(self._ctx.db, key))

    def _deleted_hallway(self, mark: Mark) -> Step:
        return lambda: _added(tunnels.dismiss_hallway(self._ctx.db, read_id(mark.id), mark.wing or ""))

    def _logged(self, record: Event | Artifact) -> Step:
        if isinstance(record, Event):
            return lambda: _added(log.receive_event(self._ctx, record))
        return lambda: _added(log.receive_artifact(self._ctx, record))

    def _log_tombstone(self, mark: Mark) -> Step:
        def write() -> Outcome:
            new = events.unknown(self._ctx.db, [read_id(mark.id)])
            events.add_tombstones(self._ctx.db, [(one, mark.wing) for one in new])
            return _added(bool(new))

        return write

    def _tombstone(self, mark: Mark) -> Step:
        def write() -> Outcome:
            is_new = not erasure.has_tombstone(self._ctx.db, digest := bytes.fromhex(mark.id))
            drawers.add_tombstones(self._ctx.db, [digest])
            return _added(is_new)

        return write

    def _unless_forgotten(self, kind: str, own_id: str, wing: str | None, save: Callable[[], bool]) -> Step:
        def write() -> Outcome:
            if self._is_forgotten(kind, own_id):
                return "forgotten"
            if is_new := save():
                self._ctx.log("import", "a name" if kind == "name" else own_id, wing)
            return _added(is_new)

        return write

    def _is_forgotten(self, kind: str, value: str) -> bool:
        return erasure.has_tombstone(self._ctx.db, drawers.digest(kind, value))

    def _cleaned(self, record: Any, *named: str, texts: tuple[str, ...] = ()) -> Any:
        """With secrets masked in these fields. The `named` ones are also checked as names."""
        given = {field: value for field, value in vars(record).items() if value is not None}
        changes = {field: self._cleaner.name(field, given[field]) for field in named if field in given}
        changes |= {field: self._cleaner.text(given[field]) for field in texts if field in given}
        return replace(record, **changes)


@cache
def _adapter(shape: Any) -> TypeAdapter[Any]:
    # A union, since a bare dataclass takes no config.
    return TypeAdapter(shape | None, config=ConfigDict(allow_inf_nan=False))


def _added(is_new: bool) -> Outcome:
    return "added" if is_new else "already_here"
