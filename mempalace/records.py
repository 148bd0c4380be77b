"""The records that pass between layers."""

import datetime as dt
import re
import unicodedata
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

Json = dict[str, Any]
Kind = Literal["note", "diary", "exchange", "file", "media"]
# Where a drawer's date came from. "mtime" is a guess, and "filed" only says when it arrived.
DateSource = Literal["given", "room", "filed", "front_matter", "filename", "heading", "timestamp", "mtime"]

# A "change" is announced, and a "state" is of a thing that has one value at a time: both replace an earlier value.
# What is said in "passing" can only be replaced by a change. An "event" ("ran 5 km") is no statement at all.
Role = Literal["state", "change", "passing", "event"]

MAX_DRAWER_BYTES = 1_000_000
MAX_NAME_CHARACTERS = 128
MAX_TAGS = 32


def name_key(name: str) -> str:
    """What makes `Shop-API`, `shop_api` and `shop api` one name."""
    return re.sub(r"[\s_-]+", "_", unicodedata.normalize("NFKC", name).casefold().strip())


def well_formed(text: str) -> str:
    """A lone surrogate is not text, and neither SQLite nor JSON-RPC can carry one."""
    return text if text.isascii() else text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def timestamp(moment: dt.datetime | None = None) -> str:
    """An instant as it is stored: UTC at a fixed width, so that text order is time order."""
    utc = (moment or dt.datetime.now(dt.UTC)).astimezone(dt.UTC)
    return utc.isoformat(timespec="microseconds").replace("+00:00", "Z")


@dataclass(frozen=True)
class Draft:
    """A drawer about to be filed."""

    wing: str
    content: str
    date: dt.date | None = None
    """The local day that it is about. Without one: the room if that is a date, else today."""
    date_source: DateSource = "given"
    room: str | None = None
    kind: Kind = "note"
    source_file: str | None = None
    added_by: str = "mcp"
    tags: tuple[str, ...] = ()
    importance: float = 0
    said_at: dt.datetime | None = None
    """Orders the drawers of one day. Without it, the order of filing does."""
    origin: str | None = None
    """A lasting name for its source, such as a message id or a file's path and part.

    Filing an origin again changes nothing, or revises that drawer if the text differs. Without an
    origin, a duplicate has the same wing, room, date and text.
    """
    details: Json = field(default_factory=dict)
    """What only its kind knows: a diary's agent, an exchange's session, a file's size."""


@dataclass(frozen=True)
class Drawer:
    """One verbatim memory. Dates are ISO days, and instants are `timestamp`s."""

    drawer_id: str
    wing: str
    room: str
    date: str
    date_source: DateSource
    content: str
    kind: Kind
    source_file: str | None
    added_by: str
    tags: tuple[str, ...]
    importance: float
    said_at: str
    filed_at: str
    origin: str | None
    details: Json


class Figure(NamedTuple):
    """A value that a sentence gives to something: "the rent is $1,200"."""

    kind: str
    """Only values of one kind can replace each other: `money`, `time`, `name`, or a unit."""
    values: tuple[str, ...]
    """As written. A range has two."""
    key: str
    """The same for every spelling of these values."""
    label: tuple[str, ...]
    """The terms that say what it is the value of, the main noun last."""
    near: tuple[str, ...]
    """What goes with the value, as in "$90 each a month". A rate begins with a slash."""
    owners: tuple[str, ...]
    """The terms that say whose or which it is: names, and those of its heading and speaker."""
    role: Role
    start: int
    end: int
    """Where its sentence stands in the passage."""


class Passage(NamedTuple):
    """An exact slice of a drawer: the unit that is indexed and ranked."""

    start: int
    text: str
    heading: str
    terms: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    figures: tuple[Figure, ...] = ()

    @property
    def embedded_text(self) -> str:
        return self.text if self.heading in self.text else f"{self.heading}\n{self.text}"
