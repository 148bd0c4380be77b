"""Making two event logs hold the same events. Every step is safe to repeat, so a sync can stop anywhere."""

import json
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NotRequired, TypedDict

from mempalace.context import Context
from mempalace.errors import PalaceError
from mempalace.records import Json, timestamp
from mempalace.store import peers
from mempalace.store.log_records import stream_wing

Side = Callable[[str, Json], Json]
"""Runs one of the steps in `ops/replication.py` on a palace."""


class Moved(TypedDict):
    events: int
    artifacts: int


class Exchanged(TypedDict):
    success: bool
    peer: str
    sent: Moved
    fetched: Moved
    hint: NotRequired[str]


def sync(ctx: Context, url: str, here: Callable[[Context, str, Json], Json], there: Side) -> Exchanged:
    peer = next((known for known in peers.every(ctx.db) if known.url == url), peers.Peer(url))
    sent, fetched = Moved(events=0, artifacts=0), Moved(events=0, artifacts=0)
    try:
        server = there("hello", {"cursor": peer.fetched})
        shared = replace(ctx, scope=ctx.scope.within(server["wings"]))
        view = json.dumps(None if shared.scope.wings is None else sorted(shared.scope.wings))
        is_same = (peer.replica_id, peer.view) == (server["replica_id"], view)
        if not is_same or (peer.fetched and not server["resumes"]):
            peer = peer._replace(replica_id=server["replica_id"], view=view, sent=None, fetched=None)
        local = partial(here, shared)
        # Sending comes first, so that the `fetched` cursor, which the server checks, covers what was sent.
        if not server["read_only"]:
            for cursor in _transfer(shared, local, there, peer.sent, sent):
                peers.save(ctx.db, peer := peer._replace(sent=cursor))
        for cursor in _transfer(shared, there, local, peer.fetched, fetched):
            peers.save(ctx.db, peer := peer._replace(fetched=cursor))
    except PalaceError as error:
        peers.save(ctx.db, peer._replace(problem=error.message))
        raise
    peers.save(ctx.db, peer._replace(synced_at=timestamp(), problem=None))
    report: Exchanged = {"success": True, "peer": url, "sent": sent, "fetched": fetched}
    if server["read_only"]:
        report["hint"] = "The token is read-only, so nothing was sent."
    return report


def _transfer(ctx: Context, source: Side, target: Side, cursor: str | None, moved: Moved) -> Iterator[str]:
    """Copy what the target lacks, a page at a time. Yields the cursor once a page has arrived."""
    while (page := source("page", {"cursor": cursor}))["events"]:
        offered = [event for event in page["events"] if ctx.scope.allows(stream_wing(event["stream"]))]
        ids = [one for event in offered for one in (event["id"], *event["artifact_ids"])]
        lacking = set(target("unknown", {"ids": ids})["ids"])
        batch = [event for event in offered if event["id"] in lacking]
        wings = {one: stream_wing(event["stream"]) for event in batch for one in event["artifact_ids"]}
        for artifact_id in sorted(lacking & wings.keys()):
            if artifact := source("artifact", {"artifact_id": artifact_id})["artifact"]:
                if not ctx.scope.allows(artifact["wing"]):
                    artifact["wing"] = wings[artifact_id]
                moved["artifacts"] += target("take_artifact", {"artifact": artifact})["taken"]
        if batch:
            moved["events"] += target("take_events", {"batch": batch})["taken"]
        cursor = page["cursor"]
        ctx.progress(moved["events"], 0, "Syncing events")
        yield page["cursor"]
