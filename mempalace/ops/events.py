"""The event log, through which agents tell each other what they did."""

import datetime as dt
from typing import Annotated, Literal, NotRequired, TypedDict

from pydantic import BeforeValidator

from mempalace.context import Context
from mempalace.errors import NotFoundError
from mempalace.events import log, waiting
from mempalace.ops.arguments import clamped
from mempalace.ops.bounds import fitting, left_out
from mempalace.ops.registry import operation
from mempalace.records import Json, timestamp
from mempalace.store import events

ANY_CASE = BeforeValidator(lambda word: word.strip().lower() if isinstance(word, str) else word)
Status = Annotated[
    Literal["open", "claimed", "ready", "applied", "blocked", "failed", "superseded"], ANY_CASE
]
Count = Annotated[int, clamped(1, 500)]
_PREVIEW_CHARACTERS = 200
# Agents pass their own name as from_agent when they read, so it must not filter. At a terminal it does.
_READER_NAME = {"from_agent": "string"}
_AUTHOR_FLAG = {"writer": "--from-agent"}


@operation(
    title="Add an event",
    writes=True,
    command="logstream append",
    flags={"artifact_ids": "--artifact-id", "body": "--body-file"},
)
def event_append(
    ctx: Context,
    type: str,
    stream: str,
    room: str,
    from_agent: str,
    topic: str | None = None,
    to_agent: str | None = None,
    correlation_id: str | None = None,
    branch: str | None = None,
    base_commit: str | None = None,
    status: Status | None = None,
    body: str = "",
    metadata: Json | None = None,
    artifact_ids: list[str] | None = None,
) -> log.Appended:
    """Add an event to the log that agents share. It can never be edited.

    Args:
        type: Such as build.done: up to 64 of a-z 0-9 . _ -
        stream: project/NAME, which belongs to the wing NAME.
        room: A channel in the stream, such as reviews.
        to_agent: An agent, or * for all.
        correlation_id: Ties replies together. For a task, its task_id.
        body: Up to 256 KiB.
    """
    return log.append(
        ctx,
        type=type,
        stream=stream,
        room=room,
        from_agent=from_agent,
        topic=topic,
        to_agent=to_agent,
        correlation_id=correlation_id,
        branch=branch,
        base_commit=base_commit,
        status=status,
        body=body,
        metadata=metadata or {},
        artifact_ids=artifact_ids or [],
    )


class EventPage(TypedDict):
    events: list[log.EventReport]
    count: int
    hint: NotRequired[str]


@operation(title="List events", command="logstream list", ignored=_READER_NAME, flags=_AUTHOR_FLAG)
def event_list(
    ctx: Context,
    stream: str | None = None,
    room: str | None = None,
    topic: str | None = None,
    type: str | None = None,
    to_agent: str | None = None,
    writer: str | None = None,
    correlation_id: str | None = None,
    status: Status | None = None,
    since_event_id: str | None = None,
    before_event_id: str | None = None,
    since_created_at: str | None = None,
    limit: Count = 50,
    order: Annotated[Literal["asc", "desc"], ANY_CASE] | None = None,
    preview: bool = False,
) -> EventPage:
    """Read events: the newest first, or the oldest first after since_event_id.

    Args:
        to_agent: Events for this agent, or for all.
        writer: Events by this agent.
        since_event_id: Only what came after this event.
        since_created_at: A date or an instant.
        preview: Cut each body to 200 characters.
    """
    filters = (stream, room, topic, type, to_agent, writer, correlation_id, status)
    selection = _selection(ctx, filters, since_event_id, since_created_at, before_event_id)
    newest_first = order == "desc" if order else not since_event_id
    found = events.select(ctx.db, ctx.scope, selection, limit, newest_first=newest_first)
    listed = [log.described(ctx, event) for event in found]
    return _page([*map(_preview, listed)] if preview else listed)


class AwaitedEvents(EventPage):
    timed_out: bool


@operation(title="Wait for an event", command="logstream wait", ignored=_READER_NAME, flags=_AUTHOR_FLAG)
def event_wait(
    ctx: Context,
    stream: str | None = None,
    room: str | None = None,
    topic: str | None = None,
    type: str | None = None,
    to_agent: str | None = None,
    writer: str | None = None,
    correlation_id: str | None = None,
    status: Status | None = None,
    since_event_id: str | None = None,
    since_created_at: str | None = None,
    timeout_ms: Annotated[int, clamped(0, 300_000)] = 45_000,
    limit: Count = 50,
) -> AwaitedEvents:
    """Wait until an event matches. Old ones match too, so give since_event_id. Running out of time is no error.

    Args:
        to_agent: Events for this agent, or for all.
        writer: Events by this agent.
        since_event_id: The last event that you have seen.
        timeout_ms: At most 300000. Some hosts give up at 60000.
    """
    filters = (stream, room, topic, type, to_agent, writer, correlation_id, status)
    selection = _selection(ctx, filters, since_event_id, since_created_at)
    found = waiting.wait(ctx, selection, limit, timeout_ms / 1000)
    return {"timed_out": not found, **_page([log.described(ctx, event) for event in found])}


@operation(title="Answer an event", writes=True, command="logstream ack", positional=("event_id",))
def event_ack(
    ctx: Context,
    event_id: str,
    from_agent: str,
    status: Status | None = None,
    body: str = "",
    topic: str | None = None,
) -> log.Appended:
    """Answer an event's author. With a status, an answer to any event of a task moves that task on.

    Args:
        status: ready (done, for review), applied (accepted), failed, blocked, superseded, or open (given back).
    """
    answered = events.get(ctx.db, ctx.scope, event_id.strip())
    if answered is None:
        raise _no_event(event_id)
    return log.append(
        ctx,
        type="event.ack",
        stream=answered.stream,
        room=answered.room,
        from_agent=from_agent,
        topic=topic or answered.topic,
        to_agent=answered.from_agent,
        correlation_id=answered.correlation_id,
        status=status,
        body=body,
        metadata={"ack_of": answered.id},
    )


def _page(listed: list[log.EventReport]) -> EventPage:
    shown = fitting(listed)
    return {"events": shown, "count": len(shown), **left_out(listed, shown, "Go on from the last of these.")}


def _selection(
    ctx: Context,
    filters: tuple[str | None, ...],
    after: str | None,
    since: str | None,
    before: str | None = None,
) -> events.Selection:
    fields = ("stream", "room", "topic", "type", "to_agent", "from_agent", "correlation_id", "status")
    equal = {field: value.strip() for field, value in zip(fields, filters, strict=True) if value}
    if "type" in equal:
        equal["type"] = equal["type"].lower()
    return events.Selection(
        equal,
        after=_place(ctx, after) if after else 0,
        before=_place(ctx, before) if before else None,
        since=since and _instant(ctx, since),
    )


def _place(ctx: Context, event_id: str) -> int:
    seq = events.seq_of(ctx.db, ctx.scope, event_id.strip())
    if seq is None:
        raise _no_event(event_id)
    return seq


def _instant(ctx: Context, text: str) -> str:
    try:
        return timestamp(dt.datetime.fromisoformat(text.strip()))
    except (ValueError, OverflowError):
        return timestamp(dt.datetime.combine(ctx.span(text).first, dt.time()))


def _no_event(event_id: str) -> NotFoundError:
    return NotFoundError(f"There is no event {event_id[:80]!r}.", "event_list shows their ids.")


def _preview(event: log.EventReport) -> log.EventReport:
    body, length = event["body"][:_PREVIEW_CHARACTERS], len(event["body"])
    return {**event, "body": body, "body_truncated": length > len(body), "body_length": length}
