import json
import sys

import pytest
from furnishing import AWKWARD, furnish
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from mempalace import Palace
from mempalace.errors import PalaceError
from mempalace.store import tunnels


@pytest.fixture
def file(palace, ctx, tmp_path):
    furnish(palace)
    tunnels.dismiss_hallway(ctx.db, "hallway_1", "home")
    palace.export(tmp_path / "all.jsonl")
    return tmp_path / "all.jsonl"


def outcomes(report):
    return {outcome for counts in report["records"].values() for outcome in counts} - {"read"}


def test_export_and_import_lose_nothing_and_are_safe_to_repeat(palace, other, file, records):
    first = other.import_from(file)
    assert (first["success"], outcomes(first), len(first["records"])) == (True, {"added"}, 9)
    assert records(other) == records(palace)
    assert other.search("rent")["results"][0]["text"] == "The rent is $950."
    assert other.task_list() == palace.task_list()
    assert outcomes(other.import_from(file)) == outcomes(palace.import_from(file)) == {"already_here"}
    assert records(other) == records(palace)
    assert sys.platform == "win32" or file.stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    "text",
    [
        "````\n```\ncode",
        "~~~py\ncode",
        "~~~\n```\n~~~",
        "- ```\n  code",
        "    ```",
        "<!-- open",
        "<PRE>\nx",
        "``` `",
    ],
)
def test_no_drawer_swallows_the_next_on_its_page(palace, tmp_path, text):
    for content in (text, "The **van** is blue."):
        palace.add_drawer(wing="home", content=content, date="2025-03-04")
    palace.export(markdown=str(tmp_path / "pages"))
    page = (tmp_path / "pages" / "2025-03-04.md").read_text("utf-8")
    assert text in page
    assert "<strong>van</strong>" in MarkdownIt().render(page)


def test_what_masking_has_lengthened_past_its_limit_round_trips(palace, other, records, tmp_path):
    secret, filler = "db://u:pw1@host ", "a" * 99 + "\n"
    palace.add_drawer(wing="home", content=secret * 100 + filler * 9984)
    palace.event_append(
        type="note", stream="s", room="r", from_agent="wren", body=secret * 100 + filler * 2605
    )
    palace.export(tmp_path / "large")
    assert other.import_from(tmp_path / "large")["success"]
    assert len(records(other)[0]["content"]) > 1_000_000


def test_every_table_is_exported_or_is_known_not_to_need_it(ctx):
    exported = (
        "drawers revisions facts names tunnels dismissed_hallways events artifacts tombstones forgotten"
        " source_texts projects pins tidied"
    )
    derived = "wings rooms shelves passages figures closets pending vectors removals name_words event_artifacts tasks"
    local = "batches partly_tidied readings meta writes sources tokens grants peers sqlite_sequence"
    tables = ctx.db.column(
        "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'keywords%'"
    )
    assert set(tables) == {*exported.split(), *derived.split(), *local.split()}


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(text=st.text(min_size=1).filter(str.strip))
def test_any_text_survives(palace, other, tmp_path, text):
    drawer_id = palace.add_drawer(wing="w", content=text)["drawer_id"]
    palace.export(tmp_path / "one.jsonl")
    other.import_from(tmp_path / "one.jsonl")
    assert other.get_drawer(drawer_id) == palace.get_drawer(drawer_id)


def test_the_later_text_wins_in_either_direction_and_none_is_lost(palace, other, tmp_path):
    def send(source, target):
        source.export(tmp_path / "x.jsonl")
        return outcomes(target.import_from(tmp_path / "x.jsonl"))

    drawer_id = palace.add_drawer(wing="w", content="first")["drawer_id"]
    send(palace, other)
    palace.update_drawer(drawer_id, content="here")
    other.update_drawer(drawer_id, content="there, later")
    for source, target in ((palace, other), (other, palace)):
        assert send(source, target) == {"updated"}
        assert send(source, target) == {"already_here"}
        drawer = target.get_drawer(drawer_id)
        assert drawer["content"] == "there, later"
        assert {revision["content"] for revision in drawer["revisions"]} == {"first", "here"}


def test_an_old_export_does_not_bring_back_the_forgotten(palace, file, records):
    for query in ("Mira Voss", "$900", "spelt", "Repairs"):
        assert palace.forget(query, dry_run=False)["forgotten"]
    before = records(palace)
    assert outcomes(palace.import_from(file)) == {"already_here", "forgotten"}
    assert records(palace) == before


def test_a_limited_caller_moves_only_its_wings(file, tmp_path, records):
    with Palace(wings=["home"], read_only=True) as limited:
        text = json.dumps(records(limited)).lower()
        assert "spaniel" in text
        assert not [word for word in ("bake", "mira", "rent", "spelt", '"tombstone"') if word in text]
    with Palace(tmp_path / "other", wings=["home"]) as limited:
        assert limited.import_from(file)["records"]["drawer"] == {"read": 5, "added": 2, "other_wing": 3}
    with Palace(tmp_path / "other") as whole:
        assert json.dumps(records(whole)).lower() == text


@pytest.mark.parametrize(
    "resave",
    [
        lambda data: b"\xef\xbb\xbf" + data.replace(b"\n", b"\r\n"),
        lambda data: b"\n" + data.replace(b"\n", b"\n\n").strip(),
        lambda data: data + data,
    ],
)
def test_a_resaved_export_reads_the_same(palace, other, file, records, resave):
    file.write_bytes(resave(file.read_bytes()))
    assert other.import_from(file)["success"]
    assert records(other) == records(palace)


def test_a_bad_line_costs_only_itself(cli, file, tmp_path):
    header, drawer, *_ = file.read_bytes().split(b"\n")
    good = json.loads(drawer)
    changes = [
        {"date": "soon"},
        {"content": " "},
        {"kind": "x"},
        {"record": "poem"},
        {"content": "\ud800"},
        {"drawer_id": ""},
        {"importance": "nan"},
    ]
    bad = [
        b"[" * 5000,
        b"7",
        b'{"record": "\xff"}',
        *(json.dumps(good | change).encode() for change in changes),
    ]
    file.write_bytes(b"\n".join([header, *bad, drawer]))
    outcome = cli("import", file, "--palace", tmp_path / "other", "--json")
    *lines, last = outcome.json["problems"]
    assert [problem.partition(":")[0] for problem in lines] == [f"line {n + 2}" for n in range(len(bad))]
    assert "cut short" in last
    assert (outcome.code, outcome.json["total_drawers"]) == (1, 1)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "header"),
        (b"# Notes\n", "mempalace mine"),
        (b'{"format": "mempalace-export", "version": 3}', "Upgrade"),
        (b"SQLite format 3\0 and junk", "damaged"),
    ],
)
def test_what_is_no_export_is_refused(palace, ctx, tmp_path, data, cause):
    (tmp_path / "x").write_bytes(data)
    with pytest.raises(PalaceError, match=cause):
        palace.import_from(tmp_path / "x")
    assert not ctx.db.path.exists()


def test_a_secret_in_an_export_is_masked(other, file, records):
    token = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"
    text = file.read_text("utf-8")
    for word in ("$900", "spaniel", "Ghent", "Repairs", "Mimi", "A new loaf"):
        text = text.replace(word, f" {token} ")
    file.write_text(text, "utf-8")
    assert other.import_from(file)["masked"]
    assert token not in json.dumps(records(other))


def test_export_never_replaces_the_palace_or_a_good_copy_with_nothing(cli, ctx, file, tmp_path):
    before = file.read_bytes()
    for command in ("export", "backup"):
        assert "part of the palace" in cli(command, ctx.db.path).err
        assert "not a file" in cli(command, tmp_path).err
        assert "no palace" in cli(command, file, "--palace", tmp_path / "typo").err
    assert "itself" in cli("import", ctx.db.folder).err
    assert file.read_bytes() == before


def test_markdown_has_a_page_a_day_and_spares_other_notes(cli, palace, file, tmp_path):
    folder = tmp_path / "pages"
    for _ in range(2):
        assert cli("export", "--markdown", folder).out.startswith("Wrote 4 pages")
    page = (folder / "2025-03-05.md").read_text("utf-8")
    assert page.index("# Wednesday, March 5, 2025") < page.index("repaired the oven") < page.index("spaniel")
    assert AWKWARD.encode() in (folder / "2025-03-06.md").read_bytes()
    palace.forget("Привет", dry_run=False)
    assert palace.export(markdown=folder)["stale_pages"] == ["2025-03-06.md"]
    (folder / "2025-03-05.md").write_text("My own diary")
    assert cli("export", "--markdown", folder).code == 1
    assert (folder / "2025-03-05.md").read_text() == "My own diary"
