"""The shapes in which replies tell of values that changed."""

from typing import Literal, NotRequired, TypedDict

from mempalace.store.facts import FactReport


class Change(TypedDict):
    date: str
    values: list[str]
    drawer_id: str


class Revision(Change):
    """The next value of something that a hit shows."""

    was: list[str]
    quote: str
    by: Literal["rule", "agent", "person"]
    latest: NotRequired[Change]
    topic: NotRequired[str]
    """What `history` takes."""


class VersionSummary(TypedDict):
    values: list[str]
    first_seen: str
    last_seen: str
    drawer_id: str


class QuotedVersion(VersionSummary):
    quote: str
    amount: NotRequired[float]
    """The size of the value, if it has one. Only those of one `unit` can be compared."""
    unit: NotRequired[str]
    """A currency's code, or else a kind such as `mass`, whose amounts are all in its smallest unit."""


class Mention(TypedDict):
    date: str
    drawer_id: str
    text: str


class Related(TypedDict):
    """Another thing that the topic might mean."""

    quote: str
    date: str
    drawer_id: str


class TopicHistory(TypedDict):
    topic: str
    versions: list[QuotedVersion]
    left_out: NotRequired[int]
    mentions: NotRequired[list[Mention]]
    related: NotRequired[list[Related]]
    facts: NotRequired[list[FactReport]]
    hint: NotRequired[str]
