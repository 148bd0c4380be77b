"""Names: those that were declared, with their aliases, and those that facts use."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import groupby

from mempalace.language.terms import fold
from mempalace.records import name_key
from mempalace.store.database import Database, listed
from mempalace.store.drawers import digest
from mempalace.store.scope import Scope

# More candidates than this are as ambiguous as any number.
_MOST_CANDIDATES = 50
_MOST_WORDS = 12
# "C++" is not "C", "5.5" is not "5", and "$40" is not "€40".
_WORD = re.compile(r"(?:[$€£¥₹]|(?<!\w)-(?=\d))?[^\W_]+(?:[.,]\d+)*[+#%]*")


@dataclass(frozen=True)
class Name:
    """A declared name. Its `kind` is a word such as "person" or "project"."""

    name: str
    kind: str | None = None
    aliases: tuple[str, ...] = ()
    wing: str | None = None

    @property
    def name_id(self) -> str:
        """For the write log, which holds no content."""
        return f"name_{digest(name_key(self.wing or ''), name_key(self.name))[:8].hex()}"


@dataclass(frozen=True)
class Entity:
    """Whatever a name stands for."""

    name: str
    keys: frozenset[str]
    """Of every spelling under which its facts may stand."""
    is_subject: bool = False
    """It is declared, or has facts of its own, and so is more than some fact's value."""

    @property
    def is_proper(self) -> bool:
        return self.is_subject and all(w[0].isupper() and not re.search(r"\d", w) for w in self.name.split())


def words_of(name: str) -> list[str]:
    return _WORD.findall(fold(name))[:_MOST_WORDS]


def index_words(db: Database, names: Iterable[str]) -> None:
    rows = {(word, name_key(name)) for name in names for word in words_of(name)}
    db.execute_many("INSERT OR IGNORE INTO name_words VALUES (?, ?)", rows)


def save(db: Database, name: Name) -> bool:
    """Add to what is known of a name. Returns whether anything was new."""
    wing, key, spellings = name_key(name.wing or ""), name_key(name.name), (name.name, *name.aliases)
    with db.transaction():
        index_words(db, spellings)
        sql = "INSERT OR IGNORE INTO names VALUES (?, ?, ?, ?, ?, NULL)"
        changes = sum(db.execute(sql, name_key(one), wing, key, one, name.name) for one in spellings)
        sql = "UPDATE names SET kind = ? WHERE (name_key, wing) = (?, ?) AND kind IS NULL"
        return bool(changes + (db.execute(sql, name.kind, key, wing) if name.kind else 0))


def everything(db: Database, scope: Scope) -> list[Name]:
    visible, parameters = scope.wing_condition("wing")
    sql = (
        f"SELECT * FROM names WHERE {visible} ORDER BY wing, name_key, spelling_key != name_key, spelling_key"
    )
    declared = []
    for (wing, _), rows in groupby(db.rows(sql, *parameters), lambda row: (row["wing"], row["name_key"])):
        own, *aliases = rows
        declared.append(Name(own["name"], own["kind"], tuple(a["spelling"] for a in aliases), wing or None))
    return declared


def erase(db: Database, name: Name) -> bool:
    """Its aliases go with it. Returns whether it was there."""
    sql = "DELETE FROM names WHERE (name_key, wing) = (?, ?)"
    return bool(db.execute(sql, name_key(name.name), name_key(name.wing or "")))


def exactly(db: Database, scope: Scope, text: str) -> list[Entity]:
    """What has this name or alias, in any case. Two things can share an alias."""
    key = name_key(text)
    visible, parameters = scope.wing_condition("wing")
    sql = f"SELECT name_key, name FROM names WHERE spelling_key = ? AND {visible} GROUP BY name_key"
    if declared := dict(map(tuple, db.rows(sql, key, *parameters))):
        meant = {key: declared[key]} if key in declared else declared
        return [Entity(name, _spellings(db, scope, own), True) for own, name in meant.items()]
    for role in ("subject", "object"):
        sql = (
            f"SELECT {role} FROM facts INDEXED BY facts_by_{role} WHERE {role}_key = ? AND {visible} LIMIT 1"
        )
        if name := db.value(sql, key, *parameters):
            return [Entity(name, frozenset([key]), role == "subject")]
    return []


def partly(db: Database, scope: Scope, text: str) -> list[Entity]:
    """What has all of these words in its name or in an alias."""
    count = "SELECT count(*) FROM (SELECT 1 FROM name_words WHERE word = ? LIMIT 500)"
    words = sorted(set(words_of(text)), key=lambda word: db.value(count, word))
    has_other = " AND EXISTS (SELECT 1 FROM name_words WHERE word = ? AND key = w.key)"
    return _entities(db, scope, "word = ?" + has_other * (len(words) - 1), *words) if words else []


def starting_like(db: Database, scope: Scope, text: str) -> list[Entity]:
    """What a misspelt name might mean: whatever has a word that starts like its longest."""
    start = max(words_of(text), key=len, default="")[:3]
    return _entities(db, scope, "word BETWEEN ? AND ?", start, start + "\U0010ffff") if start else []


def known(db: Database, scope: Scope, keys: Iterable[str]) -> set[str]:
    """Those of the keys that name something."""
    is_known, parameters = _is_known(scope, "w.value")
    return set(db.column(f"SELECT w.value FROM json_each(?) w WHERE {is_known}", listed(keys), *parameters))


def _entities(db: Database, scope: Scope, test: str, *values: str) -> list[Entity]:
    is_known, parameters = _is_known(scope, "w.key")
    sql = f"SELECT key FROM name_words w WHERE {test} AND {is_known} LIMIT {_MOST_CANDIDATES}"
    keys = db.column(sql, *values, *parameters)
    return list({one.name: one for key in keys for one in exactly(db, scope, key)}.values())


def _is_known(scope: Scope, key: str) -> tuple[str, list[object]]:
    visible, parameters = scope.wing_condition("wing")
    places = (("facts", "subject_key"), ("facts", "object_key"), ("names", "spelling_key"))
    tests = (
        f"EXISTS (SELECT 1 FROM {table} WHERE {column} = {key} AND {visible})" for table, column in places
    )
    return f"({' OR '.join(tests)})", parameters * len(places)


def _spellings(db: Database, scope: Scope, key: str) -> frozenset[str]:
    """An alias that is also another's name or alias brings no facts with it."""
    visible, parameters = scope.wing_condition("wing")
    sql = f"""SELECT spelling_key FROM names n WHERE name_key = ? AND {visible} AND NOT EXISTS (
        SELECT 1 FROM names WHERE spelling_key = n.spelling_key AND name_key != n.name_key AND {visible})"""
    return frozenset([key, *db.column(sql, key, *parameters, *parameters)])
