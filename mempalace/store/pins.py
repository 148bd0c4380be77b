"""Pins: pointers to quotations, and to the earlier quotations that they replace."""

import secrets
import sqlite3
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

from mempalace.records import Drawer, timestamp
from mempalace.store.database import Database, listed
from mempalace.store.passages import Found
from mempalace.store.scope import Condition, Scope

PinKind = Literal["fact", "rule", "todo", "event", "done"]
Authority = Literal["rule", "agent", "person"]
"""Each overrules the one before. A pin by rule is a proposal."""

_AMONG = "IN (SELECT value FROM json_each(?))"
_NEWEST_FIRST = "ORDER BY p.date DESC, d.said_at DESC, p.start, p.made_at, p.id"
_SELECT = """SELECT p.*, d.drawer_id, d.said_at, (SELECT name FROM wings WHERE wing = d.wing) AS wing,
    e.drawer_id AS replaced_id, e.date AS replaced_date, e.said_at AS replaced_said_at,
    (SELECT name FROM wings WHERE wing = e.wing) AS replaced_wing
FROM pins p CROSS JOIN drawers d ON d.id = p.drawer LEFT JOIN drawers e ON e.id = p.replaced"""


def rank(authority: Authority) -> int:
    return get_args(Authority).index(authority)


class Quotation(NamedTuple):
    """An exact slice of a drawer."""

    drawer_id: str
    start: int
    end: int
    text: str
    wing: str
    date: str
    said_at: str

    @classmethod
    def of(cls, drawer: Drawer, start: int, end: int) -> "Quotation":
        text = drawer.content[start:end]
        return cls(drawer.drawer_id, start, end, text, drawer.wing, drawer.date, drawer.said_at)

    @classmethod
    def within(cls, passage: Found, start: int = 0, end: int | None = None) -> "Quotation":
        """By offsets into the passage. Without them, all of it."""
        text, at = passage.text[start:end], passage.start + start
        return cls(passage.drawer_id, at, at + len(text), text, passage.wing, passage.date, passage.said_at)

    @property
    def order(self) -> tuple[str, str, int]:
        return self.date, self.said_at, self.start

    def overlaps(self, other: "Quotation") -> bool:
        return self.drawer_id == other.drawer_id and self.start < other.end and other.start < self.end


@dataclass(frozen=True)
class Pin:
    kind: PinKind
    by: Authority
    quote: Quotation
    replaces: Quotation | None = None
    is_users: bool = False
    """The quotation is the user's own words, and not an assistant's, a tool's or a mined file's."""
    everywhere: bool = False
    score: float = 1
    """How sure a proposal is."""
    due: str | None = None
    topic: str | None = None
    subject: str | None = None
    predicate: str | None = None
    object: str | None = None
    run: str | None = None
    """The run of `tidy` that made it."""
    removed_by: Authority | None = None
    made_at: str = field(default_factory=timestamp)
    pin_id: str = field(default_factory=lambda: f"pin_{secrets.token_hex(8)}")

    @property
    def triple(self) -> tuple[str, str, str]:
        return self.subject or "", self.predicate or "", self.object or ""

    @property
    def is_decided(self) -> bool:
        """An agent or a person stands behind it."""
        return self.by != "rule" and not self.removed_by

    @property
    def is_only_a_link(self) -> bool:
        """It says nothing once the words that it points back to are gone."""
        return self.kind == "done" or bool(self.kind == "fact" and self.removed_by and self.replaces)

    def is_replacing(self, words: Quotation) -> bool:
        """A link that a corrected date has turned round is not followed, so there is never a cycle."""
        replaced = self.replaces
        return bool(
            self.is_decided and replaced and replaced.overlaps(words) and replaced.order < self.quote.order
        )


_PLAIN_FIELDS = [name for name in Pin.__dataclass_fields__ if name not in ("by", "quote", "replaces")]


def save(db: Database, pin: Pin) -> None:
    """Insert the pin, or overwrite the one with its id."""
    quote, replaced = pin.quote, pin.replaces
    columns = {name: getattr(pin, name) for name in _PLAIN_FIELDS} | {
        "made_by": pin.by,
        "drawer": _row_of(db, quote),
        "date": quote.date,
        "start": quote.start,
        "end": quote.end,
        "quote": quote.text,
        "replaced": replaced and _row_of(db, replaced),
        "replaced_start": replaced and replaced.start,
        "replaced_end": replaced and replaced.end,
        "replaced_quote": replaced and replaced.text,
    }
    changes = ", ".join(f"{name} = excluded.{name}" for name in columns)
    db.execute(
        f"""INSERT INTO pins ({", ".join(columns)}) VALUES ({", ".join("?" * len(columns))})
        ON CONFLICT (pin_id) DO UPDATE SET {changes}""",
        *columns.values(),
    )


def delete(db: Database, pin_ids: Iterable[str]) -> None:
    """The facts that they gave the graph go with them."""
    db.execute(f"DELETE FROM pins WHERE pin_id {_AMONG}", listed(pin_ids))


def drop_triples(db: Database, pin_ids: Iterable[str]) -> None:
    """They then give the graph nothing, and take nothing from it when they go."""
    sql = f"UPDATE pins SET subject = NULL, predicate = NULL, object = NULL WHERE pin_id {_AMONG}"
    db.execute(sql, listed(pin_ids))


def get(db: Database, scope: Scope, pin_id: str) -> Pin | None:
    return next(iter(_select(db, scope, ("p.pin_id = ?", [pin_id]))), None)


def on_drawers(db: Database, scope: Scope, drawer_ids: Iterable[str]) -> list[Pin]:
    """Every pin whose quotation stands in one of them, removed ones too."""
    return _select(db, scope, _in_drawers("p.drawer", drawer_ids))


def standing_on(db: Database, scope: Scope, drawer_id: str) -> list[Pin]:
    return _select(db, scope, _in_drawers("p.drawer", [drawer_id]), _STANDS)


def pointing_to(db: Database, scope: Scope, drawer_ids: Iterable[str]) -> list[Pin]:
    """Every pin that would replace words of one of them, removed ones too."""
    return _select(db, scope, _in_drawers("p.replaced", drawer_ids))


def of_run(db: Database, scope: Scope, run: str) -> list[Pin]:
    return _select(db, scope, ("p.run = ?", [run]))


def on_record(db: Database, scope: Scope) -> list[Pin]:
    """All that an agent or a person decided, removals too. Proposals can be derived again."""
    return _select(db, scope, ("(p.made_by != 'rule' OR p.removed_by IS NOT NULL)", []))


def have_links(db: Database) -> bool:
    """Whether any pin but a proposal replaces something. Until one does, a reader is spared looking."""
    return bool(db.value("SELECT 1 FROM pins WHERE replaced IS NOT NULL AND made_by != 'rule' LIMIT 1"))


def topics(db: Database, scope: Scope) -> list[str]:
    """Of the pins that replace something."""
    visible, parameters = scope.condition()
    return db.column(
        f"""SELECT DISTINCT topic FROM pins p INDEXED BY pins_by_replaced CROSS JOIN drawers d ON d.id = p.drawer
        WHERE p.replaced IS NOT NULL AND topic IS NOT NULL AND {visible}""",
        *parameters,
    )


def with_topics(db: Database, scope: Scope, wanted: Iterable[str]) -> list[Pin]:
    return _select(db, scope, (f"p.replaced IS NOT NULL AND p.topic {_AMONG}", [listed(wanted)]))


def unrelated_to(db: Database, passage: int) -> set[int]:
    """The passages that someone has said are not about the same thing as this one."""
    new, old = ("drawer", "start", "end"), ("replaced", "replaced_start", "replaced_end")
    holds = "{0}.drawer = p.{1} AND {0}.start < p.{3} AND p.{2} < {0}.start + length({0}.text)"
    halves = (
        f"""SELECT other.id FROM passages own CROSS JOIN pins p ON {holds.format("own", *here)}
        CROSS JOIN passages other ON {holds.format("other", *there)}
        WHERE own.id = ?1 AND +p.kind = 'fact' AND p.removed_by IS NOT NULL"""
        for here, there in ((new, old), (old, new))
    )
    return set(db.column(" UNION ".join(halves), passage))


def in_force(
    db: Database,
    scope: Scope,
    kind: PinKind,
    *,
    wing: str | None = None,
    limit: int = -1,
    due_from: str | None = None,
    or_everywhere: bool = False,
    where: Iterable[Condition] = (),
) -> list[Pin]:
    """The pins of a kind that nothing has overruled, replaced or ended, newest first.

    `scope` is the caller's, cut off at a day if need be, so that a pin of `wing` can be ended from another.
    Words that replace several quotations have a pin for each, and come once.
    """
    place, parameters = scope.narrowed(wing).wing_condition("d.wing")
    here = f"{place} OR p.everywhere" if or_everywhere else place
    # In this order, or SQLite runs the dearer test on every other wing's pins first.
    stands_here = (f"CASE WHEN {here} THEN {_stands('p')} END", parameters)
    is_due: Condition = ("p.due >= ?", [due_from]) if due_from else ("1", [])
    conditions: list[Condition] = [("p.kind = ?", [kind]), is_due, *where, stands_here, _is_unended(scope)]
    once: dict[str, list[Pin]] = {}
    for pin in _select(db, scope, *conditions, limit=limit):
        others = once.setdefault(pin.quote.drawer_id, [])
        if not any(pin.quote.overlaps(other.quote) for other in others):
            others.append(pin)
    return [pin for pins in once.values() for pin in pins]


def page(
    db: Database,
    scope: Scope,
    *,
    wing: str | None,
    drawer_id: str | None,
    kind: PinKind | None,
    by: Authority | None,
    run: str | None,
    with_ended: bool,
    limit: int,
    offset: int,
) -> tuple[list[Pin], int]:
    """Some of the pins that stand, newest first, and how many there are."""
    wanted = {"d.drawer_id": drawer_id, "p.kind": kind, "p.made_by": by, "p.run": run}
    conditions: list[Condition] = [(f"{column} = ?", [value]) for column, value in wanted.items() if value]
    conditions += [scope.narrowed(wing).wing_condition("d.wing"), _STANDS]
    conditions += [] if with_ended else [_is_unended(scope)]
    test, parameters = _all_of(scope.condition(), *conditions)
    sql = f"SELECT count(*) FROM pins p CROSS JOIN drawers d ON d.id = p.drawer WHERE {test}"
    return _select(db, scope, *conditions, limit=limit, offset=offset), db.value(sql, *parameters)


def unended(db: Database, scope: Scope, pins: Iterable[Pin]) -> set[str]:
    """The ids of those of them that nothing has replaced or ended."""
    among: Condition = (f"p.pin_id {_AMONG}", [listed(pin.pin_id for pin in pins)])
    return {pin.pin_id for pin in _select(db, scope, among, _is_unended(scope))}


def _stands(pin: str) -> str:
    """Not removed. A proposal also yields to a model that has read its drawer, and to any pin on its words."""
    return f"""{pin}.removed_by IS NULL AND ({pin}.made_by != 'rule' OR (
        NOT EXISTS (SELECT 1 FROM tidied WHERE drawer = {pin}.drawer)
        AND NOT EXISTS (
            SELECT 1 FROM pins o WHERE o.drawer = {pin}.drawer AND o.made_by != 'rule' AND o.removed_by IS NULL
            AND o.start < {pin}.end AND {pin}.start < o.end AND (o.kind = 'done') = ({pin}.kind = 'done'))))"""


_STANDS: Condition = (_stands("p"), [])


def _is_unended(scope: Scope) -> Condition:
    """A proposal ends only proposals, and only the user's words end a rule."""
    visible, parameters = scope.condition("later")
    sql = f"""NOT EXISTS (
        SELECT 1 FROM pins n CROSS JOIN drawers later ON later.id = n.drawer
        WHERE n.replaced = p.drawer AND n.replaced_start < p.end AND p.start < n.replaced_end
        AND (later.date, later.said_at, n.start) > (d.date, d.said_at, p.start)
        AND (n.made_by != 'rule' OR p.made_by = 'rule') AND (p.kind != 'rule' OR n.is_users)
        AND {visible} AND {_stands("n")})"""
    return sql, parameters


def _in_drawers(column: str, drawer_ids: Iterable[str]) -> Condition:
    return f"{column} IN (SELECT id FROM drawers WHERE drawer_id {_AMONG})", [listed(drawer_ids)]


def _row_of(db: Database, quotation: Quotation) -> int:
    return int(db.value("SELECT id FROM drawers WHERE drawer_id = ?", quotation.drawer_id))


def _all_of(*conditions: Condition) -> Condition:
    return " AND ".join(sql for sql, _ in conditions), [one for _, values in conditions for one in values]


def _select(
    db: Database, scope: Scope, *conditions: Condition, limit: int = -1, offset: int = 0
) -> list[Pin]:
    test, parameters = _all_of(scope.condition(), *conditions)
    rows = db.rows(f"{_SELECT} WHERE {test} {_NEWEST_FIRST} LIMIT {limit:d} OFFSET {offset:d}", *parameters)
    return [_pin(row, scope) for row in rows]


def _pin(row: sqlite3.Row, scope: Scope) -> Pin:
    quote = Quotation(
        *(row[name] for name in ("drawer_id", "start", "end", "quote", "wing", "date", "said_at"))
    )
    replaces = None
    if row["replaced"] and scope.allows(row["replaced_wing"]):
        names = ("id", "start", "end", "quote", "wing", "date", "said_at")
        replaces = Quotation(*(row[f"replaced_{name}"] for name in names))
    fields = {name: row[name] for name in _PLAIN_FIELDS}
    fields |= {"is_users": bool(row["is_users"]), "everywhere": bool(row["everywhere"])}
    return Pin(by=row["made_by"], quote=quote, replaces=replaces, **fields)
