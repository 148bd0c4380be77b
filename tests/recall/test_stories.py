"""The canaries: invented stories, with what history, search and verify must say of them."""

from functools import cache
from pathlib import Path

import pytest
import yaml

from mempalace.upkeep import chores

STORIES = {
    path.stem: yaml.load(path.read_text(encoding="utf-8"), yaml.BaseLoader)
    for path in sorted(Path(__file__).with_name("stories").glob("*.yaml"))
}
HISTORIES = [(name, *case) for name, story in STORIES.items() for case in story["history"].items()]
SEARCHES = [
    pytest.param(name, case, id=case["query"])
    for name, story in STORIES.items()
    for case in story["searches"]
]
CLAIMS = [
    pytest.param(name, claim if isinstance(claim, dict) else {"text": claim}, status, id=str(claim))
    for name, story in STORIES.items()
    for status, claims in story["claims"].items()
    for claim in claims
]


@pytest.fixture(scope="module")
def filed(open_palace):
    @cache
    def palace_of(name):
        story, palace = STORIES[name], open_palace()
        for date, content in story["notes"].items():
            palace.add_drawer(wing=story["wing"], date=date, content=content)
        for fact in story["facts"]:
            palace.kg_add(**fact)
        chores.catch_up(palace._ctx)
        return palace

    return palace_of


@pytest.mark.parametrize(("story", "topic", "values"), HISTORIES)
def test_history(filed, story, topic, values):
    found, notes = filed(story).history(topic=topic), STORIES[story]["notes"]
    entries = [(one["first_seen"], one["quote"]) for one in found["versions"]]
    entries += [(one["date"], one["text"]) for one in found.get("mentions", [])]
    assert all(text in notes[date] for date, text in entries)
    rest = iter(sorted(entries))
    assert all(any(value in text for _, text in rest) for value in values)
    assert {value for one in found["versions"] for value in one["values"]} <= set(values)
    assert len(entries) <= 7


@pytest.mark.parametrize(("story", "case"), SEARCHES)
def test_search(filed, story, case):
    found = filed(story).search(case["query"], as_of=case.get("as_of"))
    if case["leads"] == "nothing":
        assert (found["evidence"], found["results"]) == ("none", [])
    else:
        leader = found["results"][0]
        assert leader["date"] == case["leads"]
        assert "later" not in case or case["later"] in [one["date"] for one in leader["later"]]
        assert leader.get("revised", {"values": [None]})["values"] == [case.get("revised")]


@pytest.mark.parametrize(("story", "claim", "status"), CLAIMS)
def test_verify(filed, story, claim, status):
    result = filed(story).verify(**claim)
    [finding] = result["claims"]
    if status == "warned":  # no rule is sure that it changed, so what came later is shown
        assert finding["later"]
        status = "supported"
    assert (finding["status"], result["ok"]) == (status, status == "supported")
    if finding["drawer_id"]:
        assert finding["quote"] in STORIES[story]["notes"][finding["date"]]
    else:
        assert status == "unsupported" or "fact" in finding["reason"]


def test_history_stops_at_as_of(filed):
    versions = filed("operations").history(topic="cache TTL", as_of="2025-03-01")["versions"]
    assert [version["values"] for version in versions] == [["60 seconds"], ["300 seconds"]]


def test_history_without_a_value_gives_the_statements_in_order(filed):
    versions = filed("short_notes").history(topic="audit")["versions"]
    assert [(one["values"], one["quote"]) for one in versions] == [
        ([], "The audit is not finished."),
        ([], "Maya now works at Fernhill. The audit is finished."),
    ]


def test_history_lists_the_facts_of_a_name(filed):
    facts = filed("family").history(topic="Sami")["facts"]
    assert [fact["object"] for fact in facts] == ["Elmfield School", "Harbour Academy"]


def test_an_undated_question_shows_each_version(filed):
    versions = filed("family").search("rent")["versions"]
    assert [(one["values"], one["first_seen"]) for one in versions] == [
        (["$1,450"], "2025-01-05"),
        (["$1,525"], "2025-03-01"),
    ]


def test_a_value_that_came_back_says_so(filed):
    [hit] = filed("operations").search("cache ttl", room="2025-02-07")["results"]
    assert hit["revised"]["values"] == ["300 seconds"]
    assert hit["revised"]["latest"]["values"] == ["60 seconds"]


def test_each_list_item_is_a_claim(filed):
    draft = "Where we stand:\n- Rent: $1,525 a month\n- Car insurance: $92 a month\n1. Home insurance: $83 a month"
    claims = filed("family").verify(text=draft)["claims"]
    assert [one["status"] for one in claims] == ["supported", "outdated", "contradicted"]


def test_the_command_fails_unless_every_claim_is_supported(cli, palace):
    palace.add_drawer(wing="home", content="The rent is $1,200.")
    assert cli("verify", "The rent is $1,200.").code == 0
    assert cli("verify", "The rent is $1,200. The deposit is $3,000.").code == 1
