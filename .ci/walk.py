"""A walk through the installed commands, as a new user takes it: `pytest .ci/walk.py`.

Each step is a real process, in a home folder with a space and an accent in its name. That is too slow for the
suite, and is how the faults of Windows and macOS show.
"""

import json
import os
import re
import subprocess
import sys
import sysconfig
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import UNDER_WINE, ServerProcess

SCRIPTS = Path(sysconfig.get_path("scripts"))
DEADLINE = 600
SECRET = "The safe's code is zanzibar."
windows = pytest.mark.skipif(sys.platform != "win32", reason="only Windows has such paths")

os.environ.setdefault("HF_HOME", str(Path.home() / ".cache" / "huggingface"))


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    folder = tmp_path / "Zoë Núñez"
    folder.mkdir()
    for name in [name for name in os.environ if name.startswith(("MEMPALACE_", "XDG_", "CLAUDE_"))]:
        monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE", "APPDATA", "LOCALAPPDATA"):
        monkeypatch.setenv(name, str(folder))
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def palace(home):
    return home / ".mempalace" / "palace"


def run(*arguments, program="mempalace", stdin=b"", code=0):
    done = subprocess.run([SCRIPTS / program, *arguments], input=stdin, capture_output=True, timeout=DEADLINE)
    said = (done.stdout + done.stderr).decode()
    assert done.returncode == code and "Traceback" not in said, said
    return done.stdout.decode()


def ask(*arguments, code=0):
    return json.loads(run(*arguments, "--json", code=code))


def finding(check, *flags):
    return next(one for one in ask("doctor", *flags)["findings"] if one["check"] == check)


def until(condition):
    deadline = time.monotonic() + DEADLINE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.5)


def holders(folder, word):
    files = (path for path in folder.rglob("*") if path.is_file() and path.stat().st_size)
    return [path for path in files if word.encode() in path.read_bytes()]


def test_the_demo_converts_its_model_and_answers(home, monkeypatch):
    monkeypatch.setenv("HF_ASSETS_CACHE", str(home / "converted"))
    said = run("demo", "--keep", "demo")
    assert "$11,200" in said and "No evidence." in said
    with ServerProcess("--palace", "demo") as server:
        server.call("verify", text="Wren has a dog.")
        until(lambda: not server.call("reconnect")["pending"])
        assert server.call("reconnect")["message"] == "Everything is indexed."
    assert list(home.glob("converted/mempalace/*/checksums"))


def test_init_then_a_hook_files_a_turn_and_the_next_session_is_woken(home, palace):
    for name in (".claude", ".cursor", "shop/.git", "private"):
        (home / name).mkdir(parents=True)
    assert ask("init", "--yes", "--host", "claude-code", "--host", "cursor")["tools"] >= 5
    run("hook", "exclude", home / "private")

    def fire(event, folder, **message):
        # As Cursor spells a folder on Windows.
        root = f"/{(home / folder).as_posix().lstrip('/')}"
        message |= {"cursor_version": "2", "conversation_id": event + folder, "workspace_roots": [root]}
        sent = json.dumps(message, ensure_ascii=False).encode("utf-8-sig")
        return run("--hook", event, "--harness", "cursor", program="mempalace-hook", stdin=sent)

    fire("stop", "private", prompt=SECRET, last_assistant_message="Noted.")
    fire("stop", "shop", prompt="The rent → 家賃 is 900 euros.", last_assistant_message="Noted.")
    until(lambda: not list(palace.glob("inbox/*.json")))
    assert ask("wings")["wings"] == {"shop": 1}
    assert "→ 家賃" in run("search", "rent")
    assert "900 euros" in fire("session-start", "shop")
    findings = {one["check"]: one for one in ask("doctor", code=int(UNDER_WINE))["findings"]}
    for host in (findings["Claude Code"], findings["Cursor"]):
        # Wine's PowerShell runs nothing. A server that failed would be named too.
        is_silent = re.fullmatch(r"The \w+ hook printed '', which is not a JSON object\.", host["message"])
        assert host["status"] == "ok" or (UNDER_WINE and is_silent), host
    run("init", "--uninstall", "--yes")


def test_two_writers_lose_nothing_and_share_the_index(palace, monkeypatch):
    def write(wing):
        with ServerProcess() as server:
            for number in range(30):
                # Chroma writes its own vector files only after a thousand passages.
                parts = "".join(f"# {wing} {number} {part}\nText.\n" for part in range(18))
                server.call("add_drawer", wing=wing, content=parts)
                server.call("search", query=wing)

    monkeypatch.setenv("MEMPALACE_EXACT_LIMIT", "0")
    with ThreadPoolExecutor() as pool:
        list(pool.map(write, ("apples", "pears")))
    assert ask("wings")["wings"] == {"apples": 30, "pears": 30}
    run("reindex")
    assert finding("index")["message"] == "It agrees with the record."
    assert list(palace.glob("index/*/*/data_level0.bin"))


def test_forget_leaves_no_trace_though_a_server_holds_the_index(palace, monkeypatch):
    monkeypatch.setenv("MEMPALACE_EXACT_LIMIT", "0")
    run("add", SECRET, "--wing", "zanzibar")
    run("add", "The van is blue.", "--wing", "home")
    run("reindex")
    [old_index] = palace.glob("index/*/")
    assert holders(old_index, "zanzibar")
    with ServerProcess() as server:
        server.call("reconnect")
        assert "zanzibar" in json.dumps(server.call("search", query="the code of the safe"))
        run("forget", "--wing", "zanzibar", "--no-dry-run")
        assert not old_index.exists() or "old index" in finding("index")["message"]
        assert "zanzibar" not in json.dumps(server.call("search", query="the code of the safe"))
        until(lambda: server.call("status") and not old_index.exists())
    assert finding("index")["status"] == "ok"
    assert holders(palace, "zanzibar") == []


def test_a_damaged_palace_is_restored_from_its_automatic_backup(home, palace):
    (home / "project").mkdir()
    os.chdir(home / "project")
    run("add", "The van is blue.", "--wing", "home")
    os.chdir(home)
    (home / "project").rmdir()  # the process that makes the backup must not stand in it
    until(lambda: ask("restore")["backups"] and not (palace / "backup-attempt.json").exists())
    with ServerProcess() as server:
        assert server.call("list_wings")["wings"] == {"home": 1}
        until(lambda: not (palace / "palace.sqlite3-wal").exists())
        (palace / "palace.sqlite3").write_bytes(b"x" * 50_000)
        run("search", "van", code=1)
        run("restore", "--newest", "--replace")
        assert server.call("search", query="van")["results"][0]["text"] == "The van is blue."


@windows
@pytest.mark.parametrize(
    "form", [r"\\?\{drive}:{rest}", r"\\localhost\{drive}${rest}", r"\\?\UNC\localhost\{drive}${rest}"]
)
def test_a_palace_works_on_a_share_or_an_extended_path(home, monkeypatch, form):
    monkeypatch.setenv("MEMPALACE_EXACT_LIMIT", "0")
    monkeypatch.setenv(
        "MEMPALACE_PALACE_PATH", form.format(drive=home.drive[0], rest=str(home / "100% #1")[2:])
    )
    run("add", "The spaniel had his booster.", "--wing", "home")
    run("backup", "copy")
    run("restore", "copy", "--replace")
    run("reindex")
    assert "spaniel" in run("search", "dog vaccination")
    assert finding("index")["message"] == "It agrees with the record."
    assert (home / "100% #1" / "palace.sqlite3").exists()


@windows
def test_a_palace_on_a_drive_that_is_not_there_gets_a_message():
    refusal = json.loads(run("add", "Hello.", "--wing", "home", "--palace", r"Q:\palace", "--json", code=1))
    assert r"Q:\palace" in refusal["error"]


@pytest.mark.skipif("msvcp140" not in os.environ.get("WINEDLLOVERRIDES", ""), reason="`.ci/wine` hides it")
def test_without_the_cpp_runtime_keywords_work_and_the_runtime_is_named():
    run("add", "Tuned the harp.", "--wing", "home")
    assert "Tuned the harp." in run("search", "harp")
    assert "Visual C++" in finding("model")["remedy"]
