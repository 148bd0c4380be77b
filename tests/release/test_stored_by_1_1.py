"""A palace, an export and a backup that 1.1.0 made each open whole."""

import json
import shutil

import pytest
from furnishing import FIXTURES, WAITING


@pytest.fixture
def stored(palace, tmp_path):
    """What 1.1.0 exported. Its palace is now the test's."""
    shutil.unpack_archive(FIXTURES / "release-1.1.0.tar.xz", tmp_path, filter="data")
    return [json.loads(line) for line in (tmp_path / "export.jsonl").read_bytes().split(b"\n")[1:-2]]


def test_its_palace_opens_whole(stored, palace, records):
    assert {"pin", "tidied", "project"} <= {record["record"] for record in stored}
    assert records(palace) == stored
    assert palace.drain_inbox()["filed"] == 1
    assert WAITING in palace.search("spare key")["results"][0]["text"]
    assert palace.doctor()["ok"]


def test_its_pins_and_corrections_still_hold(stored, palace):
    assert palace.search("Who is our cleaner?", wing="flat")["results"][0]["text"] == "Bo does the house now."
    assert "Always bolt the back door." in palace.wake_up(wing="flat")["text"]
    agenda = json.dumps(palace.agenda(wing="flat"))
    assert "Renew the lease." in agenda and "Oil the gate." not in agenda
    assert "8443" in palace.search("Which port?", wing="checkout")["results"][0]["text"]


@pytest.mark.parametrize(("way", "file"), [("import_from", "export.jsonl"), ("restore", "backup")])
def test_its_export_and_its_backup_come_back_whole(stored, other, records, tmp_path, way, file):
    assert getattr(other, way)(tmp_path / file)["success"]
    assert records(other) == stored
