"""Pins go wherever their drawers go."""

import json

import pytest

from mempalace.errors import PalaceError


@pytest.fixture
def pinned(palace, note, turn, call):
    old, new = note(1, "Ada lives in Porto. Buy rye."), note(2, "Ada moved to Lisbon.")
    triple = {"subject": "Ada", "predicate": "lives_in", "object": "Lisbon", "topic": "Ada's town"}
    moved = {"drawer_id": new, "quote": "moved to Lisbon", "kind": "fact", "replaces": old, **triple}
    palace.tidy(batch=palace.tidy()["batch"], pins=[moved | {"replaces_quote": "Ada lives in Porto."}])
    palace.pin(turn(3, "Use pnpm.", "Ok.", wing="shop"), "Use pnpm.", kind="rule", everywhere=True)
    call("unpin", person=True, pin_id=palace.pin(old, "Buy rye.", kind="todo", due="Friday")["pin_id"])
    return old, new


def test_pins_removals_and_readings_survive_an_export(palace, other, pinned, records, tmp_path):
    palace.export(tmp_path / "all.jsonl")
    assert other.import_from(tmp_path / "all.jsonl")["records"]["pin"] == {"read": 3, "added": 3}
    assert other.import_from(tmp_path / "all.jsonl")["records"]["pin"] == {"read": 3, "already_here": 3}
    assert records(other) == records(palace)
    assert other.list_pins() == palace.list_pins()
    assert other.list_tidy_runs() == palace.list_tidy_runs()
    with pytest.raises(PalaceError, match="person has removed"):
        other.pin(pinned[0], "Buy rye.", kind="todo")


def test_pins_survive_a_backup(palace, other, pinned, tmp_path):
    palace.backup(tmp_path / "copy")
    other.import_from(tmp_path / "copy")
    assert other.list_pins() == palace.list_pins()


def test_an_older_export_does_not_undo_a_persons_unpin(palace, pinned, call, tmp_path):
    palace.export(tmp_path / "all.jsonl")
    for pin in palace.list_pins()["pins"]:
        call("unpin", person=True, pin_id=pin["pin_id"])
    palace.import_from(tmp_path / "all.jsonl")
    assert palace.list_pins()["pins"] == []


def test_an_imported_pin_is_checked(palace, other, pinned, tmp_path):
    path = tmp_path / "all.jsonl"
    palace.export(path)
    lines = [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]
    forged = {"rule": {"quote": "Ok."}, "fact": {"quote": "moved to Oslo"}}
    path.write_text("\n".join(json.dumps(one | forged.get(one.get("kind"), {})) for one in lines))
    assert other.import_from(path)["records"]["pin"] == {"read": 3, "added": 1, "refused": 1, "forgotten": 1}
    assert other.list_pins()["pins"] == []
