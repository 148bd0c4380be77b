import itertools
import json

import pytest

from mempalace import Palace


@pytest.fixture
def other(palace, tmp_path):
    """A second palace."""
    with Palace(tmp_path / "other") as opened:
        yield opened


@pytest.fixture
def records(tmp_path):
    """All that a palace exports, without the first and last lines."""
    numbers = itertools.count()

    def exported(palace):
        path = tmp_path / f"records-{next(numbers)}.jsonl"
        palace.export(path)
        return [json.loads(line) for line in path.read_bytes().split(b"\n")[1:-2]]

    return exported
