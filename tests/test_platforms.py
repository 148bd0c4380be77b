"""What Windows and macOS do otherwise. Here it is imitated where it has to be; `.ci/wine` runs the real thing."""

import json
import os
import subprocess
import sys
import threading
import unicodedata
from pathlib import Path

import pytest

from mempalace import files
from mempalace.config import save_settings
from mempalace.errors import PalaceError
from mempalace.hook.entry import respond
from mempalace.inbox import Inbox, read_record
from mempalace.ingest.excluding import lies_in
from mempalace.ingest.projects import project_of

windows = pytest.mark.skipif(sys.platform != "win32", reason="only Windows does this")
posix = pytest.mark.skipif(sys.platform == "win32", reason="it needs POSIX paths")


@pytest.mark.parametrize(
    ("rule", "folder", "is_excluded"),
    [
        (r"C:\private", "/c:/private/x", True),
        (r"C:\private", r"/C:\PRIVATE", True),
        (r"C:\private", r"\\?\c:\private\x", True),
        ("c:/Private/", r"C:\work\..\private\x" if os.name == "nt" else r"C:\private\x", True),
        ("/c:/private", r"C:\private\x", True),
        ("C:\\", "/c:", True),
        (r"\\nas\share\private", r"\\?\UNC\NAS\share\private\x", True),
        (r"C:\private", "/c:/private2", False),
        (r"C:\private", "/d:/private", False),
        ("private", "/c:/private", False),
        ("~nobody here", "/c:/private", False),
        pytest.param(r"C:\private", "/c/private/x", True, marks=windows),
        pytest.param("/c/private", "/c/private/x", True, marks=posix),
        pytest.param("/mnt/c/Private", "/mnt/c/private/x", True, marks=posix),
    ],
)
def test_a_folder_is_excluded_however_it_is_spelt(rule, folder, is_excluded):
    assert lies_in(folder, [rule]) is is_excluded


@posix
@pytest.mark.parametrize(("system", "is_excluded"), [("darwin", True), ("linux", False)])
def test_a_mac_ignores_case_and_how_an_accent_is_encoded(home, monkeypatch, system, is_excluded):
    monkeypatch.setattr(sys, "platform", system)
    for spelling in ("privé", unicodedata.normalize("NFD", "Privé")):
        assert lies_in(str(home / spelling / "x"), ["~/Privé"]) is is_excluded


def test_cursors_spelling_of_an_excluded_folder_is_not_captured(ctx, monkeypatch):
    monkeypatch.setattr(Inbox, "wake_worker", lambda self: None)
    save_settings({"hooks": {"exclude": [r"C:\private"]}})
    for root in ("/c:/private/x", "/c:/shop"):
        message = {"cursor_version": "2", "conversation_id": root, "workspace_roots": [root], "prompt": "Hi"}
        respond("stop", "cursor", json.dumps(message).encode())
    assert [read_record(path)["cwd"] for path in Inbox(ctx.settings.palace).waiting()] == ["c:/shop"]


@windows
def test_cursors_spelling_of_a_folder_leads_to_its_repository(tmp_path):
    (tmp_path / "shop" / ".git").mkdir(parents=True)
    assert project_of(f"/{tmp_path.as_posix()}/shop/api").name == "shop"


@pytest.mark.parametrize("act", ["replace", "remove", "read"])
def test_a_file_that_is_in_use_is_tried_again(tmp_path, monkeypatch, act):
    def refusing_twice(method):
        refusals = [PermissionError(), PermissionError()]

        def refusing(*arguments, **named):
            if refusals:
                raise refusals.pop()
            return method(*arguments, **named)

        return refusing

    inbox = Inbox(tmp_path)
    inbox.write_state("file", {"version": 1})
    monkeypatch.setattr(files, "_PAUSES_WHILE_IN_USE", (0, 0))
    for name in ("replace", "unlink", "read_bytes"):
        monkeypatch.setattr(Path, name, refusing_twice(getattr(Path, name)))
    assert_it_is_done(inbox, act)


@windows
@pytest.mark.parametrize("act", ["replace", "remove"])
def test_a_file_that_a_reader_has_open_is_waited_for(tmp_path, act):
    inbox = Inbox(tmp_path)
    inbox.write_state("file", {"version": 1})
    with (inbox.state / "file").open() as reader:
        with pytest.raises(PermissionError):
            (inbox.state / "file").unlink()
        threading.Timer(0.1, reader.close).start()
        assert_it_is_done(inbox, act)


def assert_it_is_done(inbox, act):
    if act == "replace":
        inbox.write_state("file", {"version": 2})
    elif act == "remove":
        inbox.clear_state("file")
    assert inbox.read_state("file").get("version") == {"read": 1, "replace": 2, "remove": None}[act]


def test_what_a_living_process_is_writing_is_not_swept(tmp_path):
    partial = files.partial_in(tmp_path)
    partial.mkdir()
    os.utime(partial, (0, partial.stat().st_mtime - 3600))
    files.sweep_partials(tmp_path)
    assert partial.exists()


def test_piped_output_is_utf8_whatever_the_code_page(palace):
    palace.add_drawer(wing="home", content="→ 家賃", date="2026-03-01")
    command = [sys.executable, "-m", "mempalace", "day", "2026-03-01"]
    said = subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"})
    assert "→ 家賃" in said.decode()


@windows
def test_the_null_device_is_not_taken_for_a_person():
    script = "from mempalace.cli.terminal import is_attended; print(is_attended())"
    nothing = subprocess.DEVNULL
    assert b"False" in subprocess.check_output([sys.executable, "-c", script], stdin=nothing, stderr=nothing)


def test_where_chroma_cannot_be_imported_the_cause_is_named(palace, tmp_path, monkeypatch):
    (tmp_path / "chromadb.py").write_text("raise ImportError('libstdc++.so.6 or a DLL was not found')")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    palace.add_drawer(wing="home", content="The spaniel had his booster.")
    with pytest.raises(PalaceError, match=r"Chroma cannot be imported.*C\+\+ runtime"):
        palace.reindex()
    assert "spaniel" in palace.search("dog vaccination")["results"][0]["text"]
