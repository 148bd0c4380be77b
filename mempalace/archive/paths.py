"""The files that a user names for an export or a backup."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mempalace import files
from mempalace.context import Context
from mempalace.errors import PalaceError, UsageError, about_a_file
from mempalace.store import backups, old_palace
from mempalace.store.database import FILE_NAME


@contextmanager
def reaching(name: str) -> Iterator[Path]:
    try:
        yield files.absolute(name)
    except OSError as error:
        raise about_a_file(error, name) from error


def require_palace(ctx: Context) -> None:
    """A mistyped --palace must not replace a good copy with an empty one."""
    if not ctx.db.path.exists():
        raise PalaceError(
            f"There is no palace at {ctx.db.folder} yet.", "Check --palace. Nothing was written."
        )


def is_database(ctx: Context, path: Path) -> bool:
    # Closing any handle on our own file would also drop SQLite's locks on it.
    if ctx.db.path.exists() and path.samefile(ctx.db.path):
        raise PalaceError(f"{path} is this palace itself.", "Name another palace with --palace.")
    if path.exists() and not path.is_file():
        raise PalaceError(f"{path} is not a file.", "Give the file's own path.")
    return backups.is_database(path)


@contextmanager
def replacing(ctx: Context, name: str) -> Iterator[tuple[Path, Path]]:
    """A path, and a private folder beside it. Write the new file there, check it, and then `put_in_place`."""
    with reaching(name) as path:
        if path.parent == ctx.db.folder.resolve() and path.name.startswith(
            (FILE_NAME, old_palace.DRAWERS_FILE)
        ):
            raise UsageError(f"{path} is part of the palace.", "Give another name.")
        if path.exists() and not path.is_file():
            raise UsageError(f"{path} is not a file.", "Give another name.")
        # SQLite would lay that log over the new file.
        if (log := Path(f"{path}-wal")).exists() and log.stat().st_size:
            raise UsageError(f"{path} is a database that is in use.", "Give another name.")
        with backups.scratch_folder(path.parent) as folder:
            yield path, folder


def put_in_place(written: Path, path: Path) -> None:
    files.sync(written)
    files.replace(written, path)
