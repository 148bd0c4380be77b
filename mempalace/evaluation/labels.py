"""Labelled questions, and the JSON lines that hold them."""

import datetime as dt
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, NamedTuple

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, ValidationError

from mempalace.errors import PalaceError, UsageError
from mempalace.files import read_text
from mempalace.language.dates.reading import parse_day
from mempalace.language.dates.spans import DAY, Order
from mempalace.records import name_key

_FORMAT_HINT = 'Each line is like {"question": "...", "days": ["2026-03-14"]}. See docs/evaluation.md.'
_PROBLEMS_SHOWN = 10


class Label(NamedTuple):
    """One relevant item. Any drawer of a day or of a source finds it."""

    kind: Literal["drawer", "day", "source"]
    value: str


@dataclass(frozen=True)
class Question:
    id: str
    text: str
    labels: tuple[Label, ...]
    """Empty if memory has no answer, so that search should refuse."""
    wing: str | None = None
    as_of: dt.date | None = None
    category: str | None = None


class _Line(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, str_strip_whitespace=True)

    question: str = Field(max_length=10_000, validation_alias=AliasChoices("question", "query"))
    drawer_ids: list[str] | str = Field([], validation_alias=AliasChoices("drawer_ids", "drawer_id"))
    days: list[str] | str = Field([], validation_alias=AliasChoices("days", "day"))
    source_files: list[str] | str = Field([], validation_alias=AliasChoices("source_files", "source_file"))
    answerable: bool = True
    id: str | None = None
    wing: str | None = None
    category: str | None = None
    as_of: str | None = None
    true_until: str | None = None


def read_labels(path: Path, order: Order | None) -> list[Question]:
    """Every line is checked before any is refused, so that one run shows what to correct."""
    questions, problems = [], []
    for place, entry in _entries(read_text(path)):
        try:
            questions.append(_question(entry, place, order))
        except ValidationError as error:
            first = error.errors()[0]
            problems.append(f"In {place}, {first['loc'][0]}: {first['msg']}.")
        except UsageError as error:
            problems.append(f"In {place}: {error}".rstrip())
    if problems:
        more = len(problems) - _PROBLEMS_SHOWN
        shown = problems[:_PROBLEMS_SHOWN] + ([f"And {more} more."] if more > 0 else [])
        raise PalaceError("\n".join([f"{path} has faulty labels.", *shown]), _FORMAT_HINT)
    return questions


def _entries(text: str) -> Iterator[tuple[str, object]]:
    """Each with its place, in JSON lines or in one JSON list."""
    if isinstance(whole := _parsed(text), list):
        return ((f"item {number}", entry) for number, entry in enumerate(whole, 1))
    # Not `splitlines`, which also cuts at separators that JSON allows inside a string.
    return (
        (f"line {number}", _parsed(line)) for number, line in enumerate(text.split("\n"), 1) if line.strip()
    )


def _parsed(text: str) -> object:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        return error


def _question(written: object, place: str, order: Order | None) -> Question:
    if isinstance(written, json.JSONDecodeError):
        raise UsageError(f"It is not JSON at column {written.colno}: {written.msg}.", "")
    if not isinstance(written, dict):
        raise UsageError("It is not a JSON object.", "")
    present = {name_key(key): value for key, value in written.items() if not _is_blank(value)}
    fields = _Line.model_validate(present)
    labels = tuple(dict.fromkeys(_labels(fields, order)))
    if labels and not fields.answerable:
        raise UsageError("It has labels, but is marked as not answerable.", "")
    if fields.answerable and not labels:
        raise UsageError(
            "It has no drawer_ids, days or source_files.", 'To expect none, add "answerable": false.'
        )
    as_of = parse_day(fields.true_until, order) - DAY if fields.true_until else None
    as_of = parse_day(fields.as_of, order) if fields.as_of else as_of
    return Question(fields.id or place, fields.question, labels, fields.wing, as_of, fields.category)


def _labels(fields: _Line, order: Order | None) -> Iterator[Label]:
    yield from (Label("drawer", one) for one in _listed(fields.drawer_ids))
    yield from (Label("day", str(parse_day(one, order))) for one in _listed(fields.days))
    yield from (Label("source", one) for one in _listed(fields.source_files))


def _listed(values: list[str] | str) -> list[str]:
    return [values] if isinstance(values, str) else [value for value in values if value]


def _is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())
