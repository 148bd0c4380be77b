"""Scoring worlds in which things change."""

import json

import pytest

from mempalace.errors import PalaceError
from mempalace.evaluation.changes import Examination, report
from mempalace.evaluation.worlds import World, read_worlds

WORLD = {
    "wing": "flat",
    "notes": [
        {"date": "2025-01-05", "text": "The rent is $900.", "outdated": True},
        {"date": "2025-02-05", "text": "The boiler’s in the loft."},
        {"date": "2025-03-05", "text": "The rent is $950."},
    ],
    "current": [{"question": "How much is the rent?", "needle": "$950", "stale": "$900"}],
    "steady": [{"question": "Where is the boiler?", "needle": "boiler's in the LOFT"}],
    "past": [{"question": "What was the rent originally?", "needle": "$950"}],
    "offtopic": ["Who won the regatta?"],
    "history": [{"topic": "rent", "values": ["$900", "$950"]}],
}


def means(result):
    return {name: one["mean"] for name, one in result["measures"].items()}


def test_a_world_is_filed_apart_and_scored(cli, palace, model, tmp_path):
    (tmp_path / "flat.json").write_text(json.dumps(WORLD), encoding="utf-8")
    result = cli("eval", tmp_path / "flat.json", "--json").json
    right = ["current", "current_first", "steady", "offtopic_none", "history"]
    assert means(result).items() >= (dict.fromkeys(right, 1) | {"past": 0, "false_revised": 0}).items()
    assert result["lost"] == {"past": 1}
    assert palace.search("rent")["results"] == []


def test_a_claim_that_passes_wrongly_counts_unless_it_is_warned_of():
    replies = {
        "a": {"status": "supported"},
        "b": {"status": "supported", "later": [{}]},
        "c": {"status": "outdated"},
    }
    claims = [{"claim": claim, "status": "outdated"} for claim in replies]
    claims += [{"claim": claim, "status": "supported"} for claim in "bc"]
    world = World(wing="flat", notes=WORLD["notes"], verify=claims)
    marks = Examination(world, lambda _, asked: {"claims": [replies[asked["text"]]]}).marks()
    assert means(report([(world, marks)])) == pytest.approx(
        {
            "verify_exact": 0.4,
            "untrue_passed": 2 / 3,
            "untrue_unwarned": 1 / 3,
            "true_passed": 0.5,
            "true_warned": 1,
        },
        abs=0.001,
    )


def test_a_dry_run_names_the_needle_that_no_note_holds(cli, tmp_path):
    (tmp_path / "worlds").mkdir()
    faulty = WORLD | {"gather": [{"question": "List the bills.", "needles": ["$900", "$75"]}]}
    (tmp_path / "worlds" / "flat.json").write_text(json.dumps([faulty]), encoding="utf-8-sig")
    ran = cli("eval", tmp_path / "worlds", "--dry-run")
    assert (ran.code, "flat: no note holds '$75'." in ran.out) == (1, True)


@pytest.mark.parametrize(
    ("written", "cause"),
    [
        (json.dumps(WORLD | {"notes": [{"date": "soon", "text": "Hm."}]}), "notes.0.date"),
        (json.dumps([WORLD, WORLD]), "same wing"),
        ("{", "not JSON"),
    ],
)
def test_a_faulty_world_is_refused_with_its_cause(tmp_path, written, cause):
    (tmp_path / "flat.json").write_text(written, encoding="utf-8")
    with pytest.raises(PalaceError, match=cause):
        read_worlds(tmp_path)
