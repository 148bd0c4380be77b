import sqlite3
import tarfile
from contextlib import closing

import palace_3x as made
import pytest

from mempalace import Palace
from mempalace.archive.old_palace import not_yet_imported
from mempalace.errors import PalaceError


@pytest.fixture
def old(home):
    with tarfile.open(made.ARCHIVE) as archive:
        archive.extractall(home, filter="data")
    return home / made.PALACE


def files(home):
    return {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}


def drawers(palace, wing):
    listed = palace.list_drawers(wing=wing)["drawers"]
    return [palace.get_drawer(drawer["drawer_id"]) for drawer in reversed(listed)]


def test_drawers_come_whole_with_their_ids_and_dates(palace, old):
    report = palace.import_from(old)
    assert (report["rows_in_3x"], report["records"]["drawer"]) == ({"chunks": 25}, {"read": 16, "added": 16})
    long_note = palace.get_drawer("drawer_studio_2025-04-02_2634625b767cbb485f86e9dc")
    assert (long_note["content"], long_note["date"]) == (made.LONG_NOTE, "2025-04-02")
    assert palace.get_drawer("drawer_studio_kiln_4d0828eb0cfbf80d314c9700")["content"] == made.NOTE
    assert [one["content"] for one in drawers(palace, "shop")] == ["A mug costs 12 euros.", "We open at ten."]
    assert [(one["content"], one["date"]) for one in drawers(palace, "recipes")] == [
        (made.MINED, "2025-02-11")
    ]
    assert drawers(palace, "chats")[-1]["content"].endswith(made.CHAT[1][1])
    assert {one["date"] for one in drawers(palace, "chats") + drawers(palace, "unknown")} <= {
        "2024-03-09",
        "2024-03-10",
    }
    entries = [(entry["topic"], entry["content"]) for entry in palace.diary_read("Wren")["entries"]]
    assert entries == [("general", made.LONG_ENTRY), ("orders", "I ordered more cobalt.")]
    assert "half past seven" in palace.search("pottery market")["results"][0]["text"]


def test_facts_from_both_places_tunnels_and_the_log_come_too(palace, old):
    def held(name, day):
        return {fact["object"] for fact in palace.kg_query(name, as_of=day)["facts"]}

    assert palace.import_from(old)["success"]
    assert [held("Odile", day) for day in ("2023-06-30", "2023-07-01", "2025-01-01")] == [
        {"Nantes", "Shed 9"},
        {"Nantes"},
        {"Brest"},
    ]
    assert held("Bruno O'Hare", "2025-01-01") == {"Quay Market"}
    [tunnel] = palace.list_tunnels()
    assert (tunnel["label"], palace.get_drawer(tunnel["source"]["drawer_id"])["content"]) == (
        "Firing costs",
        made.NOTE,
    )
    [patch] = palace.event_list(type="patch.ready")["events"]
    assert palace.artifact_get(artifact_id=patch["artifact_ids"][0])["artifact"]["content"] == made.PATCH
    assert [task["goal"] for task in palace.task_list()["tasks"]] == ["Price the bowls"]


def test_in_place_and_repeated_it_changes_no_byte_of_the_source(palace, home, old, records):
    before = files(home)
    with Palace(old) as in_place:
        assert not_yet_imported(in_place._ctx) == old
        in_place.import_from(old)
        first = records(in_place)
        assert all("added" not in counts for counts in in_place.import_from(old)["records"].values())
        assert records(in_place) == first
        assert not_yet_imported(in_place._ctx) is None
        assert in_place.forget("cobalt", dry_run=False)["out_of_reach"] == [str(old / "chroma.sqlite3")]
        assert in_place.import_from(old)["records"]["drawer"]["forgotten"] == 1
    after = files(home)
    assert {path: after[path] for path in before} == before
    assert {path.name for path in after.keys() - before.keys()} <= {"palace.sqlite3", "create.lock"}


def test_it_is_offered_until_it_is_imported(cli, ctx, old):
    assert not_yet_imported(ctx) == old
    assert "mempalace import" in cli("doctor").out
    assert "counts 25 rows" in cli("import", old.parent).out
    assert not_yet_imported(ctx) is None


def test_mining_a_file_again_revises_its_imported_drawer(palace, old, tmp_path):
    recipe = tmp_path / "recipes" / "glazes.md"
    recipe.parent.mkdir()
    recipe.write_text("All glazes are now bought ready.")
    with closing(sqlite3.connect(old / "chroma.sqlite3")) as chroma, chroma:
        chroma.execute(
            "UPDATE embedding_metadata SET string_value = ? WHERE string_value LIKE '%glazes.md'",
            [str(recipe)],
        )
    palace.import_from(old)
    palace.mine(recipe.parent)
    palace.import_from(old)
    [drawer] = drawers(palace, "recipes")
    assert (drawer["content"], len(drawer["revisions"])) == ("All glazes are now bought ready.", 1)


def test_damage_in_the_source_is_named(palace, ctx, old):
    (old.parent / "tunnels.json").write_text("{")
    report = palace.import_from(old)
    assert (report["success"], report["total_drawers"]) == (False, 16)
    assert "tunnels.json" in report["problems"][0]
    (old / "chroma.sqlite3").write_bytes(b"junk" * 1000)
    with pytest.raises(PalaceError, match=r"chroma\.sqlite3 cannot be read"):
        palace.import_from(old)


def test_a_fact_in_both_files_is_one_fact(palace, home, old):
    with closing(sqlite3.connect(home / ".mempalace" / "knowledge_graph.sqlite3")) as graph, graph:
        graph.execute(
            "INSERT INTO triples (subject, predicate, object) VALUES ('bruno_ohare', 'sells_at', 'quay_market')"
        )
        graph.execute(
            "INSERT INTO entities (id, name) VALUES ('bruno_ohare', 'Bruno O''Hare'), ('quay_market', 'Quay Market')"
        )
    palace.import_from(old)
    assert palace.kg_query("Quay Market")["count"] == 1
