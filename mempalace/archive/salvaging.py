"""What can still be read of a damaged palace, for someone who has no backup."""

from collections import Counter
from collections.abc import Iterator

from mempalace.archive.exports import KINDS, Entry, entry_of, with_its_past
from mempalace.store import drawers
from mempalace.store.database import Database
from mempalace.store.scope import Scope


def entries(db: Database, scope: Scope, failures: Counter[str]) -> Iterator[Entry]:
    """A damaged drawer costs only itself. Other damage costs the rest of its kind. Garbage can raise anything."""
    for kind, every in KINDS.items():
        try:
            with db.snapshot():
                records = _drawers(db, scope, failures) if kind == "drawer" else every(db, scope)
                yield from (entry_of(kind, record) for record in records)
        except Exception:
            failures[kind] += 1


def _drawers(db: Database, scope: Scope, failures: Counter[str]) -> Iterator[object]:
    for drawer_id in drawers.ids(db, scope):
        try:
            [drawer] = drawers.get_many(db, scope, [drawer_id]).values()
            yield with_its_past(db, drawer)
        except Exception:
            failures["drawer"] += 1
