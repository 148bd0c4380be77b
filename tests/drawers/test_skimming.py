"""A long note's values are read after it is acknowledged, and no caller can tell."""

import threading

import pytest
from support import derived

from mempalace import Palace
from mempalace.background import Background
from mempalace.drawers import deriving, skimming
from mempalace.errors import PalaceError
from mempalace.ops import route
from mempalace.store import vectors
from mempalace.upkeep import chores

CHATTER = "\n\nThe ovens were cleaned, and nobody minded." * 200
LONG = f"The rent is now $1,350. The lease ends on June 3.{CHATTER}"
follow_up = Background.follow_up


@pytest.fixture
def skimmed(palace, ctx, monkeypatch):
    """As a server leaves it that is killed just after its reply."""
    monkeypatch.setattr(Background, "is_running", property(lambda self: self is ctx.resources.background))
    monkeypatch.setattr(Background, "follow_up", lambda self, work: None)
    palace.add_drawer("The rent is $1,200.", wing="shop", date="2025-03-01")
    filed = palace.add_drawer(LONG, wing="shop", date="2025-03-04")
    assert deriving.left(ctx) == 1
    return filed


def knows_the_new_rent(history):
    return [one["values"] for one in history["versions"]] == [["$1,200"], ["$1,350"]]


def test_its_text_and_keywords_are_there_at_once(skimmed, ctx, monkeypatch):
    monkeypatch.setattr(skimming, "_WRITERS_SECONDS", 0)
    with Palace(read_only=True) as reader:
        assert reader.search("lease")["results"][0]["drawer_id"] == skimmed["drawer_id"]
        assert reader.get_drawer(skimmed["drawer_id"])["content"] == LONG
        assert reader.status()["deriving"] == {"pending": 1}


def test_it_ends_as_if_it_had_been_read_at_once(skimmed, ctx, other):
    other.add_drawer("The rent is $1,200.", wing="shop", date="2025-03-01")
    assert other.add_drawer(LONG, wing="shop", date="2025-03-04")["chunks"] == skimmed["chunks"]
    assert deriving.left(other._ctx) == 0
    chores.catch_up(other._ctx)
    chores.catch_up(ctx)
    assert derived(ctx) == derived(other._ctx)


def test_another_process_reads_the_values_first(skimmed):
    with Palace() as second:
        assert knows_the_new_rent(second.history("rent"))


def test_so_does_a_server_for_a_caller_who_may_only_read(skimmed, ctx):
    caller = ctx.for_remote("guest", read_only=True, wings=["shop"])
    assert knows_the_new_rent(route.call(caller, "history", {"topic": "rent"}))


def test_a_read_only_process_waits_for_the_writer(skimmed, ctx, monkeypatch):
    is_waiting, has_time = threading.Event(), Background.has_time
    monkeypatch.setattr(Background, "has_time", lambda *given: is_waiting.set() or has_time(*given))
    writer = threading.Thread(target=lambda: is_waiting.wait(30) and skimming.wait(ctx))
    writer.start()
    with Palace(read_only=True) as reader:
        assert knows_the_new_rent(reader.history("rent"))
    writer.join()


def test_closing_leaves_nothing_unread(skimmed, palace, monkeypatch):
    monkeypatch.setattr(Background, "follow_up", follow_up)
    palace.add_drawer(LONG, wing="shop", date="2025-03-05")
    palace.close()
    with Palace(read_only=True) as reader:
        assert deriving.left(reader._ctx) == 0


def test_a_run_of_writes_leaves_only_so_much_and_keeps_its_order(skimmed, palace, ctx, monkeypatch):
    monkeypatch.setattr(skimming, "_MOST_PASSAGES", 2 * skimmed["chunks"])
    for day in range(5, 9):
        palace.add_drawer(LONG, wing="shop", date=f"2025-03-0{day}")
        assert 1 <= deriving.left(ctx) <= 2
    palace.add_drawer("The ovens are sold.", wing="shop", date="2025-03-09")
    filed = ctx.db.column("SELECT drawer FROM passages ORDER BY id")
    assert filed == sorted(filed) and deriving.left(ctx) == 0


def test_reconnect_keeps_to_its_timeout_and_counts_what_is_left(skimmed, palace, ctx):
    assert palace.reconnect(timeout=0)["pending"] > deriving.left(ctx) == 1


def test_a_full_disk_stops_no_read(skimmed, palace, monkeypatch):
    def fails(*_):
        raise PalaceError("The disk is full.", "Free some space.")

    monkeypatch.setattr(deriving, "save", fails)
    assert palace.search("lease")["results"]


def test_passages_that_never_had_a_vector_do_not_have_the_index_rebuilt(skimmed, palace, ctx):
    palace.add_drawer("".join(f"# {n}\nIt rained.\n" for n in range(1100)), wing="shop")
    skimming.wait(ctx)
    assert vectors.position(ctx.db).removed > 1100
    assert not vectors.is_mostly_dead(ctx.db)
