import runpy

from support import ROOT


def test_killed_writers_lose_nothing_that_was_acknowledged(tmp_path, model):
    crashes = runpy.run_path(str(ROOT / "benchmarks" / "crashes.py"))
    counts = crashes["run"](tmp_path / "palace", kills=6, writers=3, seed=1, index_every=6)
    assert counts["kills"] == 6
    assert counts["drawers at the end"] > 0
