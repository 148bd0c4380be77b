"""Taking memories out and bringing them in: export, import, backup and restore."""

import os
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import NotRequired, TypedDict

from mempalace.archive import exports, pages
from mempalace.archive.importing import Import, ImportReport
from mempalace.context import Context
from mempalace.drawers.finding import place_hint
from mempalace.errors import DamagedError, PalaceError, UsageError
from mempalace.files import private_folder
from mempalace.ops.registry import operation
from mempalace.store import backups, old_palace, shelves
from mempalace.store.database import FILE_NAME
from mempalace.store.scope import Scope


class Exported(pages.Pages):
    success: bool
    file: NotRequired[str]
    records: NotRequired[dict[str, int]]
    hint: NotRequired[str]


@operation(local=True, tool=False, command="export", positional=("file",))
def export(
    ctx: Context, file: str | None = None, markdown: str | None = None, wing: str | None = None
) -> Exported:
    """Write everything out as JSON lines, which `import` reads back, or as one Markdown page a day.

    Args:
        file: The file for JSON lines.
        markdown: The folder for Markdown pages.
        wing: Only this person or project.
    """
    if not file and not markdown:
        raise UsageError("There is nowhere to export to.", "Give a FILE, or --markdown DIR.")
    _require_palace(ctx)
    scope = ctx.narrowed(wing)
    report: Exported = {"success": True}
    if markdown:
        with _reaching(markdown) as folder:
            report = {**report, **pages.write(ctx, scope, folder)}
    if file:
        with _replacing(ctx, file) as (path, partial), ctx.db.snapshot():
            report["file"] = str(path)
            report["records"] = dict(exports.write(exports.entries(ctx.db, scope), partial))
    return {**report, **place_hint(ctx, wing)}


class _OldPalace(TypedDict, total=False):
    files: list[str]
    rows_in_3x: dict[str, int]


class Imported(ImportReport, _OldPalace):
    source: str
    total_drawers: int


@operation(writes=True, local=True, tool=False, command="import", positional=("path",))
def import_from(ctx: Context, path: str) -> Imported:
    """Add what an export, a backup or a MemPalace 3.x palace holds. It is safe to repeat.

    Args:
        path: The file, or the palace's folder. It is never changed.
    """
    from mempalace.archive.old_palace import Reader

    importing, about = Import(ctx), _OldPalace()
    with _reaching(path) as given:
        source = _source(given)
        if source.name == old_palace.DRAWERS_FILE:
            reader = Reader(source.parent, importing.complain)
            with closing(reader.entries()) as entries:
                importing.run(entries)
            old_palace.note_imported(ctx.db, source.parent)
            about = {"files": reader.files, "rows_in_3x": dict(reader.rows)}
        elif _is_database(ctx, source):
            with backups.opened(source) as other, other.snapshot():
                importing.run(exports.entries(other, Scope()))
        else:
            importing.run(exports.read(source, importing.complain))
    return {"source": str(source), **about, **importing.report(), "total_drawers": _drawer_count(ctx)}


class BackedUp(TypedDict):
    success: bool
    file: str
    bytes: int


@operation(local=True, runs_here=True, tool=False, command="backup", positional=("file",))
def backup(ctx: Context, file: str) -> BackedUp:
    """Copy the whole palace, vectors included, into one file. Others may write meanwhile."""
    _require_every_wing(ctx)
    _require_palace(ctx)
    with _replacing(ctx, file) as (path, partial):
        backups.write(ctx.db, partial)
    return {"success": True, "file": str(path), "bytes": path.stat().st_size}


class Restored(TypedDict):
    success: bool
    file: str
    total_drawers: int
    set_aside: NotRequired[str]


@operation(
    writes=True,
    destroys=True,
    local=True,
    runs_here=True,
    tool=False,
    command="restore",
    positional=("file",),
)
def restore(ctx: Context, file: str, replace: bool = False) -> Restored:
    """Put the palace back as it was in a backup. Servers may stay open.

    Args:
        replace: Discard what the palace holds now. To keep both, use `import`.
    """
    _require_every_wing(ctx)
    with _reaching(file) as path:
        if not _is_database(ctx, path):
            raise PalaceError(f"{path} is not a backup.", "An export is read by `mempalace import`.")
        if not replace and not _is_empty(ctx):
            raise PalaceError(
                f"The palace at {ctx.db.folder} is not empty, and restoring would discard what it holds.",
                "Add --replace to do so, or use `mempalace import` to keep both.",
            )
        with backups.opened(path) as saved:
            aside = backups.restore(ctx.db, saved)
    with ctx.db.transaction():
        ctx.log("restore", "the palace")
    report: Restored = {"success": True, "file": str(path), "total_drawers": _drawer_count(ctx)}
    return {**report, "set_aside": str(aside)} if aside else report


def _drawer_count(ctx: Context) -> int:
    return sum(shelves.wing_counts(ctx.db, ctx.scope).values())


def _is_empty(ctx: Context) -> bool:
    with suppress(DamagedError), ctx.db.snapshot():
        return not any(exports.entries(ctx.db, ctx.scope))
    return False


def _require_palace(ctx: Context) -> None:
    """A mistyped --palace must not replace a good copy with an empty one."""
    if not ctx.db.path.exists():
        raise PalaceError(
            f"There is no palace at {ctx.db.folder} yet.", "Check --palace. Nothing was written."
        )


def _require_every_wing(ctx: Context) -> None:
    if ctx.scope.wings is not None:
        raise PalaceError("A backup holds every wing, and you see only some.", "Use export and import.")


def _source(path: Path) -> Path:
    if not path.is_dir():
        return path
    for name in (old_palace.DRAWERS_FILE, f"palace/{old_palace.DRAWERS_FILE}", FILE_NAME):
        if (path / name).is_file():
            return path / name
    raise PalaceError(f"The folder {path} holds no palace.", "For notes and chats, use `mempalace mine`.")


def _is_database(ctx: Context, path: Path) -> bool:
    # Closing any handle on our own file would also drop SQLite's locks on it.
    if ctx.db.path.exists() and path.samefile(ctx.db.path):
        raise PalaceError(f"{path} is this palace itself.", "Name another palace with --palace.")
    if path.exists() and not path.is_file():
        raise PalaceError(f"{path} is not a file.", "Give the file's own path.")
    with path.open("rb") as file:
        return file.read(len(backups.SIGNATURE)) == backups.SIGNATURE


@contextmanager
def _reaching(name: str) -> Iterator[Path]:
    try:
        yield Path(name).expanduser().resolve()
    except OSError as error:
        raise PalaceError(
            f"{name}: {error.strerror or error}.", "Check the path, its permissions and the disk's space."
        ) from error


@contextmanager
def _replacing(ctx: Context, name: str) -> Iterator[tuple[Path, Path]]:
    """A path, and a new private file that takes its place only once it is whole."""
    with _reaching(name) as path:
        is_live = path.parent == ctx.db.folder.resolve() and path.name.startswith(
            (FILE_NAME, old_palace.DRAWERS_FILE)
        )
        if is_live or (path.exists() and not path.is_file()):
            raise UsageError(
                f"{path} is {'part of the palace' if is_live else 'not a file'}.", "Give another name."
            )
        partial = private_folder(path.parent) / f".{path.name}.{os.urandom(4).hex()}.partial"
        try:
            partial.touch(0o600)
            yield path, partial
            with partial.open("ab") as written:
                os.fsync(written.fileno())
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
