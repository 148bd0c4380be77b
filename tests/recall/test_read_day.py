import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mempalace.errors import UsageError
from mempalace.recall.excerpts import GAP

FILLER = "Nothing much came of the talk that followed. " * 12
LOG = f"# Oven\nThe oven was repaired. {FILLER}It cost $340.\n\n# Van\nThe van was sold. {FILLER}Ivo has the keys."


@pytest.fixture
def texts(palace):
    """By drawer id, in written order."""
    notes = [(2, "First."), (2, LOG), (2, "x" * 900), (3, "门锁。" * 300), (3, " Last. \r\n"), (5, "Later.")]
    return {palace.add_drawer(wing="shop", content=t, date=f"2026-03-0{d}")["drawer_id"]: t for d, t in notes}


def entries(result):
    return [entry for day in result["days"] for entry in day["drawers"]]


def test_days_come_whole_in_written_order_up_to_until(palace, texts):
    result = palace.read_day("March 2", until="March 5")
    assert [day["date"] for day in result["days"]] == ["2026-03-02", "2026-03-03"]
    assert [(one["drawer_id"], one["text"]) for one in entries(result)] == list(texts.items())[:5]
    assert result["next_cursor"] is None and "left_out" not in result
    assert len(entries(palace.read_day("March 2026"))) == 6
    with pytest.raises(UsageError, match="not after"):
        palace.read_day("March 2", until="March 2")


def test_a_rollup_shows_each_subject_and_its_figures_and_says_what_it_left_out(palace):
    palace.add_drawer(wing="shop", content=LOG, date="2026-03-02")
    result = palace.read_day("2026-03-02", budget=130)
    [entry] = entries(result)
    assert all(words in entry["text"] for words in ("oven was repaired", "$340", "van was sold"))
    assert entry["left_out"] == result["left_out"] > 1000 and "get_drawer" in result["hint"]


def test_a_query_chooses_the_excerpts(palace, texts):
    shown = "".join(one["text"] for one in entries(palace.read_day("March 2", query="who has the keys?")))
    assert "Ivo has the keys." in shown and "oven" not in shown


def test_an_empty_day_points_to_the_nearest_day_or_wing(palace, texts):
    assert "2026-03-05" in palace.read_day("March 9")["hint"]
    assert "'shop'" in palace.read_day("March 2", wing="shpo")["hint"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(1, 4000), st.sampled_from([None, "oven cost", "门锁", "the"]))
def test_pages_keep_to_the_budget_and_give_each_drawer_once_verbatim(palace, texts, budget, query):
    seen, cursor = [], "0"
    while cursor:
        result = palace.read_day("March 2026", budget=budget, query=query, cursor=cursor)
        assert sum(len(one["text"]) for one in entries(result)) <= budget
        for entry in entries(result):
            whole = texts[entry["drawer_id"]]
            assert all(part in whole for part in entry["text"].split(GAP))
            assert entry["text"].strip() == whole.strip() or entry["left_out"] > 0
            seen.append(entry["drawer_id"])
        cursor = result["next_cursor"]
    assert seen == list(texts)


@pytest.mark.parametrize("edge", ["before 0001-01-01", "after 9999-12-30"])
def test_a_question_at_the_calendars_edge_is_answered(palace, edge):
    palace.add_drawer("The rent is $900.", wing="home")
    assert palace.search(f"the rent {edge}")["dates"]
