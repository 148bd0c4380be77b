"""Events and artifacts. An event that moved a task on loses only its words, so the task stays as it is."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from mempalace.context import Context
from mempalace.records import name_key
from mempalace.store import artifacts, erasure, events, tasks
from mempalace.store.log_records import Event
from mempalace.upkeep.forgetting.items import Record, Request
from mempalace.upkeep.forgetting.losses import Losses
from mempalace.upkeep.forgetting.wording import as_text


def records(ctx: Context, request: Request, losses: Losses) -> Iterator[Record]:
    staying_tasks = {
        _thread(event)
        for event in events.select(ctx.db, ctx.scope, events.Selection({"type": tasks.REQUEST}), -1)
        if not request.asks_for(_event(ctx, event))
    }
    asked_wing = ctx.narrowed(request.wing)
    in_wing: set[str] = set()
    for event in events.every(ctx.db, ctx.scope):
        if asked_wing.allows(event.wing):
            in_wing.update(event.artifact_ids)
        is_step = event.status and event.type != tasks.REQUEST and _thread(event) in staying_tasks
        yield _step(ctx, event) if is_step else _event(ctx, event)
    for artifact in artifacts.every(ctx.db, ctx.scope):
        if ctx.scope.allows(artifact.wing):
            wing = artifact.wing or (request.wing if artifact.id in in_wing else None)
            yield Record(
                *("artifact", artifact.id, wing, as_text([artifact.content, artifact.metadata]).strip()),
                erase=partial(events.erase, ctx.db, [artifact.id]),
                labels={"author": artifact.created_by, "kind": artifact.kind, "wing": artifact.wing},
            )


def _event(ctx: Context, event: Event) -> Record:
    # A task's id spells out the start of its goal.
    text = as_text([event.body, event.topic, event.branch, event.correlation_id, event.metadata]).strip()
    labels = {
        "author": event.from_agent,
        "addressee": event.to_agent,
        "stream": event.stream,
        "room": event.room,
        "type or status": as_text([event.type, event.status]),
        "commit": event.base_commit,
    }
    erase = partial(events.erase, ctx.db, [event.id])
    return Record("event", event.id, event.wing, text, erase, event.body, labels)


def _step(ctx: Context, event: Event) -> Record:
    whole = _event(ctx, replace(event, correlation_id=None))
    return replace(
        whole,
        erase=partial(erasure.blank_event, ctx.db, event.id),
        labels={**whole.labels, "task's id": event.correlation_id},
        remark="Its status and author stay, so that its task does not change.",
    )


def _thread(event: Event) -> tuple[str, str | None]:
    return name_key(event.stream), event.correlation_id
