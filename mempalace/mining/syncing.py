"""What has become of the files that were mined."""

import os
from pathlib import Path
from typing import Literal

from mempalace.context import Context
from mempalace.drawers import filing
from mempalace.drawers.wings import has_moved
from mempalace.ingest.documents import is_blank
from mempalace.ingest.folders import Folder
from mempalace.pins import graph
from mempalace.store import drawers, sources

Fate = Literal["kept", "missing", "emptied", "gitignored", "unresolved"]


def renamed_projects(ctx: Context) -> dict[str, Path]:
    """The old and new folder of each repository that was mined again after a rename. Its old files are gone."""
    roots = [Path(root) for root in sources.roots(ctx.db)]
    gone = [root for root in roots if not os.path.lexists(root)]
    return {str(old): new for old in gone for new in roots if has_moved(ctx, old, new)}


def fate(path: Path, mined: sources.Mined | None, folders: dict[str, Folder]) -> Fate:
    """`folders` keeps the ignore rules of each root from one call to the next."""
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


def drop(ctx: Context, drawer_ids: list[str]) -> int:
    with ctx.db.transaction(), graph.following(ctx, drawer_ids):
        found = drawers.get_many(ctx.db, ctx.scope, drawer_ids)
        for drawer in found.values():
            filing.remove(ctx, drawer, "sync")
    return len(found)
