"""Worlds: dated notes in which things change, with questions about what is true now."""

import datetime as dt
import json
from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel, Field, ValidationError

from mempalace.errors import PalaceError
from mempalace.files import read_text
from mempalace.recall.later import wording
from mempalace.recall.verify.reports import Status
from mempalace.records import Draft, name_key

_FORMAT_HINT = "docs/evaluation.md describes a world."


class Note(BaseModel):
    date: dt.date
    text: str = Field(min_length=1)
    outdated: bool = False


class Answered(BaseModel):
    question: str
    needle: str = Field(min_length=1)
    """Words of the note that holds the answer."""
    stale: str | None = None
    """Words of a note whose answer has since changed."""


class Gathered(BaseModel):
    question: str
    needles: list[str]


class Changed(BaseModel):
    topic: str
    values: list[str] = Field(min_length=1)


class Claimed(BaseModel):
    claim: str
    status: Status


class World(BaseModel):
    wing: str
    notes: list[Note] = Field(min_length=1)
    current: list[Answered] = []
    steady: list[Answered] = []
    past: list[Answered] = []
    gather: list[Gathered] = []
    unanswerable: list[str] = []
    offtopic: list[str] = []
    history: list[Changed] = []
    verify: list[Claimed] = []

    @property
    def drafts(self) -> list[Draft]:
        return [Draft(self.wing, note.text, note.date) for note in self.notes]

    @property
    def questions(self) -> int:
        searched = [*self.current, *self.steady, *self.past, *self.gather, *self.unanswerable, *self.offtopic]
        return len(searched) + len(self.history) + len(self.verify)

    def unmet_needles(self) -> Iterator[str]:
        """In words, each that no note holds."""
        needles = [case.needle for case in (*self.current, *self.steady, *self.past)]
        needles += [case.stale for case in self.current if case.stale]
        needles += [needle for case in self.gather for needle in case.needles]
        needles += [value for case in self.history for value in case.values]
        texts = [note.text for note in self.notes]
        return (f"{self.wing}: no note holds {needle!r}." for needle in needles if not holds(texts, needle))


def holds(texts: list[str], needle: str) -> bool:
    """Whatever the case, the spacing and the kind of apostrophe."""
    wanted = wording(needle).replace("’", "'")
    return any(wanted in wording(text).replace("’", "'") for text in texts)


def read_worlds(path: Path) -> list[World]:
    """Those of a JSON file or a folder of them. None are found if the path holds something else."""
    if path.is_dir():
        files = [] if (path / "questions.jsonl").exists() else sorted(path.glob("[!.]*.json"))
    else:
        files = [path] if _opens_as_a_world(path) else []
    worlds = [world for file in files for world in _worlds_in(file)]
    if len({name_key(world.wing) for world in worlds}) < len(worlds):
        raise PalaceError(f"Two worlds in {path} have the same wing.", "Give each a wing of its own.")
    return worlds


def _opens_as_a_world(path: Path) -> bool:
    # A published benchmark may be gigabytes long, and is not parsed here only to be told from a world.
    if not path.is_file() or path.suffix.lower() != ".json" or path.stat().st_size > 50_000_000:
        return False
    try:
        first = _entries(path)[:1]
    except PalaceError:
        return False
    return any(isinstance(one, dict) and "notes" in one and "question" not in one for one in first)


def _entries(file: Path) -> list[object]:
    try:
        written = json.loads(read_text(file))
    except (ValueError, RecursionError) as error:
        raise PalaceError(f"{file} is not JSON: {error}", _FORMAT_HINT) from None
    return written if isinstance(written, list) else [written]


def _worlds_in(file: Path) -> list[World]:
    try:
        return [World.model_validate(entry) for entry in _entries(file)]
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "a world"
        raise PalaceError(f"In {file}, {place}: {first['msg']}.", _FORMAT_HINT) from None
