import io
import os
import re
import subprocess
import sys

import pytest
from team_support import OWNER, serving

from mempalace import Palace
from mempalace.cli import running
from mempalace.cli.parser import arguments_in, build_parser, parse
from mempalace.inbox import Inbox
from mempalace.ops.registry import operations
from mempalace.server import listening

CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e]")


@pytest.mark.parametrize(
    ("words", "code"),
    [
        ("status", 0),
        ("--version", 0),
        ("search anything", 0),
        ("drawer get nothing", 1),
        ("drawer delete nothing", 1),
        ("mine /no/such/folder", 1),
        ("", 2),
        ("drawer", 2),
        ("serch", 2),
        ("add Text", 2),
        ("day soon", 2),
        ("search x --limit many", 2),
        ("status --palace=", 2),
    ],
)
def test_exit_codes(cli, words, code):
    outcome = cli(*words.split())
    assert outcome.code == code and outcome.out + outcome.err


@pytest.mark.parametrize(
    ("words", "advice"),
    [
        ("serch rent", "Did you mean search?"),
        ("kg zzz", "`mempalace kg --help` lists them."),
        ("search the rent", "in quotes"),
        ("search rent --wings home", "mempalace search: error: There is no flag --wings."),
    ],
)
def test_wrong_usage_says_what_to_do(cli, words, advice):
    outcome = cli(*words.split())
    assert outcome.code == 2 and advice in outcome.err


@pytest.mark.parametrize(
    ("words", "given"),
    [
        ("mine --include-ignored a notes", {"source": "notes", "include_ignored": ["a"]}),
        ("add --tags a,b --tags c --wing w Text", {"content": "Text", "wing": "w", "tags": ["a", "b", "c"]}),
        ("sync --root a,b --root c notes", {"project_dir": "notes", "root": ["a,b", "c"]}),
        ("forget --drawer-ids= --wing w", {"drawer_ids": [""], "wing": "w"}),
        ("diary write ana --topic t Text", {"agent_name": "ana", "entry": "Text", "topic": "t"}),
        ("diary write ana --topic t -", {"agent_name": "ana", "entry": "-", "topic": "t"}),
        ("diary write ana --topic t -- -x", {"agent_name": "ana", "entry": "-x", "topic": "t"}),
    ],
)
def test_flags_and_positional_arguments_go_in_any_order(words, given):
    assert arguments_in(parse(words.split())) == given


def test_with_json_a_failure_is_json_too(cli):
    outcome = cli("drawer", "get", "nothing", "--json")
    assert (outcome.json.keys(), outcome.err) == ({"success", "error", "hint"}, "")


def test_every_command_has_help_and_json(capsys):
    parser = build_parser()
    for command in filter(None, (one.command for one in operations().values())):
        with pytest.raises(SystemExit, match="0"):
            parser.parse_args([*command.split(), "--help"])
        assert "--json" in capsys.readouterr().out


def test_the_palace_is_named_before_or_after_the_command(cli, tmp_path):
    for words in (["--palace", tmp_path / "p", "status"], ["status", "--palace", tmp_path / "p"]):
        assert cli(*words, "--json").json["palace"] == str(tmp_path / "p")


def test_piped_text_goes_in_and_comes_out_as_it_was(cli, palace, monkeypatch):
    text = f"all:\n\tcc [bold]main.c[/bold] :smile: {'long ' * 40}end"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode("utf-8-sig"))))
    drawer_id = cli("add", "-", "--wing", "shop", "--json").json["drawer_id"]
    assert palace.get_drawer(drawer_id)["content"] == text
    assert text in cli("drawer", "get", drawer_id).out
    assert palace.status()["vectors"]["pending"] == 0


def test_a_dash_for_a_file_reads_standard_input(cli, palace, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"It passes.")))
    cli("task", "create", "--project", "shop", "--from-agent", "ana", "--goal", "Round", "--done-file", "-")
    assert palace.task_list()["tasks"][0]["done"] == "It passes."
    # A patch would no longer apply in another encoding.
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO("+café\n".encode("latin-1"))))
    refused = cli("artifact", "put", "--kind", "patch", "--created-by", "bo", "--file", "-")
    assert refused.code == 2 and "UTF-8" in refused.err


def test_a_list_that_is_cut_short_says_so(cli, palace, monkeypatch):
    for name in ("shop", "home"):
        palace.add_drawer(wing=name, room=name, content="The van is blue.")
        palace.event_append(type="note", stream=name, room="chat", from_agent="ana")
        palace.kg_name(name, kind="project")
    monkeypatch.setattr("mempalace.ops.bounds.REPLY_CHARACTERS", 1)
    for words in ("wings", "rooms", "logstream list", "kg names"):
        assert "1 more are left out" in cli(*words.split()).out, words


def test_a_masked_label_is_reported(cli, palace):
    for wing in ("shop", "home"):
        palace.add_drawer(wing=wing, room="van", content="The van is blue.")
    ends = ("shop", "van", "home", "van")
    assert "Masked 1 secret" in cli("tunnels", "create", *ends, "--label", "ghp_" + "Zq7" * 12).out


def test_a_piped_table_keeps_each_row_on_one_line(cli, palace):
    palace.add_drawer(wing="shop", room=(room := "long " * 24 + "room"), content="The van is blue.")
    assert room in cli("rooms").out


def test_a_watch_that_is_stopped_in_its_first_wait_misses_nothing(cli, palace, tmp_path, monkeypatch):
    note = {"type": "note", "stream": "project/shop", "room": "chat", "from_agent": "ana"}
    watch = ("logstream", "watch", "--state-file", tmp_path / "place", "--idle-exit-ms", 2000, "--json")
    call = running.call

    def stopped_while_waiting(ctx, operation, arguments):
        if operation == "event_wait":
            raise KeyboardInterrupt
        return call(ctx, operation, arguments)

    with monkeypatch.context() as patch:
        patch.setattr(running, "call", stopped_while_waiting)
        assert cli(*watch).code == 130
    palace.event_append(**note, body="Meanwhile.")
    assert cli(*watch).json["body"] == "Meanwhile."


def test_a_team_server_takes_up_waiting_turns_as_it_starts(cli, ctx, monkeypatch):
    Inbox(ctx.settings.palace).put({"host": "codex"})
    woken = []
    monkeypatch.setattr(Inbox, "wake_worker", lambda inbox: woken.append(inbox))
    monkeypatch.setattr(listening, "run", lambda app, listener, *_: listener.close())
    assert cli("serve", "--token", OWNER, "--port", 0).code == 0
    assert woken


def test_stored_text_cannot_drive_the_terminal(cli, palace):
    text = "Plum \x1b[2J\x1b]0;title\x07 \x9b31m \rhidden \u202ereversed [/red] costs $5."
    drawer_id = palace.diary_write("ana", text, wing="[/b]\u202e")["entry_id"]
    palace.update_drawer(drawer_id, content=text + " Again.")
    for words in (f"drawer get {drawer_id}", "drawer list", "search plum", "day today", "diary read ana"):
        shown = cli(*words.split()).out
        assert "[/red]" in shown and not CONTROL.search(shown), words
    for words in ("status", "wings", "wake-up", "search plum --json"):
        shown = cli(*words.split()).out
        assert "[/b]" in shown and not CONTROL.search(shown), words


def test_a_preview_makes_no_vectors(cli, palace, tmp_path):
    palace.add_drawer(wing="shop", content="The van is blue.")
    (tmp_path / "note.md").write_text("The oven is new.")
    assert cli("mine", tmp_path / "note.md", "--dry-run").code == cli("forget", "van").code == 0
    assert palace.status()["vectors"]["pending"] == 1


def test_a_damaged_palace_can_be_restored(cli, palace, tmp_path):
    palace.add_drawer(wing="shop", content="The van is blue.")
    palace.backup(tmp_path / "backup")
    (damaged := tmp_path / "damaged").mkdir()
    (damaged / "palace.sqlite3").write_bytes(b"junk" * 2000)
    assert cli("--palace", damaged, "status").code == 1
    assert cli("--palace", damaged, "restore", tmp_path / "backup", "--replace").code == 0
    assert cli("--palace", damaged, "wings", "--json").json["wings"] == {"shop": 1}


def test_with_a_team_server_status_shows_this_machines_inbox(cli, ctx, palace, tmp_path, monkeypatch):
    Inbox(laptop := tmp_path / "laptop").put({"host": "codex"})
    monkeypatch.setenv("MEMPALACE_PALACE_PATH", str(laptop))
    monkeypatch.setenv("MEMPALACE_TOKEN", OWNER)
    with serving(ctx) as url:
        monkeypatch.setenv("MEMPALACE_URL", url)
        with Palace() as shared, Palace(tmp_path / "own") as own:
            shared.add_drawer(wing="shop", content="For everyone.")
            own.add_drawer(wing="home", content="For me.")
        assert palace.list_wings()["wings"] == {"shop": 1}
        assert all(words in cli("status").out for words in (url, "1 drawer", "1 turn waiting"))
    away = cli("status")
    assert away.code == 1 and "1 turn waiting" in away.err


def test_a_reader_that_leaves_early_causes_no_noise(palace):
    reading, writing = os.pipe()
    os.close(reading)
    ended = subprocess.run(
        [sys.executable, "-m", "mempalace", "status", "--json"], stdout=writing, stderr=subprocess.PIPE
    )
    os.close(writing)
    assert (ended.returncode, ended.stderr) == (1, b"")
