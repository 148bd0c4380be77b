"""The figures of a passage: each value, with what it is the value of and how surely.

Only English statements are read. In another language, values are still found, and revise nothing.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from mempalace.language import layout
from mempalace.language.figures import english
from mempalace.language.figures.statements import CALENDAR_KINDS, Statement, read_statement
from mempalace.language.figures.values import Value
from mempalace.language.names import Name, find_names
from mempalace.language.sentence import Sentence
from mempalace.language.terms import is_past_tense, terms
from mempalace.records import Figure, Role

_RANGE = re.compile(r"[*\s]*(?:[-–—]|to|through)[*\s]*")
_TABLE_RULE = re.compile(r"\|[ :]*-[-|: ]*")
_ASSISTANT = tuple(terms("assistant"))
_LONGEST_SENTENCE = 600


class _Clause(NamedTuple):
    """The lower-case words of a sentence around one value."""

    earlier: str
    before: str
    after: str
    later: str


class _Given(NamedTuple):
    """What a sentence says of one value, wherever the sentence stands."""

    kind: str
    written: tuple[str, ...]
    key: str
    label: tuple[str, ...]
    clause: _Clause
    statement: Statement | None = None
    owners: tuple[str, ...] = ()


class FigureReader:
    """Takes a passage's sentences in order, since the earlier ones may say that it is about someone else."""

    def __init__(self, speaker: Sequence[str] = (), topic: Sequence[str] = ()) -> None:
        """`speaker` owns what is said in the first person, and `topic` all that stands under its heading."""
        self._speaker = () if english.ROLES.issuperset(speaker) else tuple(speaker)
        self._topic = tuple(topic)
        self._earlier = ""
        self._is_code = False
        self._last_row = ""
        self._columns: tuple[str, ...] = ()

    def read(self, sentence: Sentence, start: int) -> list[Figure]:
        text, figures = sentence.text, []
        self._follow_layout(text)
        if len(text) > _LONGEST_SENTENCE or text[0] == "#":
            return []
        if sentence.values or sentence.names:
            may_state = not self._is_code and sentence.languages.is_english(text)
            for given in _given(text, tuple(sentence.values), sentence.names, self._columns, may_state):
                figure = self._figure(given, text, start)
                if figure.kind != "name" or figure.role != "event":
                    figures.append(figure)
        self._earlier += f"{text}\n"
        return figures

    def _follow_layout(self, text: str) -> None:
        """The row above a table's rule names its columns."""
        self._is_code ^= text.startswith(("```", "~~~"))
        if text[:1] != "|":
            self._columns = ()
        elif _TABLE_RULE.fullmatch(text):
            self._columns = tuple(self._last_row.lower().split("|"))
        else:
            self._last_row = text

    def _figure(self, given: _Given, text: str, start: int) -> Figure:
        kind, written, key, label, clause, statement, of_its_own = given
        if statement is None:
            return Figure(kind, written, key, label, (), (), "event", start, start + len(text))
        whose = [*self._topic, *(self._speaker if statement.is_own else ()), *of_its_own]
        owners = tuple(term for term in dict.fromkeys(whose) if term not in label)
        is_its_own_name = kind == "name" and not {*label, *owners}.isdisjoint(key.split())
        role = self._role(text, clause, statement, kind) if label and not is_its_own_name else "event"
        return Figure(
            kind, written, key, label, tuple(statement.unit), owners, role, start, start + len(text)
        )

    def _role(self, text: str, clause: _Clause, statement: Statement, kind: str) -> Role:
        """The shorter a thing's name and the more that went before, the less sure it is whose thing is meant."""
        is_short, head = len(statement.thing + statement.whose) == 1, statement.thing[-1]
        if is_short and not self._topic and (statement.is_field or head in english.VAGUE):
            return "event"
        is_doubtful = self._speaker == _ASSISTANT
        if not (statement.is_own or statement.whose or (self._topic and not is_short)):
            scene = f"{self._earlier} {text[: len(clause.earlier)]} {text[len(text) - len(clause.later) :]}"
            # Whoever raises a price may be raising their own.
            is_by_seller = kind == "money" and statement.doer not in english.NOT_SELLERS
            is_doubtful = bool(self._speaker or english.SOMEONE_ELSE.search(scene))
            is_common = is_short and head in english.lasting_nouns(kind)
            if is_common:
                is_doubtful |= bool(find_names(scene) or english.SOMETHING_NEW.search(scene))
            is_anyones = is_common or (
                kind == "money" and len(set(statement.thing) - english.ATTRIBUTES) == 1
            )
            if english.ELSEWHERE.search(scene.lower()) or (is_anyones and (is_doubtful or is_by_seller)):
                return "event"
        if statement.is_change or english.ANNOUNCES.search(_near(clause)):
            return "change"
        return "state" if statement.is_lasting and not is_doubtful else "passing"


@lru_cache(maxsize=2048)  # logs repeat themselves
def _given(
    text: str, values: tuple[Value, ...], names: tuple[Name, ...], columns: tuple[str, ...], may_state: bool
) -> tuple[_Given, ...]:
    lowered, found = text.replace("İ", "I").lower(), []
    for own in _given_values(text, values, names):
        kind, key = own[-1].kind, " to ".join(value.key for value in own)
        written = tuple(text[value.start : value.end] for value in own)
        clause = _cell(lowered, own, columns) if columns else _clause(lowered, own, values)
        statement = read_statement(clause.before, clause.after, kind) if may_state else None
        if statement is None or _is_hedged(clause, lowered):
            nearest = terms(clause.before)[-4:] or terms(clause.after)[:2]
            found.append(_Given(kind, written, key, tuple(nearest), clause))
            continue
        named = {term for name in names if name.is_sure for term in terms(name.text)}
        thing = [term for term in dict.fromkeys(statement.thing) if term not in english.ATTRIBUTES]
        label = tuple(term for term in thing if term not in named) or tuple(thing)
        owners = (*_setting(clause.earlier), *statement.whose, *thing)
        found.append(_Given(kind, written, key, label, clause, statement, owners))
    return tuple(found)


def _cell(lowered: str, values: list[Value], columns: tuple[str, ...]) -> _Clause:
    """A cell reads like a field, named by its row's first cell and its column's title."""
    cells, column = lowered.replace("*", "").split("|"), lowered.count("|", 0, values[0].start)
    is_whole = cells[column].strip() == lowered[values[0].start : values[-1].end]
    if not (is_whole and 1 < column < len(columns)):
        return _Clause("", cells[1], "", "")
    title = columns[column].partition("(")[0].strip(" *")
    return _Clause("", f"{cells[1].strip()} {title}: ", "", "")


def _given_values(text: str, found: Sequence[Value], names: Sequence[Name]) -> Iterator[list[Value]]:
    """Each is one value or name, or the two ends of a range."""
    values = list(found)
    while values:
        is_range = len(values) > 1 and _is_range(text, *values[:2])
        yield values[: 1 + is_range]
        del values[: 1 + is_range]
    for start, end, name, _ in names:
        may_be_given = english.BEFORE_A_NAME.search(text, max(start - 12, 0), start) or english.POST.match(
            text, end
        )
        if may_be_given and not any(value.start < end and start < value.end for value in found):
            yield [Value(start, end, "name", " ".join(terms(name)))]


def _is_range(text: str, left: Value, right: Value) -> bool:
    is_move = "from" in text[: left.start].lower().split()[-2:]
    return (
        not is_move
        and left.kind in (right.kind, "number")
        and bool(_RANGE.fullmatch(text, left.end, right.start))
    )


def _clause(lowered: str, values: list[Value], others: Sequence[Value]) -> _Clause:
    start, end = values[0].start, values[-1].end
    if values[-1].kind in CALENDAR_KINDS:  # "on Friday at 9:30" gives one thing two values
        for other in others:
            if other.kind in ("time", "number") and lowered[end : other.start] == " at ":
                end = other.end
            elif values[0].kind == "time" and lowered[other.end : start] == " at ":
                start = other.start
    head, tail = layout.without_markup(lowered[:start]), lowered[end:].replace("*", "")
    opening = max((joint.end() for joint in english.CLAUSE_BREAK.finditer(head)), default=0)
    # A colon ends a lead-in, unless it stands between a thing and its value.
    lead_in, colon, rest = head[opening:].rpartition(": ")
    if not re.search("[a-z]{2}", rest.removeprefix("now").removeprefix("about")):
        lead_in, colon, _ = lead_in.rpartition(": ")
    opening += len(lead_in + colon)
    closing = joint.start() if (joint := english.CLAUSE_BREAK.search(tail)) else len(tail)
    return _Clause(head[:opening], head[opening:].lstrip(), tail[:closing], tail[closing:])


def _is_hedged(clause: _Clause, lowered: str) -> bool:
    return bool(english.HEDGE.search(lowered) or english.DENIAL.search(clause.earlier + clause.before))


def _setting(earlier: str) -> list[str]:
    """Words before a clause that say which thing it means, as "Staging:", "Next door," and "On Sundays," do."""
    opening, *rest = re.split("[,:]", english.FROM_THEN_ON.sub("", earlier))
    said = [word for word in opening.split() if word not in english.PLAIN_LEAD_INS]
    if not rest or not said or said[0] == "after":
        return []
    has_verb = any(word in english.VERBS or is_past_tense(word) for word in said)
    own = terms(" ".join(said))
    return own if said[0] in english.PREPOSITIONS or (len(own) <= 2 and not has_verb) else []


def _near(clause: _Clause) -> str:
    """The clause, with as much on each side as may announce a change: "Correction:" or ", up from"."""
    opening = clause.earlier if len(clause.earlier.split()) == 1 else ""
    return f"{opening}{clause.before} {clause.after}{clause.later[:12]}"
