"""The one way into the event log: every event and artifact is checked, masked and stored here."""

import datetime as dt
import hashlib
import json
import re
import secrets
import time
from dataclasses import replace
from typing import Any, NotRequired, TypedDict, cast

from mempalace.context import Context
from mempalace.drawers import filing
from mempalace.errors import NotFoundError, PalaceError, UsageError
from mempalace.events.outcomes import outcome_draft
from mempalace.masking import mask
from mempalace.records import Json, timestamp
from mempalace.store import artifacts, events, tasks
from mempalace.store.log_records import Artifact, Event

_MAX_BYTES = {"body": 256 * 2**10, "metadata": 64 * 2**10, "content": 4 * 2**20}
_TYPE = re.compile(r"[a-z0-9][a-z0-9._-]{0,63}")
_EVENT_NAMES = (
    *("id", "origin_replica", "hlc", "stream", "room", "topic", "from_agent", "to_agent"),
    *("correlation_id", "branch", "base_commit", "status"),
)
_MOST_ARTIFACTS = 100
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
    event, masked = _checked(ctx, Event(id=_new_id("evt"), created_at=timestamp(), **fields))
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
    encoded = _within_limit("content", content)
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
    artifact = _checked_artifact(ctx, artifact)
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
    return _insert(ctx, _checked(ctx, event)[0], "receive")


def receive_artifact(ctx: Context, artifact: Artifact) -> bool:
    encoded = _within_limit("content", artifact.content)
    if (hashlib.sha256(encoded).hexdigest(), len(encoded)) != (artifact.sha256, artifact.size_bytes):
        raise UsageError(
            f"The artifact {artifact.id[:60]!r} does not match its hash.",
            "Restore or forget it in the palace that it came from, then try again.",
        )
    artifact = _checked_artifact(ctx, artifact)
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


def _checked(ctx: Context, event: Event) -> tuple[Event, list[str]]:
    """The event as it is stored, and the kinds of secret that were masked in it."""
    kind = event.type.strip().lower()
    if not _TYPE.fullmatch(kind):
        raise UsageError(
            f"{event.type[:70]!r} cannot be a type.", "Use up to 64 of a-z 0-9 . _ -, as in build.done."
        )
    if len(event.artifact_ids) > _MOST_ARTIFACTS:
        raise UsageError("The event names too many artifacts.", f"The limit is {_MOST_ARTIFACTS}.")
    _within_limit("body", event.body)
    _check_instant(event.created_at)
    masked: list[str] = []
    event = replace(
        event,
        **_names(event, _EVENT_NAMES, masked),
        type=_masked(kind, masked),
        artifact_ids=[_name("artifact", one, masked) for one in dict.fromkeys(event.artifact_ids)],
        body=_masked(event.body, masked),
        metadata=_metadata(event.metadata, masked),
    )
    if not ctx.scope.allows(event.wing):
        allowed = ", ".join(f"project/{wing}" for wing in sorted(ctx.scope.wings or ()))
        raise PalaceError(
            f"You may not write to the stream {event.stream!r}.", f"Your streams are: {allowed}."
        )
    return event, masked


def _checked_artifact(ctx: Context, artifact: Artifact) -> Artifact:
    if kinds := mask(artifact.content)[1]:
        raise UsageError(
            f"The artifact holds a secret ({kinds[0]}), and masking it would break its hash.",
            "Take the secret out and send it again. Nothing was stored.",
        )
    _check_instant(artifact.created_at)
    if artifact.wing is None and ctx.scope.wings is not None:
        if len(ctx.scope.wings) != 1:
            raise UsageError(
                "The artifact needs a wing.", f"Name one of: {', '.join(sorted(ctx.scope.wings))}."
            )
        artifact = replace(artifact, wing=min(ctx.scope.wings))
    return replace(
        artifact,
        **_names(artifact, ("id", "kind", "created_by", "origin_replica"), []),
        wing=artifact.wing and filing.writable_wing(ctx, _masked(artifact.wing, [])),
        metadata=_metadata(artifact.metadata, []),
    )


def _names(record: Event | Artifact, fields: tuple[str, ...], masked: list[str]) -> Json:
    given = vars(record)
    return {field: _name(field, given[field], masked) for field in fields if given[field] is not None}


def _name(what: str, name: str, masked: list[str]) -> str:
    return filing.checked_name(what, _masked(name, masked))


def _metadata(metadata: Json, masked: list[str]) -> Any:
    try:
        text = json.dumps(metadata, ensure_ascii=False, allow_nan=False)
        _within_limit("metadata", text)
        return _masked(json.loads(text), masked)
    except (TypeError, ValueError, RecursionError) as error:
        raise UsageError(f"The metadata is not plain JSON: {error}.", "Correct it.") from None


def _masked(value: Any, masked: list[str], key: str = "") -> Any:
    """Any JSON value, without its secrets."""
    if isinstance(value, dict):
        return {_masked(name, masked): _masked(item, masked, name) for name, item in value.items()}
    if isinstance(value, list):
        return [_masked(item, masked, key) for item in value]
    if not isinstance(value, str):
        return value
    # Some secrets are known only by their key, as in {"password": ...}.
    lead = f'{mask(key)[0]}: "' if key else ""
    text, kinds = mask(f'{lead}{value}"' if key else value)
    masked += kinds
    return text.removeprefix(lead).removesuffix('"') if key else text


def _within_limit(what: str, text: str) -> bytes:
    encoded = text.encode()
    # An artifact is never masked.
    if (len(encoded) if what == "content" else filing.size_as_given(text)) > _MAX_BYTES[what]:
        raise UsageError(
            f"The {what} is over the limit of {_MAX_BYTES[what] // 1024:,} KiB.", "Send it in parts."
        )
    return encoded


def _check_instant(text: str) -> None:
    try:
        if 1970 <= dt.datetime.fromisoformat(text).year < 9000:
            return
    except ValueError:
        pass
    raise UsageError(f"{text[:40]!r} is not the instant of an event.", "Write it like 2026-03-02T09:30:00Z.")


def _new_id(prefix: str) -> str:
    return f"{prefix}_{dt.datetime.now(dt.UTC):%Y%m%dT%H%M%S}_{secrets.token_hex(6)}"
