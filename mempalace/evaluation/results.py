"""The shape of an evaluation. It stands apart from the arithmetic, which loads numpy."""

from typing import NotRequired, TypedDict


class Estimate(TypedDict):
    """A mean, with its 95% interval."""

    mean: float
    low: float
    high: float


class Summary(TypedDict):
    questions: int
    measures: dict[str, Estimate]
    p50_ms: float
    p95_ms: float


class Miss(TypedDict):
    id: str
    question: str
    lost: str
    rank: NotRequired[int]
    wanted: list[str]
    got: NotRequired[list[str]]


class Evaluation(TypedDict):
    """A dry run gives `ok` and `problems`, and any other the scores."""

    questions: int
    unlabelled: int
    ok: NotRequired[bool]
    problems: NotRequired[list[str]]
    measures: NotRequired[dict[str, Estimate]]
    p50_ms: NotRequired[float]
    p95_ms: NotRequired[float]
    categories: NotRequired[dict[str, Summary]]
    cutoff: NotRequired[int]
    lost: NotRequired[dict[str, int]]
    misses: NotRequired[list[Miss]]
    without: NotRequired[dict[str, dict[str, Estimate]]]
    warning: NotRequired[str]
