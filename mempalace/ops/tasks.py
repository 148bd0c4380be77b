"""Handing work from one agent to another."""

import re
import secrets
from typing import Annotated, NotRequired, TypedDict, cast

from pydantic import Field

from mempalace.context import Context
from mempalace.drawers.filing import writable_wing
from mempalace.errors import NotFoundError, UsageError
from mempalace.events import log
from mempalace.masking import mask
from mempalace.ops.bounds import fitting
from mempalace.ops.events import Count, Status
from mempalace.ops.registry import operation
from mempalace.records import name_key
from mempalace.store import tasks
from mempalace.store.log_records import PROJECT_STREAM

_COMMIT = re.compile("[0-9a-f]{7,64}")


class CreatedTask(TypedDict):
    success: bool
    task_id: str
    task: log.EventReport
    handoff: str
    masked: NotRequired[list[str]]


@operation(
    title="Create a task",
    writes=True,
    command="task create",
    flags={"goal": "--goal-file", "done": "--done-file"},
)
def task_create(
    ctx: Context,
    project: str,
    from_agent: str,
    goal: str,
    done: str,
    to_agent: str = "*",
    branch: str | None = None,
    base_commit: str | None = None,
) -> CreatedTask:
    """Ask another agent to do something. `handoff` is a line to paste to it.

    Args:
        project: Its wing.
        done: How to tell that it is finished.
        to_agent: An agent, or * for whoever claims it first.
        branch: For code: where the work goes.
        base_commit: For code: the commit to start from.
    """
    base_commit = base_commit and base_commit.strip().lower()
    if base_commit and not _COMMIT.fullmatch(base_commit):
        raise UsageError(
            f"{base_commit[:70]!r} is not a commit.", "Give 7 or more digits of `git rev-parse HEAD`."
        )
    # Masked first: lower case and underscores would hide a secret from later checks, but not from a reader.
    slug = "_".join(re.findall("[a-z0-9]+", mask(goal)[0].lower())[:5])[:40]
    task_id = f"task_{slug or 'work'}_{secrets.token_hex(4)}"
    appended = log.append(
        ctx,
        type=tasks.REQUEST,
        stream=_stream(writable_wing(ctx, mask(project.strip().removeprefix(PROJECT_STREAM))[0])),
        room=tasks.ROOM,
        from_agent=from_agent,
        to_agent=to_agent,
        correlation_id=task_id,
        branch=branch,
        base_commit=base_commit,
        status="open",
        body=f"{tasks.GOAL}{goal}{tasks.DONE}{done}",
    )
    request = appended["event"]
    worker = "" if request["to_agent"] == "*" else f" as {request['to_agent']}"
    handoff = f"Claim {task_id}{worker} with mempalace_task_claim, do it, and report back as the result says."
    report: CreatedTask = {"success": True, "task_id": task_id, "task": request, "handoff": handoff}
    return {**report, "masked": appended["masked"]} if "masked" in appended else report


class TaskReport(TypedDict):
    task_id: str
    event_id: str
    stream: str
    project: str
    from_agent: str
    to_agent: str | None
    goal: str
    done: str
    branch: str | None
    base_commit: str | None
    status: str
    claimed_by: str | None
    lease_until: str | None
    created_at: str
    updated_at: str
    reason: str | None


class ClaimedTask(TypedDict):
    success: bool
    renewed: bool
    task: TaskReport
    next: str


@operation(title="Claim a task", writes=True, command="task claim", positional=("task_id",))
def task_claim(
    ctx: Context,
    task_id: str,
    agent: str,
    lease_seconds: Annotated[int, Field(ge=1, le=7 * 86_400)] = tasks.DEFAULT_LEASE_SECONDS,
) -> ClaimedTask:
    """Take a task. Only one agent succeeds, and the task is open again if its lease runs out.

    Args:
        task_id: The task's correlation id.
        agent: Your name. Claim again to renew the lease.
    """
    with ctx.db.transaction():
        before = _find(ctx, task_id)
        log.append(
            ctx,
            type="task.claim",
            stream=before.stream,
            room=tasks.ROOM,
            from_agent=agent,
            to_agent=before.from_agent,
            correlation_id=before.task_id,
            status="claimed",
            metadata={"lease_seconds": lease_seconds},
        )
        task = _find(ctx, task_id)
    report = (
        "When it is done, call patch_submit with this stream and the task_id as correlation_id, or event_ack "
        "with this event_id, status ready and your result as body. If you cannot do it, ack as blocked or failed."
    )
    return {"success": True, "renewed": before.status == "claimed", "task": _described(task), "next": report}


class TaskList(TypedDict):
    tasks: list[TaskReport]
    count: int
    hint: NotRequired[str]


@operation(title="List tasks", command="task list")
def task_list(
    ctx: Context,
    project: str | None = None,
    to_agent: str | None = None,
    status: Status | None = None,
    task_id: str | None = None,
    limit: Count = 500,
) -> TaskList:
    """Tasks in their present state, oldest first.

    Args:
        to_agent: Those for this agent, or for anyone.
        limit: The newest so many.
    """
    stream = project and _stream(project.strip().removeprefix(PROJECT_STREAM))
    found = tasks.select(
        ctx.db, ctx.scope, task_id=task_id, stream=stream, to_agent=to_agent, status=status, limit=limit + 1
    )
    listed = fitting(map(_described, reversed(found[-limit:])))[::-1]
    report: TaskList = {"tasks": listed, "count": len(listed)}
    if len(found) > len(listed):
        report["hint"] = "Older tasks are left out. Filter by project or status."
    return report


def _described(task: tasks.Task) -> TaskReport:
    return cast(TaskReport, vars(task))


def _stream(project: str) -> str:
    return PROJECT_STREAM + name_key(project)


def _find(ctx: Context, task_id: str) -> tasks.Task:
    if found := tasks.select(ctx.db, ctx.scope, task_id=task_id.strip()):
        return found[0]
    raise NotFoundError(f"There is no task {task_id[:80]!r}.", "task_list shows each task_id.")
