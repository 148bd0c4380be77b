"""What is asked to be forgotten, what would go, and what would still hold the words."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, NotRequired, TypedDict

from mempalace.store.scope import Scope
from mempalace.upkeep.forgetting.scanning import Scan
from mempalace.upkeep.forgetting.wording import Wording

Unit = Literal["drawer", "sentence"]


@dataclass(frozen=True)
class Request:
    """Whatever is given must hold."""

    wording: Wording | None
    ids: frozenset[str]
    source_file: str | None
    wing: str | None
    unit: Unit = "drawer"
    whole: frozenset[str] = frozenset()
    """Drawers that go whole, whatever the unit."""
    keep: frozenset[str] = frozenset()
    scan: Scan = field(default_factory=Scan)

    @property
    def is_whole_wing(self) -> bool:
        return not (self.wording or self.ids or self.source_file)

    def covers(self, own_id: str, wing: str | None, source_file: str | None) -> bool:
        """Whether all but the words hold. What has no wing is within any, unless a whole wing is to go."""
        in_wing = Scope().narrowed(self.wing).allows(wing) or (wing is None and not self.is_whole_wing)
        is_named = (not self.ids or own_id in self.ids) and self.source_file in (None, source_file)
        return in_wing and is_named and own_id not in self.keep

    def asks_for(self, record: "Record") -> bool:
        is_covered = self.covers(record.id, record.wing, record.source_file)
        return is_covered and (not self.wording or self.wording.is_in(record.text))

    def why_it_goes(self, record: "Record") -> str | None:
        if record.id in self.keep and record.can_stay:
            return None
        return self.why if self.asks_for(record) else record.follows

    @property
    def why(self) -> str:
        if self.wording:
            return "It holds the words."
        if self.ids:
            return "It was named."
        return "It came from that source." if self.source_file else "It is in that wing."


class Place(TypedDict):
    drawer_id: str
    room: str
    date: str
    drawer_characters: int
    revisions: NotRequired[int]
    """How many of its earlier texts go with it, or lose sentences too."""
    sentences: NotRequired[int]


@dataclass(frozen=True)
class Item:
    """Something that goes."""

    kind: str
    id: str
    wing: str | None
    why: str
    preview: str
    characters: int
    fingerprint: bytes
    """Changes when anything that would go does."""
    erase: Callable[[], object]
    place: Place | None = None
    source_file: str | None = None


class Holder(TypedDict):
    """Something that stays, and holds the words or may rest on them."""

    kind: str
    id: str
    wing: str | None
    why: str


@dataclass(frozen=True)
class Record:
    """Anything but a drawer, as one of `kinds/` describes it."""

    kind: str
    id: str
    wing: str | None
    text: str
    """All the words that go with it."""
    erase: Callable[[], object]
    preview: str = ""
    """Where the text would read badly."""
    labels: Mapping[str, str | None] = field(default_factory=dict)
    """By name, what only says where it belongs or whose it is. Words there are named, and not erased."""
    source_file: str | None = None
    follows: str | None = None
    """Why it goes with what the drawers lose, if it does."""
    can_stay: bool = True
    """False if it follows even when it is asked to be kept."""
    doubt: str | None = None
    """Why it may rest on what they lose, where that is not sure."""
    remark: str = ""
    """What else a person should know of its erasure."""


def why_it_holds(
    wording: Wording, texts: Iterable[str], labels: Mapping[str, str | None], *, is_covered: bool
) -> str | None:
    """For what stays. Nothing, if it does not hold the words."""
    texts = list(texts)
    if any(map(wording.is_in, texts)):
        if is_covered:
            return "The words are spread over several sentences."
        return "It holds the words, and lies outside what was asked."
    if any(map(wording.is_inside, texts)):
        return "The words stand inside a longer word or number."
    holding = [name for name, text in labels.items() if text and wording.is_anywhere_in(text)]
    return f"The words are in its {' and '.join(holding)}." if holding else None
