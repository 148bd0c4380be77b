"""Syncing the event log with a server, and the steps that each side takes for the other."""

import json
from typing import Annotated, NotRequired, TypedDict

from pydantic import Field

from mempalace.context import Context
from mempalace.errors import UsageError
from mempalace.events import log, replication
from mempalace.ops.registry import Operation, operation
from mempalace.records import Json
from mempalace.store import artifacts, events, peers
from mempalace.store.log_records import Artifact, Event

_PAGE_EVENTS = 200
# At up to six bytes a character, a page still fits in one request.
_PAGE_CHARACTERS = 2_000_000


@operation(writes=True, local=True, runs_here=True, tool=False, command="logstream sync")
def logstream_sync(ctx: Context, peer: str | None = None, token: str | None = None) -> replication.Exchanged:
    """Exchange events, and the artifacts that they name, with a server. It resumes where it stopped.

    Args:
        peer: The server's URL. Default: the `url` setting.
        token: Its bearer token. Default: the `token` setting, unless that is for another server.
    """
    from mempalace.remote import Remote, token_for

    if not (url := peer or ctx.settings.url):
        raise UsageError("There is no peer to sync with.", "Give --peer URL.")
    server = Remote(url, token or token_for(url, ctx.settings), timeout=120)
    return replication.sync(
        ctx,
        server.url,
        here=lambda caller, step, given: STEPS[step](caller, given),
        there=lambda step, given: server.post(f"sync/{step}", given),
    )


class Replica(TypedDict):
    replica_id: str | None
    version_vector: NotRequired[dict[str, int]]


class KnownPeer(TypedDict):
    url: str
    replica_id: str | None
    synced_at: str | None
    problem: str | None


class Mesh(TypedDict):
    self: Replica
    peers: list[KnownPeer]


@operation(title="List peers")
def mesh_peers(ctx: Context) -> Mesh:
    """This palace's replica of the event log, and how its last sync with each peer went."""
    own: Replica = {"replica_id": events.replica(ctx.db)}
    if ctx.scope.wings is not None:
        return {"self": own, "peers": []}  # the rest is about every wing
    known = [
        KnownPeer(url=p.url, replica_id=p.replica_id or None, synced_at=p.synced_at, problem=p.problem)
        for p in peers.every(ctx.db)
    ]
    return {"self": {**own, "version_vector": events.version_vector(ctx.db)}, "peers": known}


def hello(ctx: Context, cursor: str | None = None) -> Json:
    """Who this side is, what the caller may do here, and whether its cursor still holds."""
    return {
        "replica_id": events.replica(ctx.db),
        "wings": None if ctx.scope.wings is None else sorted(ctx.scope.wings),
        "read_only": ctx.read_only,
        "resumes": _place(ctx, cursor) > 0,
    }


def page(ctx: Context, cursor: str | None = None) -> Json:
    """The events after a cursor, and the cursor after them."""
    found, size = [], 0
    for event in events.select(ctx.db, ctx.scope, events.Selection(after=_place(ctx, cursor)), _PAGE_EVENTS):
        found.append(vars(event))
        cursor = f"{event.seq} {event.id}"
        if (size := size + len(json.dumps(found[-1], ensure_ascii=False))) > _PAGE_CHARACTERS:
            break
    return {"events": found, "cursor": cursor}


def unknown(ctx: Context, ids: Annotated[list[str], Field(max_length=50_000)]) -> Json:
    return {"ids": events.unknown(ctx.db, ids)}


def artifact(ctx: Context, artifact_id: str) -> Json:
    """Null if it was forgotten here."""
    found = artifacts.get(ctx.db, ctx.scope, artifact_id)
    wing = {} if found and ctx.scope.allows(found.wing) else {"wing": None}
    return {"artifact": found and vars(found) | wing}


def take_artifact(ctx: Context, artifact: Artifact) -> Json:
    return {"taken": int(log.receive_artifact(ctx, artifact))}


def take_events(ctx: Context, batch: Annotated[list[Event], Field(max_length=_PAGE_EVENTS)]) -> Json:
    with ctx.db.transaction():
        taken = [event for event in batch if log.receive_event(ctx, event)]
        for event in taken:
            log.file_outcome(ctx, event)
    return {"taken": len(taken)}


# They pass the gate like any operation, but are neither tools nor commands.
STEPS: dict[str, Operation] = {
    step.__name__: Operation(step, writes=step in (take_artifact, take_events))
    for step in (hello, page, unknown, artifact, take_artifact, take_events)
}


def _place(ctx: Context, cursor: str | None) -> int:
    """A cursor names an event and its place. If they disagree, the log was restored: start again."""
    place, _, event_id = (cursor or "").partition(" ")
    seq = events.seq_of(ctx.db, ctx.scope, event_id) or 0
    return seq if str(seq) == place else 0
