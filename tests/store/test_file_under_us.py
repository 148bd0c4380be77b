"""The database is replaced, moved, emptied or deleted while a process has it open."""

import shutil
import sqlite3
import subprocess
import sys
import time
from pathlib import Path, PureWindowsPath

import pytest
from support import DEADLINE

from mempalace import Palace
from mempalace.errors import DamagedError, PalaceError
from mempalace.store import connections

moves_open_files = pytest.mark.skipif(sys.platform == "win32", reason="no open file can be moved or deleted")


def on_disk(folder):
    """What another process reads there."""
    script = "import sqlite3, sys; db = sqlite3.connect(sys.argv[1]); print(*db.execute('PRAGMA integrity_check').fetchone(), *(row[0] for row in db.execute('SELECT content FROM drawers ORDER BY id')))"  # noqa: E501
    said = subprocess.check_output([sys.executable, "-S", "-c", script, folder / "palace.sqlite3"], text=True)
    verdict, *texts = said.split()
    assert verdict == "ok"
    return texts


def found(palace, word):
    return [hit["text"] for hit in palace.search(word)["results"] if word in hit["text"]]


def add(palace, *words):
    for word in words:
        palace.add_drawer(wing="zoo", content=word)


def until(condition):
    deadline = time.monotonic() + DEADLINE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def folder(palace, ctx, tmp_path):
    """A palace that is open and has cached two drawers, beside a backup and a copy with the first alone."""
    add(palace, "aardvark")
    palace.backup(tmp_path / "backup")
    ctx.db.close()
    shutil.copytree(ctx.db.folder, tmp_path / "copy")
    add(palace, "badger")
    assert found(palace, "badger")
    return ctx.db.folder


def restore_afresh(folder):
    shutil.rmtree(folder)
    with Palace(folder) as other:
        other.restore(folder.with_name("backup"))


def swap_folder(folder):
    shutil.rmtree(folder)
    shutil.copytree(folder.with_name("copy"), folder)


def swap_file(folder):
    (folder.with_name("copy") / "palace.sqlite3").replace(folder / "palace.sqlite3")


def overwrite(folder):
    shutil.copyfile(folder.with_name("backup"), folder / "palace.sqlite3")


def overwrite_slowly(folder):
    with (folder / "palace.sqlite3").open("wb") as file:
        time.sleep(0.12)
        file.write(folder.with_name("backup").read_bytes())


def overwrite_at_rest(folder):
    until(lambda: not (folder / "palace.sqlite3-wal").exists())
    shutil.copyfile(folder.with_name("copy") / "palace.sqlite3", folder / "palace.sqlite3")


@pytest.mark.parametrize(
    "change",
    [
        *(pytest.param(one, marks=moves_open_files) for one in (restore_afresh, swap_folder, swap_file)),
        overwrite,
        overwrite_slowly,
        overwrite_at_rest,
    ],
)
def test_an_older_palace_takes_its_place(palace, folder, change):
    change(folder)
    add(palace, "civet")
    assert on_disk(folder) == ["aardvark", "civet"]
    assert (found(palace, "civet"), found(palace, "badger")) == (["civet"], [])


@moves_open_files
def test_a_read_only_process_follows_too(folder):
    with Palace(read_only=True) as reader:
        assert found(reader, "badger")
        swap_folder(folder)
        with Palace() as writer:
            add(writer, "civet")
        assert (found(reader, "civet"), found(reader, "badger")) == (["civet"], [])


@moves_open_files
@pytest.mark.parametrize("moved", ["", "palace.sqlite3"])
def test_what_is_moved_away_is_whole_and_gets_no_more(palace, folder, tmp_path, moved):
    away = tmp_path / "away"
    away.mkdir()
    (folder / moved).replace(away / moved)
    add(palace, "civet")
    assert (on_disk(away), on_disk(folder)) == (["aardvark", "badger"], ["civet"])
    assert found(palace, "badger") == []


@moves_open_files
def test_a_deleted_log_costs_no_write(palace, folder):
    (folder / "palace.sqlite3-wal").unlink()
    add(palace, "civet")
    assert on_disk(folder) == ["aardvark", "badger", "civet"]


def test_an_emptied_database_is_refused_until_it_is_restored(palace, folder):
    (folder / "palace.sqlite3").write_bytes(b"")
    for call in (lambda: add(palace, "civet"), palace.status, lambda: add(palace, "civet")):
        with pytest.raises(DamagedError, match="emptied"):
            call()
    palace.restore(folder.with_name("backup"), replace=True)
    add(palace, "dingo")
    assert on_disk(folder) == ["aardvark", "dingo"]


@moves_open_files
def test_a_change_is_not_acknowledged_if_its_file_goes_meanwhile(palace, ctx, folder):
    with pytest.raises(PalaceError, match="during this change"), ctx.db.transaction():
        add(palace, "civet")
        shutil.rmtree(folder)


def test_reads_share_one_empty_palace_until_there_is_a_real_one(palace, monkeypatch):
    monkeypatch.setattr(connections, "_IDLE_SECONDS", DEADLINE)
    with Palace(read_only=True) as reader:
        with reader._ctx.db.connection() as first:
            assert found(reader, "aardvark") == found(palace, "aardvark") == []
        with reader._ctx.db.connection() as second:
            assert second is first
        add(palace, "aardvark")
        assert found(reader, "aardvark") == ["aardvark"]


def test_a_connection_that_fails_to_start_is_closed(tmp_path, monkeypatch):
    made, connect = [], sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda *a, **k: made.append(connect(*a, **k)) or made[-1])
    (tmp_path / "junk").write_bytes(b"x" * 5000)
    with pytest.raises(sqlite3.DatabaseError):
        connections.connect(tmp_path / "junk")
    with pytest.raises(sqlite3.ProgrammingError, match="closed"):
        made[0].execute("SELECT 1")


@pytest.mark.parametrize("path", [r"\\nas\share\palace", r"\\?\C:\palace", r"\\?\UNC\nas\share\100% #1"])
def test_sqlite_is_given_a_windows_path_as_it_is(path, tmp_path, monkeypatch):
    if sys.platform == "win32":
        pytest.skip("there it is no mere file name")
    monkeypatch.chdir(tmp_path)
    connections.connect(PureWindowsPath(path)).close()
    assert Path(path).exists()
