"""Turns that wait in the inbox or were set aside, and those that wait in a transcript that it points to."""

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

from mempalace import files
from mempalace.context import Context
from mempalace.drawers import filing, tombstones, wings
from mempalace.errors import PalaceError
from mempalace.inbox import Inbox, read_record
from mempalace.ingest.transcripts.live import read_since
from mempalace.ingest.transcripts.turns import Conversation
from mempalace.records import Drawer, Json
from mempalace.store import drawers
from mempalace.store.scope import Scope
from mempalace.upkeep.forgetting.items import Record, Request
from mempalace.upkeep.forgetting.losses import Losses

_KIND = "queued_turn"


def records(ctx: Context, request: Request, losses: Losses) -> Iterator[Record]:
    inbox = Inbox(ctx.settings.palace)
    transcripts, wing_of = {}, wings.lookup(ctx)
    for path in [*inbox.waiting(), *sorted(inbox.failed.glob("*.json"))]:
        note = read_record(path)
        entry = note.get("entry") or note
        wing = wing_of(Conversation(cwd=str(entry.get("cwd") or ""))) or entry.get("host")
        if not ctx.scope.allows(wing):
            continue
        said = [str(entry[part]) for part in ("prompt", "reply") if entry.get(part)]
        is_quoted = any(map(losses.include_quotation, said))
        yield Record(
            *(_KIND, path.stem, wing, "\n".join(said)),
            erase=partial(_erase_entry, ctx, path, entry),
            labels={"reason": note.get("reason"), "folder": entry.get("cwd")},
            source_file=entry.get("transcript"),
            follows="It quotes what is erased." if is_quoted else None,
        )
        if entry.get("transcript") and not ctx.is_remote:
            transcripts[entry["transcript"]] = entry
    for turn in (one for entry in transcripts.values() for one in _unfiled_turns(ctx, entry)):
        yield Record(
            *(_KIND, drawers.identity(turn).hex(), turn.wing, turn.content),
            erase=partial(tombstones.add_drawer, ctx.db, turn),
            source_file=turn.source_file,
            remark="It waits in its transcript, and will not be filed.",
        )


def _unfiled_turns(ctx: Context, entry: Json) -> Iterator[Drawer]:
    with suppress(PalaceError):  # What cannot be read cannot be filed either.
        path, actions = Path(entry["transcript"]), ctx.settings.hooks.actions
        for draft in read_since(
            path, cwd=entry.get("cwd"), actions=actions, wing_of=wings.lookup(ctx)
        ).drafts:
            if ctx.scope.allows(draft.wing):
                turn, _ = filing.prepare(ctx, draft)
                if not drawers.duplicate_of(ctx.db, Scope(), turn) and not tombstones.has_drawer(
                    ctx.db, turn
                ):
                    yield turn


def _erase_entry(ctx: Context, path: Path, entry: Json) -> None:
    # A worker may have read it already.
    tombstones.add_record(ctx.db, "origin", f"{entry.get('host')}:{entry.get('id')}")
    files.remove(path)
