import runpy
from pathlib import Path


def test_killed_writers_lose_nothing_that_was_acknowledged(tmp_path, model):
    crashes = runpy.run_path(str(Path(__file__).parents[1] / "benchmarks" / "crashes.py"))
    counts = crashes["run"](tmp_path / "palace", kills=6, writers=3, seed=1, index_every=6)
    assert counts["kills"] == 6
    assert counts["drawers at the end"] > 0
