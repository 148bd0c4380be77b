"""The shape of a search's result, its filters, and the faults that memory servers are known for."""

import datetime as dt
import json
import time
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mempalace.upkeep import chores

TOPICS = ["roof", "boiler", "garden", "fence", "cellar", "attic"]
TRADES = ["surveyor", "builder", "neighbour", "insurer", "council"]
queries = st.lists(st.sampled_from([*TOPICS, *TRADES, "quote", "Jan 7"]), min_size=1, max_size=3).map(
    " ".join
)


def log_of(day):
    return "\n\n".join(
        f"## {topic.title()}\n"
        + " ".join(
            f"The {trade} looked at the {topic} and left note {day}-{n}." for n, trade in enumerate(TRADES)
        )
        + f"\n- Paid ${100 + day} towards the {topic} quote."
        for topic in TOPICS[day % 3 :]
    )


@pytest.fixture(scope="module")
def house(shared_palace):
    """Twelve days of long and similar logs."""
    for day in range(1, 13):
        shared_palace.add_drawer(wing="house", date=f"2025-01-{day:02}", content=log_of(day))
    chores.catch_up(shared_palace._ctx)
    return shared_palace


def dates(found):
    return [hit["date"] for hit in found["results"]]


def texts(found):
    return [hit["text"] for hit in found["results"]]


@settings(max_examples=30)
@given(query=queries, limit=st.integers(1, 12), budget=st.integers(100, 5000))
def test_hits_are_exact_slices_in_falling_order_within_the_budget(house, query, limit, budget):
    found = house.search(query, limit=limit, budget=budget)
    hits = found["results"]
    assert 1 <= len(hits) <= limit
    assert sum(map(len, texts(found))) <= budget
    assert all(1 >= above["similarity"] > below["similarity"] >= 0 for above, below in pairwise(hits))
    for hit in hits:
        assert all(part in log_of(int(hit["date"][-2:])) for part in hit["text"].split("\n[…]\n"))
    assert house.search(query, limit=limit, budget=budget) == found


def test_a_gap_is_marked_only_where_words_were_left_out(palace):
    whole = "User: Which roof goes on the shed?\n\nAssistant: A zinc roof suits the shed."
    palace.add_drawer(wing="shed", content=whole)
    assert texts(palace.search("shed roof")) == [whole]


@settings(max_examples=20)
@given(query=queries, limit=st.integers(1, 6), more=st.integers(1, 10))
def test_a_larger_limit_keeps_the_order(house, query, limit, more):
    few, many = (house.search(query, limit=n)["results"] for n in (limit, limit + more))
    assert [hit["drawer_id"] for hit in few] == [hit["drawer_id"] for hit in many[: len(few)]]
    assert sum(len(hit["text"]) for hit in few) <= 800 * limit


def test_a_room_comes_back_whole_whatever_is_asked(house):
    found = house.search("zxqv", room="2025-01-06", limit=50)
    assert found["evidence"] != "none"
    assert all(line in "\n".join(texts(found)) for line in log_of(6).splitlines())


@pytest.mark.parametrize("query", ["what happened on Jan 7", "2025-01-07", "7 January 2025", "January 7th"])
def test_a_date_alone_gives_that_day(house, query):
    found = house.search(query, limit=2)
    assert found["dates"] == [["2025-01-07", "2025-01-08"]]
    assert (found["evidence"], set(dates(found))) == ("strong", {"2025-01-07"})


def test_as_of_includes_its_day_and_before_does_not(house):
    assert max(dates(house.search("attic", as_of="2025-01-04", limit=30))) == "2025-01-04"
    found = house.search("attic", since="2025-01-03", before="2025-01-05", limit=30)
    assert set(dates(found)) == {"2025-01-03", "2025-01-04"}


def test_explain_gives_the_signals_and_changes_nothing(house):
    plain, explained = house.search("boiler quote"), house.search("boiler quote", explain=True)
    assert texts(plain) == texts(explained)
    assert {"keywords", "meaning"} <= explained["results"][0]["explain"].keys()
    assert "explain" not in plain["results"][0]


@pytest.mark.parametrize("syntax", ['"a AND (b* NEAR col:x -', "NOT", "^*'; DROP TABLE drawers; --"])
def test_query_syntax_is_text(palace, syntax):
    note = f"The parser choked on {syntax} again."
    palace.add_drawer(wing="work", content=note)
    assert texts(palace.search(f"{syntax} parser")) == [note]


def test_a_misspelt_wing_gets_the_nearest(house):
    found = house.search("boiler", wing="huose")
    assert found["results"] == []
    assert "house" in found["hint"]


def test_repeats_are_folded_but_never_different_figures(palace):
    for day, amount in enumerate([900, 900, 900, 950], 1):
        palace.add_drawer(wing="home", date=f"2025-03-0{day}", content=f"The rent is ${amount}.")
    new, old = palace.search("rent")["results"]
    assert (new["text"], old["text"]) == ("The rent is $950.", "The rent is $900.")
    assert old["also_on"] == {"first": "2025-03-01", "last": "2025-03-03", "days": 3}
    assert "also_on" not in new


@pytest.mark.parametrize("favoured", ["shed", "loft"])
@pytest.mark.parametrize("mark", [{"importance": 1}, {"tags": ["urgent"]}])
def test_importance_and_tags_break_a_tie(palace, favoured, mark):
    for place in ("shed", "loft"):
        extra = mark if place == favoured else {}
        palace.add_drawer(wing="home", content=f"Urgent leak found in the {place}.", **extra)
    assert favoured in texts(palace.search("urgent leak"))[0]


def test_facts_are_those_in_force_at_the_date_of_the_query(palace):
    palace.kg_add(
        subject="Ines", predicate="lives_in", object="Porto", valid_from="2020", valid_to="2024-06-01"
    )
    palace.kg_add(subject="Ines", predicate="lives_in", object="Ghent", valid_from="2024-06-01")

    def places(query, **filters):
        return [fact["object"] for fact in palace.search(query, **filters)["facts"]]

    assert places("Where does Ines live?") == ["Ghent"]
    assert places("Where did Ines live in March 2023?") == ["Porto"]
    assert places("Where does Ines live?", as_of="2024-05-31") == ["Porto"]


def test_the_day_that_it_happened_is_told_from_the_day_that_it_was_written(palace):
    palace.add_drawer(wing="home", date="2025-03-11", content="The boiler burst yesterday.")
    [hit] = palace.search("boiler on 2025-03-10")["results"]
    assert hit["date"] == "2025-03-11"
    assert "10" in hit["speaks_of"]["yesterday"]


def test_the_same_conversation_on_two_dates_is_two_drawers(palace):
    chat = "User: Is the backup done?\nAssistant: The backup is done."
    ids = {
        day: palace.add_drawer(wing="ops", date=day, content=chat)["drawer_id"]
        for day in ("2025-03-01", "2025-04-01")
    }
    assert len(set(ids.values())) == 2
    for day, drawer_id in ids.items():
        leader = palace.search(f"backup on {day}")["results"][0]
        assert (leader["date"], leader["drawer_id"]) == (day, drawer_id)


@pytest.fixture
def zone(request):
    if not hasattr(time, "tzset"):
        pytest.skip("The time zone cannot be set here.")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", request.param)
        time.tzset()
        yield
    time.tzset()


@pytest.mark.parametrize("zone", ["UTC0", "EAST-14", "WEST12"], indirect=True)
def test_an_old_chat_imported_today_keeps_its_own_day(zone, palace, tmp_path):
    said = dt.datetime(2024, 3, 15, 11, 30, tzinfo=dt.UTC)
    turns = {"user": "Which ferry goes to Hydra?", "assistant": "The Hydra ferry leaves from gate E8."}
    rows = (
        {
            "type": role,
            "uuid": role,
            "sessionId": "s",
            "timestamp": said.isoformat(),
            "message": {"role": role, "content": text},
        }
        for role, text in turns.items()
    )
    chat = tmp_path / "chat.jsonl"
    chat.write_text("".join(json.dumps(row) + "\n" for row in rows))
    palace.mine(str(chat), wing="trips")
    day = said.astimezone().date()
    assert set(dates(palace.search("Hydra ferry", since=str(day), before=str(day + dt.timedelta(1))))) == {
        str(day)
    }
    assert dates(palace.search("Hydra ferry", since="2024-04-01")) == []


def test_a_switch_is_shown_beside_what_it_replaced(palace, embed):
    palace.add_drawer(wing="shop", date="2025-02-10", content="Billing uses Postgres as its database.")
    palace.add_drawer(wing="shop", date="2025-03-12", content="We switched billing to MySQL.")
    embed()
    first = palace.search("which database does billing use")["results"][0]
    assert [one["text"] for one in first["later"]] == ["We switched billing to MySQL."]


@pytest.mark.parametrize(
    ("crowd", "size", "note", "query"),
    [
        ("第{}次检查仓库的大门和窗户", 300, "下周三更换仓库的门锁", "门锁"),
        (
            "Deployed rel-7.{}.1-kestrel to staging.",
            500,
            "Deployed rel-7.3.1-kestrel to staging.",
            "rel-7.3.1-kestrel",
        ),
        (
            "Lisbon trip, note {}: Lisbon trams.",
            500,
            "In Lisbon, Odile bought a zither and quinces.",
            "Lisbon Odile zither quinces",
        ),
    ],
    ids=["unspaced script", "identifier", "common word"],
)
def test_one_note_is_found_in_a_crowd(palace, embed, crowd, size, note, query):
    for n in range(size):
        palace.add_drawer(wing="work", content=note if n == 3 else crowd.format(n))
    embed()
    assert texts(palace.search(query))[0] == note


def test_a_hit_keeps_every_character_and_a_fractional_importance(palace):
    text = 'The kiln\x00 said "no\\n" \x1f\u2028 [1, 2] 𝔘 and stopped.'
    palace.add_drawer(wing="w", content=text, tags=['a"b'], importance=2.5)
    [hit] = palace.search("kiln", explain=True)["results"]
    assert (hit["text"], hit["tags"], hit["explain"]["importance"]) == (text, ['a"b'], 0.3)


def test_what_a_search_remembers_of_values_follows_writes_outside_its_filter(palace):
    def revised():
        [hit] = palace.search("rent", room="flat")["results"]
        return hit.get("revised", {}).get("values")

    palace.add_drawer(wing="w", room="flat", content="The rent is $900.", date="2026-01-05")
    assert revised() is None
    change = palace.add_drawer(wing="w", content="The rent went up to $950.", date="2026-02-05")["drawer_id"]
    palace.add_drawer(wing="other", content="The rent is $10.")
    assert revised() == ["$950"]
    palace.delete_drawer(drawer_id=change)
    assert revised() is None
