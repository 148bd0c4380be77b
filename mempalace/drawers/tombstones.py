"""Digests of what was forgotten, by which mining, capture and import keep it from coming back."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import accumulate, chain, combinations

from mempalace.drawers.sentences import joined, sentences_of, without
from mempalace.language.layout import without_markup
from mempalace.language.terms import fold
from mempalace.records import Drawer, name_key
from mempalace.store import drawers, erasure, write_log
from mempalace.store.database import Database

_CHECKBOX = re.compile(r"^\[.\]\s+")
# Looking for a forgotten text inside a longer one ends after this much hashing: about a second.
_SEARCH_CHARACTERS, _SEARCH_TRIES = 200_000_000, 20_000


def add_drawer(db: Database, drawer: Drawer) -> None:
    """For one that is about to go whole."""
    texts = [drawer.content, *(one.content for one in drawers.revisions(db, drawer.drawer_id))]
    drawers.add_tombstones(db, [drawers.identity(drawer), *(drawers.digest("text", text) for text in texts)])
    if _is_file(drawer):
        said = {one.text for text in texts for one in sentences_of(text) if not one.is_label}
        _add(db, "sentence", _own_place(drawer), filter(_says_something, said))
        _add(db, "frame", _own_place(drawer), (one for one in said if not _says_something(one)))


def add_text(db: Database, text: str) -> None:
    drawers.add_tombstones(db, [drawers.digest("text", text)])


def add_record(db: Database, kind: str, own_id: str) -> None:
    """For a fact or the like, which an old export would bring back."""
    drawers.add_tombstones(db, [drawers.digest(kind, own_id)])


def add_labels(db: Database, drawer: Drawer, labels: Iterable[str]) -> None:
    """Each later turn of a chat would bring its title back."""
    drawers.add_tombstones(db, [drawers.digest("label", _wing_place(drawer.wing), one) for one in labels])


def add_sentences(db: Database, drawer: Drawer, sentences: Iterable[str]) -> None:
    """They stay out of this drawer, and of any that takes its place."""
    _add(db, "sentence", _own_place(drawer), sentences)


def add_to_file(db: Database, drawer: Drawer, sentences: Iterable[str]) -> None:
    """They stay out of all its file's drawers, however it is cut later."""
    if _is_file(drawer):
        _add(db, "sentence", _file_place(drawer), sentences)


def add_to_wing(db: Database, drawer: Drawer, sentences: Iterable[str]) -> None:
    """They stay out of a renamed or copied file too."""
    if _is_file(drawer):
        _add(db, "sentence", _wing_place(drawer.wing), sentences)


def has_text(db: Database, text: str) -> bool:
    return erasure.has_tombstone(db, drawers.digest("text", text))


def has_drawer(db: Database, drawer: Drawer) -> bool:
    """A forgotten turn stays out however it grows. A file's path may be used for something new."""
    return has_text(db, drawer.content) or (not _is_file(drawer) and has_origin(db, drawer))


def has_origin(db: Database, drawer: Drawer) -> bool:
    return erasure.has_tombstone(db, drawers.identity(drawer))


def has_sentences(db: Database, drawer: Drawer) -> bool:
    return _is_marked(db, _own_place(drawer))


def without_forgotten(db: Database, drawer: Drawer, text: str, held: str = "") -> str:
    """The text, less what was forgotten from this drawer. What the drawer has `held` all along stays."""
    places = [_own_place(drawer)]
    if _is_file(drawer):
        places += [_file_place(drawer), *_wing_places(db, drawer)]
    if not (places := [place for place in set(places) if _is_marked(db, place)]):
        return text
    sentences, staying = sentences_of(text), {one.text for one in sentences_of(held)}

    def marked_as(kind: str) -> set[int]:
        return {
            position
            for position, one in enumerate(sentences)
            if one.text not in staying
            and any(erasure.has_tombstone(db, _digest(kind, place, one.text)) for place in places)
        }

    # Headings and rules that come alone belong to a new text.
    forgotten = marked_as("sentence")
    return joined(without(sentences, forgotten | marked_as("frame"))) if forgotten else text


def without_labels(db: Database, drawer: Drawer) -> Drawer:
    """Less the tags and the title that were forgotten in its wing."""
    places = _wing_places(db, drawer)

    def is_forgotten(label: object) -> bool:
        return any(erasure.has_tombstone(db, drawers.digest("label", place, str(label))) for place in places)

    tags = tuple(tag for tag in drawer.tags if not is_forgotten(tag))
    details = {key: one for key, one in drawer.details.items() if key != "title" or not is_forgotten(one)}
    return replace(drawer, tags=tags, details=details)


def text_within(db: Database, text: str) -> str | None:
    """A forgotten text that became this one by gaining some lines in one place.

    It is the only way to know such a text again if 1.0.0 forgot it, since that kept no sentences.
    """
    if not erasure.has_tombstones(db):
        return None
    tries = min(_SEARCH_TRIES, _SEARCH_CHARACTERS // len(text))
    for _, shorter in zip(range(tries), _shortenings(text), strict=False):
        if has_text(db, shorter):
            return shorter
    return None


def _shortenings(text: str) -> Iterator[str]:
    """Without its last lines or its first, and then without any run of lines."""
    cuts = list(accumulate(map(len, text.splitlines(keepends=True))))[:-1]
    ends = (
        (text[:end], text[:end].rstrip(), text[start:]) for start, end in zip(cuts, cuts[::-1], strict=True)
    )
    yield from chain.from_iterable(ends)
    yield from (text[:start] + text[end:] for start, end in combinations(cuts, 2))


def _add(db: Database, kind: str, place: str, sentences: Iterable[str]) -> None:
    if digests := [_digest(kind, place, one) for one in sentences]:
        drawers.add_tombstones(db, [*digests, drawers.digest("has sentences", place)])


def _is_marked(db: Database, place: str) -> bool:
    return erasure.has_tombstone(db, drawers.digest("has sentences", place))


def _digest(kind: str, place: str, sentence: str) -> bytes:
    """The same once it is ticked off, renumbered or put in bold."""
    words = re.findall(r"\w+", fold(_CHECKBOX.sub("", without_markup(sentence))))
    return drawers.digest(kind, place, " ".join(words) or sentence)


def _says_something(sentence: str) -> bool:
    return not sentence.startswith("#") and any(map(str.isalnum, sentence))


def _is_file(drawer: Drawer) -> bool:
    return bool(drawer.origin) and drawer.kind in ("file", "media")


def _own_place(drawer: Drawer) -> str:
    return drawer.origin or drawer.drawer_id


def _file_place(drawer: Drawer) -> str:
    """The origin that it has while it is one drawer."""
    return f"file:{drawer.source_file}" if drawer.source_file else _own_place(drawer)


def _wing_place(wing: str) -> str:
    return f"wing:{name_key(wing)}"


def _wing_places(db: Database, drawer: Drawer) -> list[str]:
    """A digest cannot follow its wing to a new name, so the old names are tried too."""
    return [_wing_place(wing) for wing in (drawer.wing, *write_log.former_wings(db, drawer.wing))]
