"""The one visibility filter: every read takes a `Scope`."""

import datetime as dt
from collections.abc import Iterable
from dataclasses import dataclass, replace

from mempalace.language.voices import NO_EVIDENCE, Voice
from mempalace.records import Kind, name_key
from mempalace.store.database import listed

Condition = tuple[str, list[object]]


@dataclass(frozen=True)
class Scope:
    """What a read may see. It can only be narrowed. Wings and rooms are held as their keys."""

    wings: frozenset[str] | None = None
    room: str | None = None
    since: dt.date | None = None
    before: dt.date | None = None
    source_file: str | None = None
    source_name: str | None = None
    """A source's whole path, or the end of it."""
    kinds: frozenset[Kind] | None = None
    tags: frozenset[str] = frozenset()
    """A drawer must have them all."""
    speaker: str | None = None
    unheard: frozenset[Voice] = NO_EVIDENCE
    """This and `speaker` hide passages, and not their drawers."""

    @property
    def picks_drawers(self) -> bool:
        """Whether it sees only some of a shelf's drawers."""
        return bool(self.source_file or self.source_name or self.kinds or self.tags)

    def without(self, *voices: Voice) -> "Scope":
        return replace(self, unheard=self.unheard.union(voices))

    def within(self, wings: Iterable[str] | None) -> "Scope":
        if wings is None:
            return self
        keys = frozenset(map(name_key, wings))
        return replace(self, wings=keys if self.wings is None else keys & self.wings)

    def narrowed(
        self,
        wing: str | None = None,
        room: str | None = None,
        since: dt.date | None = None,
        before: dt.date | None = None,
        source_file: str | None = None,
    ) -> "Scope":
        return replace(
            self.within([wing] if wing else None),
            room=name_key(room) if room else self.room,
            since=max(filter(None, (since, self.since)), default=None),
            before=min(filter(None, (before, self.before)), default=None),
            source_file=source_file or self.source_file,
        )

    def allows(self, wing: str | None) -> bool:
        """What belongs to no wing is seen only by a caller who sees every wing."""
        return self.wings is None or (wing is not None and name_key(wing) in self.wings)

    def wing_condition(self, column: str) -> Condition:
        """`allows` as SQL, for any column that holds a wing's key."""
        if self.wings is None:
            return "1", []
        return f"{column} IN (SELECT value FROM json_each(?))", [listed(self.wings)]

    def shelf_condition(self, table: str) -> Condition:
        """For a table with `wing`, `room` and `date`."""
        sql, parameters = self.wing_condition(f"{table}.wing")
        for test, value in (("room =", self.room), ("date >=", self.since), ("date <", self.before)):
            if value:
                sql += f" AND {table}.{test} ?"
                parameters.append(str(value))
        return sql, parameters

    def condition(self, table: str = "d") -> Condition:
        """For `drawers`."""
        sql, parameters = self.shelf_condition(table)
        if self.source_file:
            sql += f" AND {table}.source_file = ?"
            parameters.append(self.source_file)
        if self.source_name:
            ending = "/" + self.source_name.replace("\\", "/")
            sql += f" AND substr('/' || replace({table}.source_file, '\\', '/'), ?) = ?"
            parameters += [-len(ending), ending]
        if self.kinds:
            sql += f" AND {table}.kind IN (SELECT value FROM json_each(?))"
            parameters.append(listed(self.kinds))
        for tag in sorted(self.tags):
            sql += f" AND EXISTS (SELECT 1 FROM json_each({table}.tags) WHERE value = ? COLLATE NOCASE)"
            parameters.append(tag)
        return sql, parameters
