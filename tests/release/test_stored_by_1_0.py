"""A palace, an export and a backup that 1.0.0 made each open whole."""

import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest
from furnishing import FIXTURES, WAITING
from support import ROOT, Refused, ServerProcess

from mempalace import Palace, PalaceError
from mempalace.store import schema

RELEASE = "00883d6"
COPY = "before-format-2.sqlite3"
KILLED = """
import os, pathlib
from mempalace import Palace
from mempalace.store import schema
schema.empty_palace()
{} = lambda *_: os._exit(9)
Palace().add_drawer("Never acknowledged.", wing="home")
"""
WITHOUT_ROOM = """
import resource
from mempalace import Palace, PalaceError
resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))
palace = Palace()
try:
    palace.add_drawer("No room.", wing="home")
except PalaceError as error:
    print(error, palace.list_wings())
"""


@pytest.fixture
def stored(palace, tmp_path):
    """What 1.0.0 exported. Its palace is now the test's."""
    shutil.unpack_archive(FIXTURES / "release-1.0.0.tar.xz", tmp_path, filter="data")
    return [json.loads(line) for line in (tmp_path / "export.jsonl").read_bytes().split(b"\n")[1:-2]]


def contents(path):
    with closing(sqlite3.connect(path)) as db:
        return db.execute("PRAGMA user_version").fetchone()[0], list(db.iterdump())


def test_a_read_only_process_reads_it_as_it_is_and_follows_its_migration(stored, palace, ctx, records):
    before = ctx.db.path.read_bytes()
    with Palace(read_only=True) as reader:
        assert records(reader) == stored
        assert "spaniel" in reader.search("dog vaccination")["results"][0]["text"]
        assert "$950" in reader.wake_up()["text"]
        assert reader.status()["deriving"] == {"pending": 8}
        assert ctx.db.path.read_bytes() == before

        palace.reconnect()
        assert reader.status()["deriving"] == {"pending": 0}


def test_it_is_migrated_after_a_copy_is_kept(stored, palace, ctx, records):
    before = contents(ctx.db.path)
    ctx.db.upgrade()

    assert contents(ctx.db.folder / COPY) == before and ctx.db.format() == schema.FORMAT
    assert records(palace) == stored
    assert [token["name"] for token in palace.token_list()["tokens"]] == ["wren"]
    assert palace.drain_inbox()["filed"] == 1
    assert WAITING in palace.search("spare key")["results"][0]["text"]
    assert palace.doctor()["ok"]


@pytest.mark.parametrize(
    ("way", "file"), [("import_from", "export.jsonl"), ("import_from", "backup"), ("restore", "backup")]
)
def test_its_export_and_its_backup_come_back_whole(stored, other, records, tmp_path, way, file):
    assert getattr(other, way)(tmp_path / file)["success"]
    assert records(other) == stored


@pytest.mark.parametrize("step", ["pathlib.Path.replace", "schema._statements"])
def test_a_kill_during_the_migration_changes_nothing(stored, palace, ctx, records, step):
    before = contents(ctx.db.path)
    assert subprocess.run([sys.executable, "-c", KILLED.format(step)], check=False).returncode == 9
    assert contents(ctx.db.path) == before

    ctx.db.upgrade()
    assert records(palace) == stored
    assert [contents(copy) for copy in ctx.db.folder.glob(f"*{COPY}*")] == [before]


@pytest.mark.skipif(sys.platform == "win32", reason="it sets a POSIX limit")
def test_a_full_disk_stops_the_migration_and_reads_go_on(stored, ctx):
    before = contents(ctx.db.path)
    said = subprocess.run([sys.executable, "-c", WITHOUT_ROOM], capture_output=True, text=True, check=True)

    assert "is full" in said.stdout and "Bake-Shop" in said.stdout
    assert contents(ctx.db.path) == before and not list(ctx.db.folder.glob(f"*{COPY}*"))


def test_a_damaged_palace_is_not_migrated(stored, ctx):
    page = ctx.db.value("SELECT rootpage FROM sqlite_master WHERE name = 'revisions'")
    with ctx.db.path.open("r+b") as file:
        file.seek((page - 1) * 4096)
        file.write(b"\xff" * 4096)
    with pytest.raises(PalaceError, match="damaged"):
        ctx.db.upgrade()
    assert ctx.db.format() == 1 and not list(ctx.db.folder.glob(f"*{COPY}*"))


def test_a_server_of_that_release_loses_no_write_that_it_acknowledged(stored, palace, tmp_path):
    git = ["git", "-C", ROOT, "archive", "-o", tmp_path / "release.tar", RELEASE, "mempalace"]
    if not shutil.which("git") or subprocess.run(git, capture_output=True, check=False).returncode:
        pytest.skip("needs the project's history")
    shutil.unpack_archive(tmp_path / "release.tar", tmp_path / "release", filter="data")
    shutil.rmtree(tmp_path / "palace" / "inbox")

    with ServerProcess(cwd=tmp_path / "release") as old:
        early = old.call("add_drawer", wing="home", content="Before the upgrade.")["drawer_id"]
        palace.add_drawer("The upgrade.", wing="home")
        with pytest.raises(Refused, match="Upgrade mempalace"):
            old.call("add_drawer", wing="home", content="After the upgrade.")

    assert palace.get_drawer(early)["content"] == "Before the upgrade."
