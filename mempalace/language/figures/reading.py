"""The figures of a passage: each value, with what it is the value of and whose it is.

The rules are those of English. In another language, values are still found, and revisions mostly are not.
"""

import datetime as dt
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from mempalace.language.figures import assertion, labels
from mempalace.language.figures.candidates import HOLDS_POST, given_values
from mempalace.language.figures.values import Value
from mempalace.language.sentence import Sentence
from mempalace.language.terms import is_past_tense, terms, words
from mempalace.records import Figure, Role

_FIRST_PERSON = words("i my me")
_THIRD_PERSON = words("he she his her him")
_RANGE = re.compile(r"[*\s]*(?:[-–—]|to|through)[*\s]*")
_MOVED = re.compile(r"\b(?:to|now|until|be|is|→)(?: on| the| due)?[\s*]*$|→|->")
_I_MOVED = re.compile(r"\bi(?:['’]ve| have| just)? moved to $")
_ABBREVIATION = re.compile("[A-Z]+")
_TABLE_RULE = re.compile(r"\|[ :]*-[-|: ]*")
_LONGEST_SENTENCE = 600


class _Group(NamedTuple):
    """One value, or the two ends of a range."""

    parts: tuple[Value, ...]

    @property
    def start(self) -> int:
        return self.parts[0].start

    @property
    def end(self) -> int:
        return self.parts[-1].end

    @property
    def key(self) -> str:
        return " to ".join(part.key for part in self.parts)


class FigureReader:
    """Takes a passage's sentences in order, since "she" is whoever the last one was about."""

    def __init__(
        self, today: dt.date | None = None, speaker: Sequence[str] = (), topic: Sequence[str] = ()
    ) -> None:
        """`speaker` owns what is said in the first person, and `topic` whatever names no owner."""
        self._just_past = tuple(
            str(today - dt.timedelta(n)) for n in range(2) if today and today.toordinal() > n
        )
        self._speaker, self._topic = tuple(speaker), tuple(topic)
        self._previous: Sentence | None = None
        self._last_row = ""
        self._columns: list[str] = []

    def read(self, sentence: Sentence, start: int) -> list[Figure]:
        self._follow_table(sentence.text)
        if not sentence.values and not sentence.names:
            return []
        known = (
            None if sentence.dates or self._columns else _self_contained(sentence, self._speaker, self._topic)
        )
        figures = self._read_alone(sentence) if known is None else known
        self._previous = sentence if sentence.names else self._previous
        return [figure._replace(start=start, end=start + len(sentence.text)) for figure in figures]

    def _read_alone(self, sentence: Sentence) -> list[Figure]:
        if sentence.text.endswith("?") or len(sentence.text) > _LONGEST_SENTENCE:
            return []
        groups = _grouped(sentence.text, given_values(sentence, is_row=bool(self._columns)))
        return list(self._figures(sentence, groups)) if groups else []

    def _follow_table(self, text: str) -> None:
        """The row above a table's rule names its columns."""
        if text[:1] != "|":
            self._columns = []
        elif _TABLE_RULE.fullmatch(text):
            self._columns = self._last_row.lower().split("|")
        else:
            self._last_row = text

    def _figures(self, sentence: Sentence, groups: list[_Group]) -> Iterator[Figure]:
        text, earlier, is_quoting = sentence.text, list[Figure](), False
        contexts = _in_columns(text, groups, self._columns) if self._columns else _in_context(text, groups)
        for group, before, after, rest in contexts:
            is_quoting = assertion.opens_quoting(before) or (
                is_quoting and not assertion.ends_quoting(before)
            )
            leading = labels.own_part(labels.tokens(before)) if earlier else labels.tokens(before)
            kind, following = group.parts[-1].kind, labels.tokens(after)
            subject = labels.subject(leading, kind)
            role = "former" if is_quoting else self._role(group, subject, before, after, rest)
            role = "event" if role == "state" and self._looks_back(sentence, group, before) else role
            label = labels.label(subject.words, following, kind)
            # "From $5 to $6" is one thing twice, and "on Friday at 9:30" one thing with two kinds of value.
            twins = [one for one in earlier if one.kind == kind and "former" in (role, one.role)]
            kin = [] if subject.words else twins or ([] if label else [o for o in earlier if o.kind != kind])
            if kin:
                label = kin[-1].label
                role = "change" if role == "state" and kin[-1].role in ("former", "change") else role
            if (
                label
                and not assertion.is_supposed(before)
                and "/" not in (before.strip("* "), after.strip("* "))
            ):
                inherited = earlier[-1].owners if earlier and not subject.words else ()
                figure = Figure(
                    kind=kind,
                    values=tuple(text[part.start : part.end] for part in group.parts),
                    key=group.key,
                    label=label,
                    near=tuple(term for term in labels.surroundings(leading, following) if term not in label),
                    owners=_names_in(label, sentence) or inherited or self._unnamed(sentence, group, leading),
                    role=role,
                    start=0,
                    end=len(text),
                )
                earlier.append(figure)
                yield figure

    def _role(self, group: _Group, subject: labels.Subject, before: str, after: str, rest: str) -> Role:
        is_change = labels.has_change_verb(labels.tokens(before)) or assertion.announces_change(before, after)
        if assertion.is_former(before, after if after != rest else None, rest, is_change=is_change):
            return "former"
        is_amount = group.parts[-1].kind not in ("name", "date", "weekday", "time")
        if assertion.is_one_off(before, after) or (is_amount and assertion.is_difference(before, after)):
            return "event"
        # "Updated the log on Friday" says when something changed, and not what it changed to.
        if group.parts[-1].kind in ("date", "weekday") and not _MOVED.search(before):
            return "event" if subject.is_event or group.key.startswith(self._just_past) else "state"
        return "event" if subject.is_event else "change" if is_change else "state"

    def _looks_back(self, sentence: Sentence, group: _Group, before: str) -> bool:
        """As "last year the rent was $900" does, which says nothing of the rent today."""
        ends = (str(mention.spans[0].end) for mention in sentence.dates if mention.start != group.start)
        return assertion.is_past(before) and any(end <= day for end in ends for day in self._just_past[1:])

    def _unnamed(self, sentence: Sentence, group: _Group, leading: list[str]) -> tuple[str, ...]:
        """The owner of a figure whose label names none."""
        opener = next((name for name in sentence.names if name.start == 0), None)
        if opener and not is_past_tense(opener.text.lower()) and {"its", "their"}.intersection(leading[-6:]):
            return tuple(terms(opener.text))  # "Acme raised its fee"
        if not _THIRD_PERSON.isdisjoint(leading[-6:]):
            # In "the doctor raised her dose", she was named in an earlier clause.
            clause = max(
                sentence.text.rfind(joint, 0, group.start) for joint in (";", " so ", " and ", " but ")
            )
            names = [name for name in sentence.names if name.end <= clause]
            for name in [*names, *(self._previous.names if self._previous else ())]:
                if own := terms(" ".join(w for w in name.text.split() if not is_past_tense(w.lower()))):
                    return tuple(own)
        return self._speaker if self._speaker and not _FIRST_PERSON.isdisjoint(leading) else self._topic


@lru_cache(maxsize=8192)
def _self_contained(
    sentence: Sentence, speaker: tuple[str, ...], topic: tuple[str, ...]
) -> list[Figure] | None:
    """The figures of a sentence that has no date and is in no table, unless a pronoun ties it to the last."""
    if not _THIRD_PERSON.isdisjoint(labels.tokens(sentence.text)):
        return None
    return FigureReader(None, speaker, topic)._read_alone(sentence)


def _in_context(text: str, groups: list[_Group]) -> Iterator[tuple[_Group, str, str, str]]:
    """Each with the lower-case text since the last value, up to the next, and up to the sentence's end.

    "Ada is the owner" is turned round, so that the label always leads.
    """
    lowered = text.replace("İ", "I").lower()
    ends, starts = [0, *(group.end for group in groups)], [*(group.start for group in groups[1:]), len(text)]
    for group, since, until in zip(groups, ends, starts, strict=False):
        before, after, rest = lowered[since : group.start], lowered[group.end : until], lowered[group.end :]
        if group.parts[0].kind != "name":
            yield group, before, after, rest
        elif held := HOLDS_POST.match(rest):
            verb = "is" if held["verb"] in ("is", "remains") else "is now"
            yield group, f"{before}, {held['post']} {verb} ", "", ""
        else:
            yield group, _I_MOVED.sub("i now live in ", before), after, rest


def _in_columns(
    text: str, groups: list[_Group], columns: list[str]
) -> Iterator[tuple[_Group, str, str, str]]:
    """A cell reads like a sentence: its row's first cell, its column's title, "is" and its value."""
    cells = text.lower().split("|")
    for group in groups:
        column = text.count("|", 0, group.start)
        if 1 < column < len(columns):
            yield group, f"{cells[1]} {columns[column].partition('(')[0]} is ", "", ""


def _names_in(label: tuple[str, ...], sentence: Sentence) -> tuple[str, ...]:
    """An abbreviation such as API is part of what a thing is called, and does not say whose it is."""
    names = (name.text for name in sentence.names if name.is_sure and not _ABBREVIATION.fullmatch(name.text))
    named = {term for name in names for term in terms(name)}
    return tuple(term for term in label if term in named)


def _grouped(sentence: str, values: list[Value]) -> list[_Group]:
    groups: list[_Group] = []
    for value in values:
        if groups and _is_range(sentence, groups[-1], value):
            groups[-1] = _Group((*groups[-1].parts, value))
        else:
            groups.append(_Group((value,)))
    return groups


def _is_range(sentence: str, left: _Group, right: Value) -> bool:
    if len(left.parts) > 1 or right.kind == "name" or left.parts[0].kind not in (right.kind, "number"):
        return False
    before, joint = labels.tokens(sentence[: left.start]), sentence[left.end : right.start]
    if before[-1:] == ["between"]:
        return joint.strip("* ") == "and"
    is_move = "to" in joint and "from" in before[-2:] and labels.has_change_verb(before)
    return bool(_RANGE.fullmatch(joint)) and not is_move
