"""The shapes in which replies tell of values that changed."""

from typing import NotRequired, TypedDict

from mempalace.store.facts import FactReport


class VersionSummary(TypedDict):
    values: list[str]
    first_seen: str
    last_seen: str
    drawer_id: str


class QuotedVersion(VersionSummary):
    quote: str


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
