"""The pins that the wake-up and the agenda show. Those that someone decided come before proposals."""

import datetime as dt
from dataclasses import dataclass

from mempalace.store import pins
from mempalace.store.database import Database
from mempalace.store.pins import Pin, PinKind
from mempalace.store.scope import Condition, Scope

_DECIDED: Condition = ("p.made_by != 'rule'", [])
_PROPOSED: Condition = ("p.made_by = 'rule'", [])
# A fact that replaces another is news, and lasts only if that one was meant to.
_LASTING: Condition = (
    """p.is_users AND (p.replaced IS NULL OR p.everywhere OR EXISTS (
        SELECT 1 FROM pins k WHERE k.drawer = p.replaced AND k.kind = 'fact' AND k.replaced IS NULL
        AND k.made_by != 'rule' AND k.removed_by IS NULL AND k.start < p.replaced_end AND p.replaced_start < k.end))""",
    [],
)


@dataclass(frozen=True)
class Standing:
    """Each list is newest first, and holds `limit` decided pins and as many proposals at most."""

    db: Database
    scope: Scope
    """The caller's, so that a pin of `wing` can be ended from another."""
    wing: str | None
    limit: int

    def rules(self) -> list[Pin]:
        return self._both("rule", or_everywhere=True)

    def key_facts(self) -> list[Pin]:
        return self._both("fact", _LASTING, or_everywhere=True)

    def changes(self, since: dt.date) -> list[Pin]:
        return self._select("fact", _DECIDED, ("p.replaced IS NOT NULL AND p.date >= ?", [str(since)]))

    def todos(self, due_by: dt.date, due_since: dt.date, noted_since: dt.date) -> list[Pin]:
        """Those that are `due_by` lead, with a `limit` of their own, so that newer ones cannot crowd them out.

        A guess lapses, by its due day or else its note's. An unticked box is no guess.
        """
        is_fresh: Condition = (
            "(p.score = 1 OR coalesce(p.due >= ?, p.date >= ?))",
            [str(due_since), str(noted_since)],
        )
        return [
            pin
            for whose in ([_DECIDED], [_PROPOSED, is_fresh])
            for when in ("p.due <= ?", "(p.due IS NULL OR p.due > ?)")
            for pin in self._select("todo", (when, [str(due_by)]), *whose)
        ]

    def events(self, first: dt.date, last: dt.date) -> list[Pin]:
        """One without a day counts for as long after its note as these days last."""
        test = "(p.due BETWEEN ? AND ? OR (p.due IS NULL AND julianday(?) - julianday(p.date) <= ?))"
        return self._both("event", (test, [str(first), str(last), str(first), (last - first).days]))

    def _both(self, kind: PinKind, *where: Condition, or_everywhere: bool = False) -> list[Pin]:
        return [
            pin
            for whose in (_DECIDED, _PROPOSED)
            for pin in self._select(kind, whose, *where, or_everywhere=or_everywhere)
        ]

    def _select(self, kind: PinKind, *where: Condition, or_everywhere: bool = False) -> list[Pin]:
        return pins.in_force(
            self.db,
            self.scope,
            kind,
            wing=self.wing,
            limit=self.limit,
            where=where,
            or_everywhere=or_everywhere,
        )
