import io
import json
import subprocess
import sys
import tarfile
import time

import pytest
from palace_3x import ARCHIVE
from scripted import ScriptedServer
from support import DEADLINE

from mempalace import Palace
from mempalace.cli import running
from mempalace.cli.setup import wizard
from mempalace.errors import PalaceError
from mempalace.hosts.trials import handshake
from mempalace.inbox import Inbox
from mempalace.ingest.names import find_names

NOTES = [
    "## Hiring\nMet with Inès Okafor about Project Heron. Inès said that Postgres is fine. #budget",
    "## Hiring\nRobert Lind (Bob) agreed. Ask Bob about Project Heron. The Board Pack is late. #budget",
    "Everyone agreed, and everyone left. Everyone agreed again. We moved from Redis to Postgres.",
]


@pytest.fixture(autouse=True)
def only_the_hosts_that_a_test_installs(monkeypatch, home):
    monkeypatch.setenv("PATH", "")
    monkeypatch.setattr(wizard, "handshake", lambda *_: 14)


def session(home, name, cwd):
    path = home / ".claude" / "projects" / "p" / f"{name}.jsonl"
    path.parent.mkdir(parents=True, exist_ok=True)
    rows = [
        {
            "type": role,
            "uuid": name + role,
            "sessionId": name,
            "cwd": cwd,
            "message": {"content": f"On {name}."},
        }
        for role in ("user", "assistant")
    ]
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_init_and_the_hook_that_it_wrote_work_in_an_awkward_home(tmp_path, model, monkeypatch):
    home, folder = tmp_path / "Zoë Example", tmp_path / "Zoë's palace"
    (home / ".claude").mkdir(parents=True)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    command = [sys.executable, "-m", "mempalace", "init", "--yes", "--json", "--palace", folder]
    done = subprocess.run(
        command, stdin=subprocess.DEVNULL, capture_output=True, timeout=DEADLINE, check=True
    )
    assert json.loads(done.stdout)["tools"] >= 5
    (group,) = json.loads((home / ".claude" / "settings.json").read_bytes())["hooks"]["Stop"]
    message = json.dumps({"transcript_path": str(session(home, "one", "/work/shop"))}).encode()
    ran = subprocess.run(group["hooks"][0]["command"], shell=True, input=message, capture_output=True)
    assert (ran.returncode, ran.stdout.strip()) == (0, b"{}")
    deadline = time.monotonic() + DEADLINE
    while Inbox(folder).waiting() and time.monotonic() < deadline:
        time.sleep(0.1)
    with Palace(folder, read_only=True) as palace:
        assert palace.list_wings()["wings"] == {"shop": 1}


def test_a_dry_run_and_a_second_run_change_nothing_and_uninstall_keeps_the_memories(cli, home, palace):
    session(home, "one", "/work/shop")
    (home / ".claude.json").write_text('{"numStartups": 3}')
    before = snapshot(home.parent)
    assert '+{"numStartups": 3, "mcpServers": {"mempalace": {' in cli("init", "--dry-run").out
    assert snapshot(home.parent) == before
    assert cli("init", "--yes", "--no-llm", "--json").json["sessions"]["claude-code"]["filed"] == 1
    connected = snapshot(home)
    assert "Already connected" in cli("init", "--yes").out
    assert snapshot(home) == connected
    assert cli("init", "--uninstall", "--yes").code == 0
    assert json.loads((home / ".claude.json").read_text()) == {"numStartups": 3}
    assert palace.list_wings()["wings"] == {"shop": 1}


def test_the_shared_skill_goes_with_the_last_host_that_uses_it(cli, home):
    for name in (".codex", ".cursor", ".gemini"):
        (home / name).mkdir()
    skill = home / ".agents" / "skills" / "mempalace-recall" / "SKILL.md"
    cli("init", "--yes")
    assert "Disconnected" in cli("init", "--uninstall", "--yes", "--host", "cursor").out
    assert skill.exists()
    assert (skill.parents[1] / "mempalace-tidy" / "SKILL.md").exists()
    assert cli("init", "--uninstall", "--dry-run").out.count("SKILL.md") == 2
    cli("init", "--uninstall", "--yes")
    assert not skill.exists()


def test_one_broken_host_is_reported_and_the_others_are_connected(cli, home):
    (home / ".cursor").mkdir()
    (home / ".cursor" / "mcp.json").write_text("{oops")
    (home / ".gemini").mkdir()
    outcome = cli("init", "--yes")
    assert outcome.code == 1
    assert "mcp.json was left alone" in outcome.err
    assert (home / ".gemini" / "settings.json").exists()


def test_past_sessions_in_excluded_projects_stay_out(cli, home, palace):
    for name, cwd in (("a", home / "private" / "app"), ("b", "/work/diary"), ("c", "/work/shop")):
        session(home, name, str(cwd))
    palace.exclude_project(str(home / "private"))
    palace.exclude_project("diary")
    assert "1 session: in an excluded folder" in cli("init", "--yes").out
    assert palace.list_wings()["wings"] == {"shop": 1}


def test_a_palace_of_mempalace_3_is_imported_unless_declined(cli, home, palace, monkeypatch):
    monkeypatch.setattr(running, "catch_up", lambda ctx, briefly: None)
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(home, filter="data")
    assert cli("init", "--yes", "--no-import").code == 0
    assert palace.status()["total_drawers"] == 0
    assert cli("init", "--yes").code == 0
    assert palace.status()["total_drawers"] > 0
    again = cli("init", "--yes", "--llm-model", "any")
    assert "3.x palace" not in again.out and "no effect" in again.err


def test_the_wizard_takes_answers(cli, home, palace, monkeypatch, tmp_path):
    (home / ".cursor").mkdir()
    (tmp_path / "notes").mkdir()
    for number, text in enumerate(NOTES):
        (tmp_path / "notes" / f"{number}.md").write_text(text, "utf-8")
    answers = ["I run the shop.", "Robert Lind (Bob, RL), Tom", "", "-", "perhaps", "n", "y"]
    monkeypatch.setattr(sys, "stdin", io.StringIO("\n".join(answers) + "\n"))
    assert cli("init", tmp_path / "notes").code == 0
    assert (home / ".mempalace" / "identity.txt").read_text() == "I run the shop.\n"
    assert not any((home / ".cursor").iterdir())
    assert palace.list_wings()["wings"] == {"notes": 3}
    palace.kg_add(subject="Robert Lind", predicate="leads", object="Heron")
    assert palace.kg_query(entity="RL")["count"] == palace.kg_query(entity="Project Heron")["count"] == 1


def test_with_nobody_to_answer_it_asks_for_yes_and_changes_nothing(cli, home, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO())
    outcome = cli("init")
    assert (outcome.code, snapshot(home)) == (2, {})
    assert "--yes" in outcome.err


def test_people_projects_and_topics_are_found_by_rule(tmp_path):
    proposed = find_names(tmp_path / "shop", NOTES)
    assert proposed.people == {"Inès Okafor": ["Inès"], "Robert Lind": ["Bob"]}
    assert proposed.projects == {"shop": [], "Heron": ["Project Heron"]}
    assert list(proposed.topics) == ["budget", "hiring"]


def test_a_configured_model_corrects_the_names_but_cannot_invent_one(cli, tmp_path, monkeypatch):
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "a.md").write_text("The rota belongs to Wren.")
    names = {"people": {"Wren": ["Wrennie"], "Nobody Real": []}, "projects": {}, "topics": {"rota": []}}
    with ScriptedServer(f"```json\n{json.dumps(names)}\n```") as server:
        monkeypatch.setenv("MEMPALACE_LLM_URL", server.url)
        monkeypatch.setenv("MEMPALACE_LLM_MODEL", "any")
        assert cli("init", tmp_path / "notes", "--yes", "--json", "--no-llm").json["names"]["people"] == {}
        assert cli("init", tmp_path / "notes", "--yes", "--json").json["names"]["people"] == {"Wren": []}
    assert len(server.requests) == 1


def test_a_server_that_does_not_start_fails_the_handshake_with_its_last_words():
    broken = [sys.executable, "-c", "import sys; sys.exit('no such module')"]
    with pytest.raises(PalaceError, match="no such module"):
        handshake(broken, {})


def test_a_new_set_up_records_actions_and_an_upgrade_is_asked(cli, home, monkeypatch):
    def is_on():
        return json.loads(cli("hook", "settings", "--json").out)["settings"]["actions"]

    assert "--no-actions" in cli("init", "--yes").out
    assert is_on()
    (home / ".mempalace" / "config.json").write_text('{"hooks": {"auto_save": true}}')
    cli("init", "--yes")
    assert not is_on()
    monkeypatch.setattr(sys, "stdin", io.StringIO("y\n"))
    assert "Turn that on?" in cli("init").out
    assert is_on()
