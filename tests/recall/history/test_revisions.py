"""Which later note revises an earlier one. Each pair has a wing of its own."""

from pathlib import Path

import pytest
import yaml

PAIRS = yaml.safe_load(Path(__file__).with_name("pairs.yaml").read_text(encoding="utf-8"))


@pytest.fixture(scope="module")
def revised(shared_palace):
    def file_and_ask(first, second):
        wing = f"pair {shared_palace.status()['total_drawers']}"
        drawer = shared_palace.add_drawer(wing=wing, content=first, date="2025-01-10")["drawer_id"]
        shared_palace.add_drawer(wing=wing, content=second, date="2025-02-10")
        [hit] = shared_palace.search(first, wing=wing, room="2025-01-10")["results"]
        assert hit["drawer_id"] == drawer
        return [
            value
            for note in [hit.get("revised", {}), *hit.get("also_revised", [])]
            for value in note.get("values", [])
        ]

    return file_and_ask


@pytest.mark.parametrize(("first", "second", "value"), PAIRS["revised"])
def test_a_new_value_revises_the_old_one(revised, first, second, value):
    assert revised(first, second) == [value]


@pytest.mark.parametrize(("first", "second"), PAIRS["unrelated"])
def test_a_look_alike_revises_nothing(revised, first, second):
    assert revised(first, second) == []
