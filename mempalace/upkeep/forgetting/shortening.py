"""A text without the sentences that hold some words."""

from typing import NamedTuple

from mempalace.drawers.sentences import Sentence, joined, sentences_of, without
from mempalace.language import layout
from mempalace.language.languages import Languages
from mempalace.upkeep.forgetting.wording import Wording

# A line that is shorter than this was ended on purpose.
_WRAPPED_LINE = 60
_STOPS = tuple(".!?")


class Shortened(NamedTuple):
    text: str
    """Empty if nothing but speakers' labels would be left."""
    gone: list[str]
    """Whole sentences, as they stood."""
    pieces: list[str]
    """The same, cut as `sentences_of` cuts them."""


def shorten(text: str, wording: Wording, languages: Languages) -> Shortened:
    pieces = sentences_of(text)
    groups = _groups(text, pieces, languages)
    holders = wording.holders([_text_of(text, pieces, group) for group in groups])
    # Without its label, the rest of a turn would pass for another speaker's.
    speakers = {one.label for one in pieces if one.is_label and wording.is_in(one.label)}
    going = []
    for number, group in enumerate(groups):
        if pieces[group[0]].label in speakers:
            going.append(group)
        elif number in holders and (said := [at for at in group if not pieces[at].is_label]):
            going.append(said)
    positions = [at for group in going for at in group]
    kept = without(pieces, set(positions))
    is_chat = any(layout.after_speaker(line) for line in text.splitlines())
    return Shortened(
        "" if all(_is_bare_label(one, is_chat) for one in kept) else joined(kept),
        [_text_of(text, pieces, group) for group in going],
        [pieces[at].text for at in positions],
    )


def whole_sentences(text: str, languages: Languages) -> list[str]:
    pieces = sentences_of(text)
    return [_text_of(text, pieces, group) for group in _groups(text, pieces, languages)]


def _is_bare_label(piece: Sentence, is_chat: bool) -> bool:
    """Also one whose words went in an earlier erasure, so that it no longer opens a turn."""
    is_name = layout.after_speaker(f"{piece.text} x") > len(piece.text)
    return piece.is_label or piece.text in ("User:", "Assistant:") or (is_chat and is_name)


def _groups(text: str, pieces: list[Sentence], languages: Languages) -> list[list[int]]:
    """A sentence has its speaker's label, and all the lines over which an editor wrapped it.

    Pieces are cut alike in every language, so that their digests last. Those of "am 14. März" are joined here.
    """
    ends = {end for _, end in layout.sentences(text, 0, languages)}
    groups: list[list[int]] = []
    reaches_a_stop = False
    for at in reversed(range(len(pieces))):
        piece = pieces[at]
        is_wrapped = reaches_a_stop and _runs_on(text, piece, pieces[at + 1])
        goes_on = not piece.is_label and piece.end not in ends
        if groups and (is_wrapped or goes_on or (piece.is_label and not pieces[at + 1].is_label)):
            groups[-1].append(at)
        else:
            groups.append([at])
            reaches_a_stop = piece.text.endswith(_STOPS)
    return [group[::-1] for group in reversed(groups)]


def _runs_on(text: str, piece: Sentence, following: Sentence) -> bool:
    line = text[max(piece.end - _WRAPPED_LINE, 0) : piece.end]
    is_full = len(line) == _WRAPPED_LINE and "\n" not in line and piece.gap.count("\n") == 1
    return is_full and not piece.text.endswith(_STOPS) and following.text[0].islower()


def _text_of(text: str, pieces: list[Sentence], group: list[int]) -> str:
    return text[pieces[group[0]].start : pieces[group[-1]].end]
