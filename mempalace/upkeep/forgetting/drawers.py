"""What goes of a drawer: all of it, some sentences, a revision, or a tag or title."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from mempalace.context import Context
from mempalace.drawers import corrections, filing, tombstones
from mempalace.drawers.closets import is_pointer_line
from mempalace.records import Drawer
from mempalace.store import drawers, erasure, passages
from mempalace.store.scope import Scope
from mempalace.upkeep.forgetting.items import Holder, Item, Place, Request, why_it_holds
from mempalace.upkeep.forgetting.losses import Loss
from mempalace.upkeep.forgetting.shortening import Shortened, shorten
from mempalace.upkeep.forgetting.wording import Wording, as_text, excerpt, is_distinctive

_SENTENCES_SHOWN_CHARACTERS = 400


@dataclass
class Fate:
    """Of one drawer."""

    ctx: Context
    request: Request
    drawer: Drawer
    items: list[Item] = field(default_factory=list)
    loss: Loss | None = None
    holder: Holder | None = None

    def __post_init__(self) -> None:
        self._revisions = [one.content for one in drawers.revisions(self.ctx.db, self.drawer.drawer_id)]

    def decide(self) -> "Fate":
        drawer, wording = self.drawer, self.request.wording
        is_covered = self.request.covers(drawer.drawer_id, drawer.wing, drawer.source_file)
        left = [drawer.content, *self._revisions]
        if not wording:
            if is_covered:
                self._take_whole(self.request.why)
            return self
        labels = _lasting_labels(drawer)
        if is_covered:
            is_by_sentence = self.request.unit == "sentence" and drawer.drawer_id not in self.request.whole
            left = self._take_sentences(wording) if is_by_sentence else self._take_texts(wording)
            if not left:
                return self
            self._take_labels()
        going = self._matching_labels() if is_covered else []
        labels["tags or title"] = "\n".join(set(_loose_labels(self.ctx, drawer)) - set(going))
        if why := why_it_holds(wording, left, labels, is_covered=is_covered):
            self.holder = Holder(kind="drawer", id=drawer.drawer_id, wing=drawer.wing, why=why)
        return self

    def _take_whole(self, why: str) -> None:
        content = self.drawer.content
        erase = partial(_erase_drawer, self.ctx, self.drawer, self.request.wording, self._matching_labels())
        self._add("drawer", why, excerpt(content, self.request.wording), len(content), erase)
        self._note(revisions=len(self._revisions))
        self.loss = Loss([content, *self._revisions], "", self.ctx.languages)

    def _take_texts(self, wording: Wording) -> list[str]:
        """Gives the texts that are left. A drawer that was corrected keeps its present one."""
        if wording.is_in(self.drawer.content):
            self._take_whole(self.request.why)
            return []
        gone, left = [], [self.drawer.content]
        for text in self._revisions:
            if wording.is_in(text):
                shortened = shorten(text, wording, self.ctx.languages)
                erase = partial(_erase_revision, self.ctx, self.drawer, text, shortened)
                why = "An earlier text of the drawer holds the words."
                self._add("revision", why, excerpt(text, wording), len(text), erase)
                gone += shortened.gone
            else:
                left.append(text)
        self.loss = Loss(gone, self.drawer.content, self.ctx.languages) if self.items else None
        return left

    def _take_sentences(self, wording: Wording) -> list[str]:
        """Gives the texts that are left."""
        content = self.drawer.content
        shortened = {text: shorten(text, wording, self.ctx.languages) for text in (content, *self._revisions)}
        changed = {text: one for text, one in shortened.items() if one.gone}
        if content in changed and not changed[content].text:
            self._take_whole("Every sentence of it holds the words.")
            return []
        left = [changed[text].text if text in changed else text for text in shortened]
        if changed:
            now = shortened[content].gone
            gone = [*now, *sorted({one for text in changed.values() for one in text.gone} - set(now))]
            shown = " […] ".join(" ".join(one.split()) for one in gone)
            if len(shown) > _SENTENCES_SHOWN_CHARACTERS:
                shown = " […] ".join(excerpt(one, wording) for one in gone[:2]) + " […]" * (len(gone) > 2)
            why = "They hold the words." if now else "They hold the words, in an earlier text of the drawer."
            erase = partial(_erase_sentences, self.ctx, self.drawer, changed)
            self._add("sentence", why, shown, sum(map(len, gone)), erase)
            self._note(sentences=len(gone), revisions=sum(text in changed for text in self._revisions))
            self.loss = Loss(gone, left[0], self.ctx.languages)
        return left

    def _matching_labels(self) -> list[str]:
        wording = self.request.wording
        return [one for one in _loose_labels(self.ctx, self.drawer) if wording.is_in(one)] if wording else []

    def _take_labels(self) -> None:
        if gone := self._matching_labels():
            why = "A tag, title or summary holds the words. The drawer stays."
            erase = partial(_erase_labels, self.ctx, self.drawer.drawer_id, gone)
            self._add("label", why, excerpt(", ".join(gone)), sum(map(len, gone)), erase)

    def _add(self, kind: str, why: str, preview: str, characters: int, erase: Callable[[], None]) -> None:
        drawer = self.drawer
        place = Place(
            drawer_id=drawer.drawer_id,
            room=drawer.room,
            date=drawer.date,
            drawer_characters=len(drawer.content),
        )
        fingerprint = drawers.digest(preview, drawer.content, *self._revisions)
        self.items.append(
            Item(
                *(kind, drawer.drawer_id, drawer.wing, why, preview, characters, fingerprint, erase),
                place=place,
                source_file=drawer.source_file,
            )
        )

    def _note(self, *, revisions: int, sentences: int = 0) -> None:
        if place := self.items[-1].place:
            if revisions:
                place["revisions"] = revisions
            if sentences:
                place["sentences"] = sentences


def fates(ctx: Context, request: Request) -> Iterator[Fate]:
    """Of each drawer that may lose something, or may hold the words. Use it inside a snapshot."""
    if request.wording:
        ids = request.scan.drawer_ids(ctx, request.wording)
    else:
        scope = ctx.narrowed(request.wing, source_file=request.source_file)
        ids = sorted(request.ids) or drawers.ids(ctx.db, scope)
    for drawer_id in ids:
        if drawer := drawers.get(ctx.db, ctx.scope, drawer_id):
            yield Fate(ctx, request, drawer).decide()


def _loose_labels(ctx: Context, drawer: Drawer) -> list[str]:
    """Those that it can do without: its tags, its chat's title, and what a language model wrote of it."""
    summaries = [one for one in passages.closet_lines(ctx.db, drawer.drawer_id) if not is_pointer_line(one)]
    return [*drawer.tags, *filter(None, [as_text(drawer.details.get("title"))]), *summaries]


def _lasting_labels(drawer: Drawer) -> dict[str, str | None]:
    details = [value for name, value in drawer.details.items() if name != "title"]
    return {
        "wing": drawer.wing,
        "room": drawer.room,
        "author": drawer.added_by,
        "source": drawer.source_file,
        "details": as_text(details),
    }


def _erase_drawer(ctx: Context, drawer: Drawer, wording: Wording | None, labels: list[str]) -> None:
    tombstones.add_drawer(ctx.db, drawer)
    if wording and drawer.kind == "file":
        _keep_out(ctx, drawer, shorten(drawer.content, wording, ctx.languages))
    tombstones.add_labels(ctx.db, drawer, labels)
    drawers.delete(ctx.db, drawer.drawer_id)


def _erase_revision(ctx: Context, drawer: Drawer, text: str, shortened: Shortened) -> None:
    tombstones.add_text(ctx.db, text)
    _keep_out(ctx, drawer, shortened)
    erasure.delete_revision(ctx.db, drawer.drawer_id, text)


def _erase_sentences(ctx: Context, drawer: Drawer, changed: dict[str, Shortened]) -> None:
    for text, shortened in changed.items():
        _keep_out(ctx, drawer, shortened)
        if shortened.text:
            erasure.rewrite_revision(ctx.db, drawer.drawer_id, text, shortened.text)
        else:
            erasure.delete_revision(ctx.db, drawer.drawer_id, text)
    if drawer.content in changed:
        corrections.note(ctx.db, drawer)
        _rewrite(ctx, replace(drawer, content=changed[drawer.content].text))
        erasure.delete_revision(ctx.db, drawer.drawer_id, drawer.content)  # which storing has just made


def _erase_labels(ctx: Context, drawer_id: str, gone: list[str]) -> None:
    if drawer := drawers.get(ctx.db, ctx.scope, drawer_id):
        tombstones.add_labels(ctx.db, drawer, gone)
        _rewrite(ctx, tombstones.without_labels(ctx.db, drawer))


def _keep_out(ctx: Context, drawer: Drawer, shortened: Shortened) -> None:
    tombstones.add_sentences(ctx.db, drawer, shortened.pieces)
    tombstones.add_to_file(ctx.db, drawer, shortened.pieces)
    tombstones.add_to_wing(ctx.db, drawer, filter(is_distinctive, shortened.pieces))


def _rewrite(ctx: Context, drawer: Drawer) -> None:
    twin = drawers.duplicate_of(ctx.db, Scope(), drawer)
    if twin and twin.drawer_id != drawer.drawer_id:
        # Facts and tunnels point to each of the two, so an origin keeps them apart.
        drawer = replace(drawer, origin=drawer.drawer_id)
    filing.store(ctx, drawer, "shorten")
