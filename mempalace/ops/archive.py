"""Taking memories out and bringing them in: export and import."""

from collections import Counter
from contextlib import closing
from pathlib import Path
from typing import NotRequired, TypedDict

from mempalace.archive import exports, pages, paths, salvaging
from mempalace.archive.importing import Import, ImportReport
from mempalace.context import Context
from mempalace.drawers.finding import place_hint
from mempalace.errors import PalaceError, UsageError
from mempalace.ops.registry import operation
from mempalace.store import backups, health, old_palace, shelves
from mempalace.store.database import FILE_NAME
from mempalace.store.scope import Scope


class Exported(pages.Pages):
    success: bool
    file: NotRequired[str]
    records: NotRequired[dict[str, int]]
    hint: NotRequired[str]


@operation(local=True, tool=False, command="export", positional=("file",))
def export(
    ctx: Context,
    file: str | None = None,
    markdown: str | None = None,
    wing: str | None = None,
    salvage: bool = False,
) -> Exported:
    """Write everything out as JSON lines, which `import` reads back, or as one Markdown page a day.

    Args:
        file: The file for JSON lines.
        markdown: The folder for Markdown pages.
        wing: Only this person or project.
        salvage: From a damaged palace, write what can still be read to a new file.
    """
    if not file and not markdown:
        raise UsageError("There is nowhere to export to.", "Give a FILE, or --markdown DIR.")
    paths.require_palace(ctx)
    scope = ctx.narrowed(wing)
    if salvage:
        if markdown or not file:
            raise UsageError("What is salvaged goes to one file.", "Give a FILE, without --markdown.")
        return _salvage(ctx, scope, file)
    health.require_sound(ctx.db, "Nothing was written: --salvage writes what can be read to a new file.")
    report: Exported = {"success": True}
    if markdown:
        with paths.reaching(markdown) as folder:
            report = {**report, **pages.write(ctx, scope, folder)}
    if file:
        with paths.replacing(ctx, file) as (path, aside):
            with ctx.db.snapshot():
                counts = exports.write(exports.entries(ctx.db, scope), aside / path.name)
            if not counts and path.exists() and exports.holds_records(path):
                raise PalaceError(
                    f"There is nothing to export, and {path} holds an earlier export.",
                    place_hint(ctx, wing).get("hint", "Check --palace, or give another file."),
                )
            paths.put_in_place(aside / path.name, path)
        report |= {"file": str(path), "records": dict(counts)}
    return {**report, **place_hint(ctx, wing)}


def _salvage(ctx: Context, scope: Scope, file: str) -> Exported:
    failures: Counter[str] = Counter()
    with paths.replacing(ctx, file) as (path, aside):
        if path.exists():
            raise UsageError(f"{path} exists, and may be better than what is salvaged.", "Give a new name.")
        counts = exports.write(salvaging.entries(ctx.db, scope, failures), aside / path.name)
        if not counts:
            raise PalaceError(
                f"Nothing can be read from {ctx.db.path}.", "`mempalace restore` lists the backups."
            )
        paths.put_in_place(aside / path.name, path)
    lost = f"Some could not be read: {', '.join(f'{kind}s' for kind in failures)}. " if failures else ""
    hint = f"{lost}Text may be garbled. Import it into a new palace, with --palace."
    return {"success": True, "file": str(path), "records": dict(counts), "hint": hint}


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
    with paths.reaching(path) as given:
        source = _source(given)
        if source.name == old_palace.DRAWERS_FILE:
            reader = Reader(source.parent, ctx.db.folder, importing.complain)
            with closing(reader.entries()) as entries:
                importing.run(entries)
            old_palace.note_imported(ctx.db, source.parent)
            about = {"files": reader.files, "rows_in_3x": dict(reader.rows)}
        elif paths.is_database(ctx, source):
            with backups.opened(source, ctx.db.folder) as other, other.snapshot():
                importing.run(exports.entries(other, Scope()))
        else:
            importing.run(exports.read(source, importing.complain))
    count = shelves.drawer_count(ctx.db, ctx.scope)
    return {"source": str(source), **about, **importing.report(), "total_drawers": count}


def _source(path: Path) -> Path:
    if not path.is_dir():
        return path
    for name in (old_palace.DRAWERS_FILE, f"palace/{old_palace.DRAWERS_FILE}", FILE_NAME):
        if (path / name).is_file():
            return path / name
    raise PalaceError(f"The folder {path} holds no palace.", "For notes and chats, use `mempalace mine`.")
