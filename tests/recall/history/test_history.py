"""What a history shows of values that no rule can follow, and of those that are said every day."""

import datetime as dt
import time

import pytest

from mempalace.drawers.cutting import split
from mempalace.drawers.filing import prepare
from mempalace.records import Draft, timestamp
from mempalace.store import moments
from mempalace.upkeep import chores


@pytest.fixture
def file(shared_palace, request):
    """Files a note a day in the test's own wing, which it gives."""

    def file_notes(*notes):
        for age, note in enumerate(notes):
            day = dt.date(2025, 1, 1) + dt.timedelta(age)
            shared_palace.add_drawer(wing=request.node.name[:100], date=str(day), content=note)
        return request.node.name[:100]

    return file_notes


def test_a_mark_quotes_the_change_and_says_who_made_it(shared_palace, file):
    wing = file("The rent is $900.", "Dull day. The rent went up to $950.")
    [hit] = shared_palace.search("rent", wing=wing, room="2025-01-01")["results"]
    assert (hit["revised"]["quote"], hit["revised"]["by"]) == ("The rent went up to $950.", "rule")


def test_an_early_value_outlasts_months_of_repeats(shared_palace, file):
    daily = ["## Heron\n- Spending limit: $800", "Kept the Heron spending limit at $800."] * 45
    wing = file(
        "## Heron\n- Card spending limit: $500", "## Heron\nRaised the spending limit to $800.", *daily
    )
    versions = shared_palace.history("Heron spending limit", wing=wing)["versions"]
    assert [(one["values"], one["first_seen"]) for one in versions] == [
        (["$500"], "2025-01-01"),
        (["$800"], "2025-01-02"),
    ]


def test_repeats_in_another_language_are_shown_once(shared_palace, file):
    wing = file(
        "Die Miete beträgt 900 Euro.", *[f"Tag {word}. Miete: 950 Euro." for word in "abcdefghijklmno"]
    )
    versions = shared_palace.history("Miete", wing=wing)["versions"]
    assert [one["first_seen"] for one in versions] == ["2025-01-01", "2025-01-02"]


def test_a_change_in_other_words_is_a_mention(open_palace):
    palace = open_palace()
    notes = ["The phone bill is $45.", "Planted the tulips.", "Renewed my mobile contract for $60."]
    for day, note in enumerate(notes, 1):
        palace.add_drawer(wing="home", date=f"2025-01-0{day}", content=note)
    chores.catch_up(palace._ctx)
    found = palace.history("phone bill")
    assert [one["values"] for one in found["versions"]] == [["$45"]]
    assert [one["text"] for one in found["mentions"]] == notes[2:]
    assert "mentions" not in palace.history("phone bill", as_of="2025-01-02")


def test_a_table_of_data_is_read_only_so_far(ctx):
    rows = "\n".join(f"Shelf {n} costs ${n}." for n in range(5000))
    passages = split(prepare(ctx, Draft("shop", rows))[0], ctx.languages)
    assert 0 < sum(len(passage.figures) for passage in passages) < 2000
    assert "4999" in passages[-1].terms


def rents(palace):
    assert "$950" in palace.search("What is the rent?")["results"][0]["text"]
    return [one["values"] for one in palace.history("rent")["versions"]]


def test_a_clock_set_back_leaves_the_last_note_newest(open_palace, monkeypatch):
    palace = open_palace()
    palace.add_drawer(wing="home", content="The rent is $900.")
    earlier = dt.datetime.now(dt.UTC) - dt.timedelta(hours=1)
    monkeypatch.setattr(moments, "timestamp", lambda moment=earlier: timestamp(moment))
    palace.add_drawer(wing="home", content="The rent is $950.")
    assert rents(palace) == [["$900"], ["$950"]]


@pytest.mark.skipif(not hasattr(time, "tzset"), reason="The zone cannot be changed here.")
def test_so_does_a_zone_in_which_it_is_still_yesterday(open_palace):
    palace = open_palace()
    with pytest.MonkeyPatch.context() as patch:
        for zone, rent in (("EAST-14", "$900"), ("WEST+12", "$950")):
            patch.setenv("TZ", zone)
            time.tzset()
            palace.add_drawer(wing="home", content=f"The rent is {rent}.")
    time.tzset()
    assert rents(palace) == [["$900"], ["$950"]]
