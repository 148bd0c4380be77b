"""Starting Chroma takes a second or two, so the suite harms two files. With ALL_DAMAGE=1 it tries them all."""

import os
import random

import pytest

from mempalace import Palace
from mempalace.models.embedder import Embedder
from mempalace.store import vectors
from mempalace.upkeep import chores

HARMS = {
    "deleted": lambda file: file.unlink(),
    "cut": lambda file: file.write_bytes(file.read_bytes()[: file.stat().st_size // 2]),
    "garbled": lambda file: file.write_bytes(random.Random(1).randbytes(file.stat().st_size)),
}
FILES = "state.json chroma.sqlite3 data_level0.bin header.bin length.bin link_lists.bin index_metadata.pickle"
CASES = [("data_level0.bin", "garbled"), ("index_metadata.pickle", "cut")]
if os.environ.get("ALL_DAMAGE"):
    CASES = [(name, harm) for name in FILES.split() for harm in HARMS]


def test_a_damaged_index_is_rebuilt_from_the_stored_vectors(palace, ctx, embed, monkeypatch):
    palace.add_drawer(wing="home", content="The spaniel had his rabies booster.")
    embed()
    # Chroma writes its own vector files only after a thousand.
    palace.add_drawer(wing="home", content="".join(f"# Part {number}\nText.\n" for number in range(1100)))
    noise = random.Random(1)
    pending = vectors.next_pending(ctx.db, 2000)
    vectors.save(ctx.db, ctx.indexer.identity, [(passage, noise.randbytes(384)) for passage in pending])
    monkeypatch.setenv("MEMPALACE_EXACT_LIMIT", "0")
    palace.reconnect()
    monkeypatch.setattr(Embedder, "passages", lambda *_: pytest.fail("a vector was made again"))
    for name, harm in CASES:
        [file] = (ctx.db.folder / "index").rglob(name)
        HARMS[harm](file)
        with Palace() as server:
            indexer = server._ctx.indexer
            assert "spaniel" in server.search("dog vaccination")["results"][0]["text"]
            indexer.index.position(check=True)  # waits for the opening that the search began
            chores.catch_up(server._ctx)  # as a server does after each call
            found, position = indexer.index.nearest(indexer.embedder.query("dog vaccination").tolist(), 500)
            assert (found[0], position) == (1, vectors.position(ctx.db)), (name, harm)


def test_the_doctor_finds_vectors_that_the_index_lost_without_a_word(model, monkeypatch):
    def index_finding(fix=False):
        return next(one for one in palace.doctor(fix=fix)["findings"] if one["check"] == "index")

    monkeypatch.setenv("MEMPALACE_EXACT_LIMIT", "0")
    with Palace() as palace:
        for text in ("The spaniel had his booster.", "The rent is due."):
            palace.add_drawer(wing="home", content=text)
        palace.reconnect()
        assert index_finding()["message"] == "It agrees with the record."
        index = palace._ctx.indexer.index
        index.apply([], [1], index.position())
        assert "lacks vectors" in index_finding(fix=True)["fixed"]
