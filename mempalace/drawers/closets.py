"""A drawer's closet: a line for each of its pins, and for each heading the names and values found under it."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby

from mempalace.records import Passage
from mempalace.store.pins import Pin

_NAMES_A_LINE = 12
_VALUES_A_LINE = 8
_LONGEST_QUOTE = 200


def pointer_lines(passages: Sequence[Passage]) -> list[str]:
    """Each is `topic | names | values`."""
    lines = []
    for heading, run in groupby(passages, lambda passage: passage.heading):
        under = list(run)
        names = Counter(name for passage in under for name in passage.names)
        values = Counter(v for p in under for f in p.figures if f.kind != "name" for v in f.values)
        if heading or names or values:
            lines.append(
                f"{heading} | {_commonest(names, _NAMES_A_LINE)} | {_commonest(values, _VALUES_A_LINE)}"
            )
    return lines


def pin_line(pin: Pin) -> str:
    """`kind: topic → quotation`."""
    kind = f"{pin.kind}, proposed" if pin.by == "rule" else pin.kind
    label = f"{kind}: {pin.topic}" if pin.topic else kind
    return f"{label} → {' '.join(pin.quote.text[:_LONGEST_QUOTE].split())}"


def is_pointer_line(line: str) -> bool:
    return " | " in line


def _commonest(counts: Counter[str], most: int) -> str:
    return "; ".join(text for text, _ in counts.most_common(most))
