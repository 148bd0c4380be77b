"""What leads: the time that a query asks about, whose thing it is, and the items of a list."""

import datetime as dt

import pytest

from mempalace.language.dates.spans import Calendar
from mempalace.recall.question import read_question
from mempalace.upkeep import chores


def ago(days):
    return str(dt.date.today() - dt.timedelta(days))


NOTES = {
    "pills": [
        ("2025-01-08", "Started the tablets. The dose is 10 mg."),
        ("2025-02-18", "The nurse put the dose up to 20 mg."),
        ("2025-03-02", "The dose is 30 mg."),
    ],
    "diary": [
        (ago(200), "I recently saved a note about the fence, and ran by the canal."),
        (ago(20), "Ran by the canal in the rain."),
        (ago(2), "Ran six miles."),
        (ago(0), "Made marmalade."),
    ],
    "flat": [
        ("2025-01-05", "Sorted the paperwork, and the deposit came to $1,400."),
        ("2025-02-05", "Their deposit is $2,000."),
    ],
    "spending": [
        (
            f"2025-04-0{day}",
            f"User: I spent ${day}.50 on coffee.\nAssistant: Noted, ${day}.50 spent on coffee.",
        )
        for day in range(1, 6)
    ],
}


@pytest.fixture(scope="module")
def filed(shared_palace):
    for wing, notes in NOTES.items():
        for date, text in notes:
            shared_palace.add_drawer(wing=wing, date=date, content=text)
    chores.catch_up(shared_palace._ctx, thorough=False)
    return shared_palace


def dates(found):
    return [hit["date"] for hit in found["results"]]


def test_as_of_in_a_query_acts_as_the_argument_does(filed):
    worded = filed.search("What was the dose as of March 1?", wing="pills")
    assert dates(worded) == dates(filed.search("What was the dose?", wing="pills", as_of="2025-03-01"))
    assert dates(worded)[0] == "2025-02-18"
    assert "30 mg" not in str(worded)


def test_a_comparison_of_two_days_is_not_bounded_by_either(filed):
    assert "2025-03-02" in dates(filed.search("dose as of January 9 and as of March 3", wing="pills"))


def test_recently_puts_the_newest_first(filed):
    assert dates(filed.search("What did I save recently?", wing="diary")) == [ago(n) for n in (0, 2, 20, 200)]


@pytest.mark.parametrize(
    "query",
    [
        "Did I run by the canal in the last 3 days?",
        "Where did I run in the past week?",
        "Where did I run in the last 48 hours?",
    ],
)
def test_the_last_few_days_are_a_bound(filed, query):
    found = dates(filed.search(query, wing="diary"))
    assert found[0] == ago(2)
    assert min(found) >= ago(3)


def test_someone_elses_thing_does_not_lead(filed):
    assert dates(filed.search("How much is my deposit?", wing="flat"))[0] == "2025-01-05"
    assert dates(filed.search("How much is their deposit?", wing="flat"))[0] == "2025-02-05"


def test_a_total_gets_one_short_hit_for_each_item(filed):
    hits = filed.search("How much did I spend on coffee in total?", wing="spending", limit=10)["results"]
    assert sorted(hit["date"] for hit in hits) == [date for date, _ in NOTES["spending"]]
    assert all(hit["text"].count(".50") == 1 and "later" not in hit for hit in hits)


@pytest.mark.parametrize(
    ("query", "wants_list"),
    [
        ("List the plants in the border.", True),
        ("How many times did the fuse blow?", True),
        ("Which towns did we visit?", True),
        ("What have I planted?", True),
        ("How many hives do we have?", False),
        ("What was the address of the clinic?", False),
        ("What is the total on the invoice?", False),
    ],
)
def test_a_list_is_told_from_one_value(query, wants_list):
    assert read_question(query, Calendar()).wants_list == wants_list
