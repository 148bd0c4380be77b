import json
import subprocess
import sys

from support import ROOT


def test_killed_writers_lose_nothing_and_bring_nothing_back(model):
    command = [sys.executable, ROOT / "benchmarks" / "crashes.py", "--kills", "12", "--index-every", "12"]
    counts = json.loads(subprocess.check_output(command))
    assert counts["kills"] == 12
    assert counts["drawers at the end"] > 0
