"""The passages that came after a hit."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mempalace.hook import reminders
from mempalace.upkeep import chores

NOTES = [
    ("choir", "2025-01-06", "Our accompanist is Mr Pereira, who sight-reads anything."),
    ("choir", "2025-01-20", "The summer concert is pencilled for 4 July."),
    ("choir", "2025-02-03", "The raffle made £62, mostly on the whisky."),
    ("choir", "2025-03-10", "Pereira's arthritis has won. Hana will be at the piano after Easter."),
    ("choir", "2025-03-24", "Bought a kettle out of petty cash."),
    ("choir", "2025-04-07", "The hall was taken. " * 20 + "So the summer concert slips to 11 July."),
    ("band", "2025-05-01", "Pereira is our accompanist on the piano."),
]
WHO = "Who is our accompanist?"


@pytest.fixture(scope="module")
def choir(shared_palace):
    for wing, date, text in NOTES:
        shared_palace.add_drawer(wing=wing, date=date, content=text)
    chores.catch_up(shared_palace._ctx, thorough=False)
    return shared_palace


def later_dates(found):
    return [one["date"] for one in found["results"][0].get("later", [])]


def test_a_change_in_other_words_stands_beside_the_first_hit(choir):
    first = choir.search(WHO, wing="choir")["results"][0]
    assert first["date"] == "2025-01-06"
    assert "revised" not in first
    assert NOTES[3][2] in [one["text"] for one in first["later"]]


@pytest.mark.parametrize(
    ("query", "filters"),
    [
        ("Who was our accompanist originally?", {}),
        ("Who was our accompanist in January 2025?", {}),
        ("Who was our accompanist as of March 1?", {}),
        (WHO, {"as_of": "2025-03-01"}),
        (WHO, {"before": "2025-03-01"}),
    ],
)
def test_a_question_about_the_past_is_not_told_the_sequel(choir, query, filters):
    found = choir.search(query, wing="choir", **filters)
    assert found["results"][0]["date"] == "2025-01-06"
    assert "2025-03-10" not in later_dates(found)


@settings(max_examples=25)
@given(
    query=st.sampled_from([WHO, "summer concert", "Pereira piano", "list all the money we raised"]),
    limit=st.integers(1, 6),
    budget=st.integers(20, 1500),
)
def test_they_are_new_exact_slices_of_the_same_wing_within_the_budget(choir, query, limit, budget):
    hits, shown = choir.search(query, limit=limit, budget=budget)["results"], []
    for hit in hits:
        shown.append(hit["text"])
        later = hit.get("later", [])
        assert len(later) <= 3
        assert [one["date"] for one in later] == sorted(one["date"] for one in later)
        for one in later:
            drawer = choir.get_drawer(one["drawer_id"])
            assert (drawer["wing"], one["text"] in drawer["content"]) == (hit["wing"], True)
            assert one["date"] > hit["date"]
            assert one["text"] not in shown
            shown.append(one["text"])
    assert sum(map(len, shown)) <= budget


def test_the_terminal_and_recall_on_prompt_say_how_to_read_them(palace, cli):
    for wing, date, text in NOTES[:4]:
        palace.add_drawer(wing=wing, date=date, content=text)
    assert "Said later, perhaps of the same thing" in cli("search", "accompanist sight-reads").out
    entry = {"event": "prompt", "session": "", "transcript": "", "cwd": ""}
    recalled = reminders.remind(entry, prompt="Which accompanist sight-reads?")
    assert "may be unrelated" in recalled
    assert "Hana will be at the piano" in recalled.partition("[later, 2025-03-10")[2]
