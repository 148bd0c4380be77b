"""All that a request would erase, and all that would still hold its words."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import PurePath

from mempalace import environment, files
from mempalace.context import Context
from mempalace.discovery import modules_of
from mempalace.errors import PalaceError, UsageError
from mempalace.store import drawers, erasure
from mempalace.upkeep.forgetting.drawers import fates
from mempalace.upkeep.forgetting.items import Holder, Item, Record, Request, why_it_holds
from mempalace.upkeep.forgetting.losses import Losses
from mempalace.upkeep.forgetting.wording import excerpt

_SOURCES_NAMED = 5


@dataclass(frozen=True)
class Plan:
    request: Request
    items: list[Item]
    holders: list[Holder]

    @property
    def token(self) -> str:
        """The same for as long as exactly the same would go."""
        parts = (f"{one.kind} {one.id} {one.wing} {one.fingerprint.hex()}" for one in self.items)
        return drawers.digest(*parts)[:8].hex()

    @property
    def counts(self) -> dict[str, int]:
        counts: Counter[str] = Counter()
        for item in self.items:
            counts[item.kind] += item.place.get("sentences", 1) if item.place else 1
        return dict(counts)


def make(ctx: Context, request: Request) -> Plan:
    with ctx.db.snapshot():
        plan = _plan(ctx, request)
        if request.source_file and not plan.items and (meant := _source_meant(ctx, request)):
            return _plan(ctx, replace(request, source_file=meant))
        return plan


def stop_if_late(ctx: Context) -> None:
    if not ctx.resources.background.has_time():
        raise PalaceError(
            "Nothing was erased: the call was cancelled, or ran out of time.",
            "Name less, or run `mempalace forget` at a terminal, which has no time-out.",
        )


def _plan(ctx: Context, request: Request) -> Plan:
    items, holders, losses = [], [], {}
    for fate in fates(ctx, request):
        stop_if_late(ctx)
        items += fate.items
        holders += [fate.holder] if fate.holder else []
        if fate.loss:
            losses[fate.drawer.drawer_id] = fate.loss

    # Several versions of one fact are one fact.
    going: dict[tuple[str, str, str | None], Item] = {}
    staying: dict[tuple[str, str, str | None], Holder] = {}
    for record in _records(ctx, request, Losses(losses)):
        key = record.kind, record.id, record.wing
        if why := request.why_it_goes(record):
            going[key] = _item(request, record, why)
        elif why := _why_it_stays(request, record):
            staying[key] = Holder(kind=record.kind, id=record.id, wing=record.wing, why=why)
    holders += [holder for key, holder in staying.items() if key not in going]
    return Plan(request, [*items, *going.values()], [*holders, *_other_holders(ctx, request)])


def _records(ctx: Context, request: Request, losses: Losses) -> Iterator[Record]:
    for kind in modules_of("mempalace.upkeep.forgetting.kinds"):
        yield from kind.records(ctx, request, losses)


def _item(request: Request, record: Record, why: str) -> Item:
    preview = excerpt(record.preview or record.text, request.wording)
    why = f"{why} {record.remark}".strip()
    fingerprint = drawers.digest(record.text, record.remark)
    return Item(
        record.kind, record.id, record.wing, why, preview, len(record.text), fingerprint, record.erase
    )


def _why_it_stays(request: Request, record: Record) -> str | None:
    holds = request.wording and why_it_holds(request.wording, [record.text], record.labels, is_covered=False)
    return holds or record.doubt


def _other_holders(ctx: Context, request: Request) -> Iterator[Holder]:
    """What belongs to no wing, and is not `forget`'s to change."""
    wording = request.wording
    if not wording or ctx.is_remote or not ctx.scope.allows(None):
        return
    for kind in sorted(
        {kind for kind, name in erasure.names_on_record(ctx.db) if wording.is_anywhere_in(name)}
    ):
        yield Holder(kind=kind, id="", wing=None, why="The words are in a name that it keeps.")
    identity = environment.identity_path()
    if identity.is_file() and wording.is_anywhere_in(files.read_text(identity)):
        yield Holder(kind="file", id=str(identity), wing=None, why="It is yours to edit.")


def _source_meant(ctx: Context, request: Request) -> str | None:
    """Mining records absolute paths, and people type relative ones, or just a file's name."""
    typed = request.source_file or ""
    known = erasure.source_files(ctx.db, ctx.narrowed(request.wing))
    if typed in known:
        return None
    if not ctx.is_remote:
        path = files.absolute(typed)
        # A file of that name here is the one that is meant, even if it was never mined.
        if str(path) in known or path.is_file():
            return str(path)
    parts = PurePath(typed).parts
    alike = [one for one in known if parts and PurePath(one).parts[-len(parts) :] == parts]
    if len(alike) > 1:
        raise UsageError(
            f"{len(alike)} sources end in {typed[:80]!r}, such as {', '.join(alike[:_SOURCES_NAMED])}.",
            "Give more of the path.",
        )
    return next(iter(alike), None)
