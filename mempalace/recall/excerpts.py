"""Choosing, from a text that is too long, the whole sentences that the query is about."""

import math
import re
from collections.abc import Iterable, Mapping
from itertools import pairwise

from mempalace.language import layout
from mempalace.language.languages import Languages
from mempalace.language.sentence import terms_of

Slice = tuple[int, int]
GAP = "\n[…]\n"
_DIGIT = re.compile(r"\d")


def weigh(
    text: str, rarity: Mapping[str, float], languages: Languages, figure_bonus: float = 0.25
) -> dict[Slice, float]:
    """Each sentence's share of the query. A list item inherits from the line that introduces its list."""
    total = sum(rarity.values()) or 1
    weights, lead_in = {}, 0.0
    for start, end in layout.sentences(text, 0, languages):
        sentence = text[start:end]
        # A plain sum would depend on the set's order, and so break ties another way in each process.
        weight = math.fsum(rarity.get(term, 0) for term in set(terms_of(sentence))) / total
        if layout.LIST_MARKER.match(sentence):
            weight += lead_in * 0.7
        else:
            lead_in = weight if sentence.endswith(":") else 0
        # A cut must not cost the figure.
        weights[start, end] = weight + figure_bonus * bool(_DIGIT.search(sentence))
    return weights


def excerpt(text: str, weights: Mapping[Slice, float], size: int) -> list[Slice]:
    """The weightiest sentences that fit in `size` characters, gaps included."""
    # Each sentence's neighbours across white space, with what joining them saves.
    joints: dict[Slice, list[tuple[Slice, int]]] = {span: [] for span in weights}
    for left, right in pairwise(sorted(weights)):
        if not text[left[1] : right[0]].strip():
            saved = len(GAP) - (right[0] - left[1])
            joints[left].append((right, saved))
            joints[right].append((left, saved))
    chosen, used = set[Slice](), -len(GAP)
    for span in sorted(weights, key=lambda span: -weights[span]):
        cost = span[1] - span[0] + len(GAP) - sum(saved for other, saved in joints[span] if other in chosen)
        if used + cost <= size:
            chosen.add(span)
            used += cost
        elif not chosen:
            return [_shortened(text, span, size)]
    return merged(text, chosen)


def best_run(text: str, weights: Mapping[Slice, float], size: int) -> Slice:
    """The weightiest sentence, with as many of its neighbours as fit in `size` characters."""
    spans = sorted(weights)
    first = last = spans.index(max(spans, key=weights.__getitem__))
    # What follows a sentence more often completes it than what went before.
    while last + 1 < len(spans) and spans[last + 1][1] - spans[first][0] <= size:
        last += 1
    while first > 0 and spans[last][1] - spans[first - 1][0] <= size:
        first -= 1
    return _shortened(text, (spans[first][0], spans[last][1]), size)


def merged(text: str, spans: Iterable[Slice]) -> list[Slice]:
    """In order, with those that only white space separates made one."""
    runs: list[Slice] = []
    for start, end in sorted(spans):
        if runs and not text[runs[-1][1] : start].strip():
            start = runs.pop()[0]
        runs.append((start, end))
    return runs


def length(spans: list[Slice]) -> int:
    return sum(end - start for start, end in spans) + len(GAP) * max(len(spans) - 1, 0)


def joined(text: str, spans: Iterable[Slice]) -> str:
    return GAP.join(text[start:end] for start, end in spans)


def _shortened(text: str, span: Slice, size: int) -> Slice:
    """Not even one sentence fits, so it is cut between words, around its first figure if it has one."""
    start, end = span
    if end - start <= size:
        return span
    if (digit := _DIGIT.search(text, start, end)) and digit.start() > start + size - 20:
        start = (
            text.find(" ", max(start, min(digit.start() - size // 2, end - size)), digit.start()) + 1 or start
        )
    if end - start <= size:
        return start, end
    return start, max(text.rfind(" ", start, start + size + 1), 0) or start + size
