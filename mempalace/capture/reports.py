"""The shape of what `inbox.py` reports. It stands apart, since hooks have no time to import `typing`."""

from typing import NotRequired, TypedDict


class CaptureFailure(TypedDict):
    at: str | None
    host: str
    reason: str


class InboxSummary(TypedDict):
    waiting: int
    failed: int
    oldest: NotRequired[str]
    blocked: NotRequired[str]
    failures: NotRequired[list[CaptureFailure]]
    last_heard: dict[str, str | None]
