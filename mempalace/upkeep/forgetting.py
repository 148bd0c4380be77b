"""What `forget` would erase: the drawers that were asked for, and all else that holds their words."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypedDict

from mempalace.context import Context
from mempalace.drawers import tombstones
from mempalace.inbox import Inbox, read_record
from mempalace.ingest.projects import project_wing
from mempalace.records import Drawer
from mempalace.store import artifacts, drawers, erasure, events, facts, names, tunnels
from mempalace.store.scope import Scope
from mempalace.upkeep.wording import Wording, excerpt, is_distinctive, quoted_in


@dataclass(frozen=True)
class Request:
    """Whatever is given must hold."""

    wording: Wording | None
    ids: frozenset[str]
    source_file: str | None
    wing: str | None

    @property
    def is_whole_wing(self) -> bool:
        return not (self.wording or self.ids or self.source_file)

    def allows_id(self, own_id: str) -> bool:
        return not self.ids or own_id in self.ids


class Place(TypedDict):
    drawer_id: str
    room: str
    date: str
    characters: int


@dataclass(frozen=True)
class Match:
    kind: str
    id: str
    wing: str | None
    preview: str
    erase: Callable[[], object]
    place: Place | None = None


@dataclass(frozen=True)
class _Record:
    """Anything but a drawer."""

    match: Match
    text: str
    quote: Sequence[str] = ()
    """If all of these stand in an erased text, it quotes that text."""
    source_drawer_id: str | None = None
    source_file: str | None = None


def plan(ctx: Context, request: Request) -> list[Match]:
    scope = ctx.narrowed(request.wing, source_file=request.source_file)
    with ctx.db.snapshot():
        whole = {one.id: one for one in _drawers(ctx, scope, request)}
        revisions = [one for one in _revisions(ctx, scope, request) if one.id not in whole]
        return [*whole.values(), *revisions, *_related(ctx, request, whole)]


def _drawers(ctx: Context, scope: Scope, request: Request) -> Iterator[Match]:
    wording = request.wording
    if wording:
        ids = erasure.drawers_with(ctx.db, scope, wording.sure_terms)
    else:
        ids = sorted(request.ids) or drawers.ids(ctx.db, scope)
    for drawer_id in filter(request.allows_id, ids):
        drawer = drawers.get(ctx.db, scope, drawer_id)
        if drawer and (not wording or wording.is_in(drawer.content)):
            yield _drawer("drawer", drawer, drawer.content, wording, partial(_erase_drawer, ctx))


def _revisions(ctx: Context, scope: Scope, request: Request) -> Iterator[Match]:
    """A drawer that was corrected keeps its present text: only the revision goes."""
    if not (wording := request.wording):
        return
    for drawer_id, text in erasure.revisions(ctx.db, scope):
        is_asked_for = request.allows_id(drawer_id) and wording.is_in(text)
        if is_asked_for and (drawer := drawers.get(ctx.db, scope, drawer_id)):
            yield _drawer("revision", drawer, text, wording, partial(_erase_revision, ctx, text))


def _drawer(
    kind: str, drawer: Drawer, text: str, wording: Wording | None, erase: Callable[[str], None]
) -> Match:
    place = Place(drawer_id=drawer.drawer_id, room=drawer.room, date=drawer.date, characters=len(text))
    return Match(
        kind, drawer.drawer_id, drawer.wing, excerpt(text, wording), partial(erase, drawer.drawer_id), place
    )


def _erase_drawer(ctx: Context, drawer_id: str) -> None:
    if drawer := drawers.get(ctx.db, ctx.scope, drawer_id):
        tombstones.add_drawer(ctx.db, drawer)
        drawers.delete(ctx.db, drawer_id)


def _erase_revision(ctx: Context, text: str, drawer_id: str) -> None:
    tombstones.add_text(ctx.db, text)
    erasure.delete_revision(ctx.db, drawer_id, text)


def _related(ctx: Context, request: Request, erased: dict[str, Match]) -> list[Match]:
    def is_asked_for(record: _Record) -> bool:
        in_wing = ctx.narrowed(request.wing).allows(record.match.wing)
        return (
            (in_wing or (not request.is_whole_wing and record.match.wing is None))
            and request.allows_id(record.match.id)
            and request.source_file in (None, record.source_file)
            and (not request.wording or request.wording.is_in(record.text))
        )

    def erased_texts() -> Iterator[str]:
        for drawer in filter(None, (drawers.get(ctx.db, ctx.scope, one) for one in erased)):
            yield drawer.content
            yield from (revision.content for revision in drawers.revisions(ctx.db, drawer.drawer_id))

    matches, doubtful = [], []
    for record in (one for kind in (_facts, _links, _log, _inbox) for one in kind(ctx, request)):
        if record.source_drawer_id in erased or is_asked_for(record):
            matches.append(record.match)
        elif record.quote and erased:
            doubtful.append(record)
    quoting = quoted_in(erased_texts(), [record.quote for record in doubtful])
    matches += [doubtful[position].match for position in sorted(quoting)]
    # Several versions of one fact are one fact.
    return list({(one.kind, one.id, one.wing): one for one in matches}.values())


def _facts(ctx: Context, request: Request) -> Iterator[_Record]:
    for fact in facts.everything(ctx.db, ctx.scope):
        erase = partial(facts.erase, ctx.db, [fact.triple_id])
        quote = [fact.object] if is_distinctive(fact.object) else [fact.subject, fact.object]
        # One that came from another drawer quotes that drawer.
        has_source = fact.source_drawer_id and drawers.get(ctx.db, ctx.scope, fact.source_drawer_id)
        yield _Record(
            Match("fact", fact.triple_id, fact.wing, fact.sentence, erase),
            f"{fact.sentence}\n{fact.source_closet or ''}",
            () if has_source else quote,
            fact.source_drawer_id,
            fact.source_file,
        )
    for name in names.everything(ctx.db, ctx.scope):
        text = ", ".join([name.name, *name.aliases])
        yield _Record(Match("name", name.name, name.wing, text, partial(names.erase, ctx.db, name)), text)


def _links(ctx: Context, request: Request) -> Iterator[_Record]:
    for tunnel in tunnels.everything(ctx.db, ctx.scope):
        ends = (tunnel.source_wing, tunnel.target_wing)
        wing = max(ends, key=ctx.narrowed(request.wing).allows)
        erase = partial(tunnels.delete, ctx.db, tunnel.tunnel_id)
        match = Match("tunnel", tunnel.tunnel_id, wing, tunnel.label or " to ".join(ends), erase)
        yield _Record(match, tunnel.label, [tunnel.label] if is_distinctive(tunnel.label) else ())


def _log(ctx: Context, request: Request) -> Iterator[_Record]:
    def record(kind: str, own_id: str, wing: str | None, text: str, *more: object) -> _Record:
        whole = _as_text([text, *more]).strip()
        erase = partial(events.erase, ctx.db, [own_id])
        return _Record(Match(kind, own_id, wing, excerpt(text or whole), erase), whole)

    in_wing: set[str] = set()
    for event in events.every(ctx.db, ctx.scope):
        if ctx.narrowed(request.wing).allows(event.wing):
            in_wing.update(event.artifact_ids)
        # A task's id spells out the start of its goal.
        labels = (event.topic, event.branch, event.correlation_id, event.metadata)
        yield record("event", event.id, event.wing, event.body, *labels)
    for artifact in artifacts.every(ctx.db, ctx.scope):
        if ctx.scope.allows(artifact.wing):
            wing = artifact.wing or (request.wing if artifact.id in in_wing else None)
            yield record("artifact", artifact.id, wing, artifact.content, artifact.metadata)


def _as_text(value: object) -> str:
    """The words in any JSON value. Its source would have "null", and escapes that run into words."""
    if isinstance(value, dict):
        value = list(value.items())
    if isinstance(value, list | tuple):
        return "\n".join(map(_as_text, value))
    return "" if value is None else str(value)


def _inbox(ctx: Context, request: Request) -> Iterator[_Record]:
    inbox = Inbox(ctx.settings.palace)
    for path in [*inbox.waiting(), *sorted(inbox.failed.glob("*.json"))]:
        record = read_record(path)
        entry = record.get("entry") or record
        said = [str(entry[part]) for part in ("prompt", "reply") if entry.get(part)]
        wing = project_wing(str(entry.get("cwd") or "")) or entry.get("host")
        if ctx.scope.allows(wing):
            text = "\n".join(said)
            match = Match(
                "queued_turn", path.stem, wing, excerpt(text), partial(path.unlink, missing_ok=True)
            )
            yield _Record(match, text, said if is_distinctive(text) else (), None, entry.get("transcript"))
