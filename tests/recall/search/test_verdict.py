"""Refusing what the palace knows nothing of, and nothing else."""

import json

import pytest
from support import ROOT

from mempalace.upkeep import chores

DATA = ROOT / "tests" / "data"
PARAPHRASES = [json.loads(line) for line in (DATA / "paraphrases.jsonl").read_text("utf-8").splitlines()]
OFF_TOPIC = (DATA / "off_topic.txt").read_text("utf-8").splitlines()
HOUSE = [
    "Dentist at 10:30. Bring a form, e.g. the blue one.",
    "Opening day is May 9. It is chalked on the window, so now it has to be true.",
    "Moved the big chest freezer to the garage.",
    "Fixed the flaky test by freezing the clock.",
]


@pytest.fixture(scope="module")
def house(open_palace):
    palace = open_palace()
    for note in HOUSE:
        palace.add_drawer(wing="house", content=note)
    chores.catch_up(palace._ctx, thorough=False)
    return palace


@pytest.fixture(scope="module")
def notes(shared_palace):
    for pair in PARAPHRASES:
        shared_palace.add_drawer(wing="notes", content=pair["drawer"])
    chores.catch_up(shared_palace._ctx)
    return shared_palace


def test_paraphrases_are_answered(notes):
    missed = [
        pair["query"]
        for pair in PARAPHRASES
        if pair["drawer"] not in [hit["text"] for hit in notes.search(pair["query"])["results"]]
    ]
    assert len(missed) <= 0.1 * len(PARAPHRASES), missed


def test_off_topic_questions_are_mostly_refused_and_never_strong(notes):
    verdicts = {query: notes.search(query)["evidence"] for query in OFF_TOPIC}
    answered = [query for query, evidence in verdicts.items() if evidence != "none"]
    assert "strong" not in verdicts.values()
    # In a small palace, a stray question is often as near a note as a fair paraphrase is.
    assert len(answered) <= 0.3 * len(OFF_TOPIC), answered


def test_nonsense_is_refused_with_a_hint(notes):
    found = notes.search("zxqv flurble wombat")
    assert (found["evidence"], found["results"]) == ("none", [])
    assert "no record" in found["hint"]


def test_an_identifier_that_is_present_is_never_refused(palace, embed):
    palace.add_drawer(wing="ops", content="Saw ERR_4471X again.")
    embed()
    found = palace.search("could penguins explain ERR_4471X under maritime salvage law")
    assert (found["evidence"], found["results"][0]["text"]) == ("strong", "Saw ERR_4471X again.")


def test_a_stranger_is_not_answered_for_by_the_most_mentioned(palace, embed):
    for hobby in ("pottery", "sailing", "chess"):
        palace.add_drawer(wing="friends", content=f"Marta's favourite hobby this year is {hobby}.")
    embed()
    assert palace.search("What is Marta's favourite hobby?")["evidence"] == "strong"
    found = palace.search("What is Yusuf's favourite hobby?")
    assert found["evidence"] == "none"
    assert "Yusuf" in found["hint"]


@pytest.mark.parametrize(
    ("query", "is_answered"),
    [
        ("How much is the rent?", True),
        ("What was the original rent?", True),
        ("Who won the chess tournament?", False),
    ],
)
def test_without_vectors_keywords_decide(palace, query, is_answered):
    palace.add_drawer(wing="home", content="The rent is $1,200 a month.")
    found = palace.search(query)
    assert (found["evidence"] != "none") == is_answered
    assert "pending" in found["hint"]


@pytest.mark.parametrize(
    ("query", "evidence"),
    [
        ("Who won the regatta at 10:30?", "none"),
        ("Which birds, e.g. herons, migrate?", "none"),
        ("Did we talk about bitcoin?", "none"),
        ("When is my flight?", "none"),
        ("What brand is the big chest freezer?", "weak"),
        ("Where is the big chest freezer?", "strong"),
    ],
)
def test_sharing_a_figure_a_form_or_a_subject_is_not_answering(house, query, evidence):
    assert house.search(query, wing="house")["evidence"] == evidence


def test_an_unknown_name_is_named_and_empties_nothing(house):
    found = house.search("How did we fix the flaky test in Pytest?", wing="house")
    assert (found["evidence"], found["results"][0]["text"]) == ("weak", HOUSE[-1])
    assert "Pytest" in found["hint"]


def test_a_fact_is_evidence(palace):
    palace.kg_add(subject="Maya", predicate="lives_in", object="Porto")
    found = palace.search("Where does Maya live?")
    assert (found["evidence"], found["facts"][0]["object"], "hint" in found) == ("strong", "Porto", False)
    assert palace.search("What does Maya play?")["evidence"] == "weak"
