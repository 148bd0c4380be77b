import shutil
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from furnishing import furnish

from mempalace import Palace
from mempalace.errors import PalaceError


@pytest.fixture
def saved(palace, embed, tmp_path):
    furnish(palace)
    embed()
    palace.backup(tmp_path / "saved.sqlite3")
    return tmp_path / "saved.sqlite3"


def test_a_backup_is_restored_imported_or_copied_into_place(palace, other, saved, records, tmp_path):
    before = saved.read_bytes()
    other.restore(saved)
    assert other.status()["vectors"]["pending"] == 0
    (tmp_path / "copied").mkdir()
    shutil.copy(saved, tmp_path / "copied" / "palace.sqlite3")
    with Palace(tmp_path / "merged") as merged, Palace(tmp_path / "copied") as copied:
        merged.import_from(saved)
        assert records(other) == records(merged) == records(copied) == records(palace)
        for each in (other, copied):
            each.add_drawer(wing="w", content="More.")
            assert each._ctx.db.value("PRAGMA journal_mode") == "wal"
    assert [path.read_bytes() for path in tmp_path.glob("saved*")] == [before]


def test_a_backup_taken_while_others_write_is_one_instant(palace, other, tmp_path):
    started, done = threading.Event(), threading.Event()

    def write():
        with Palace() as writer:
            for number in range(10_000):
                writer.add_drawer(wing="w", content=f"Note {number}")
                started.set()
                if done.is_set():
                    break

    with ThreadPoolExecutor() as pool:
        writing = pool.submit(write)
        assert started.wait(60)
        try:
            palace.backup(tmp_path / "busy")
        finally:
            done.set()
        writing.result()
    count = other.restore(tmp_path / "busy")["total_drawers"]
    assert other.list_drawers(limit=1)["drawers"][0]["content_preview"] == f"Note {count - 1}"
    assert other.doctor()["ok"]


def test_an_open_server_follows_a_restore(cli, palace, saved):
    palace.add_drawer(wing="home", content="A marmot moved in.")
    assert palace.search("marmot")["results"]
    assert "--replace" in cli("restore", saved).err
    assert cli("restore", saved, "--replace").out.startswith("Restored 5 drawers")
    palace.add_drawer(wing="home", content="A badger moved in.")
    texts = [hit["text"] for word in ("marmot", "badger") for hit in palace.search(word)["results"]]
    assert [text for text in texts if "moved" in text] == ["A badger moved in."]


def test_a_restore_does_not_bring_back_a_revoked_token(cli, palace, saved):
    cli("token", "create", "laptop")
    palace.backup(saved)
    assert cli("token", "revoke", "laptop").code == cli("token", "create", "desk").code == 0
    palace.restore(saved, replace=True)
    assert palace._ctx.db.column("SELECT name FROM tokens") == ["desk"]


@pytest.mark.parametrize("spared", [0, 100, 20_000])
def test_a_damaged_palace_is_restored(cli, palace, ctx, saved, records, spared):
    before = records(palace)
    ctx.db.close()
    data = ctx.db.path.read_bytes()
    ctx.db.path.write_bytes(data[:spared].ljust(len(data), b"x"))
    assert "mempalace restore" in cli("doctor", "--fix").out
    assert cli("restore", saved, "--replace").code == cli("doctor").code == 0
    assert records(palace) == before


def test_a_damaged_backup_changes_nothing(palace, saved, records):
    before = records(palace)
    saved.write_bytes(saved.read_bytes()[:-9000])
    with pytest.raises(PalaceError, match="cannot serve as a backup"):
        palace.restore(saved, replace=True)
    assert records(palace) == before


def test_a_limited_caller_gets_no_backup(saved):
    with Palace(wings=["home"]) as limited:
        for operation in (limited.backup, limited.restore):
            with pytest.raises(PalaceError, match="every wing"):
                operation(saved)
