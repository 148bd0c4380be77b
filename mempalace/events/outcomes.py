"""What memory keeps of a finished task."""

import datetime as dt

from mempalace.context import Context
from mempalace.records import Draft, name_key
from mempalace.store import events, tasks

# The worker's report and the verdict on it. More could outgrow a drawer.
_REPORTS = 2
_LATEST_EVENTS = 50


def outcome_draft(ctx: Context, task: tasks.Task) -> Draft:
    """Its origin is the task, so a later verdict revises the same drawer."""
    thread = events.Selection({"stream": task.stream, "correlation_id": task.task_id})
    latest = events.select(ctx.db, ctx.scope, thread, _LATEST_EVENTS, newest_first=True)
    closing = [event for event in latest if event.status in tasks.FINISHED]
    reports = [event for event in closing if event.body or event.artifact_ids][:_REPORTS]
    parts = [f"Task {task.task_id}, asked for by {task.from_agent}, is {task.status}.", f"Goal: {task.goal}"]
    parts += [f"Definition of done: {task.done}"] if task.done else []
    for event in reversed(reports):
        parts.append(
            " ".join([f"{event.from_agent} ({event.status}):", event.body, *event.artifact_ids]).strip()
        )
    finished_at = dt.datetime.fromisoformat(task.updated_at).astimezone()
    return Draft(
        task.project,
        "\n\n".join(parts),
        date=finished_at.date(),
        date_source="timestamp",
        added_by=task.claimed_by or task.from_agent,
        tags=("task",),
        said_at=finished_at,
        origin=f"task:{name_key(task.project)}/{task.task_id}",
    )
