"""A task is a `task.request` event and those that share its stream and correlation id. This keeps its state."""

import datetime as dt
import sqlite3
from dataclasses import dataclass

from mempalace.records import name_key, timestamp
from mempalace.store.database import Database
from mempalace.store.log_records import PROJECT_STREAM
from mempalace.store.scope import Scope

REQUEST = "task.request"
ROOM = "delegation"
DEFAULT_LEASE_SECONDS = 3600
FINISHED = ("ready", "applied", "failed", "superseded")
_LONGEST_REASON = 2000
# The body of a request, laid out as MemPalace 3.x does.
GOAL, DONE, _DELIVERY = "Goal:\n", "\n\nDefinition of done:\n", "\n\nDelivery:\n"


@dataclass(frozen=True)
class Task:
    task_id: str
    event_id: str
    """Of its request."""
    stream: str
    project: str
    from_agent: str
    to_agent: str | None
    goal: str
    done: str
    branch: str | None
    base_commit: str | None
    status: str
    """A claim whose lease has run out reads as "open"."""
    claimed_by: str | None
    lease_until: str | None
    created_at: str
    updated_at: str
    reason: str | None
    """What was said when it failed or was blocked."""


def select(
    db: Database,
    scope: Scope,
    *,
    task_id: str | None = None,
    stream: str | None = None,
    to_agent: str | None = None,
    status: str | None = None,
    limit: int = -1,
) -> list[Task]:
    """Oldest first. With `limit`, the newest so many."""
    where, parameters = scope.wing_condition("e.wing")
    for test, value in (
        ("e.correlation_id = ?", task_id),
        ("e.stream_key = ?", stream and name_key(stream)),
        ("coalesce(e.to_agent, '*') IN (?, '*')", to_agent),
        ("t.status IN (?, 'claimed')", status),
        ("present = ?", status),
    ):
        if value:
            where += f" AND {test}"
            parameters.append(value)
    rows = db.rows(
        f"""SELECT e.*, t.agent, t.lease_until, t.updated_at,
            iif(t.status = 'claimed' AND t.lease_until <= ?, 'open', t.status) AS present,
            (SELECT substr(r.body, 1, {_LONGEST_REASON}) FROM events r WHERE t.status IN ('failed', 'blocked')
             AND r.correlation_id = e.correlation_id AND r.stream_key = e.stream_key
             AND r.status = t.status AND r.created_at = t.updated_at) AS reason
        FROM tasks t JOIN events e ON e.seq = t.request WHERE {where} ORDER BY t.request DESC LIMIT ?""",
        *(timestamp(), *parameters, limit),
    )
    return [_task(row) for row in reversed(rows)]


def open_tasks(db: Database, scope: Scope, limit: int) -> list[Task]:
    """The newest that nobody has taken or finished, oldest first."""
    return select(db, scope, status="open", limit=limit)


def refresh(db: Database, stream: str, task_id: str) -> None:
    """Work out a task's state again. Replicas that hold the same events come to the same answer."""
    rows = db.rows(
        """SELECT seq, type, from_agent, status, created_at, json_extract(metadata, '$.lease_seconds') AS lease
        FROM events WHERE correlation_id = ? AND stream_key = ? AND (status IS NOT NULL OR type = ?)
        ORDER BY hlc, seq""",
        *(task_id, name_key(stream), REQUEST),
    )
    request = next((row for row in rows if row["type"] == REQUEST), None)
    if request is None:
        return
    status, agent, lease_until, updated_at = "open", None, None, request["created_at"]
    for event in rows[rows.index(request) + 1 :]:
        at = dt.datetime.fromisoformat(event["created_at"])
        is_claim = event["status"] == "claimed"
        # While a claim lasts, only its holder moves the task on, though the requester may call it off.
        is_held = lease_until is not None and timestamp(at) < lease_until and event["from_agent"] != agent
        if not event["status"] or (is_held and (is_claim or event["from_agent"] != request["from_agent"])):
            continue
        if is_claim and status in FINISHED:
            continue  # from a replica that had not heard
        status, lease_until, updated_at = event["status"], None, event["created_at"]
        if is_claim:
            agent, lease_until = event["from_agent"], timestamp(at + _lease(event["lease"]))
    db.execute_many(
        "DELETE FROM tasks WHERE request = ?", [(r["seq"],) for r in rows if r["type"] == REQUEST]
    )
    sql = "INSERT INTO tasks VALUES (?, ?, ?, ?, ?)"
    db.execute(sql, request["seq"], status, agent, lease_until, updated_at)


def _lease(seconds: object) -> dt.timedelta:
    """Metadata is free-form, so any event may hold nonsense here."""
    if isinstance(seconds, int) and 0 < seconds < 10**8:
        return dt.timedelta(seconds=seconds)
    return dt.timedelta(seconds=DEFAULT_LEASE_SECONDS)


def _task(row: sqlite3.Row) -> Task:
    goal, _, done = row["body"].removeprefix(GOAL).partition(DONE)
    return Task(
        task_id=row["correlation_id"],
        event_id=row["id"],
        stream=row["stream"],
        project=row["stream"][len(PROJECT_STREAM) :] if row["wing"] else row["stream"],
        from_agent=row["from_agent"],
        to_agent=row["to_agent"],
        goal=goal,
        done=done.partition(_DELIVERY)[0],
        branch=row["branch"],
        base_commit=row["base_commit"],
        status=row["present"],
        claimed_by=None if row["present"] == "open" else row["agent"],
        lease_until=row["lease_until"] if row["present"] == "claimed" else None,
        created_at=row["created_at"],
        updated_at=row["updated_at"],
        reason=row["reason"] or None,
    )
