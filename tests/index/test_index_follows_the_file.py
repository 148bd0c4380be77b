import shutil
import sys

from mempalace import Palace
from mempalace.index.chroma_state import IndexState
from mempalace.store import vectors
from mempalace.upkeep import chores


def test_an_old_index_that_could_not_be_removed_is_reported_and_swept_later(palace, ctx, embed, monkeypatch):
    def finding():
        return next(one for one in palace.doctor()["findings"] if one["check"] == "index")

    palace.add_drawer(wing="home", content="The van is blue.")
    old = ctx.db.folder / "index" / "old"
    old.mkdir(parents=True)
    (old.parent / "new").mkdir()
    IndexState("new", "1", vectors.position(ctx.db), {}).write(old.parent)
    with monkeypatch.context() as held_open:
        held_open.setattr(shutil, "rmtree", lambda *_, **__: None)
        embed()
        assert "forgotten vectors" in finding()["message"]
    embed()
    assert [path.name for path in old.parent.iterdir() if path.is_dir()] == ["new"]


def test_the_index_follows_an_older_copy_of_the_database(palace, ctx, tmp_path, monkeypatch):
    palace.add_drawer(wing="home", content="The van is blue.")
    ctx.db.close()
    shutil.copy(ctx.db.path, tmp_path / "older")
    palace.add_drawer(wing="home", content="The rent is due.")
    monkeypatch.setenv("MEMPALACE_EXACT_LIMIT", "0")
    with Palace() as server:
        server.reconnect()
        if sys.platform == "win32":  # where no open file can be replaced
            server._ctx.db.close()
        (tmp_path / "older").replace(ctx.db.path)
        # It gets the number that the rent had.
        server.add_drawer(wing="home", content="The spaniel had his booster.")
        chores.catch_up(server._ctx, thorough=True)
        indexer = server._ctx.indexer
        assert indexer.index.nearest(indexer.embedder.query("dog vaccination").tolist(), 1)[0] == [2]
        assert indexer.index.nearest(indexer.embedder.query("The rent is due. Van.").tolist(), 1)[0] == [1]
