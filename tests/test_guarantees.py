"""The promises of docs/guarantees.md that no other test holds."""

import subprocess
import sys

import pytest
from furnishing import furnish
from support import ROOT

from mempalace import Palace
from mempalace.errors import UsageError

WATCHED = """
import os, sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo", "socket.sendto") and os._exit(9))
from furnishing import furnish
from mempalace import Palace
from mempalace.upkeep import chores
with Palace() as palace:
    furnish(palace)
    chores.catch_up(palace._ctx)
    palace.search("What is the rent?"), palace.verify("The rent is $950."), palace.wake_up()
assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"
"""


def test_each_commit_is_synced(ctx):
    with ctx.db.transaction():
        assert (ctx.db.value("PRAGMA synchronous"), ctx.db.value("PRAGMA fullfsync")) == (2, 1)


def test_nothing_leaves_the_machine_and_the_files_are_private(ctx):
    subprocess.run([sys.executable, "-c", WATCHED], cwd=ROOT / "tests", umask=0, check=True)
    paths = [ctx.db.folder, *ctx.db.folder.rglob("*")]
    assert sys.platform == "win32" or [path for path in paths if path.stat().st_mode & 0o077] == []


def test_a_vector_that_chroma_lacks_is_compared_exactly(palace, ctx, embed, monkeypatch):
    palace.add_drawer(wing="home", content="The spaniel had his rabies booster.")
    embed()
    assert not (ctx.db.folder / "index").exists()
    monkeypatch.setenv("MEMPALACE_EXACT_LIMIT", "0")
    with Palace() as large:
        assert large.search("dog vaccination")["results"]


def test_a_read_only_process_changes_no_byte_and_makes_no_vector(palace, ctx):
    furnish(palace)
    ctx.db.close()
    before = ctx.db.path.read_bytes()
    with Palace(read_only=True) as reader:
        assert reader.search("rent")["results"] and reader.reconnect()["pending"]
    assert ctx.db.path.read_bytes() == before
    assert palace.status()["vectors"]["pending"]


@pytest.mark.parametrize(
    ("operation", "arguments"),
    [
        ("history", {"topic": "x" * 10_001}),
        ("verify", {"text": "x" * 10_001}),
        ("add_drawer", {"wing": "w", "content": "x", "room": "r" * 129}),
        ("add_drawer", {"wing": "w", "content": "x", "tags": ["t" * 129]}),
        ("add_drawer", {"wing": "w", "content": "[masked:jwt]" * 700_000}),
        ("get_drawers", {"drawer_ids": ["x"] * 501}),
        ("checkpoint", {"items": [{"wing": "w", "content": "x"}] * 501}),
        ("artifact_put", {"kind": "note", "created_by": "wren", "content": "x" * (4 * 2**20 + 1)}),
    ],
)
def test_input_past_a_limit_is_refused(palace, operation, arguments):
    with pytest.raises(UsageError, match=r"limit|at most|1 to 128"):
        getattr(palace, operation)(**arguments)


def test_a_search_gives_100_hits_at_most_by_its_first_64_terms(palace):
    palace.checkpoint(
        items=[{"wing": "w", "room": "r", "content": f"Crate {n} holds quinces."} for n in range(110)]
    )
    assert len(palace.search("quinces", room="r", limit=500)["results"]) == 100
    others = " ".join(f"w{number}x" for number in range(64))
    assert not palace.search(f"{others} quinces")["results"]
