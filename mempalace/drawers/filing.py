"""The one way in: every drawer is checked, masked, cut into passages and stored here."""

import datetime as dt
import json
import re
import secrets
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Literal, NotRequired, TypedDict

from mempalace.context import Context
from mempalace.drawers import corrections, deriving, repinning, skimming, tombstones
from mempalace.drawers.cutting import split
from mempalace.errors import PalaceError, UsageError
from mempalace.language.dates.reading import parse_day
from mempalace.masking import mask
from mempalace.records import (
    MAX_DRAWER_BYTES,
    MAX_NAME_CHARACTERS,
    MAX_TAGS,
    Draft,
    Drawer,
    Passage,
    name_key,
    timestamp,
    well_formed,
)
from mempalace.store import drawers, moments, source_texts
from mempalace.store.scope import Scope
from mempalace.store.source_texts import SourceText

_MASKED = re.compile(r"\[masked:[a-z-]{1,30}\]")


class FiledDrawer(TypedDict):
    success: bool
    drawer_id: str
    wing: str
    room: str
    date: str
    chunks: int
    reason: NotRequired[str]
    """Why nothing new was added."""
    masked: NotRequired[list[str]]
    pin_id: NotRequired[str]
    hint: NotRequired[str]


@dataclass(frozen=True)
class Filed:
    drawer: Drawer
    outcome: Literal["added", "revised", "already_exists", "forgotten"]
    passages: int
    masked: list[str]
    """The kind of each secret that was masked."""
    source: SourceText | None = None
    """What to record of its source, if that has changed."""

    def report(self) -> FiledDrawer:
        drawer = self.drawer
        report: FiledDrawer = {
            "success": True,
            "drawer_id": drawer.drawer_id,
            "wing": drawer.wing,
            "room": drawer.room,
            "date": drawer.date,
            "chunks": self.passages,
        }
        if self.outcome != "added":
            report["reason"] = self.outcome
        return {**report, "masked": self.masked} if self.masked else report


def file(ctx: Context, draft: Draft) -> Filed:
    with ctx.resources.background.held_back():
        return file_all(ctx, [draft])[0]


def file_quickly(ctx: Context, draft: Draft) -> Filed:
    """As `file`, but a long text's values may be read afterwards. Never call it inside a transaction."""
    with ctx.resources.background.held_back():
        if not skimming.is_worthwhile(ctx, draft):
            skimming.wait(ctx)  # so that passages are stored in the order of their filing
            return file_all(ctx, [draft])[0]
        skimming.keep_up(ctx)
        [filed] = file_all(ctx, [draft], skim=True)
        skimming.follow_up(ctx)
        return filed


def file_all(ctx: Context, drafts: Iterable[Draft], *, skim: bool = False) -> list[Filed]:
    """In one transaction, which others wait for: keep a batch to about a megabyte."""
    # One connection for all, since before the first write each would be an empty palace made for it.
    with ctx.db.connection():
        languages = ctx.languages
        prepared = [prepare(ctx, draft) for draft in drafts]
    cut = [split(drawer, languages, skim=skim) for drawer, _ in prepared]
    with ctx.db.transaction():
        return [
            _file(ctx, drawer, own, masked, skim) for (drawer, masked), own in zip(prepared, cut, strict=True)
        ]


def prepare(ctx: Context, draft: Draft) -> tuple[Drawer, list[str]]:
    """The drawer that a draft would become, and the secrets masked in it."""
    masked: list[str] = []

    def clean(text: str) -> str:
        text, kinds = mask(well_formed(text))
        masked.extend(kinds)
        return text

    _check_size(draft)
    date, date_source = draft.date, draft.date_source
    if date is None:
        named = room_date(ctx, draft.room)
        date, date_source = (named, "room") if named else (dt.date.today(), "filed")
    drawer = Drawer(
        drawer_id=f"{'diary' if draft.kind == 'diary' else 'drawer'}_{secrets.token_hex(12)}",
        wing=writable_wing(ctx, clean(draft.wing)),
        room=checked_name("room", clean(draft.room or date.isoformat())),
        date=date.isoformat(),
        date_source=date_source,
        content=clean(draft.content),
        kind=draft.kind,
        source_file=draft.source_file and clean(draft.source_file),
        added_by=checked_name("author", clean(draft.added_by)),
        tags=tuple(dict.fromkeys(checked_name("tag", clean(tag)) for tag in draft.tags if tag.strip())),
        importance=draft.importance,
        said_at=timestamp(draft.said_at) if draft.said_at else moments.next_moment(ctx.db, draft.wing, date),
        filed_at=timestamp(),
        origin=draft.origin and clean(draft.origin),
        details={key: clean(v) if isinstance(v, str) else v for key, v in draft.details.items()},
    )
    return drawer, masked


def store(
    ctx: Context, drawer: Drawer, action: str, cut: Sequence[Passage] | None = None, *, skim: bool = False
) -> None:
    """Write a prepared drawer and all that derives from it, keeping any text that it replaces."""
    cut = split(drawer, ctx.languages) if cut is None else cut
    with ctx.db.transaction():
        earlier = drawers.get(ctx.db, Scope(), drawer.drawer_id)
        drawers.save(ctx.db, drawer)
        if earlier and earlier.content != drawer.content:
            drawers.add_revision(ctx.db, drawer.drawer_id, drawers.Revision(timestamp(), earlier.content))
            repinning.follow(ctx, drawer)
        save = skimming.save if skim else deriving.save
        save(ctx, drawer.drawer_id, cut)
        ctx.log(action, drawer.drawer_id, drawer.wing)


def correct(ctx: Context, earlier: Drawer, corrected: Drawer) -> None:
    """Store someone's change, so that reading the drawer's source again does not undo it."""
    with ctx.db.transaction():
        if corrected.content != earlier.content:
            corrections.note(ctx.db, earlier)
        store(ctx, corrected, "update")


def foresee(ctx: Context, drawer: Drawer, earlier: Drawer | None, masked: list[str]) -> Filed:
    """What filing a prepared drawer would do. It writes nothing."""
    if corrections.has_source(drawer):
        drawer = tombstones.without_labels(ctx.db, drawer)
    content, source = corrections.read(ctx.db, drawer, earlier)
    if not content.strip():
        return Filed(earlier or drawer, "forgotten", 0, masked)
    if earlier is None:
        return Filed(replace(drawer, content=content), "added", 0, masked, source)
    if earlier.content == content:
        return Filed(earlier, "already_exists", 0, masked, source)
    if drawer.kind == "exchange":
        # A title that was erased does not come back.
        details = earlier.details | {key: value for key, value in drawer.details.items() if key != "title"}
        revised = replace(earlier, content=content, tags=earlier.tags or drawer.tags, details=details)
    else:
        revised = replace(drawer, content=content, drawer_id=earlier.drawer_id, filed_at=earlier.filed_at)
    return Filed(revised, "revised", 0, masked, source)


def remove(ctx: Context, drawer: Drawer, action: str = "delete") -> None:
    with ctx.db.transaction():
        drawers.delete(ctx.db, drawer.drawer_id)
        ctx.log(action, drawer.drawer_id, drawer.wing)


def room_date(ctx: Context, room: str | None) -> dt.date | None:
    """A room is a date only if it has a year: "friday" and "may 4" are topics."""
    if room and sum(map(str.isdigit, room)) >= 5:
        with suppress(UsageError):
            return parse_day(room, ctx.settings.date_order, ctx.languages)
    return None


def checked_name(what: str, name: str) -> str:
    name = name.strip()
    is_printable = not any(unicodedata.category(c) in ("Cc", "Zl", "Zp") for c in name)
    if not 0 < len(name) <= MAX_NAME_CHARACTERS or not is_printable:
        raise UsageError(
            f"{name[:40]!r} cannot be the name of this {what}.",
            f"A name is 1 to {MAX_NAME_CHARACTERS} printable characters on one line.",
        )
    return name


def writable_wing(ctx: Context, wing: str) -> str:
    if not ctx.scope.allows(wing):
        allowed = ", ".join(sorted(ctx.scope.wings or ()))
        raise PalaceError(f"You may not write to the wing {wing[:40]!r}.", f"Your wings are: {allowed}.")
    return checked_name("wing", wing)


def size_as_given(text: str) -> int:
    """Its bytes, for a limit. Text that masking or mending has lengthened, up to eightfold, counts as before."""
    size = len(text.encode(errors="replace"))
    grown = sum(len(mark) - 1 for mark in _MASKED.findall(text)) + 2 * text.count("\ufffd")
    return max(size - grown, size // 8)


def _check_size(draft: Draft) -> None:
    if not draft.content.strip():
        raise UsageError("The content is blank.", "Give the words to remember.")
    if size_as_given(draft.content) > MAX_DRAWER_BYTES:
        raise UsageError("The content is over the limit of 1 MB a drawer.", "File it in parts, or mine it.")
    if len(draft.tags) > MAX_TAGS or len(draft.source_file or "") + len(json.dumps(draft.details)) > 65_536:
        raise UsageError("The tags, source or details are too long.", f"Give at most {MAX_TAGS} tags.")


def _file(ctx: Context, drawer: Drawer, cut: list[Passage], masked: list[str], skim: bool) -> Filed:
    earlier = drawers.duplicate_of(ctx.db, Scope(), drawer)
    if earlier and not ctx.scope.allows(earlier.wing):
        # The same origin in a wing that this caller cannot see must be neither revealed nor revised.
        return _file(
            ctx, replace(drawer, origin=f"{name_key(drawer.wing)}/{drawer.origin}"), cut, masked, skim
        )
    filed = foresee(ctx, drawer, earlier, masked)
    if filed.outcome == "forgotten":
        return filed
    if filed.outcome != "already_exists":
        cut = cut if filed.drawer.content == drawer.content else split(filed.drawer, ctx.languages)
        store(ctx, filed.drawer, "revise" if earlier else "add", cut, skim=skim)
    if filed.source:
        source_texts.save(ctx.db, filed.drawer.drawer_id, filed.source)
    stored = filed.drawer if earlier else drawers.get(ctx.db, Scope(), drawer.drawer_id)
    return replace(filed, drawer=stored or drawer, passages=len(cut))
