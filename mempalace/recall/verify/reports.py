"""What `verify` returns."""

from typing import Literal, NotRequired, TypedDict

from mempalace.recall.history.reports import Mention

Status = Literal["supported", "outdated", "unsupported", "contradicted"]
"""From the best to the worst."""


class CheckedClaim(TypedDict):
    claim: str
    status: Status
    quote: str | None
    date: str | None
    drawer_id: str | None
    reason: str | None
    later: NotRequired[list[Mention]]


class LeftOut(TypedDict):
    claims: int
    starting_with: str


class Verification(TypedDict):
    ok: bool
    claims: list[CheckedClaim]
    left_out: NotRequired[LeftOut]
    hint: NotRequired[str]
