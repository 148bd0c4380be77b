"""Dropping the drawers of files that are gone."""

import os
from pathlib import Path
from typing import Literal

from mempalace.context import Context
from mempalace.drawers import filing
from mempalace.drawers.finding import Hinted
from mempalace.files import absolute
from mempalace.ingest.documents import is_blank
from mempalace.ingest.folders import Folder
from mempalace.ops.bounds import fitting_entries, left_out
from mempalace.ops.registry import operation
from mempalace.store import drawers, sources

Fate = Literal["kept", "missing", "emptied", "gitignored", "unresolved"]


class Synced(Hinted):
    success: bool
    dry_run: bool
    finished: bool
    scanned: int
    kept: int
    gitignored: int
    missing: int
    emptied: int
    unresolved: int
    removed_drawers: int
    by_source: dict[str, int]
    unresolved_by_source: dict[str, int]


@operation(
    title="Drop deleted files",
    writes="apply",
    destroys=True,
    idempotent=True,
    local=True,
    command="sync",
    positional=("project_dir",),
)
def sync(
    ctx: Context,
    project_dir: str | None = None,
    wing: str | None = None,
    apply: bool = False,
    dry_run: bool = False,
    root: list[str] | None = None,
) -> Synced:
    """Drop the drawers of mined files that are gone, emptied or now ignored. By default it only previews.

    Conversations always stay, and so does whatever is in a folder that cannot be read.

    Args:
        project_dir: Only files under this folder.
        apply: Delete them.
        dry_run: Only show, even with apply.
        root: More folders, beside project_dir.
    """
    applies = apply and not dry_run
    under = [absolute(folder) for folder in (project_dir, *(root or ())) if folder]
    mirrored = sources.mirrored(ctx.db, ctx.narrowed(wing))
    renamed = _renamed_projects(ctx)
    under += [Path(old) for old, new in renamed.items() if any(map(new.is_relative_to, under))]
    names = [name for name in mirrored if not under or any(map(Path(name).is_relative_to, under))]
    report: Synced = {
        "success": True,
        "dry_run": not applies,
        "finished": True,
        "scanned": 0,
        "kept": 0,
        "gitignored": 0,
        "missing": 0,
        "emptied": 0,
        "unresolved": 0,
        "removed_drawers": 0,
        "by_source": {},
        "unresolved_by_source": {},
    }
    folders: dict[str, Folder] = {}
    for done, name in enumerate(names, 1):
        if not ctx.resources.background.has_time():
            report["finished"] = False
            break
        report["scanned"] += len(mirrored[name])
        mined = sources.get(ctx.db, name)
        fate = "missing" if mined and mined.root in renamed else _fate(Path(name), mined, folders)
        report[fate] += len(mirrored[name])
        if fate != "kept":
            report["unresolved_by_source" if fate == "unresolved" else "by_source"][name] = len(
                mirrored[name]
            )
        if applies and name in report["by_source"]:
            report["removed_drawers"] += _drop(ctx, mirrored[name])
        ctx.progress(done, len(names), Path(name).name)
    named = report["by_source"] | report["unresolved_by_source"]
    report["by_source"] = fitting_entries(report["by_source"])
    report["unresolved_by_source"] = fitting_entries(report["unresolved_by_source"])
    shown = report["by_source"] | report["unresolved_by_source"]
    report = {**report, **left_out(named, shown, "The counts are of them all.")}
    if not report["finished"]:
        report["hint"] = (
            f"Time ran out after {done - 1:,} of {len(names):,} files, and the counts are of those. "
            "Call again, with project_dir or wing for fewer, or run `mempalace sync`, which has no time-out."
        )
    return report


def _renamed_projects(ctx: Context) -> dict[str, Path]:
    """The old and new folder of each repository that was mined again after a rename. Its old files are gone."""
    from mempalace.drawers.wings import has_moved

    roots = [Path(root) for root in sources.roots(ctx.db)]
    gone = [root for root in roots if not os.path.lexists(root)]
    return {str(old): new for old in gone for new in roots if has_moved(ctx, old, new)}


def _fate(path: Path, mined: sources.Mined | None, folders: dict[str, Folder]) -> Fate:
    root = Path(mined.root) if mined else path.parent
    if not path.is_absolute() or "[masked:" in str(path):
        return "unresolved"
    try:
        # An unplugged drive leaves no folder, or an empty one on another device.
        if not any(root.iterdir()) and (not mined or mined.device != str(root.stat().st_dev)):
            return "unresolved"
        try:
            path.stat()
        except (FileNotFoundError, NotADirectoryError):
            return "missing"
        if is_blank(path):
            return "emptied"
        folder = folders.setdefault(str(root), Folder(root))
        return "gitignored" if mined and mined.obeys_gitignore and folder.ignores(path) else "kept"
    except OSError:
        return "unresolved"


def _drop(ctx: Context, drawer_ids: list[str]) -> int:
    with ctx.db.transaction():
        found = drawers.get_many(ctx.db, ctx.scope, drawer_ids)
        for drawer in found.values():
            filing.remove(ctx, drawer, "sync")
    return len(found)
