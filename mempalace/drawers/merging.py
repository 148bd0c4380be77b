"""Merging what a source has changed into a text that someone has corrected, sentence by sentence."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from mempalace.drawers.aligning import pairs
from mempalace.drawers.sentences import Sentence, joined, sentences_of, wider, without

_DIGITS = 12


def digests_of(text: str) -> list[str]:
    return [_digest(one.text) for one in sentences_of(text)]


def merge(base: Sequence[str], corrected: str, source: str) -> str:
    """`base` has the digests of what the source said when the two last agreed, or were merged."""
    own = sentences_of(corrected)
    own_digests = [_digest(one.text) for one in own]
    kept = pairs(base, own_digests)
    fresh = _fresh_sentences(source, base, kept)
    fresh_digests = [_digest(one.text) for one in fresh]
    lasting = pairs(base, fresh_digests)
    if not lasting:
        return source  # Nothing is left of the text that was corrected.

    # A line that was taken out and has only moved is not new, nor is a correction made in both places.
    known = {digest for at, digest in enumerate(base) if at not in kept and at not in lasting}
    known |= {own_digests[at] for at in set(range(len(own))) - set(kept.values())}
    additions = defaultdict(list)
    for before, position in _places(len(fresh), lasting, kept, len(own)):
        if fresh_digests[position] not in known:
            additions[before].append(position)

    merged: list[Sentence] = []
    dropped = {kept[at] for at in kept.keys() - lasting.keys()}
    unwanted = set()
    for before in range(len(own) + 1):
        for position in additions[before]:
            _append(merged, fresh[position], fresh[position - 1].gap if position else "\n")
        if before < len(own):
            if before in dropped:
                unwanted.add(len(merged))
            if additions[before]:
                _append(merged, own[before], own[before - 1].gap if before else "\n")
            else:
                merged.append(own[before])
    return joined(without(merged, unwanted))


def _digest(sentence: str) -> str:
    return hashlib.sha256(sentence.encode()).hexdigest()[:_DIGITS]


def _fresh_sentences(source: str, base: Sequence[str], kept: dict[int, int]) -> list[Sentence]:
    """One that was taken out and has since run on, as a streamed reply does, is cut where it ended."""
    sentences = sentences_of(source)
    present = {_digest(one.text) for one in sentences}
    missing = {digest for at, digest in enumerate(base) if at not in kept} - present
    old = set(base)
    return [
        part
        for one in sentences
        for part in (_cut_after(one, missing) if missing and _digest(one.text) not in old else [one])
    ]


def _cut_after(sentence: Sentence, digests: set[str]) -> list[Sentence]:
    so_far = hashlib.sha256()
    for word in re.finditer(r"\w+|\W", sentence.text):
        so_far.update(word[0].encode())
        if so_far.hexdigest()[:_DIGITS] in digests and (rest := sentence.text[word.end() :].lstrip()):
            start = sentence._replace(text=sentence.text[: word.end()], gap=" ")
            return [start, sentence._replace(text=rest, indent="")]
    return [sentence]


def _places(count: int, lasting: dict[int, int], kept: dict[int, int], end: int) -> Iterator[tuple[int, int]]:
    """For each sentence that the source gained: before which corrected one it goes, and its own position."""
    in_base = {position: at for at, position in lasting.items()}
    # After what a correction added there, and before the next sentence that it left alone.
    following = sorted(kept, reverse=True)
    for position in range(count):
        if position not in in_base:
            yield (kept[following[-1]] if following else end), position
        else:
            while following and following[-1] <= in_base[position]:
                following.pop()


def _append(merged: list[Sentence], sentence: Sentence, gap: str) -> None:
    """Words keep their speaker, even where a correction took out the label."""
    if merged and sentence.label and not sentence.is_label and sentence.label != merged[-1].label:
        _append(merged, sentence._replace(text=sentence.label, indent="", gap=" "), "\n\n")
    elif merged:
        merged[-1] = merged[-1]._replace(gap=wider(merged[-1].gap, gap))
    merged.append(sentence)
