import pytest

from mempalace.store import drawers
from mempalace.store.scope import Scope


@pytest.fixture
def shop(tmp_path):
    (tmp_path / "shop").mkdir()
    return tmp_path / "shop"


@pytest.fixture
def filed(ctx):
    def every():
        with ctx.db.snapshot():
            return list(drawers.in_written_order(ctx.db, Scope()))

    return every
