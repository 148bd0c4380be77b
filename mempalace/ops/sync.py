"""Dropping the drawers of files that are gone."""

from pathlib import Path

from mempalace.context import Context
from mempalace.drawers.finding import Hinted
from mempalace.files import absolute
from mempalace.ingest.folders import Folder
from mempalace.ops.bounds import fitting_entries, left_out
from mempalace.ops.registry import operation
from mempalace.store import sources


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
    from mempalace.mining import syncing

    applies = apply and not dry_run
    under = [absolute(folder) for folder in (project_dir, *(root or ())) if folder]
    mirrored = sources.mirrored(ctx.db, ctx.narrowed(wing))
    renamed = syncing.renamed_projects(ctx)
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
        ids, mined = mirrored[name], sources.get(ctx.db, name)
        fate = "missing" if mined and mined.root in renamed else syncing.fate(Path(name), mined, folders)
        report["scanned"] += len(ids)
        report[fate] += len(ids)
        if fate == "unresolved":
            report["unresolved_by_source"][name] = len(ids)
        elif fate != "kept":
            report["by_source"][name] = len(ids)
            if applies:
                report["removed_drawers"] += syncing.drop(ctx, ids)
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
