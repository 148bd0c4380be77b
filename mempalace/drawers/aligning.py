"""Which items of one list are those of another, by Bram Cohen's patience diff.

`difflib` takes minutes over a long text that changed in many places.
"""

from bisect import bisect_left
from collections import Counter, defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import pairwise

Pair = tuple[int, int]


def pairs(one: Sequence[str], other: Sequence[str]) -> dict[int, int]:
    """For each position in `one`, its position in `other`, if it has one. Both rise."""
    counts, other_counts = Counter(one), Counter(other)
    unique = {item: at for at, item in enumerate(other) if counts[item] == other_counts[item] == 1}
    anchors = _longest_rising([(at, unique[item]) for at, item in enumerate(one) if item in unique])
    found = dict(anchors)
    for (start, there), (end, end_there) in pairwise([(-1, -1), *anchors, (len(one), len(other))]):
        between = _repeated_pairs(one[start + 1 : end], other[there + 1 : end_there])
        found.update((start + 1 + at, there + 1 + other_at) for at, other_at in between)
    return found


def _repeated_pairs(one: Sequence[str], other: Sequence[str]) -> Iterator[Pair]:
    """A shared start and end, and between them the first of each item with the first, and so on."""
    head = _shared_start(one, other)
    tail = _shared_start(one[head:][::-1], other[head:][::-1])
    places: dict[str, deque[int]] = defaultdict(deque)
    for at in range(head, len(other) - tail):
        places[other[at]].append(at)
    middle = range(head, len(one) - tail)
    yield from ((at, at) for at in range(head))
    yield from _longest_rising([(at, places[one[at]].popleft()) for at in middle if places[one[at]]])
    yield from ((len(one) - back, len(other) - back) for back in range(1, tail + 1))


def _shared_start(one: Sequence[str], other: Sequence[str]) -> int:
    differing = (at for at, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1])
    return next(differing, min(len(one), len(other)))


def _longest_rising(candidates: list[Pair]) -> list[Pair]:
    """The most of them whose second positions rise as their first do."""
    ends: list[Pair] = []  # for each length, the lowest end of a run that long
    before: dict[Pair, Pair | None] = {}
    for pair in candidates:
        length = bisect_left(ends, pair[1], key=lambda end: end[1])
        before[pair] = ends[length - 1] if length else None
        ends[length : length + 1] = [pair]
    run, last = [], ends[-1] if ends else None
    while last:
        run.append(last)
        last = before[last]
    return run[::-1]
