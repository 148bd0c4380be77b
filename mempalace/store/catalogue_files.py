"""`catalogue/`: a large palace's catalogue as files, which processes map and so share.

Each build is a folder that never changes, so nothing that is mapped is ever replaced. Its name says which state of
which database it was made from. `columns.py` reads and writes what is in it.
"""

import os
import shutil
import zlib
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from mempalace.store import vectors
from mempalace.store.database import Database

FOLDER = "catalogue"
WORTH_SAVING = 10_000
"""Fewer new passages, vectors or removals than this are read from the database in a few hundredths of a second."""
# The other files hold only ids and counts.
_MEANING = ("vector.npy", "signs.npy", "centre.npy")


class State(NamedTuple):
    """How far something has followed the passages, their vectors and their removals."""

    epoch: str
    newest: int = 0
    added: int = 0
    removed: int = 0

    def lag(self, ahead: "State") -> int:
        return max(ahead.newest - self.newest, ahead.added - self.added, ahead.removed - self.removed)


class Build(NamedTuple):
    state: State
    path: Path
    stamp: frozenset[tuple[int, int]]
    """It differs once a file has been written over, after which reading its map could crash the process."""


def state_of(db: Database) -> State:
    epoch, added, removed = vectors.position(db)
    return State(
        epoch, db.value("SELECT seq FROM sqlite_sequence WHERE name = 'passages'") or 0, added, removed
    )


def name_for(db: Database, state: State) -> str:
    """The last rows tell it from an older copy of the database that has since gone another way."""
    [last] = db.rows(
        """SELECT (SELECT printf('%d %d %d', drawer, shelf, digest) FROM passages WHERE id = ?),
            (SELECT passage FROM vectors WHERE serial = ?), (SELECT passage FROM removals WHERE serial = ?)""",
        *state[1:],
    )
    return "-".join(map(str, [*state, zlib.crc32(repr(tuple(last)).encode())]))


def latest(db: Database, now: State) -> Build | None:
    """The last build that the database, which stands at `now`, goes on from."""
    builds = []
    for path in _entries(db):
        with suppress(OSError, ValueError, TypeError):  # it is being written or removed, or is not ours
            epoch, *numbers, _ = path.name.split("-")
            state = State(epoch, *map(int, numbers))
            if epoch == now.epoch and now.lag(state) <= 0 and path.name == name_for(db, state):
                stamp = frozenset((one.st_size, one.st_mtime_ns) for one in map(Path.stat, path.iterdir()))
                builds.append(Build(state, path, stamp))
    return max(builds, default=None)


def outdated(db: Database) -> list[Path]:
    """All but the latest build, and whatever a crash has left half written."""
    if not (entries := _entries(db)):
        return []
    with db.snapshot():
        build = latest(db, state_of(db))
    return [path for path in entries if not build or path != build.path]


def remove(build: Path) -> None:
    shutil.rmtree(build, ignore_errors=True)


def erase(db: Database) -> None:
    """Leave no vector in any file. Windows lets a file that is mapped be written to, though not removed."""
    # Twice, since one that was being written may have been finished, and so renamed, meanwhile.
    for _ in range(2):
        for build in _entries(db):
            remove(build)
    for path in (build / name for build in _entries(db) for name in _MEANING):
        with suppress(FileNotFoundError, NotADirectoryError), path.open("r+b") as file:
            size = path.stat().st_size
            while left := size - file.tell():
                file.write(bytes(min(left, 1 << 20)))
            file.flush()
            os.fsync(file.fileno())


def _entries(db: Database) -> list[Path]:
    try:
        return list((db.folder / FOLDER).iterdir())
    except OSError:
        return []
