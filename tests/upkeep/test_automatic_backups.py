import datetime as dt
import shutil
import sys
import time
from contextlib import suppress
from dataclasses import replace
from types import SimpleNamespace

import pytest
import zstandard
from support import DEADLINE

from mempalace import Palace
from mempalace.errors import PalaceError
from mempalace.hook import worker
from mempalace.inbox import Inbox
from mempalace.ops import route
from mempalace.store import backups
from mempalace.upkeep.backups import chore, clearing, copies


@pytest.fixture(autouse=True)
def switched_on(home, monkeypatch):
    monkeypatch.delenv("MEMPALACE_AUTO_BACKUP")


@pytest.fixture
def days(ctx, monkeypatch):
    """`days(n)` moves the clock on, and does what is then due. No process is started."""
    clock = [dt.datetime(2026, 3, 1, 12).astimezone()]
    monkeypatch.setattr(copies, "now", lambda: clock[0])
    monkeypatch.setattr(chore, "start_detached", lambda command: None)

    def advance(count=0, ctx=ctx):
        clock[0] += dt.timedelta(days=count, seconds=1)
        chore.run(ctx)
        return [f"{copy.made:%m-%d}" for copy in copies.daily(ctx)]

    return advance


def add(palace, text):
    return palace.add_drawer(wing="home", content=text)["drawer_id"]


def forget(ctx, drawer_id, *, is_person):
    route.call(replace(ctx, is_person=is_person), "forget", {"drawer_ids": [drawer_id], "dry_run": False})


def holders(ctx, word):
    """How many files among the backups hold it."""
    held = [path.read_bytes() for path in copies.folder(ctx).rglob("*") if path.is_file()]
    unpack = zstandard.ZstdDecompressor().decompressobj
    return sum(word.encode() in (unpack().decompress(one) if one[:1] == b"(" else one) for one in held)


def finding(palace, check):
    return next(one for one in palace.doctor()["findings"] if one["check"] == check)


def with_settings(ctx, **changes):
    return replace(ctx, settings=ctx.settings.model_copy(update=changes))


def test_a_command_leaves_a_private_backup_to_a_process_of_its_own(cli, palace, ctx, home):
    assert cli("add", "The van is blue.", "--wing", "home").code == 0
    deadline = time.monotonic() + DEADLINE
    while (ctx.db.folder / "backup-attempt.json").exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    [file] = (home / ".mempalace" / "backups").glob("*/*")
    assert sys.platform == "win32" or not (file.stat().st_mode | file.parent.stat().st_mode) & 0o077
    assert "made today" in finding(palace, "backups")["message"]
    ctx.db.close()  # Windows deletes no open file
    shutil.rmtree(ctx.db.folder)
    assert "mempalace restore" in finding(palace, "database")["remedy"]
    assert "with 1 drawer" in cli("restore").out
    assert palace.status()["total_drawers"] == 0
    assert cli("restore", "--newest").out.startswith("Restored 1 drawer")


def test_one_is_made_on_each_day_with_changes(palace, days):
    assert days() == []
    add(palace, "One.")
    assert days() == ["03-01"]
    add(palace, "Two.")
    assert days() == ["03-01"]
    assert days(1) == days(5) == ["03-02", "03-01"]


def test_seven_daily_and_four_weekly_are_kept_within_the_cap(palace, ctx, days):
    folder = copies.folder(ctx)
    folder.mkdir(parents=True)
    for back in range(1, 60):
        (folder / copies.name(copies.now() - dt.timedelta(back), f"{back:08}")).write_bytes(bytes(300_000))
    (folder / "mine.sqlite3.zst").touch()
    add(palace, "One.")
    weekly = ["02-22", "02-15", "02-08", "02-01"]
    assert days() == ["03-01", *(f"02-{day}" for day in range(28, 22, -1)), *weekly]
    add(palace, "Two.")
    assert days(1, with_settings(ctx, backup_megabytes=1)) == ["03-02", "03-01", "02-28", "02-27", "02-26"]
    add(palace, "Three.")
    assert days(1, with_settings(ctx, backup_megabytes=0)) == ["03-03"]
    assert (folder / "mine.sqlite3.zst").exists()


def test_none_is_made_of_another_palace_or_when_switched_off_or_read_only(palace, other, ctx, monkeypatch):
    started = []
    monkeypatch.setattr(chore, "start_detached", started.append)
    for each in (palace, other):
        add(each, "One.")
    for unfit in (other._ctx, with_settings(ctx, auto_backup=False), replace(ctx, read_only=True)):
        chore.start_if_due(unfit)
    assert not started
    chore.start_if_due(ctx)
    chore.start_if_due(ctx)
    assert len(started) == 1


def test_none_is_made_on_a_nearly_full_disk(palace, ctx, days, monkeypatch):
    add(palace, "One.")
    with monkeypatch.context() as full, pytest.raises(PalaceError):
        full.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=200_000_000))
        days()
    assert not copies.daily(ctx)
    assert "nearly full" in finding(palace, "backups")["message"]
    palace.doctor(fix=True)
    assert copies.daily(ctx)


def test_restore_offers_the_newest_sound_one(palace, ctx, days):
    for text in ("One.", "Two.", "Three."):
        add(palace, text)
        days(1)
    third, second, first = (copy.path for copy in copies.daily(ctx))
    third.write_bytes(third.read_bytes()[:-500])
    second.write_bytes(second.read_bytes()[:-500] + bytes(500))
    ctx.db.path.write_bytes(b"")
    offer = palace.restore()
    assert (offer["file"], ["problem" in one for one in offer["backups"]]) == (
        str(first),
        [True, True, False],
    )
    assert palace.restore(newest=True, replace=True)["total_drawers"] == 1


def test_a_persons_erasure_clears_them_at_once_wherever_they_were_kept(palace, ctx, days, tmp_path):
    secret = add(palace, "The code is quokka.")
    days(0, with_settings(ctx, backup_path=str(tmp_path / "elsewhere")))
    add(palace, "The van is blue.")
    assert days(1) == ["03-02", "03-01"] and holders(ctx, "quokka")
    (ctx.db.folder / "before-format-2.sqlite3").write_text("quokka")
    forget(ctx, secret, is_person=True)
    assert copies.every(ctx) == list((tmp_path / "elsewhere").glob("*/*")) == []
    assert days() == ["03-02"]
    assert (holders(ctx, "quokka"), holders(ctx, "The van is blue.")) == (0, 1)


def test_an_agents_erasure_clears_them_in_three_days_whatever_the_cap(palace, ctx, days):
    secret = add(palace, "The code is quokka.")
    days()
    forget(ctx, secret, is_person=False)
    assert "2026-03-04" in finding(palace, "copies")["message"]
    assert days(2, with_settings(ctx, backup_megabytes=0)) == ["03-03", "03-01"]
    assert days(1) == ["03-03"]
    assert not holders(ctx, "quokka") and finding(palace, "copies")["status"] == "ok"


def test_going_back_to_the_last_copy_undoes_it_and_no_other_restore_does(palace, ctx, days, tmp_path):
    add(palace, "The van is blue.")
    palace.backup(tmp_path / "by hand")
    days()
    secret = add(palace, "The code is quokka.")
    days(1)
    forget(ctx, secret, is_person=False)
    last, earlier = copies.daily(ctx)
    for file in (tmp_path / "by hand", earlier.path):
        palace.restore(file, replace=True)
        assert last.cleared_at()
    palace.restore(last.path, replace=True)
    assert palace.get_drawer(drawer_id=secret)
    assert days(4) == ["03-06", "03-02", "03-01"]


def test_copies_are_not_cleared_while_the_palace_is_damaged(palace, ctx, days):
    secret = add(palace, "The code is quokka.")
    add(palace, "The van is blue.")
    days()
    forget(ctx, secret, is_person=False)
    ctx.db.close()
    ctx.db.path.write_bytes(ctx.db.path.read_bytes().replace(b"van is", b"\xff" * 6))
    with pytest.raises(PalaceError, match="kept for now"):
        days(4)
    assert holders(ctx, "The van is blue.") and finding(palace, "copies")["status"] == "problem"


def test_an_erasure_during_a_backup_is_not_outrun(palace, ctx, days, monkeypatch):
    secrets, compress = [add(palace, "The code is quokka.")], backups.compress

    def interrupted(plain, packed):
        compress(plain, packed)
        with monkeypatch.context() as windows:  # where the open files would stay
            windows.setattr(clearing.shutil, "rmtree", lambda *_, **__: None)
            while secrets:
                forget(ctx, secrets.pop(), is_person=False)

    monkeypatch.setattr(backups, "compress", interrupted)
    assert days() == ["03-01"]
    assert not holders(ctx, "quokka")


def test_a_backup_of_an_unfinished_erasure_has_no_trace_of_it(palace, ctx, days, monkeypatch):
    secret = add(palace, "The code is quokka.")
    with monkeypatch.context() as killed, suppress(KeyboardInterrupt):
        killed.setattr("mempalace.store.erasure.finish", lambda db: (_ for _ in ()).throw(KeyboardInterrupt))
        forget(ctx, secret, is_person=True)
    assert days() == ["03-01"]
    assert not holders(ctx, "uokka")


def test_a_copy_of_the_palace_leaves_the_originals_backups_alone(palace, ctx, days, tmp_path):
    secret = add(palace, "The code is quokka.")
    days()
    with Palace(tmp_path / "trial") as trial:
        trial.restore(copies.daily(ctx)[0].path)
        forget(trial._ctx, secret, is_person=True)
    assert holders(ctx, "quokka") == 1


def test_a_hook_alone_starts_one(palace, ctx, monkeypatch):
    started = []
    monkeypatch.setattr(chore, "start_detached", started.append)
    Inbox(ctx.db.folder).put(
        {"event": "stop", "host": "hermes", "at": 1.0, "prompt": "Hello.", "reply": "Hi."}
    )
    worker.main(ctx.db.folder)
    assert len(started) == 1
