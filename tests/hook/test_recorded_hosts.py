"""Copilot CLI, OpenCode and OpenClaw, from one turn that each really wrote, shortened."""

import json
import shutil
import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import chats
import pytest
import zstandard

from mempalace import hosts
from mempalace.capture import drain as draining
from mempalace.capture.reports import inbox_summary
from mempalace.errors import PalaceError
from mempalace.hook.entry import respond
from mempalace.inbox import Inbox
from mempalace.ingest.source import Source
from mempalace.ingest.transcripts import exchanges_in

RECORDED = Path(__file__).parents[1] / "fixtures" / "hosts"
DATABASES = {
    "opencode": ".local/share/opencode/opencode.db",
    "openclaw": ".openclaw/agents/main/agent/openclaw-agent.sqlite",
}
PROMPT, REPLY = "The price check is failing. Fix it.", "The rate table had no entry for VAT, so I added one."
RECORD = """Tool: actions
$ python3 check_prices.py --strict (failed)
  > KeyError: 'vat_rate'
$ python3 check_prices.py --strict
Changed: rates.py"""
LAUNCH = hosts.Launch(["/bin/mempalace-light-mcp"], ["/bin/mempalace-hook"], ["/bin/mempalace"], {}, False)


@pytest.fixture(autouse=True)
def no_worker(monkeypatch):
    monkeypatch.setattr(Inbox, "wake_worker", lambda self: None)
    monkeypatch.setattr(draining, "SETTLE_SECONDS", 0)


def host(name):
    return next(found for found in hosts.known() if found.name == name)


def recorded(name):
    return [json.loads(line) for line in (RECORDED / f"{name}.jsonl").read_bytes().splitlines()]


def insert(db, table, **row):
    db.execute(f"CREATE TABLE IF NOT EXISTS {table} ({', '.join(row)})")
    values = [json.dumps(value) if isinstance(value, dict) else value for value in row.values()]
    db.execute(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", values)


@pytest.fixture
def running(home):
    """Gives a host's session, and its database, which stays open so that new rows are only in the log."""
    opened = []

    def start(name):
        if name == "copilot":
            path = f".copilot/session-state/{recorded(name)[0]['data']['sessionId']}/events.jsonl"
            chats.write(home, {path: chats.jsonl(recorded(name))})
            return home / path, None
        (home / DATABASES[name]).parent.mkdir(parents=True)
        opened.append(db := sqlite3.connect(home / DATABASES[name], isolation_level=None))
        db.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = OFF")
        for row in recorded(name):
            insert(db, **row)
        return host(name).sessions()[0], db

    yield start
    for db in opened:
        db.close()


def say(name, db, session, prompt):
    time.sleep(0.002)
    now = time.time_ns() // 1_000_000
    for at, (role, text) in enumerate((("user", prompt), ("assistant", "Done.")), now - 1):
        if name == "opencode":
            data = {"role": role, "time": {"created": at}}
            insert(db, "message", id=f"{at}{role}", session_id=session.name, time_created=at, data=data)
            insert(db, "part", id="prt_1", message_id=f"{at}{role}", data=chats.text_block(text))
        else:
            event = {"type": "message", "id": str(at), "message": {"role": role, "content": text}}
            packed = zstandard.compress(json.dumps(event).encode())
            insert(db, "transcript_events", session_id=session.name, seq=at, created_at=at, event_zstd=packed)
    time.sleep(0.002)


def fire(event, harness, **message):
    return respond(event, harness, json.dumps({"cwd": "/work/shop", **message}).encode())


def filed(palace):
    palace.drain_inbox()
    listed = (one for one in palace.list_drawers(limit=100)["drawers"] if one["room"] != "diary")
    return sorted(palace.get_drawer(one["drawer_id"])["content"] for one in listed)


def texts(path, rows):
    path.write_bytes(chats.jsonl(rows))
    return [exchange.text for exchange in exchanges_in(Source(path)) if exchange.text]


@pytest.mark.parametrize("name", ["copilot", "opencode", "openclaw"])
def test_a_turn_is_filed_with_its_actions_and_mining_adds_no_copy(name, running, palace):
    session, db = running(name)
    palace.hook_settings(actions=True)
    fire("stop", name, transcript_path=str(session))
    prompt = f'"{PROMPT}"' if name == "opencode" else PROMPT  # `opencode run` adds the quotes.
    assert filed(palace) == [f"User: {prompt}\n\nAssistant: {REPLY}\n\n{RECORD}"]
    (outline,) = palace.sessions(wing="shop")["sessions"]
    assert outline["host"] == name
    assert host(name).sessions() == [session]
    assert palace.mine(source=session.parent if db else session, mode="convos")["files"]["read"] == 1
    assert len(filed(palace)) == 1


@pytest.mark.parametrize("name", DATABASES)
def test_a_pause_holds_in_a_database_and_mining_sees_rows_that_are_only_in_its_log(name, running, palace):
    session, db = running(name)
    for prompt, switch in (("Private.", palace.pause_capture), ("Public.", palace.resume_capture)):
        fire("stop", name, transcript_path=str(session))
        switch()
        say(name, db, session, prompt)
    fire("stop", name, transcript_path=str(session))
    before = filed(palace)
    assert len(before) == 2
    assert "User: Public.\n\nAssistant: Done." in before
    palace.mine(source=session.parent, mode="convos")
    say(name, db, session, "Later.")
    palace.mine(source=session.parent, mode="convos")
    assert set(filed(palace)) - set(before) == {*chats.said([("Private.", "Done."), ("Later.", "Done.")])}


def test_a_damaged_or_foreign_database_is_named_as_such(running, palace, ctx, tmp_path):
    session, db = running("opencode")
    db.execute("UPDATE part SET data = '{'")
    fire("stop", "opencode", transcript_path=str(session))
    assert filed(palace) == []
    assert "a row is not JSON" in str(inbox_summary(ctx))
    with closing(sqlite3.connect(tmp_path / "shop.db")) as other:
        other.execute("CREATE TABLE prices (n)")
    with pytest.raises(PalaceError, match="lacks OpenCode's"):
        palace.mine(source=tmp_path / "shop.db", mode="convos")


def test_copilot_is_woken_once_and_files_once_through_any_hosts_hooks(running, palace, monkeypatch):
    transcript, _ = running("copilot")
    monkeypatch.setenv("COPILOT_CLI", "1")
    message = {"session_id": transcript.parent.name, "timestamp": "2026-12-27T13:44:46.172Z"}
    palace.hook_settings(silent_save=False)
    answers = [
        fire("stop", harness, **message, transcript_path=str(transcript))
        for _ in range(15)
        for harness in ("vscode", "copilot")
    ]
    assert [place for place, answer in enumerate(answers) if answer] == [29]
    assert filed(palace) == chats.said([(PROMPT, REPLY)])
    assert REPLY in fire("session-start", "vscode", **message, source="new")["additionalContext"]
    host("copilot").apply(LAUNCH)
    assert fire("session-start", "vscode", **message, source="new") == {}
    assert list(fire("session-start", "copilot", **message, source="new")) == ["additionalContext"]
    assert fire("session-start", "copilot", **message, parent_agent_id="other") == {}
    assert list(fire("session-start", "claude-code", session_id="from-its-shell")) == ["hookSpecificOutput"]

    # The end of a session names no transcript, and must not bring back a turn that was deleted.
    palace.delete_drawer(drawer_id=palace.list_drawers()["drawers"][0]["drawer_id"])
    fire("session-end", "copilot", **message, reason="complete")
    assert filed(palace) == []


def test_copilots_subagents_own_prompts_and_forked_rows_are_left_out(tmp_path):
    def row(kind, n, **data):
        return {"type": kind, "timestamp": chats.stamp(n), "data": data}

    rows = [
        row("session.start", 5, sessionId="a", startTime=chats.stamp(5)),
        row("user.message", 1, content="The parent's."),
        row("session.info", 5, infoType="fork"),
        row("user.message", 6, content="Look around."),
        row("user.message", 7, content="NOISE", source="skill-pdf"),
        row("user.message", 7, content="NOISE", isAutopilotContinuation=True),
        row("assistant.message", 8, content="NOISE") | {"agentId": "b"},
        row("session.task_complete", 9, summary="All seen."),
    ]
    assert texts(tmp_path / "events.jsonl", rows) == chats.said([("Look around.", "All seen.")])


@pytest.mark.parametrize(
    "stranger",
    [
        {"content": "NOISE", "__openclaw": {"senderIsOwner": False}},
        {"content": "NOISE", "provenance": {"kind": "inter_session"}},
        {"content": "[OpenClaw heartbeat poll]"},
        {
            "content": 'Conversation info (untrusted metadata):\n```json\n{"is_group_chat": true}\n```\n\nNOISE'
        },
    ],
)
def test_of_openclaw_only_the_owners_turns_are_read(stranger, tmp_path):
    envelope = 'Sender ⟦openclaw:ctx⟧\n```json\n{"name": "NOISE"}\n```\n\n[Sun 2026-12-27 13:45 UTC] '
    send = {"type": "toolCall", "name": "message", "arguments": {"action": "send", "message": "Booked."}}
    messages = [
        {"role": "user", "content": f"{envelope}Book a table."},
        {"role": "assistant", "content": [chats.text_block("[[reply_to_current]] At eight?"), send]},
        {"role": "assistant", "content": "NO_REPLY"},
        {"role": "user", **stranger},
        {"role": "assistant", "content": "NOISE"},
    ]
    header = {"type": "session", "id": "a", "timestamp": chats.stamp(0), "cwd": "/zoe/.openclaw/workspace"}
    path = tmp_path / "a.jsonl"
    rows = [header, *({"type": "message", "message": message} for message in messages)]
    assert texts(path, rows) == chats.said([("Book a table.", "At eight?\n\nBooked.")])
    assert next(exchanges_in(Source(path))).opening.conversation.project() is None


@pytest.mark.skipif(not shutil.which("node"), reason="needs Node")
def test_openclaws_plugin_wakes_only_its_owner_in_private(home):
    # In place of the hook, one that answers with the event that it was run for.
    echo = "import json, sys; print(json.dumps({'hookSpecificOutput': {'additionalContext': sys.argv[2]}}))"
    host("openclaw").apply(hosts.Launch(LAUNCH.server, [sys.executable, "-S", "-c", echo], [], {}, False))
    contexts = [
        {"sessionKey": "agent:main:main"},
        {"sessionKey": "agent:main:main", "channel": "telegram", "senderId": "1"},
        {"sessionKey": "agent:main:main", "channel": "telegram", "senderId": "2"},
        {"sessionKey": "agent:main:telegram:group:7", "channel": "telegram", "senderId": "1"},
        {"sessionKey": "agent:main:main", "trigger": "heartbeat"},
    ]
    script = f"""
        import plugin from "./index.js";
        const handlers = {{}}, config = {{ commands: {{ ownerAllowFrom: ["telegram:1"] }} }};
        const runtime = {{ state: {{ resolveStateDir: () => "." }} }};
        plugin.register({{ config, runtime, on: (name, handler) => (handlers[name] = handler) }});
        for (const context of {json.dumps(contexts)}) {{
          const answer = await handlers.before_prompt_build({{}}, {{ sessionId: "a", trigger: "user", ...context }});
          console.log(answer?.appendSystemContext);
        }}"""
    folder = home / ".openclaw" / "extensions" / "mempalace"
    printed = subprocess.check_output(["node", "--input-type=module", "-e", script], cwd=folder, text=True)
    assert printed.split() == ["session-start"] * 2 + ["undefined"] * 3
