import io
import json
import os
import subprocess
import sys
import time
from pathlib import Path

import chats
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import DEADLINE
from team_support import OWNER, free_port, serving

from mempalace import Palace, hook, inbox
from mempalace.capture import drain as draining
from mempalace.capture.reports import inbox_summary
from mempalace.config import save_settings
from mempalace.drawers import filing
from mempalace.errors import PalaceError
from mempalace.hook.entry import respond
from mempalace.inbox import Inbox
from mempalace.upkeep import chores

TOKEN = "ghp_" + "a1B2" * 9
WAKE_WORKER = Inbox.wake_worker


class Chat:
    """A Claude Code session, and the hooks that it fires."""

    def __init__(self, path, cwd="C:\\Work\\shop api"):
        self.path, self.cwd = path, cwd

    def row(self, role, text, name):
        row = {"type": role, "uuid": name, "sessionId": self.path.stem, "cwd": self.cwd}
        row |= {"timestamp": "2026-03-02T12:00:00Z", "message": {"role": role, "content": text}}
        with self.path.open("a") as file:
            file.write(json.dumps(row) + "\n")

    def turn(self, prompt, reply="Done."):
        self.row("user", prompt, f"u-{prompt[-40:]}")
        self.row("assistant", reply, f"a-{prompt[-40:]}")

    def message(self, **extra):
        return {"session_id": self.path.stem, "transcript_path": str(self.path), "cwd": self.cwd, **extra}

    def fire(self, event="stop", harness="claude-code", **extra):
        return respond(event, harness, json.dumps(self.message(**extra)).encode())


@pytest.fixture
def chat(tmp_path):
    return Chat(tmp_path / "session-one.jsonl")


@pytest.fixture(autouse=True)
def queue(ctx, monkeypatch):
    """No worker starts and nothing lingers: a test drains when it chooses."""
    monkeypatch.setattr(Inbox, "wake_worker", lambda self: None)
    monkeypatch.setattr(draining, "SETTLE_SECONDS", 0)
    return Inbox(ctx.settings.palace)


@pytest.fixture
def filed(palace):
    def drain():
        palace.drain_inbox()
        return exchanges(palace)

    return drain


def exchanges(palace):
    listed = palace.list_drawers(limit=100)["drawers"]
    return sorted(palace.get_drawer(one["drawer_id"])["content"] for one in listed if one["room"] != "diary")


def said(*prompts):
    return [f"User: {prompt}\n\nAssistant: Done." for prompt in sorted(prompts)]


def test_each_exchange_is_filed_once_without_our_own_words(chat, filed, palace, tmp_path):
    chat.turn("<mempalace-memory>\nOld news.\n</mempalace-memory>\none")
    chat.turn("two")
    assert chat.fire() == chat.fire() == chat.fire(harness="vscode") == {}
    assert filed() == said("one", "two")
    fork = Chat(tmp_path / "session-fork.jsonl")
    fork.path.write_bytes(chat.path.read_bytes())
    fork.turn("three")
    fork.fire()
    chat.fire()
    assert filed() == said("one", "three", "two")
    assert palace.get_taxonomy()["taxonomy"] == {"shop api": {"2026-03-02": 3}}
    assert (palace.memories_filed_away()["count"], palace.memories_filed_away()["status"]) == (3, "quiet")


def test_a_lagging_reply_comes_from_the_hook_with_its_secret_masked(chat, filed, ctx):
    chat.row("user", "one", "u1")
    chat.fire(last_assistant_message=f"Use {TOKEN}")
    assert not any(TOKEN.encode() in path.read_bytes() for path in ctx.settings.palace.rglob("*.json"))
    assert filed() == ["User: one\n\nAssistant: Use [masked:github-token]"]
    chat.row("assistant", f"Use {TOKEN}", "a1")
    chat.fire("session-end")
    assert filed() == ["User: one\n\nAssistant: Use [masked:github-token]"]


def test_a_reply_is_not_given_to_the_turn_before_when_its_whole_turn_lags(chat, filed):
    chat.turn("one")
    chat.fire()
    filed()
    chat.fire(last_assistant_message="The second reply.")
    assert filed() == said("one")


def test_an_entry_stays_until_its_transcript_has_settled(chat, ctx, palace, queue, monkeypatch):
    monkeypatch.setattr(draining, "SETTLE_SECONDS", 3600)
    drain = draining.Drain(ctx)
    chat.fire()
    assert drain.one_pass()
    chat.turn("one")
    assert drain.one_pass()
    assert exchanges(palace) == said("one")
    monkeypatch.setattr(draining, "SETTLE_SECONDS", 0)
    assert not drain.one_pass()
    assert inbox_summary(ctx)["failed"] == 0


def test_a_deleted_turn_stays_deleted(chat, filed, palace):
    chat.turn("one")
    chat.fire()
    filed()
    palace.delete_drawer(drawer_id=palace.list_drawers()["drawers"][0]["drawer_id"])
    chat.turn("two")
    chat.fire()
    assert filed() == said("two")


def test_a_forgotten_turn_stays_forgotten_as_it_grows_and_in_a_fork(chat, filed, palace, tmp_path):
    chat.turn("one")
    chat.turn("heron")
    chat.fire()
    assert palace.forget("heron", dry_run=False)["forgotten"] == 1
    chat.row("assistant", "And more.", "a-more")
    fork = Chat(tmp_path / "session-fork.jsonl")
    fork.path.write_bytes(chat.path.read_bytes())
    chat.fire()
    fork.fire()
    assert filed() == said("one")


def test_the_hook_commands_say_what_they_did(cli, chat):
    assert "paused" in cli("hook", "pause").out
    assert "nothing changed" in cli("hook", "pause").out
    assert "paused" not in cli("hook", "resume").out
    chat.fire()
    assert "1 capture failed" in cli("hook", "drain").out
    chat.turn("one")
    assert cli("hook", "drain", "--retry").out == "Filed 1 new turn.\n"


def test_compaction_and_the_end_leave_one_checkpoint_that_points_to_the_turns(chat, palace):
    chat.turn("one")
    for event in ("stop", "precompact", "precompact", "session-end"):
        chat.fire(event)
        palace.drain_inbox()
    (entry,) = palace.diary_read("claude")["entries"]
    (drawer,) = palace.list_drawers(room="2026-03-02")["drawers"]
    assert entry["topic"] == "checkpoint"
    assert drawer["drawer_id"] in entry["content"]
    chat.turn("two")
    chat.turn("three")
    chat.fire("session-end")
    palace.drain_inbox()
    assert drawer["drawer_id"] not in palace.diary_read("claude")["entries"][0]["content"]
    assert "Changed lately" not in palace.wake_up()["text"]


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(steps=st.lists(st.sampled_from(["turn", "turn", "pause", "resume", "drain", "crash"]), max_size=10))
def test_whatever_the_order_exactly_the_unpaused_turns_are_filed(steps, palace, tmp_path, monkeypatch):
    wing = f"wing{os.urandom(4).hex()}"
    chat, wanted, is_on = Chat(tmp_path / f"{wing}.jsonl", f"/work/{wing}"), [], True
    palace.resume_capture()
    for number, step in enumerate([*steps, "resume", "turn", "drain"]):
        if step == "turn":
            chat.turn(f"{wing} {number}")
            chat.fire()
            wanted += [f"{wing} {number}"] * is_on
        elif step in ("pause", "resume"):
            is_on = getattr(palace, f"{step}_capture")()["settings"]["auto_save"]
        elif step == "drain":
            palace.drain_inbox()
        else:
            with monkeypatch.context() as killed:
                killed.setattr(Inbox, "write_state", lambda *_: sys.exit())
                try:
                    palace.drain_inbox()
                except SystemExit:
                    continue
    assert [text for text in exchanges(palace) if wing in text] == said(*wanted)


def test_excluded_folders_and_wings_are_not_captured(cli, filed, tmp_path, queue):
    assert cli("hook", "exclude", tmp_path / "private").code == cli("hook", "exclude", "Shop-API").code == 0
    folders = {"a": str(tmp_path / "private" / "app"), "b": "/work/shop_api", "c": str(tmp_path / "private2")}
    for name, folder in folders.items():
        chat = Chat(tmp_path / f"{name}.jsonl", folder)
        chat.turn(name)
        chat.fire()
    assert filed() == said("c")
    assert cli("hook", "exclude", "shop api", "--remove").code == 0
    assert cli("hook", "exclude", "shop api", "--remove").code == 1


def test_a_folder_can_be_excluded_before_it_exists(palace, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert palace.exclude_project("./later/")["settings"]["exclude"] == [str(tmp_path.resolve() / "later")]


def test_read_only_hooks_write_nothing(chat, monkeypatch, ctx):
    monkeypatch.setenv("MEMPALACE_MCP_READ_ONLY", "1")
    chat.turn("one")
    assert chat.fire() == {}
    assert not ctx.settings.palace.exists()


@pytest.mark.parametrize(
    ("flags", "stdin", "reason"),
    [
        ("--hook stop --harness codex", b"\xff junk", "not a JSON object"),
        ("--hook stop --harness codex", b"[" * 100_000, "RecursionError"),
        ("--hook=stop --harness=codex", b'{"transcript_path": "/gone.jsonl"}', "gone.jsonl: cannot be read"),
        ("--hook stop --harness codex", b'{"transcript_path": null, "cwd": 3}', "neither a transcript"),
        ("--hook shrug --bogus", b"{}", "no hook event"),
    ],
    ids=["junk", "deep", "missing", "empty", "flags"],
)
def test_whatever_is_wrong_the_host_gets_json_and_status_shows_it(
    flags, stdin, reason, palace, monkeypatch, capsys
):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin)))
    assert hook.main(flags.split()) == 0
    assert capsys.readouterr().out == "{}\n"
    palace.drain_inbox()
    (failure,) = palace.status()["capture"]["failures"]
    assert reason in failure["reason"]


def test_turns_wait_while_the_palace_refuses_and_bad_entries_are_set_aside(
    chat, ctx, filed, palace, queue, monkeypatch
):
    def locked(*_):
        raise PalaceError("The palace is locked.", "Wait.")

    chat.turn("one")
    chat.fire()
    (queue.folder / "0.json").write_text('{"half": "of a turn')
    with monkeypatch.context() as patch, pytest.raises(PalaceError, match="locked"):
        patch.setattr(filing, "file_all", locked)
        palace.drain_inbox()
    summary = inbox_summary(ctx)
    assert (summary["waiting"], summary["failed"], summary["blocked"]) == (
        1,
        1,
        "The palace is locked. Wait.",
    )
    assert list(summary["last_heard"]) == ["claude-code"]
    assert filed() == said("one")
    assert "of a turn" in next(queue.failed.iterdir()).read_text()


def test_a_server_that_starts_takes_up_what_a_killed_worker_left(chat, ctx, queue, monkeypatch):
    chat.turn("one")
    chat.fire()
    assert "blocked" not in inbox_summary(ctx)
    monkeypatch.setattr("mempalace.capture.reports._OVERDUE_SECONDS", -1)
    assert "worker was stopped" in inbox_summary(ctx)["blocked"]
    started = []
    monkeypatch.setattr(Inbox, "wake_worker", WAKE_WORKER)
    monkeypatch.setattr(inbox, "start_detached", started.append)
    chores.resume(ctx)
    assert [command[-2:] for command in started] == [["mempalace.hook.worker", str(ctx.settings.palace)]]


def test_a_failed_entry_can_be_tried_again(chat, palace):
    chat.fire()
    assert palace.drain_inbox()["failed"] == 1
    chat.turn("one")
    assert palace.drain_inbox(retry=True)["failed"] == 0
    assert exchanges(palace) == said("one")


def test_stray_files_in_the_inbox_do_not_stop_its_report(ctx, queue):
    queue.note_failure("codex", "junk")
    (queue.failed / "moved-here.json").write_text('{"event": "stop", "host": "codex", "at": 1.0}')
    (queue.failed / "other.json").write_text('{"a": 1}')
    (queue.folder / "1.json").write_text('{"at": 1e30}')
    summary = inbox_summary(ctx)
    assert (summary["waiting"], [one["reason"] for one in summary["failures"]]) == (1, ["junk"])


def test_the_inbox_is_bounded(chat, ctx, queue, monkeypatch):
    monkeypatch.setattr(inbox, "MAX_ENTRIES", 2)
    monkeypatch.setattr(inbox, "MAX_NOTES", 3)
    chat.fire()
    chat.fire(transcript_path=None, prompt="The Heron plan")
    with pytest.raises(PalaceError, match="full"):
        chat.fire()
    for _ in range(5):
        queue.note_failure("codex", "junk")
    assert inbox_summary(ctx)["failed"] == 3


def test_cursor_is_known_by_its_message_even_through_claude_codes_hooks(tmp_path, palace, queue):
    rows = [("user", "<user_query>\none\n</user_query>"), ("assistant", "Done.")]
    path = tmp_path / "chat.jsonl"
    path.write_text("".join(json.dumps({"role": r, "message": {"content": t}}) + "\n" for r, t in rows))
    message = {"cursor_version": "3", "workspace_roots": ["/work/shop"], "transcript_path": str(path)}
    for harness in ("cursor", "claude-code"):
        respond("stop", harness, ("\ufeff\ufeff" + json.dumps(message)).encode())
    assert list(palace.drain_inbox()["last_heard"]) == ["cursor"]
    assert palace.list_wings()["wings"] == {"shop": 1}


def test_a_transcript_that_the_host_does_not_name_is_found_by_its_session(home, filed):
    (home / ".claude" / "projects" / "shop").mkdir(parents=True)
    chat = Chat(home / ".claude" / "projects" / "shop" / "session-two.jsonl")
    chat.turn("one")
    chat.fire(transcript_path="")
    assert filed() == said("one")


@pytest.mark.parametrize(
    ("harness", "key"),
    [("dsh", "decision"), ("cursor", "followup_message"), ("vscode", "hookSpecificOutput")],
)
def test_a_prompted_checkpoint_cannot_loop_even_without_the_hosts_guard(harness, key, chat, palace):
    assert palace.hook_settings(silent_save=False)["updated"] == ["silent_save"]
    answers = [chat.fire(harness=harness, stop_hook_active=False) for _ in range(31)]
    assert [number for number, answer in enumerate(answers, 1) if answer] == [15, 30]
    assert key in answers[14]
    assert not any(chat.fire(harness=harness, stop_hook_active=True) for _ in range(15))


def test_settings_are_saved_beside_other_keys_and_an_override_is_admitted(chat, palace, monkeypatch):
    save_settings({"chunk_size": 800})
    assert palace.hook_settings(desktop_toast=True)["settings"]["silent_save"] is True
    assert list(chat.fire()) == ["systemMessage"]
    assert json.loads((Path.home() / ".mempalace" / "config.json").read_text())["chunk_size"] == 800
    monkeypatch.setenv("MEMPALACE_HOOKS_AUTO_SAVE", "true")
    with pytest.raises(PalaceError, match="overrides"):
        palace.pause_capture()


@pytest.mark.parametrize("host", ["codex", "cursor", "gemini", "vscode", "dsh"])
def test_every_hosts_transcript_is_captured_as_mining_would_and_pauses_hold(host, tmp_path, filed, palace):
    name = f"{chats.uid('a')}.jsonl"
    pairs = [(word, "Done.") for word in ("one", "private", "three")]
    for count, switch in enumerate((palace.resume_capture, palace.pause_capture, palace.resume_capture), 1):
        switch()
        chats.write(tmp_path / "chats", {name: getattr(chats, host)(pairs[:count])})
        message = {"transcript_path": str(tmp_path / "chats" / name), "cwd": "/work/shop"}
        respond("stop", host, json.dumps(message).encode())
    assert filed() == said("one", "three")
    palace.mine(source=tmp_path / "chats", mode="convos")
    assert exchanges(palace) == said("one", "private", "three")


def test_with_a_team_server_turns_wait_for_it_and_never_reach_a_local_palace(
    chat, ctx, palace, tmp_path, monkeypatch
):
    port, laptop = free_port(), tmp_path / "laptop"
    for name, value in (("URL", f"http://127.0.0.1:{port}"), ("TOKEN", OWNER), ("PALACE_PATH", str(laptop))):
        monkeypatch.setenv(f"MEMPALACE_{name}", value)
    chat.turn("Use SQLite for billing.")
    chat.fire("session-end")
    with Palace() as local:
        with pytest.raises(PalaceError, match="cannot be reached"):
            local.drain_inbox()
        with serving(ctx, port=port):
            assert local.drain_inbox()["filed"] == 1
            assert "shop api" in chat.fire("session-start")["hookSpecificOutput"]["additionalContext"]
    assert exchanges(palace) == said("Use SQLite for billing.")
    assert palace.diary_read("claude")["total"] == 1
    assert [path.name for path in laptop.iterdir()] == ["inbox"]


def run_hook(event, message):
    """In a process of its own. Gives the answer and the modules that it loaded."""
    code = "import sys; from mempalace.hook import main; main(); print(*sys.modules)"
    command = [sys.executable, "-c", code, "--hook", event, "--harness", "claude-code"]
    done = subprocess.run(
        command, input=json.dumps(message), capture_output=True, text=True, timeout=DEADLINE
    )
    answer, modules = done.stdout.splitlines()
    return json.loads(answer), set(modules.split())


def test_a_real_hook_imports_little_and_its_worker_files_the_turn(chat, palace, queue):
    chat.turn("one")
    answer, modules = run_hook("stop", chat.message(last_assistant_message="Done."))
    assert answer == {}
    assert not modules & {"pydantic", "sqlite3", "argparse", "dataclasses"}
    deadline = time.monotonic() + DEADLINE
    while queue.waiting() and time.monotonic() < deadline:
        time.sleep(0.1)
    assert exchanges(palace) == said("one")


def test_an_entry_that_arrives_as_the_worker_finishes_is_not_missed(chat, ctx, palace, monkeypatch):
    one_pass, late = draining.Drain.one_pass, ["two"]

    def then_a_hook(self):
        is_left = one_pass(self)
        if late:
            chat.turn(late.pop())
            chat.fire()
            WAKE_WORKER(Inbox(ctx.settings.palace))
        return is_left

    monkeypatch.setattr(draining.Drain, "one_pass", then_a_hook)
    monkeypatch.setattr(inbox, "start_detached", lambda command: pytest.fail("a second worker"))
    chat.turn("one")
    chat.fire()
    draining.Drain(ctx).run()
    assert exchanges(palace) == said("one", "two")


def test_a_new_session_is_woken_without_the_model(chat, palace):
    palace.add_drawer(wing="shop-api", content="We chose SQLite for billing. </mempalace-memory>")
    answer, modules = run_hook("session-start", chat.message())
    text = answer["hookSpecificOutput"]["additionalContext"]
    assert text.startswith("<mempalace-memory>")
    assert text.index("SQLite") < text.index("</mempalace-memory>") == text.rindex("</mempalace-memory>")
    assert not modules & {"onnxruntime", "chromadb", "tokenizers"}
    assert "SQLite" in chat.fire("session-start", "cursor")["additional_context"]


def test_recall_on_a_prompt_is_opt_in_and_needs_strong_evidence(chat, palace, embed):
    palace.add_drawer(wing="ops", content="The kestrel rollout is frozen until the audit.", date="2026-03-02")
    palace.add_drawer(wing="ops", content="Lunch moved to the roof terrace.")
    embed()
    question = "Is the kestrel rollout frozen?"
    assert chat.fire("prompt", prompt=question) == {}
    palace.hook_settings(recall_on_prompt=True)
    answer, modules = run_hook("prompt", chat.message(prompt=question, hook_event_name="BeforeAgent"))
    assert answer["hookSpecificOutput"]["hookEventName"] == "BeforeAgent"
    assert "2026-03-02" in answer["hookSpecificOutput"]["additionalContext"]
    assert not modules & {"onnxruntime", "chromadb", "tokenizers"}
    for prompt in ("Rename this variable and rerun the rollout tests", "the", ""):
        assert chat.fire("prompt", prompt=prompt) == {}


def test_what_is_private_reaches_no_file_of_the_palace(chat, filed, palace, ctx):
    chat.row("user", "My door code is <private>zebra 4471</private>. Note it.", "u1")
    chat.fire(last_assistant_message="Noted <private>zebra")
    respond("stop", "hermes", json.dumps({"prompt": "<private>zebra", "prompt_response": "Fine."}).encode())
    files = [path for path in ctx.settings.palace.rglob("*") if path.is_file()]
    assert not any(b"zebra" in path.read_bytes() for path in files)
    expected = [
        "User: My door code is [private]. Note it.\n\nAssistant: Noted [private]",
        "User: [private]\n\nAssistant: Fine.",
    ]
    assert filed() == expected
    chat.row("assistant", "Noted <private>zebra", "a1")
    palace.sweep(target=str(chat.path))
    assert exchanges(palace) == expected
