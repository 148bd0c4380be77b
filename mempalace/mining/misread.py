"""Clearing up after an older reader, which filed some files under other origins than today's does."""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from mempalace.context import Context
from mempalace.drawers import corrections, filing
from mempalace.ingest.parts import PART_BYTES
from mempalace.ingest.skips import Skipped
from mempalace.ingest.source import sources_in
from mempalace.masking import mask
from mempalace.records import Draft, Drawer
from mempalace.store import drawers, erasure, sources


def refuse_if_forgotten(ctx: Context, path: Path) -> None:
    """A mailbox or a chat that was forgotten as one raw text must not come back entry by entry."""
    later_parts = range(2, 2 * path.stat().st_size // PART_BYTES + 2)
    origins = [f"file:{path}", *(f"file:{path}#{number}" for number in later_parts)]
    if any(erasure.has_tombstone(ctx.db, drawers.digest("origin", origin)) for origin in origins):
        raise Skipped("all or part of it was forgotten when it was one raw text: to file it again, rename it")


def drop_exchanges(ctx: Context, path: Path, drafts: Iterable[Draft]) -> None:
    """Those of a plain log that is now cut into other turns. All their words must still be in the file."""
    ids = sources.with_origins_like(ctx.db, ctx.scope, str(path), "log:%")
    if not ids:
        return
    try:
        fresh = {draft.origin: draft for draft in drafts}
        with closing(sources_in(path)) as found:
            logs = (source.text() for source in found if source.name.suffix in (".txt", ".md", ".log", ""))
            lines = {_words(line) for log in logs for line in mask(log)[0].splitlines()}
    except Skipped:
        return
    days = {str(draft.date) for draft in fresh.values()}
    for drawer in drawers.get_many(ctx.db, ctx.scope, ids).values():
        now = fresh.get(drawer.origin)
        is_right = now and mask(now.content)[0].startswith(drawer.content)
        is_kept = drawer.date in days and lines.issuperset(
            map(_words, filter(None, drawer.content.splitlines()))
        )
        if is_kept and not is_right and not _was_edited(ctx, drawer):
            filing.remove(ctx, drawer)


def _was_edited(ctx: Context, drawer: Drawer) -> bool:
    """By someone, and not merely by growing."""
    earlier = drawers.revisions(ctx.db, drawer.drawer_id)
    has_only_grown = all(drawer.content.startswith(one.content) for one in earlier)
    return corrections.is_corrected(ctx.db, drawer) or not has_only_grown


def _words(line: str) -> str:
    """What a line has in common, in the log and in a drawer."""
    return line.rpartition(": ")[2].strip()
