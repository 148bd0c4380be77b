import json
from collections import Counter
from pathlib import Path

import pytest
from scripted import ScriptedServer

from mempalace import Palace
from mempalace.facts import lookalikes
from mempalace.inbox import Inbox
from mempalace.records import timestamp


def sentences(palace, entity=None, **arguments):
    found = palace.kg_query(entity, **arguments)["facts"] if entity else palace.kg_timeline()["timeline"]
    return sorted(f"{fact['subject']} {fact['predicate']} {fact['object']}" for fact in found)


@pytest.fixture
def untidy(palace):
    palace.kg_add("Ada Byron", "works_at", "Acme", valid_from="2020", valid_to="2023")
    palace.kg_add("Ada Byron", "is_working_at", "Acme Inc.", valid_from="2022")
    palace.kg_add("Bo", "works_at", "Acme")
    palace.kg_add('"Ada"', "likes", "tea")


def test_normalize_changes_nothing_until_yes_and_keeps_the_history(palace, untidy, cli):
    before, then = sentences(palace), timestamp()
    assert "Merge the name 'Acme Inc.' into 'Acme'" in cli("kg", "normalize").out
    assert cli("kg", "normalize", "--yes", "--read-only").code == 1
    assert sentences(palace) == before
    assert "Applied 2 steps" in cli("kg", "normalize", "--yes").out
    assert sentences(palace) == ["Ada Byron works_at Acme", "Ada likes tea", "Bo works_at Acme"]
    assert [(f["valid_from"], f["valid_to"]) for f in palace.kg_query("Byron")["facts"]] == [("2020", None)]
    assert "Ada Byron is_working_at Acme Inc." in sentences(palace, "Acme", known_at=then)
    assert palace.kg_add("Cy", "works_at", "acme inc.")["fact"] == "Cy → works_at → Acme"
    assert "There is no plan" in cli("kg", "normalize", "--yes").err


def test_an_edited_plan_is_obeyed_and_never_overwritten(palace, untidy, cli):
    plan = Path(palace.kg_normalize()["plan"])
    lines = [line.removeprefix("# ") for line in plan.read_text().splitlines() if '"Ada"' in line]
    plan.write_bytes(("\r\n\r\n".join(lines) + "\r\n").encode("utf-8-sig"))
    assert "has been edited" in cli("kg", "normalize").err
    assert palace.kg_normalize(yes=True)["applied"] == 1
    assert {"Ada Byron likes tea", "Ada Byron is_working_at Acme Inc."} <= set(sentences(palace))


@pytest.mark.parametrize(
    "line", ["{oops", "[]", '{"do": "forget"}', '{"do": "merge", "what": "name", "old": "Zed", "into": "Bo"}']
)
def test_a_bad_line_is_named_and_nothing_is_applied(palace, untidy, cli, tmp_path, line):
    plan, before = tmp_path / "plan.jsonl", sentences(palace)
    plan.write_text('{"do": "merge", "what": "predicate", "old": "likes", "into": "enjoys"}\n' + line)
    assert "Line 2" in cli("kg", "normalize", "--plan", plan, "--yes").err
    assert sentences(palace) == before


def test_a_read_only_palace_gets_no_plan_file(untidy, cli, ctx):
    assert "--plan FILE" in cli("kg", "normalize", "--read-only").out
    assert not (ctx.settings.palace / "plans").exists()


def test_the_language_model_adds_merges_of_spellings_that_exist(palace, cli, home):
    palace.kg_add("Ada", "works_at", "Acme")
    palace.kg_add("Bo", "employed_by", "Acme")
    answer = {"predicate": {"employed_by": "works_at", "works_at": "employed_by"}, "name": {"Bo": "Invented"}}
    with ScriptedServer(f"Sure:\n```json\n{json.dumps(answer)}\n```", "I cannot.") as server:
        (home / ".mempalace").mkdir()
        (home / ".mempalace" / "config.json").write_text(json.dumps({"llm": {"url": server.url}}))
        steps = cli("kg", "normalize", "--json").json["steps"]
        assert "did not answer in JSON" in cli("kg", "normalize").err
        assert "Nothing to propose" in cli("kg", "normalize", "--no-llm").out
    assert [(step["old"], step["into"]) for step in steps] == [("employed_by", "works_at")]
    assert len(server.requests) == 2


def test_a_merge_stays_within_the_callers_wings(palace):
    for wing in ("work", "club"):
        palace.kg_add("Bob", "likes", "tea", wing=wing)
    with Palace(wings="work") as limited:
        assert limited.kg_merge("name", "Bob", "Robert Hale")["rewritten"] == 1
    with Palace(wings="club") as other:
        assert sentences(other, "Bob") == ["Bob likes tea"]
        assert other.kg_query("Robert")["count"] == 0


@pytest.mark.parametrize(
    "different",
    [
        "works_at works_with",
        "manager_of managed_by",
        "employer employee",
        "manager has_manager",
        "parent parents_of",
    ],
)
def test_predicates_that_differ_in_meaning_are_left_alone(different):
    assert lookalikes.among_predicates(Counter(different.split())) == []


def test_names_that_differ_in_meaning_are_never_merged_unasked():
    names = Counter(
        ["C", "C++", "1.5", "15", "Room 12", "Room 13", "Maria Silva", "Marta Silva", "Paris", "Paris Office"]
    )
    assert [(one.odd, one.is_sure) for one in lookalikes.among_names(names)] == [
        ("Paris", False),
        ("Marta Silva", False),
    ]


def test_a_tidy_palace_scores_full_marks(palace, cli, embed):
    assert cli("audit", "--json").json == {"ok": True, "score": 100, "findings": []}
    palace.add_drawer(wing="work", content="Ada likes tea and chess.")
    for fact in ("likes tea", "likes chess", "joined choir", "joined gym", "works_at Acme"):
        palace.kg_add("Ada", *fact.split())
    palace.kg_supersede("Ada", "works_at", "Acme", "Globex")
    embed()
    assert cli("audit", "--fail-under", 100, "--quiet") == (
        0,
        "Score: 100 of 100. Nothing to put right.\n",
        "",
    )


def test_the_audit_finds_each_kind_of_problem(palace, cli, tmp_path):
    lost = palace.add_drawer(wing="garden", room="beds", content="Gone soon.")["drawer_id"]
    for wing in ("shop-api", "shopapi"):
        palace.add_drawer(wing=wing, room="auth", content="Tokens last an hour.")
    palace.create_tunnel("garden", "beds", "shopapi", "auth")
    palace.kg_add("Ada", "works_at", "Acme", source_drawer_id=lost)
    palace.kg_add("Ada", "works_at", "Globex", valid_from="2024")
    palace.kg_add("Bo", "works_at", "Globex Ltd")
    palace.delete_drawer(drawer_id=lost)
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "ideas.md").write_text("Paint the fence.")
    palace.mine(str(tmp_path / "notes"))
    Inbox(tmp_path / "palace").put({"host": "codex"})
    outcome = cli("audit", "--json", "--fail-under", 90)
    found = {finding["kind"]: finding for finding in outcome.json["findings"]}
    kinds = "overlapping_facts lost_sources lookalike_names lookalike_wings dead_tunnels undated_drawers"
    assert {kind: one["count"] for kind, one in found.items()} == dict.fromkeys(kinds.split(), 1) | {
        "capture_backlog": 1,
        "pending_vectors": 3,
    }
    assert (outcome.code, outcome.json["score"]) == (1, 100 - sum(one["points"] for one in found.values()))
    assert "and Globex (from 2024)" in cli("audit").out
    with Palace(wings="shopapi") as limited:
        assert [one["kind"] for one in limited.audit()["findings"]] == ["pending_vectors"]
    palace.kg_supersede("Ada", "works_at", "Acme", "Globex", at="2024")
    assert "overlapping_facts" not in str(palace.audit())


def test_a_lost_source_is_put_right_by_another_or_by_ending_the_fact(palace):
    lost, other = (
        palace.add_drawer(wing="work", content=text)["drawer_id"] for text in ("First.", "Second.")
    )
    for drink in ("tea", "coffee"):
        palace.kg_add("Ada", "likes", drink, source_drawer_id=lost)
    palace.delete_drawer(drawer_id=lost)
    assert "lost_sources" in str(palace.audit())
    palace.kg_add("Ada", "likes", "tea", source_drawer_id=other)
    palace.kg_invalidate("Ada", "likes", "coffee")
    assert "lost_sources" not in str(palace.audit())


def test_suggest_follows_a_value_and_then_only_what_is_new(palace, cli):
    def file(date, text):
        return palace.add_drawer(wing="home", content=text, date=date)["drawer_id"]

    def recorded():
        keys = ("subject", "predicate", "object", "valid_from", "valid_to", "source_drawer_id")
        return [tuple(fact[key] for key in keys) for fact in palace.kg_timeline()["timeline"]]

    first = file("2026-01-05", "Noor's monthly rent is $1,200.")
    second = file("2026-03-01", "Noor's monthly rent was raised to $1,350.")
    file("2026-03-02", "The bicycle budget is $300.")
    assert "Noor → rent → $1,200 from 2026-01-05 until 2026-03-01" in cli("kg", "suggest").out
    plan = Path(palace.kg_suggest()["plan"])
    plan.write_text(plan.read_text().replace('"rent"', '"pays"'))
    assert recorded() == []
    assert palace.kg_suggest(yes=True)["applied"] == 2
    assert [step["doubtful"] for step in palace.kg_suggest()["steps"]] == [True]
    third = file("2026-06-01", "Noor's monthly rent was lowered to $1,300.")
    assert "End Noor → pays → $1,350 on 2026-06-01" in cli("kg", "suggest").out
    palace.kg_suggest(yes=True)
    assert recorded() == [
        ("Noor", "pays", "$1,200", "2026-01-05", "2026-03-01", first),
        ("Noor", "pays", "$1,350", "2026-03-01", "2026-06-01", second),
        ("Noor", "pays", "$1,300", "2026-06-01", None, third),
    ]
    with Palace(wings="work") as limited:
        assert limited.kg_suggest(plan=plan.with_name("limited.jsonl"))["steps"] == []


def test_the_next_occasion_is_not_a_change_of_date(palace):
    for day, text in enumerate(
        ("Updated the Heron log for 2026-03-01.", "Updated the Heron log for 2026-03-02.")
    ):
        palace.add_drawer(wing="work", content=text, date=f"2026-03-0{day + 1}")
    assert all(step.get("doubtful") for step in palace.kg_suggest()["steps"])
    palace.add_drawer(wing="work", content="Heron's database is Postgres.", date="2026-03-03")
    palace.add_drawer(
        wing="work", content="Heron's database moved from Postgres to MySQL.", date="2026-03-09"
    )
    sure = [step["object"] for step in palace.kg_suggest()["steps"] if not step.get("doubtful")]
    assert sure == ["Postgres", "MySQL"]


def test_a_plan_for_one_wing_changes_no_other(palace):
    for wing in ("work", "club"):
        for name, firm in (("Ada", "Acme"), ("Bo", "Acme Inc.")):
            palace.kg_add(name, "works_at", firm, wing=wing)
    palace.kg_normalize(wing="work")
    palace.kg_normalize(yes=True)
    assert sentences(palace, "Bo") == ["Bo works_at Acme", "Bo works_at Acme Inc."]


def test_a_value_without_an_owner_is_nobodys_earlier_one(palace):
    for month, text in enumerate(
        (
            "The travel budget is $400.",
            "Heron's travel budget was raised to $550.",
            "Osprey's travel budget was raised to $700.",
        ),
        1,
    ):
        palace.add_drawer(wing="work", content=text, date=f"2026-0{month}-01")
    sure = [step["object"] for step in palace.kg_suggest()["steps"] if not step.get("doubtful")]
    assert sure == []


def test_a_plan_with_only_doubtful_lines_says_how_to_take_them_in(palace, cli):
    palace.kg_add("Ada Byron", "likes", "tea")
    palace.kg_add('"Ada"', "likes", "chess")
    palace.kg_normalize()
    assert "Remove the #" in cli("kg", "normalize", "--yes").out


def test_merging_a_name_into_its_own_alias_keeps_the_whole_spell(palace):
    palace.kg_add("Ada Byron", "works_at", "Acme", valid_from="2020")
    palace.kg_add('"ada"', "works_at", "Acme", valid_from="2021")
    palace.kg_name("Ada Byron", aliases=["Ada"])
    palace.kg_merge("name", "Ada Byron", "Ada")
    assert [(fact["subject"], fact["valid_from"]) for fact in palace.kg_timeline()["timeline"]] == [
        ("Ada", "2020")
    ]
