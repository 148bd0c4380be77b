"""Keeping a large palace's catalogue on disk, for every process to map. Without that, each reads the database."""

from mempalace.background import turn
from mempalace.errors import PalaceError
from mempalace.store import catalogue_files
from mempalace.store.catalogue_files import WORTH_SAVING, State
from mempalace.store.database import Database


def keep_up(db: Database) -> None:
    """Make a build if one is due, and remove all others."""
    if not _is_due(db) and not catalogue_files.outdated(db):
        return
    with turn(db.folder, "mapping", wait=0) as is_ours:
        if is_ours and _is_due(db):
            _save(db)
        for build in catalogue_files.outdated(db) if is_ours else ():
            catalogue_files.remove(build)


def _is_due(db: Database) -> bool:
    with db.snapshot():
        now = catalogue_files.state_of(db)
        build = catalogue_files.latest(db, now)
        return (build.state if build else State(now.epoch)).lag(now) >= WORTH_SAVING


def _save(db: Database) -> None:
    from mempalace.store import columns

    try:
        columns.save(db)
    except FileNotFoundError:
        pass  # `forget` has taken it away, and the next is made from what is left
    except OSError as error:
        raise PalaceError(
            f"The catalogue cannot be saved in {db.folder}: {error.strerror}.",
            "Check the disk's space. Searches go on, with more memory.",
        ) from error
