import datetime as dt
import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support import Refused

from mempalace import Palace, PalaceError
from mempalace.errors import NotFoundError, UsageError
from mempalace.masking import mask

SECRET = "ghp_" + "a1B2c3D4e5F6" * 3


def add(palace, content, wing="home", **more):
    return palace.add_drawer(wing=wing, content=content, **more)["drawer_id"]


def found(palace, query, **more):
    return [hit["drawer_id"] for hit in palace.search(query, **more)["results"]]


def place(result):
    return result["room"], result["date"]


AWKWARD = [
    "\0",
    "\r\n",
    "\r",
    "\ufeff",
    "  ",
    "\t",
    "e\u0301",
    "🌱",
    "'; --",
    "%",
    "\\",
    '["a"]',
    "1.10",
    "\n# ",
]


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.text() | st.sampled_from(AWKWARD)).map("".join).filter(str.strip), st.dates())
def test_any_text_comes_back_unchanged(palace, text, date):
    date = min(date, dt.date(9999, 12, 30))
    drawer_id = add(palace, text, date=date)
    assert mask(text)[1] or palace.get_drawer(drawer_id)["content"] == text
    [day] = palace.read_day(date)["days"]
    assert day["drawers"][-1]["text"] == palace.get_drawer(drawer_id)["content"]
    assert all(hit["text"] for hit in palace.search(text)["results"])
    palace.delete_drawer(drawer_id=drawer_id)


def test_words_around_twelve_thousand_nuls_are_found(palace):
    older, text = add(palace, "The heron nests here."), "marmalade" + "\0" * 12_000 + "quince"
    drawer_id = add(palace, text)
    assert palace.get_drawer(drawer_id)["content"] == text
    assert {*found(palace, "marmalade")} == {*found(palace, "quince")} == {drawer_id}
    assert found(palace, "heron") == [older]


def test_only_the_same_wing_room_date_and_text_is_a_duplicate(palace):
    first = add(palace, "Board meets March 26", "a_b", room="c", date="2026-03-01")
    others = [
        add(palace, "Board meets March 26", "a", room="b_c", date="2026-03-01"),
        add(palace, "Board meets March 26", "a_b", room="c", date="2026-03-02"),
        add(palace, "Board meets March 27", "a_b", room="c", date="2026-03-01"),
    ]
    again = palace.add_drawer(wing="A-B", room="C", content="Board meets March 26", date="March 1, 2026")
    assert (again["drawer_id"], again["reason"]) == (first, "already_exists")
    assert len({first, *others}) == palace.status()["total_drawers"] == 4


def test_a_name_is_any_printable_text_and_is_shown_as_first_written(palace):
    for number, wing in enumerate(["R&D", "हिन्दी", "Shop-API", "shop_api", "shop api", "../x", "w" * 128]):
        drawer_id = add(palace, f"Note {number}", wing, room=wing)
        assert drawer_id in found(palace, "note", wing=wing, room=wing)
    assert palace.list_wings()["wings"] == {"R&D": 1, "हिन्दी": 1, "Shop-API": 3, "../x": 1, "w" * 128: 1}
    assert palace.get_taxonomy()["taxonomy"]["Shop-API"] == {"Shop-API": 3}
    assert "'Shop-API'" in palace.list_rooms(wing="shop-apu")["hint"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"wing": "w" * 129}, "name of this wing"),
        ({"room": "two\nlines"}, "name of this room"),
        ({"content": " \n"}, "missing or blank"),
        ({"content": "é" * 500_001}, "1 MB"),
        ({"tags": [f"t{n}" for n in range(33)]}, "32 tags"),
        ({"importance": 11}, "importance"),
        ({"date": "last week"}, "one day"),
        ({"date": "03/04/2026"}, "could be"),
        ({"room": "03/04/2026"}, "could be"),
        ({"room": "2026-02-30"}, "not a date"),
    ],
)
def test_a_bad_drawer_is_refused_and_leaves_nothing(palace, arguments, cause):
    with pytest.raises(UsageError, match=cause):
        palace.add_drawer(**{"wing": "home", "content": "Text."} | arguments)
    assert palace.list_wings() == {"wings": {}}


def test_the_date_is_the_argument_else_the_room_else_today(palace):
    def placed(**arguments):
        return place(palace.add_drawer(wing="home", content="Text.", **arguments))

    today = str(dt.date.today())
    assert placed(date="March 2, 2026") == ("2026-03-02", "2026-03-02")
    assert placed(date="2026-03-02", room="2026-01-01") == ("2026-01-01", "2026-03-02")
    assert placed(date="2026-03-02", room="03/04/2026") == ("03/04/2026", "2026-03-02")
    assert placed(room="5 Jan 2026") == ("5 Jan 2026", "2026-01-05")
    assert placed(room="friday") == ("friday", today)
    assert placed() == (today, today)


def test_a_secret_is_masked_in_every_field_and_reported(palace, ctx):
    filed = palace.add_drawer(wing="home", content=f"Key {SECRET}", tags=[SECRET], source_file=SECRET)
    assert filed["masked"] and palace.update_drawer(filed["drawer_id"], content=f"New {SECRET}")["masked"]
    assert not any(SECRET.encode() in file.read_bytes() for file in ctx.settings.palace.glob("*.sqlite3*"))


def test_an_empty_palace_is_no_error_and_reading_creates_nothing(palace, ctx):
    assert palace.status()["total_drawers"] == palace.list_drawers()["total"] == 0
    assert palace.search("anything")["evidence"] == "none"
    assert palace.read_day("today")["days"] == palace.diary_read("ana")["entries"] == []
    assert not palace.check_duplicate(content="Text.")["is_duplicate"]
    assert palace.reconnect()["pending"] == 0
    assert not ctx.settings.palace.exists()


def test_lists_are_paged_newest_first_within_half_open_dates(palace):
    ids = [add(palace, f"Day {n}. " * 50, date=f"2026-03-0{n}") for n in range(1, 7)]
    page = palace.list_drawers(since="March 2", before="March 6", limit=2, offset=1)
    assert [one["drawer_id"] for one in page["drawers"]] == [ids[3], ids[2]]
    assert page["total"] == 4 and len(page["drawers"][0]["content_preview"]) == 201
    with pytest.raises(UsageError, match="not earlier"):
        palace.list_drawers(since="March 2", before="March 2")


def test_an_update_keeps_the_earlier_text_out_of_search(palace, embed):
    drawer_id = add(palace, "The plumber is Okonkwo.", tags=["repairs"], importance=3)
    embed()
    for name in ("Lindqvist", "Marchetti"):
        palace.update_drawer(drawer_id, content=f"The plumber is {name}.")
    embed()
    drawer = palace.get_drawer(drawer_id)
    assert [one["content"] for one in drawer["revisions"]] == [
        *("The plumber is Okonkwo.", "The plumber is Lindqvist.")
    ]
    assert (drawer["metadata"]["tags"], drawer["metadata"]["importance"]) == (["repairs"], 3)
    assert [hit["text"] for hit in palace.search("plumber")["results"]] == ["The plumber is Marchetti."]
    assert "Okonkwo" not in json.dumps(palace.search("Okonkwo")["results"])


@pytest.mark.parametrize(
    ("room", "change", "expected"),
    [
        ("2026-03-02", {"date": "2026-03-05"}, ("2026-03-05", "2026-03-05")),
        ("March 2, 2026", {"date": "2026-03-05"}, ("2026-03-05", "2026-03-05")),
        ("March 2, 2026", {"date": "2026-03-02"}, ("March 2, 2026", "2026-03-02")),
        ("2026-03-02", {"room": "2026-03-05"}, ("2026-03-05", "2026-03-05")),
        ("2026-03-02", {"room": "oven"}, ("oven", "2026-03-02")),
        ("oven", {"date": "2026-03-05"}, ("oven", "2026-03-05")),
    ],
)
def test_a_date_room_and_its_date_move_together(palace, room, change, expected):
    drawer_id = add(palace, "The oven broke.", room=room, date="2026-03-02")
    assert place(palace.update_drawer(drawer_id, wing="shop", **change)) == expected
    assert palace.get_taxonomy()["taxonomy"] == {"shop": {expected[0]: 1}}
    assert place(palace.search("oven", wing="shop")["results"][0]) == expected
    assert "revisions" not in palace.get_drawer(drawer_id)


def test_an_update_says_when_it_changes_nothing_and_never_makes_twins(palace):
    one, other = add(palace, "One."), add(palace, "Other.")
    assert (
        palace.update_drawer(one)["noop"] and palace.update_drawer(one, content="One.", wing="HOME")["noop"]
    )
    with pytest.raises(PalaceError, match=one):
        palace.update_drawer(other, content="One.")
    assert palace.get_drawer(other)["content"] == "Other."


def test_deleting_carries_on_past_unknown_ids(palace):
    kept, gone = add(palace, "Kept plum."), add(palace, "Gone plum.", "shed")
    result = palace.delete_drawers(["nothing", gone])
    assert (result["ok"], result["deleted"], result["errors"]) == (False, 1, 1)
    assert palace.get_drawers(drawer_ids=[gone, kept])["errors"] == 1
    assert (found(palace, "plum"), palace.list_wings()["wings"]) == ([kept], {"home": 1})
    with pytest.raises(NotFoundError):
        palace.delete_drawer(drawer_id=gone)


def test_deleting_by_source_previews_first(palace):
    for text, source in (("One.", "a.md"), ("Two.", "a.md"), ("Three.", "b/a.md")):
        add(palace, text, source_file=source)
    assert palace.delete_by_source(source_file="a.md")["match_count"] == 2
    assert palace.status()["total_drawers"] == 3
    assert palace.delete_by_source(source_file="a.md", dry_run=False)["deleted"] == 2
    assert "nothing was deleted" in palace.delete_by_source(source_file="a.md", dry_run=False)["hint"]
    assert palace.status()["total_drawers"] == 1


def test_a_diary_gives_whole_entries_newest_first(palace):
    long = "A long day. " * 750
    ids = [palace.diary_write("Ana", entry)["entry_id"] for entry in ("Same.", "Same.", long)]
    palace.diary_write("bo", content="Not hers.", wing="shop", topic="mood")
    assert [one["entry_id"] for one in palace.diary_read("ANA")["entries"]] == ids[::-1]
    latest = palace.diary_read("ana", last_n=1)
    assert ([one["content"] for one in latest["entries"]], latest["total"]) == ([long], 3)
    assert palace.diary_read("ana", wing="shop")["entries"] == []
    assert palace.list_wings()["wings"] == {"shop": 1, "wing_ana": 3}
    with pytest.raises(UsageError, match="entry"):
        palace.diary_write("ana")


def test_words_that_were_forgotten_can_be_written_in_the_diary_again(palace):
    palace.forget(drawer_ids=[palace.diary_write("ana", "Quiet day.")["entry_id"]], dry_run=False)
    assert palace.get_drawer(palace.diary_write("ana", "Quiet day.")["entry_id"])["content"] == "Quiet day."


def test_a_checkpoint_skips_only_exact_repeats_and_carries_on_past_a_bad_item(palace):
    first = add(palace, "Board meets March 26")
    texts = ["Board meets March 26", "", "Board meets March 27", "The van is blue."]
    result = palace.checkpoint(
        items=[{"wing": "home", "content": text} for text in texts],
        diary={"agent_name": "ana", "entry": "Done."},
    )
    assert [one["matches"][0]["id"] for one in result["duplicates"]] == [first]
    assert [one["index"] for one in result["errors"]] == [1]
    near, new = result["added"]
    assert [one["id"] for one in near["similar"]] == [first] and "similar" not in new
    assert palace.get_drawer(near["drawer_id"])["metadata"]["added_by"] == "ana"
    assert result["diary"]["topic"] == "session-checkpoint"


async def test_a_checkpoint_fails_only_if_everything_in_it_does(palace, connect):
    bad, good = [{"wing": "home"}, {"content": "No wing."}], {"wing": "home", "content": "The van is blue."}
    with pytest.raises(PalaceError, match=r"Item 0: .*content.* Item 1: .*wing.* Diary: .*agent_name"):
        palace.checkpoint(items=bad, diary={"entry": "Done."})
    async with connect() as host:
        with pytest.raises(Refused, match="Nothing was filed"):
            await host.call("checkpoint", items=bad)
    assert palace.checkpoint(items=[]) == {"added": [], "duplicates": [], "errors": []}
    assert palace.checkpoint(items=bad, diary={"agent_name": "ana", "entry": "Done."})["diary"]
    assert palace.checkpoint(items=[*bad, good])["added"]
    assert palace.checkpoint(items=[*bad, good])["duplicates"]


def test_a_duplicate_is_seen_by_its_letters_and_then_by_its_meaning(palace, embed):
    def matches(text, **more):
        return [one["id"] for one in palace.check_duplicate(content=text, **more)["matches"]]

    drawer_id = add(palace, "The dog was vaccinated on Monday.")
    paraphrase = "On Monday our dog got its vaccination."
    assert matches("the dog was vaccinated on monday") == [drawer_id]
    assert matches(paraphrase, threshold=0.8) == []
    embed()
    assert matches(paraphrase, threshold=0.8) == [drawer_id]
    assert matches("The rent went up.") == []


def test_logs_that_open_alike_are_not_duplicates(palace, embed):
    opening = "# Routine\nOpened the shop and checked the till.\n\n# News\n"
    bodies = [
        f"Supplier {n} delivered {n * 7} crates of lot{n}x, and invoice inv{n}y came." for n in range(20)
    ]
    ids = [add(palace, opening + body) for body in bodies]
    embed()
    assert not palace.check_duplicate(content=opening + "A pipe burst and flooded the cellar.")[
        "is_duplicate"
    ]
    for at in (0, 19):
        assert [one["id"] for one in palace.check_duplicate(content=opening + bodies[at])["matches"]] == [
            ids[at]
        ]


def test_one_palace_knows_nothing_of_another(palace, tmp_path, home):
    with Palace(tmp_path / "other") as other:
        other.kg_add(subject="Ana", predicate="owns", object="a van")
        add(other, "Ana owns a van.")
    assert palace.status()["total_drawers"] == palace.kg_stats()["triples"] == 0
    assert sorted(tmp_path.iterdir()) == [home, tmp_path / "other"] and not any(home.iterdir())
