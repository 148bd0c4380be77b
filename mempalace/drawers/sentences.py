"""A text as sentences that can be taken out or put in, leaving the others as they were."""

from collections.abc import Container, Iterable, Sequence
from typing import NamedTuple

from mempalace.language import layout

_LONGEST_LABEL = 200


class Sentence(NamedTuple):
    start: int
    text: str
    indent: str
    gap: str
    """The white space after it, up to the next one's indent."""
    label: str
    """That of the turn in which it stands, such as "User:"."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @property
    def is_label(self) -> bool:
        return self.text == self.label


def sentences_of(text: str) -> list[Sentence]:
    """A speaker's label is one by itself, so that the rest of a turn never passes to another speaker."""
    label_ends = _label_ends(text)
    spans = []
    for start, end in layout.sentences(text):
        label_end = label_ends.get(start, end)
        if rest := text[label_end:end].lstrip():
            spans += [(start, label_end), (end - len(rest), end)]
        else:
            spans.append((start, end))
    found, label = [], ""
    indent = text[: spans[0][0]] if spans else ""
    for (start, end), (following, _) in zip(spans, [*spans[1:], (len(text), 0)], strict=False):
        space = text[end:following]
        cut = space.rfind("\n") + 1 if "\n" in space and following < len(text) else len(space)
        label = text[start:end] if start in label_ends else label
        found.append(Sentence(start, text[start:end], indent, space[:cut], label))
        indent = space[cut:]
    return found


def joined(sentences: Iterable[Sentence]) -> str:
    return "".join(one.indent + one.text + one.gap for one in sentences)


def without(sentences: Sequence[Sentence], positions: Container[int]) -> list[Sentence]:
    kept: list[Sentence] = []
    for position, sentence in enumerate(sentences):
        if position not in positions:
            kept.append(sentence)
        elif kept:
            is_last = position == len(sentences) - 1
            kept[-1] = kept[-1]._replace(gap=sentence.gap if is_last else wider(kept[-1].gap, sentence.gap))
    return kept


def wider(gap: str, other: str) -> str:
    """Two lines or paragraphs must not run together when what stood between them goes."""
    return max(gap, other, key=lambda space: (space.count("\n"), bool(space)))


def _label_ends(text: str) -> dict[int, int]:
    """By where each starts."""
    ends = {}
    for section in layout.sections(text):
        opening = text[section.start : section.start + _LONGEST_LABEL]
        if section.speaker and (length := layout.after_speaker(opening)):
            ends[section.start] = section.start + len(opening[:length].rstrip())
    return ends
