"""A drawer that an import brings: it is added, or merged with this palace's own copy."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from mempalace.archive.exports import Outcome, RevisedDrawer, read_id, read_instant, read_time
from mempalace.context import Context
from mempalace.drawers import corrections, filing, tombstones
from mempalace.drawers.cutting import split
from mempalace.masking import mask
from mempalace.records import Draft, Drawer, Passage
from mempalace.store import drawers, erasure, source_texts
from mempalace.store.database import Database
from mempalace.store.drawers import Revision
from mempalace.store.scope import Scope
from mempalace.store.source_texts import UNCORRECTED, SourceText


class Arrival(NamedTuple):
    drawer: Drawer
    revisions: list[Revision]
    source_text: SourceText | None
    passages: Sequence[Passage] | None
    """Cut ahead of the transaction, unless the palace has the drawer."""
    masked: list[str]


def prepare(ctx: Context, given: RevisedDrawer) -> Arrival:
    """Checked and masked as any new drawer is. It writes nothing."""
    fields = {name: getattr(given, name) for name in Draft.__dataclass_fields__}
    fields |= {"date": read_time(given.date).date(), "said_at": read_time(given.said_at)}
    drawer, masked = filing.prepare(ctx, Draft(**fields))
    drawer = replace(drawer, drawer_id=read_id(given.drawer_id), filed_at=read_instant(given.filed_at))
    revisions = [Revision(read_instant(one.replaced_at), mask(one.content)[0]) for one in given.revisions]
    passages = None if own_copy(ctx.db, drawer) else split(drawer, ctx.languages)
    return Arrival(drawer, revisions, given.source_text, passages, masked)


def own_copy(db: Database, drawer: Drawer) -> Drawer | None:
    return drawers.get(db, Scope(), drawer.drawer_id) or drawers.duplicate_of(db, Scope(), drawer)


def add(ctx: Context, arrival: Arrival) -> Outcome:
    db, drawer = ctx.db, arrival.drawer
    revisions = _unforgotten(db, drawer, arrival.revisions)
    content, source_text = corrections.read_imported(db, drawer, arrival.source_text)
    if not content.strip():
        return "forgotten"
    is_whole = content == drawer.content
    filing.store(ctx, replace(drawer, content=content), "import", arrival.passages if is_whole else None)
    source_texts.save(db, drawer.drawer_id, source_text)
    for revision in revisions:
        drawers.add_revision(db, drawer.drawer_id, revision)
    return "added"


def merge(ctx: Context, own: Drawer, arrival: Arrival) -> Outcome:
    """The text that was written last stays current, and every other text becomes a revision."""
    db, given = ctx.db, arrival.drawer.content
    content = tombstones.without_forgotten(db, own, given, own.content)
    if own.content != given and (tombstones.has_text(db, given) or not content.strip()):
        return "forgotten"
    ours, theirs = drawers.revisions(db, own.drawer_id), _unforgotten(db, own, arrival.revisions, own.content)
    ours_since, theirs_since = _last_change(ours), _last_change(theirs)
    rewritten = replace(own, content=content)
    is_newer = theirs_since > ours_since and drawers.duplicate_of(db, Scope(), rewritten) in (None, own)
    # A later reading of the source does not undo a correction.
    is_newer &= not (arrival.source_text == UNCORRECTED and corrections.is_corrected(db, own))
    winner, loser = (rewritten, own) if is_newer else (own, rewritten)
    revisions = sorted({*ours, *theirs})
    if loser.content not in (winner.content, *(one.content for one in revisions)):
        revisions.append(Revision(max(ours_since, theirs_since, own.filed_at), loser.content))
    if winner == own and revisions == sorted(ours):
        return "already_here"
    filing.store(ctx, winner, "import")
    if is_newer:
        source_texts.save(db, own.drawer_id, arrival.source_text)
    for revision in drawers.revisions(db, own.drawer_id):
        erasure.delete_revision(db, own.drawer_id, revision.content)
    for revision in revisions:
        drawers.add_revision(db, own.drawer_id, revision)
    return "updated"


def _last_change(revisions: list[Revision]) -> str:
    return max((one.replaced_at for one in revisions), default="")


def _unforgotten(db: Database, drawer: Drawer, revisions: list[Revision], held: str = "") -> list[Revision]:
    """`held` is the text that this palace has for the drawer."""
    shortened = (
        one._replace(content=tombstones.without_forgotten(db, drawer, one.content, held))
        for one in revisions
        if not tombstones.has_text(db, one.content)
    )
    return [one for one in shortened if one.content.strip()]
