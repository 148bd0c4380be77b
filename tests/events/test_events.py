import hashlib
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import DEADLINE, ServerProcess

from mempalace import Palace
from mempalace.errors import NotFoundError, PalaceError, UsageError
from mempalace.events import waiting
from mempalace.store import events

SECRET = "ghp_" + "Zq7" * 12
PATCH = "--- a/x\r\n+++ b/x\r\n@@ -1 +1 @@\r\n-é\r\n+\x00ü\r\n"


def note(palace, body="", **fields):
    usual = {"type": "note", "stream": "project/shop", "room": "chat", "from_agent": "ana"}
    return palace.event_append(**usual | fields, body=body)["event"]


def bodies(palace, **filters):
    return [event["body"] for event in palace.event_list(**filters)["events"]]


def test_order_and_cursors(palace):
    first, _, third = (note(palace, body) for body in "abc")
    assert bodies(palace) == ["c", "b", "a"]
    assert bodies(palace, order="ASC", limit=2) == ["a", "b"]
    assert bodies(palace, since_event_id=first["id"]) == ["b", "c"]
    assert bodies(palace, before_event_id=third["id"]) == ["b", "a"]
    assert (bodies(palace, since_created_at="yesterday"), bodies(palace, since_created_at="2999-01-01")) == (
        ["c", "b", "a"],
        [],
    )
    assert palace.event_list(limit=1)["events"] == [third]
    assert first["hlc"] < third["hlc"]
    with pytest.raises(NotFoundError):
        palace.event_list(since_event_id="evt_unknown")


def test_filters(palace, cli):
    note(palace, "for bo", to_agent="bo", stream="project/Shop-API")
    note(palace, "for all", to_agent="*", from_agent="cy", status="Blocked")
    note(palace, "for nobody", type="Build.Done")
    assert bodies(palace, to_agent="bo") == ["for all", "for bo"]
    assert bodies(palace, stream="project/shop api") == ["for bo"]
    assert bodies(palace, type="build.done") == ["for nobody"]
    assert bodies(palace, writer="cy") == bodies(palace, status="blocked") == ["for all"]
    assert len(bodies(palace, from_agent="cy")) == 3  # a reader's own name, as in 3.x
    assert cli("logstream", "list", "--from-agent", "cy", "--json").json["count"] == 1


def test_a_preview_says_what_it_cut(palace):
    note(palace, "x" * 300)
    (event,) = palace.event_list(preview=True)["events"]
    assert (len(event["body"]), event["body_truncated"], event["body_length"]) == (200, True, 300)


def test_an_ack_answers_the_author(palace):
    asked = note(palace, correlation_id="c1", topic="release")
    ack = palace.event_ack(asked["id"], from_agent="bo")["event"]
    assert [ack[key] for key in ("type", "to_agent", "correlation_id", "topic", "metadata")] == [
        *("event.ack", "ana", "c1", "release"),
        {"ack_of": asked["id"]},
    ]


@pytest.mark.parametrize(
    "wrong",
    [
        {"type": "two words"},
        {"status": "nearly"},
        {"room": "two\nlines"},
        {"body": "é" * 2**17 + "x"},
        {"metadata": {"log": "x" * 2**16}},
        {"metadata": {"ratio": float("nan")}},
        {"artifact_ids": ["art_unknown"]},
    ],
)
def test_a_bad_event_is_refused_whole(palace, wrong):
    with pytest.raises(PalaceError):
        note(palace, **wrong)
    assert bodies(palace) == []


def test_secrets_are_masked_in_events_and_refused_in_artifacts(palace, ctx):
    metadata = {"env": [f"use {SECRET}"], "db": {"password": "hunter2!x"}, "quote": '"kept"', SECRET: "x"}
    event = note(palace, f"Push with {SECRET}.", topic=SECRET, metadata=metadata)
    assert event["body"] == "Push with [masked:github-token]."
    assert (event["metadata"]["db"], event["metadata"]["quote"]) == (
        {"password": "[masked:password]"},
        '"kept"',
    )
    assert palace.task_create(project="shop", from_agent="ana", goal=SECRET, done="Rotated.")["masked"]
    with pytest.raises(UsageError, match="secret"):
        palace.patch_submit(content=f"+key = {SECRET}\n", from_agent="bo", stream="project/shop")
    stored = b"".join(file.read_bytes() for file in ctx.settings.palace.glob("palace.*")).lower()
    assert SECRET[4:20].lower().encode() not in stored and b"hunter2" not in stored


def test_an_artifact_comes_back_to_the_byte(palace, cli, tmp_path):
    submitted = palace.patch_submit(content=PATCH, from_agent="bo", stream="project/shop")
    artifact, event = submitted["artifact"], submitted["event"]
    assert artifact["sha256"] == hashlib.sha256(PATCH.encode()).hexdigest()
    assert (event["type"], event["status"], event["artifact_ids"]) == (
        "patch.ready",
        "ready",
        [artifact["id"]],
    )
    cli("artifact", "get", artifact["id"], "--out", tmp_path / "fix.patch")
    assert (tmp_path / "fix.patch").read_bytes() == PATCH.encode()
    assert [write["target"] for write in palace.list_writes()["writes"]] == [event["id"], artifact["id"]]
    with pytest.raises(UsageError, match="limit"):
        palace.artifact_put(kind="log", content="x" * (2**22 + 1), created_by="bo")


def test_a_file_is_stored_as_saved(cli, tmp_path):
    (tmp_path / "fix.patch").write_bytes(PATCH.encode())
    put = cli(
        "artifact", "put", "--kind", "patch", "--created-by", "bo", "--file", tmp_path / "fix.patch", "--json"
    )
    assert put.json["artifact"]["sha256"] == hashlib.sha256(PATCH.encode()).hexdigest()


def test_a_refused_patch_leaves_no_artifact(palace):
    with pytest.raises(UsageError):
        palace.patch_submit(content=PATCH, from_agent="bo", stream="project/shop", body="x" * 2**19)
    assert palace.list_writes()["writes"] == []


def test_an_artifact_is_seen_through_the_events_that_name_it(palace):
    artifact_id = palace.artifact_put(kind="log", content="Built.", created_by="ci", wing="vault")[
        "artifact"
    ]["id"]
    with Palace(wings=["shop"]) as limited:
        with pytest.raises(NotFoundError):
            limited.artifact_get(artifact_id)
        with pytest.raises(NotFoundError):
            note(limited, artifact_ids=[artifact_id])
        note(palace, artifact_ids=[artifact_id])
        shared = limited.artifact_get(artifact_id)
        assert shared["artifact"]["content"] == "Built." and "vault" not in json.dumps(shared)
        with pytest.raises(PalaceError, match="project/shop"):
            note(limited, stream="general")


def test_a_forgotten_event_still_serves_as_a_cursor(palace, ctx):
    first, _ = note(palace, "a"), note(palace, "b")
    assert events.erase(ctx.db, [first["id"]]) == 1
    assert bodies(palace) == bodies(palace, since_event_id=first["id"]) == ["b"]


def test_a_wait_returns_old_matches_times_out_and_ends_with_the_process(palace, ctx):
    assert palace.event_wait(timeout_ms=0) == {"timed_out": True, "events": [], "count": 0}
    old = note(palace)
    assert palace.event_wait()["events"] == [old]
    with ThreadPoolExecutor() as pool:
        waited = pool.submit(palace.event_wait, since_event_id=old["id"], timeout_ms=300_000)
        ctx.resources.closing.set()
        assert waited.result(DEADLINE)["timed_out"]


def test_waits_are_limited_in_number(palace, monkeypatch):
    monkeypatch.setattr(waiting, "_waits", threading.BoundedSemaphore(0))
    with pytest.raises(PalaceError, match="already waiting"):
        palace.event_wait()


def test_a_wait_over_stdio_holds_up_neither_a_ping_nor_the_exit(palace):
    with ServerProcess() as server:
        call = {"name": "mempalace_event_wait", "arguments": {"timeout_ms": 300_000}}
        server.send(json.dumps({"jsonrpc": "2.0", "id": "wait", "method": "tools/call", "params": call}))
        assert server.request("ping") == {}
        assert server.call("event_wait", timeout_ms=200)["timed_out"]
        assert server.close() == 0


def test_watch_skips_its_own_events_and_resumes(palace, cli, tmp_path):
    watch = ("logstream", "watch", "--agent", "bo", "--state-file", tmp_path / "place", "--idle-exit-ms", 150)
    note(palace, "old", to_agent="bo")
    assert cli(*watch).code == 2
    note(palace, "own", to_agent="*", from_agent="bo")
    note(palace, "for cy", to_agent="cy")
    note(palace, "new", to_agent="*")
    assert cli(*watch, "--json").json["body"] == "new"
    assert cli(*watch).code == 2
    note(palace, "built", to_agent="bo", type="Build.Done", status="Ready")
    assert cli(*watch, "--type", "Build.Done", "--status", "Ready", "--json").json["body"] == "built"


def test_a_terminal_shows_events_as_text(palace, cli):
    note(palace, "\x1b[2J[bold]hello")
    shown = cli("logstream", "list").out
    assert "[bold]hello" in shown and "\x1b" not in shown


def test_half_a_character_is_replaced_as_in_any_other_argument(palace):
    note = {"type": "note", "stream": "s", "room": "chat", "from_agent": "ana"}
    palace.event_append(**note, body="a\ud800", metadata={"text": "b\ud800"})
    [event] = palace.event_list()["events"]
    assert (event["body"], event["metadata"]) == ("a\ufffd", {"text": "b\ufffd"})
