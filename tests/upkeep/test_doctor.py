import os
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager
from pathlib import Path

import pytest
from support import UNDER_WINE

from mempalace import Palace, hosts
from mempalace.errors import PalaceError
from mempalace.inbox import Inbox

posix = pytest.mark.skipif(sys.platform == "win32", reason="it sets POSIX permissions or limits")


@pytest.fixture
def filled(palace, embed):
    palace.add_drawer(wing="home", content="The spaniel had his rabies booster.")
    embed()
    return palace


def faults(report):
    return {one["check"]: one for one in report["findings"] if one["status"] != "ok"}


def test_a_new_or_healthy_palace_has_no_fault(cli, palace, ctx, embed):
    assert faults(palace.doctor(fix=True)) == {}
    assert not ctx.db.folder.exists()
    palace.add_drawer(wing="home", content="A note.")
    assert faults(palace.doctor()).keys() == {"index"}
    assert "fixed" in cli("doctor", "--fix").out
    assert faults(palace.doctor()) == {}
    assert (cli("doctor", "--read-only").code, cli("doctor", "--fix", "--read-only").code) == (0, 1)


@pytest.mark.parametrize(
    ("harm", "check"),
    [
        ("INSERT INTO keywords (keywords) VALUES ('delete-all')", "keywords"),
        ("UPDATE shelves SET drawers = 9", "passages"),
        ("DELETE FROM shelves", "passages"),
        ("DELETE FROM passages", "passages"),
        ("DELETE FROM vectors", "passages"),
    ],
)
def test_what_is_derived_is_repaired(filled, ctx, harm, check):
    ctx.db.execute(harm)
    report = filled.doctor()
    assert (report["ok"], faults(report)[check]["remedy"]) == (False, "Run `mempalace doctor --fix`.")
    assert faults(filled.doctor(fix=True)) == {}
    assert filled.status()["total_drawers"] == 1
    assert "spaniel" in filled.search("dog vaccination")["results"][0]["text"]


@posix
def test_loose_permissions_are_tightened(filled, ctx):
    ctx.db.path.chmod(0o644)
    assert faults(filled.doctor()).keys() == {"permissions"}
    filled.doctor(fix=True)
    assert ctx.db.path.stat().st_mode & 0o777 == 0o600


def test_a_changed_model_a_failed_capture_and_a_moved_program_are_named(filled, ctx, home, monkeypatch):
    Inbox(ctx.db.folder).note_failure("codex", "Its transcript is gone.")
    (home / ".cursor").mkdir()
    [cursor] = [host for host in hosts.known() if host.name == "cursor"]
    cursor.apply(hosts.Launch(["/gone/mempalace-light-mcp"], ["/gone/mempalace-hook"], [], {}))
    monkeypatch.setenv("MEMPALACE_EMBEDDER_POOLING", "cls")
    with Palace() as changed:
        found = faults(changed.doctor(fix=True))
    assert "reindex" in found["model"]["remedy"]
    assert "transcript is gone" in found["inbox"]["message"]
    assert "mempalace init" in found[cursor.title]["remedy"]
    monkeypatch.delenv("MEMPALACE_PALACE_PATH")
    with Palace() as default:
        assert cursor.title in faults(default.doctor())
        if UNDER_WINE:
            pytest.skip("Wine's PowerShell runs nothing, so the mended hook cannot answer")
        assert cursor.title not in faults(default.doctor(fix=True))


def test_a_newer_format_is_refused_untouched_even_by_an_open_server(cli, filled, ctx):
    with closing(sqlite3.connect(ctx.db.path)) as newer:
        newer.execute("PRAGMA user_version = 99")
    with pytest.raises(PalaceError, match="Upgrade"):
        filled.add_drawer(wing="home", content="More.")
    ctx.db.close()
    before = ctx.db.path.read_bytes()
    for command in (["status"], ["add", "--wing", "w", "More."], ["doctor", "--fix"]):
        outcome = cli(*command)
        assert (outcome.code, "format 99" in outcome.out + outcome.err) == (1, True)
    assert ctx.db.path.read_bytes() == before


def test_a_full_disk_loses_nothing(filled, ctx):
    with ctx.db.connection() as connection:
        connection.execute("PRAGMA max_page_count = 1")
    with pytest.raises(PalaceError, match="disk is full"):
        filled.add_drawer(wing="home", content="Many words. " * 5000)
    ctx.db.close()
    assert (filled.status()["total_drawers"], faults(filled.doctor())) == (1, {})
    assert filled.add_drawer(wing="home", content="Many words. " * 5000)["success"]


@posix
def test_a_copy_that_does_not_fit_leaves_the_last_one(filled, tmp_path):
    filled.add_drawer(wing="home", content="Many words. " * 9000)
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "copy").write_text("the last one")
    script = """import resource, sys
from mempalace.cli.main import main
resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))
print([main([command, sys.argv[1]]) for command in ("export", "backup")])"""
    ran = subprocess.run(
        [sys.executable, "-c", script, tmp_path / "out" / "copy"], capture_output=True, text=True
    )
    assert (ran.stdout, ran.stderr.count("space")) == ("[1, 1]\n", 2)
    assert [path.read_text() for path in (tmp_path / "out").iterdir()] == ["the last one"]


@posix
def test_a_palace_on_a_full_disk_can_still_be_read(filled, ctx):
    ctx.db.close()
    script = """import resource
from mempalace import Palace
resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))
print(Palace().list_wings()["wings"])"""
    ran = subprocess.run([sys.executable, "-B", "-c", script], capture_output=True, text=True)
    assert ran.stdout == "{'home': 1}\n"


@contextmanager
def unprivileged():
    """Permissions do not bind root."""
    user = os.geteuid()
    os.seteuid(user or 65534)
    try:
        yield
    finally:
        os.seteuid(user)


@posix
@pytest.mark.parametrize("read_only", [True, False])
def test_a_read_only_folder_is_read_and_refuses_writes_clearly(filled, ctx, read_only):
    ctx.db.close()
    with tempfile.TemporaryDirectory() as folder, Palace(folder, read_only=read_only) as frozen:
        Path(shutil.copy(ctx.db.path, folder)).chmod(0o444)
        Path(folder).chmod(0o555)
        with unprivileged():
            assert "spaniel" in frozen.list_drawers()["drawers"][0]["content_preview"]
            with pytest.raises(PalaceError, match="read-only"):
                frozen.add_drawer(wing="home", content="More.")
        assert [path.name for path in Path(folder).iterdir()] == ["palace.sqlite3"]
