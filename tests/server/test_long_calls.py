"""Calls that take long: progress, the hosts' time-out, and cancelling."""

import json
import threading
from contextlib import asynccontextmanager
from dataclasses import replace

import anyio
import chats
import httpx2
import pytest
from support import DEADLINE, Refused
from team_support import OWNER, over_http, serving

from mempalace.background import Patience, patience
from mempalace.events import waiting
from mempalace.ops.registry import operations
from mempalace.remote import Remote
from mempalace.server import watching
from mempalace.store import erasure


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(watching, "_LOOK_SECONDS", 0.01)
    monkeypatch.setattr(watching, "_SILENCE_SECONDS", 0.02)


@pytest.fixture
def reach(ctx, connect):
    @asynccontextmanager
    async def reached(way):
        if way == "direct":
            async with connect() as host:
                yield host
            return
        with serving(ctx) as url:
            bridge = replace(ctx, url=url, settings=ctx.settings.model_copy(update={"token": OWNER}))
            async with connect(bridge) if way == "bridge" else over_http(url, mode=way) as host:
                yield host

    return reached


def stopped_after(reports, ctx, name, **arguments):
    """Run an operation whose caller gives up at its so-manyth report of progress."""
    caller, heard = Patience(), []

    def listen(*position):
        heard.append(position)
        if len(heard) == reports:
            caller.end()

    entered = patience.set(caller)
    try:
        return operations()[name](replace(ctx, progress=listen), arguments)
    finally:
        patience.reset(entered)


@pytest.mark.parametrize("way", ["direct", "legacy", "auto", "bridge"])
async def test_a_wait_reports_rising_progress_and_stops_when_cancelled(reach, way, monkeypatch):
    heard, began, ended, wait = [], threading.Event(), threading.Event(), waiting.wait

    def watched_wait(*arguments):
        began.set()
        found = wait(*arguments)
        ended.set()
        return found

    async def listen(progress, total, message):
        heard.append(progress)
        if len(heard) >= 3 and began.is_set():
            call.cancel()

    monkeypatch.setattr(waiting, "wait", watched_wait)
    async with reach(way) as host:
        with anyio.move_on_after(DEADLINE) as call:
            await host.client.call_tool(
                "mempalace_event_wait", {"timeout_ms": 300_000}, progress_callback=listen
            )
        assert await anyio.to_thread.run_sync(ended.wait, 20)
        assert (await host.call("event_list"))["events"] == []
    assert len(heard) >= 3 and heard == sorted(set(heard))


def test_a_cancellation_over_http_stops_only_its_senders_call(ctx, palace, monkeypatch):
    began, wait, replies = threading.Event(), waiting.wait, []
    monkeypatch.setattr(waiting, "wait", lambda *arguments: began.set() or wait(*arguments))
    cancel = {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}}
    with serving(ctx) as url, httpx2.Client(verify=False) as http:

        def cancel_as(token):
            headers = {"Authorization": f"Bearer {token}", "Accept": "application/json"}
            assert http.post(f"{url}/mcp", json=cancel, headers=headers).status_code == 202

        waiter = threading.Thread(target=lambda: replies.append(Remote(url, OWNER).call("event_wait", {})))
        waiter.start()
        assert began.wait(DEADLINE)
        cancel_as(palace.token_create("ana")["token"])
        waiter.join(0.3)
        assert not replies
        cancel_as(OWNER)
        waiter.join(20)
        assert replies[0]["timed_out"]


async def test_a_host_gets_an_unfinished_mine_in_time_and_a_patient_caller_all(
    connect, tmp_path, monkeypatch
):
    monkeypatch.setattr(watching, "_WORK_SECONDS", 0)
    chats.write(notes := tmp_path / "notes", {"a.md": "One.", "b.md": "Two."})
    async with connect() as host:
        mined = await host.call("mine", source=str(notes))
        assert not mined["finished"] and "after 0 of 2 files" in mined["output"]
        patient = await host.client.call_tool(
            "mempalace_mine", {"source": str(notes)}, meta={"mempalace/patient": True}
        )
        assert json.loads(patient.content[0].text)["drawers"]["added"] == 2
        with pytest.raises(Refused, match="Nothing was erased"):
            await host.call("forget", query="One", dry_run=False)
        assert not (await host.call("sync"))["finished"]


async def test_a_wait_lasts_as_long_as_its_caller_asked(connect, palace, monkeypatch):
    monkeypatch.setattr(watching, "_WORK_SECONDS", 0)
    event = {"type": "note", "stream": "project/shop", "room": "chat", "from_agent": "ana"}
    threading.Timer(0.3, palace.event_append, kwargs=event).start()
    async with connect() as host:
        assert (await host.call("event_wait", timeout_ms=100_000))["count"] == 1


async def test_a_step_that_cannot_stop_is_answered_for_and_finished(connect, palace, monkeypatch):
    palace.add_drawer("The van is blue.", wing="shop")
    answered, finished, finish = threading.Event(), threading.Event(), erasure.finish

    def slow_finish(db):
        patience.get().until = 0
        answered.wait(DEADLINE)
        finish(db)
        finished.set()

    monkeypatch.setattr(erasure, "finish", slow_finish)
    async with connect() as host:
        with pytest.raises(Refused, match=r"outcome is unknown.*Removing traces"):
            await host.call("forget", query="van", dry_run=False)
        answered.set()
        assert await anyio.to_thread.run_sync(finished.wait, DEADLINE)
    assert not palace.list_drawers()["drawers"]


def test_a_mine_that_is_stopped_each_time_goes_on_inside_a_file_and_loses_nothing(ctx, palace, tmp_path):
    turns = [(f"Question {number}", "Answer") for number in range(250)]
    chats.write(folder := tmp_path / "chats", {"a.jsonl": chats.cursor(turns)})
    runs = [stopped_after(2, ctx, "mine", source=folder, mode="convos") for _ in range(3)]
    assert [run["drawers"]["added"] for run in runs] == [100, 99, 51]
    assert [run["finished"] for run in runs] == [False, False, True]
    assert palace.mine(folder, mode="convos")["files"]["unchanged"] == 1


def test_a_file_that_changes_after_a_stop_is_read_from_its_start(ctx, palace, tmp_path):
    turns = [(f"Question {number}", "Answer") for number in range(120)]
    chats.write(folder := tmp_path / "chats", {"a.jsonl": chats.cursor(turns)})
    stopped_after(2, ctx, "mine", source=folder, mode="convos")
    chats.write(folder, {"a.jsonl": chats.cursor([("A new opening", "Answer"), *turns])})
    assert sum(palace.mine(folder, mode="convos")["drawers"].values()) == 121


def test_a_sync_that_is_stopped_counts_what_it_did(ctx, palace, tmp_path):
    chats.write(notes := tmp_path / "notes", {"a.md": "One.", "b.md": "Two.", "c.md": "Three."})
    palace.mine(notes)
    for name in "ab":
        (notes / f"{name}.md").unlink()
    stopped = stopped_after(1, ctx, "sync", apply=True)
    assert (stopped["finished"], stopped["scanned"]) == (False, 1) and "after 1 of 3 files" in stopped["hint"]
    assert stopped["removed_drawers"] + palace.sync(apply=True)["removed_drawers"] == 2
