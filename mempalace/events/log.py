"""The one way into the event log: every event and artifact, new or from another palace, is stored here."""

import datetime as dt
import hashlib
import secrets
import time
from dataclasses import replace
from typing import Any, NotRequired, TypedDict, cast

from mempalace.context import Context
from mempalace.drawers import filing
from mempalace.errors import NotFoundError, PalaceError, UsageError
from mempalace.events import checking
from mempalace.events.outcomes import outcome_draft
from mempalace.records import Json, timestamp
from mempalace.store import artifacts, events, tasks
from mempalace.store.log_records import Artifact, Event

_CLOCK_SKEW_SECONDS = 86_400


class EventReport(TypedDict):
    id: str
    seq: NotRequired[int]
    origin_replica: str | None
    origin_seq: NotRequired[int | None]
    hlc: str | None
    type: str
    stream: str
    room: str
    topic: str | None
    from_agent: str
    to_agent: str | None
    correlation_id: str | None
    branch: str | None
    base_commit: str | None
    status: str | None
    artifact_ids: list[str]
    body: str
    created_at: str
    metadata: Json
    body_truncated: NotRequired[bool]
    body_length: NotRequired[int]


class Appended(TypedDict):
    success: bool
    masked: NotRequired[list[str]]
    hint: NotRequired[str]
    event: EventReport


def append(ctx: Context, **fields: Any) -> Appended:
    """Add a new event. The result has it as `event`, with what it did to its task."""
    event, masked = checking.checked_event(ctx, Event(id=_new_id("evt"), created_at=timestamp(), **fields))
    with ctx.db.transaction():
        if missing := {*event.artifact_ids} - {*artifacts.held(ctx.db, ctx.scope, event.artifact_ids)}:
            raise NotFoundError(
                f"There is no artifact {min(missing)!r}.", "Store it with artifact_put first."
            )
        if event.status == "claimed" and (task := _task_of(ctx, event)):
            _refuse_if_taken(task, event.from_agent)
        replica, serial, clock = events.next_stamp(ctx.db)
        # Dated under the lock, so that a lease is judged at the instant that is recorded.
        event = replace(event, origin_replica=replica, origin_seq=serial, hlc=clock, created_at=timestamp())
        _insert(ctx, event, "append")
        event = replace(event, seq=events.last_seq(ctx.db))
        task = file_outcome(ctx, event)
    report: Appended = {"success": True, "event": described(ctx, event)}
    if masked:
        report["masked"] = masked
    if task and task.status != event.status:
        report["hint"] = (
            f"The event is recorded, but {task.claimed_by} holds the task, which stays {task.status}."
        )
    return report


def put_artifact(
    ctx: Context, kind: str, content: str, created_by: str, wing: str | None, metadata: Json | None
) -> Artifact:
    encoded = checking.content_bytes(content)
    artifact = Artifact(
        id=_new_id("art"),
        kind=kind,
        sha256=hashlib.sha256(encoded).hexdigest(),
        size_bytes=len(encoded),
        created_by=created_by,
        created_at=timestamp(),
        wing=wing,
        metadata=metadata or {},
        content=content,
    )
    artifact = checking.checked_artifact(ctx, artifact)
    with ctx.db.transaction():
        artifact = replace(artifact, origin_replica=events.replica(ctx.db))
        artifacts.insert(ctx.db, artifact)
        ctx.log("put", artifact.id, artifact.wing)
    return artifact


def receive_event(ctx: Context, event: Event) -> bool:
    """Take an event from another palace, after its artifacts. False if it is already here or was forgotten."""
    # Later events here count on from these two, so one wild value would disorder every wing's tasks.
    latest_clock = f"{(time.time() + _CLOCK_SKEW_SECONDS) * 1000:.0f}"
    if (event.hlc or "") > latest_clock or not 0 <= (event.origin_seq or 0) < 2**53:
        raise UsageError(
            f"The event {event.id[:60]!r} is stamped in the future.",
            "Check both machines' clocks, or forget it in the palace that it came from.",
        )
    return _insert(ctx, checking.checked_event(ctx, event)[0], "receive")


def receive_artifact(ctx: Context, artifact: Artifact) -> bool:
    encoded = checking.content_bytes(artifact.content)
    if (hashlib.sha256(encoded).hexdigest(), len(encoded)) != (artifact.sha256, artifact.size_bytes):
        raise UsageError(
            f"The artifact {artifact.id[:60]!r} does not match its hash.",
            "Restore or forget it in the palace that it came from, then try again.",
        )
    artifact = checking.checked_artifact(ctx, artifact)
    with ctx.db.transaction():
        if is_new := artifacts.insert(ctx.db, artifact):
            ctx.log("receive", artifact.id, artifact.wing)
    return is_new


def file_outcome(ctx: Context, event: Event) -> tasks.Task | None:
    """The task that an event gives a status to, if any. Once finished, its outcome is kept as a drawer."""
    task = _task_of(ctx, event) if event.status else None
    if task and event.wing and task.status in tasks.FINISHED and event.status in tasks.FINISHED:
        filing.file(ctx, outcome_draft(ctx, task))
    return task


def described(ctx: Context, event: Event) -> EventReport:
    # Gaps in these numbers would count the events of other wings.
    hidden = () if ctx.scope.wings is None else ("seq", "origin_seq")
    return cast(EventReport, {name: value for name, value in vars(event).items() if name not in hidden})


def _insert(ctx: Context, event: Event, action: str) -> bool:
    with ctx.db.transaction():
        if is_new := events.insert(ctx.db, ctx.scope, event):
            ctx.log(action, event.id, event.wing)
    return is_new


def _task_of(ctx: Context, event: Event) -> tasks.Task | None:
    if not event.correlation_id:
        return None
    found = tasks.select(ctx.db, ctx.scope, task_id=event.correlation_id, stream=event.stream)
    return found[0] if found else None


def _refuse_if_taken(task: tasks.Task, agent: str) -> None:
    if task.status in tasks.FINISHED:
        raise PalaceError(
            f"The task {task.task_id} is already {task.status}.", "To reopen it, ack its request as open."
        )
    if task.status == "claimed" and task.claimed_by != agent:
        raise PalaceError(
            f"The task {task.task_id} is claimed by {task.claimed_by} until {task.lease_until}.",
            "Take another: task_list with status open shows them.",
        )


def _new_id(prefix: str) -> str:
    return f"{prefix}_{dt.datetime.now(dt.UTC):%Y%m%dT%H%M%S}_{secrets.token_hex(6)}"
