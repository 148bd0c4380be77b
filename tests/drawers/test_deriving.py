"""A newer reader redoes what an older one made."""

import pytest
from support import derived

from mempalace import Palace
from mempalace.drawers import cutting, deriving
from mempalace.models.embedder import Embedder
from mempalace.store import passages, vectors
from mempalace.upkeep import chores

NOTES = [f"# Oven {number}\nMira Voss says that its budget is ${number},000." for number in range(1, 6)]


def fill(palace):
    return [palace.add_drawer(note, wing="shop", date="2025-03-04")["drawer_id"] for note in NOTES]


@pytest.fixture
def old(palace, embed, monkeypatch):
    """Drawers from a reader that found no terms and no figures."""
    with monkeypatch.context() as earlier:
        earlier.setattr(deriving, "VERSION", deriving.VERSION - 1)
        earlier.setattr(cutting, "_read", lambda passage, *_: (passage, 0))
        drawer_ids = fill(palace)
    monkeypatch.setattr(deriving, "_BATCH_DRAWERS", 2)
    palace._ctx.indexer.embed(float("inf"))
    return drawer_ids


def test_it_ends_as_a_fresh_filing_would_and_keeps_every_vector(old, palace, ctx, other, monkeypatch):
    fill(other)
    chores.catch_up(other._ctx)
    assert derived(ctx) != derived(other._ctx)
    monkeypatch.setattr(Embedder, "passages", lambda *_: pytest.fail("a vector was made again"))

    chores.catch_up(ctx)

    assert derived(ctx) == derived(other._ctx)
    assert {write["action"] for write in palace.list_writes()["writes"]} == {"add"}


def test_passages_that_are_cut_anew_get_their_vectors_in_the_same_run(old, ctx, monkeypatch):
    monkeypatch.setattr(cutting, "PASSAGE_CHARACTERS", 40)
    chores.catch_up(ctx)
    assert vectors.pending_count(ctx.db, ctx.scope) == 0 < vectors.count_after(ctx.db, ctx.scope, len(old))


def test_it_resumes_where_it_was_stopped_and_reads_work_meanwhile(old, palace, ctx, monkeypatch):
    def fails_at_the_fourth(drawer, languages):
        if drawer.drawer_id == old[3]:
            raise KeyboardInterrupt
        return cutting.split(drawer, languages)

    with monkeypatch.context() as stopped, pytest.raises(KeyboardInterrupt):
        stopped.setattr(deriving, "split", fails_at_the_fourth)
        chores.catch_up(ctx)

    assert palace.status()["deriving"] == {"pending": 3}
    assert len(palace.search("oven budget", room="2025-03-04")["results"]) == 5
    chores.catch_up(ctx)
    assert palace.status()["deriving"] == {"pending": 0}


def test_an_edit_made_meanwhile_stands(old, palace, ctx, monkeypatch):
    def edited_meanwhile(drawer, languages):
        if drawer.drawer_id == old[0]:
            palace.update_drawer(old[0], content="The spaniel had his booster.")
        return cutting.split(drawer, languages)

    monkeypatch.setattr(deriving, "split", edited_meanwhile)
    chores.catch_up(ctx)
    assert palace.search("spaniel")["results"][0]["text"] == "The spaniel had his booster."


def test_a_language_models_closet_lines_stay(old, ctx):
    passages.save_closet(ctx.db, old[0], ["stove costs"])
    chores.catch_up(ctx)
    kept, derived_again = passages.closet_lines(ctx.db, old[0])
    assert kept == "stove costs" and derived_again.startswith("Oven 1 | Mira Voss | ")


def test_what_a_newer_reader_made_is_left_alone(old, palace, monkeypatch):
    monkeypatch.setattr(deriving, "VERSION", deriving.VERSION - 2)
    assert palace.status()["deriving"] == {"pending": 0}


def test_status_shows_what_is_left_and_reindex_does_it(old, cli, monkeypatch):
    monkeypatch.setattr("mempalace.index.indexer.Indexer._update_index", lambda *_: True)
    assert "5 drawers to read again" in cli("status").out
    with Palace(read_only=True, wings=["home"]) as limited:
        assert limited.reconnect()["pending"] == 0
    with Palace(read_only=True) as reader:
        assert reader.reconnect()["pending"] == 15  # each also waits for the index, and for proposals
    assert "Read 5 drawers again." in cli("reindex").out
    assert "read again" not in cli("status").out
