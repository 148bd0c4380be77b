import lzma

import pytest
from furnishing import AWKWARD, FORMAT_1, PATCH

from mempalace import Palace


@pytest.fixture
def old(palace, ctx):
    ctx.db.folder.mkdir(0o700)
    ctx.db.path.write_bytes(lzma.decompress(FORMAT_1.read_bytes()))
    return palace


def test_its_drawers_read_back(old):
    assert old.list_wings()["wings"] == {"Bake-Shop": 2, "home": 2, "wing_wren": 1}
    [odd] = old.list_drawers(room="odd")["drawers"]
    assert old.get_drawer(odd["drawer_id"])["content"] == AWKWARD
    rent = old.get_drawer(old.search("rent")["results"][0]["drawer_id"])
    assert (rent["date"], rent["content"]) == ("2025-03-04", "The rent is $950.")
    assert (rent["metadata"]["tags"], rent["metadata"]["importance"]) == (["money"], 7)
    assert [revision["content"] for revision in rent["revisions"]] == ["The rent is $900."]
    assert old.diary_read("wren")["entries"][0]["content"] == "I checked the flour order."


def test_its_vectors_still_serve(old):
    assert old.status()["vectors"]["pending"] == 0
    assert "spaniel" in old.search("dog vaccination")["results"][0]["text"]


def test_its_facts_links_and_log_read_back(old):
    assert [fact["object"] for fact in old.kg_query("Mimi", as_of="2021-01-01")["facts"]] == ["Ghent"]
    assert [fact["object"] for fact in old.kg_query("Mimi", as_of="2025-01-01")["facts"]] == ["Leiden"]
    assert [tunnel["label"] for tunnel in old.list_tunnels()] == ["Repairs"]
    [patch] = old.event_list(type="patch.ready")["events"]
    assert old.artifact_get(artifact_id=patch["artifact_ids"][0])["artifact"]["content"] == PATCH
    assert [(task["goal"], task["status"]) for task in old.task_list()["tasks"]] == [("Order rye", "open")]
    assert old.list_writes()["writes"][0]["action"] == "forget"


def test_it_is_backed_up_before_any_write_has_migrated_it(old, ctx, other, records, tmp_path):
    before = ctx.db.path.read_bytes()
    with Palace(ctx.db.folder, read_only=True) as reader:
        reader.backup(tmp_path / "copy")
    assert ctx.db.path.read_bytes() == before
    other.restore(tmp_path / "copy")
    assert records(other) == records(old)


def test_it_takes_every_kind_of_write_and_stays_sound(old, other, records, tmp_path):
    old.export(tmp_path / "all.jsonl")
    assert other.import_from(tmp_path / "all.jsonl")["success"]
    assert records(other) == records(old)
    assert {"tombstone", "log_tombstone"} <= {record["record"] for record in records(old)}
    old.add_drawer(wing="home", content="A new note.")
    assert old.forget(wing="bake shop", dry_run=False)["counts"]["drawer"] == 2
    assert old.doctor()["ok"]
