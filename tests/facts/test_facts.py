import datetime as dt
import json
import random
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import Refused

from mempalace import Palace
from mempalace.errors import NotFoundError, PalaceError, UsageError
from mempalace.records import timestamp
from mempalace.store import facts, names, relevant_facts
from mempalace.store.scope import Scope

TOKEN = "ghp_" + "Ab3dE6gH9jK2mN5pQ8sT1vW4yZ7bC0eF3hI6"


def values(palace, entity="Ada", **arguments):
    return sorted(fact["object"] for fact in palace.kg_query(entity, **arguments)["facts"])


def spells(palace, entity="Ada"):
    return [(f["object"], f["valid_from"], f["valid_to"]) for f in palace.kg_timeline(entity)["timeline"]]


@pytest.fixture
def zone(monkeypatch):
    if not hasattr(time, "tzset"):
        pytest.skip("the time zone cannot be changed here")

    def move(name):
        monkeypatch.setenv("TZ", name)
        time.tzset()

    yield move
    monkeypatch.undo()
    time.tzset()


async def test_a_host_records_and_reads_a_fact_with_its_source(connect):
    async with connect(core_only=True) as host:
        drawer = (await host.call("add_drawer", wing="Work", content="Ada joined Acme."))["drawer_id"]
        fact = {"subject": "Ada", "predicate": "Works At", "object": "Acme"}
        added = await host.call("kg_add", **fact, valid_from=2020, source_drawer_id=drawer)
        assert added["fact"] == "Ada → works_at → Acme"
        assert (await host.call("kg_query", entity="ACME"))["facts"] == [
            {
                **fact,
                "predicate": "works_at",
                "direction": "incoming",
                "triple_id": added["triple_id"],
                "valid_from": "2020",
                "valid_to": None,
                "current": True,
                "source_drawer_id": drawer,
                "wing": "Work",
            }
        ]
        assert (await host.call("kg_query", entity="acme", direction="outgoing"))["count"] == 0
        with pytest.raises(Refused, match="no drawer"):
            await host.call("kg_add", **fact, source_drawer_id="drawer_0")


def test_a_repeated_fact_is_one_fact_and_says_so(palace):
    first = palace.kg_add("Ada", "knows", "Ada", valid_from="2020")
    for again in ({}, {"valid_from": "2021"}, {"valid_to": "2023"}):
        repeat = palace.kg_add("ada", "KNOWS", "ada", **again)
        assert (repeat["triple_id"], repeat["reason"]) == (first["triple_id"], "already_exists")
    assert palace.kg_query("Ada")["count"] == 1
    assert "reason" not in palace.kg_add("Ada", "knows", "Ada", valid_from="2018")
    assert spells(palace) == [("Ada", "2018", None)]


def test_a_start_can_be_filled_in_and_a_return_does_not_cover_the_absence(palace):
    palace.kg_add("Ada", "lives_in", "Oslo")
    palace.kg_add("Ada", "lives_in", "Oslo", valid_from="2015")
    palace.kg_invalidate("Ada", "lives_in", "Oslo", ended="2018")
    palace.kg_add("Ada", "lives_in", "Oslo")
    assert [values(palace, as_of=t) for t in ("2014", "2016", "2020", "now")] == [[], ["Oslo"], [], ["Oslo"]]


def test_the_day_of_a_change_has_only_the_new_value(palace):
    palace.kg_add("Ada", "works_at", "Acme", valid_from="2020")
    palace.kg_invalidate("Ada", "works_at", "Acme", ended="March 14, 2024")
    palace.kg_add("Ada", "works_at", "Globex", valid_from="2024-03-14")
    palace.kg_supersede("Ada", "works_at", "Globex", "Initech", at="2025-06-01T12:00:00")
    assert values(palace, as_of="2024-03-13") == ["Acme"]
    assert values(palace, as_of="2024-03-14") == ["Globex"]
    assert values(palace, as_of="2025-06-01T11:59:59") == ["Globex"]
    assert values(palace, as_of="2025-06-01T12:00:00") == values(palace, as_of="2025-06-01") == ["Initech"]
    assert values(palace, as_of="2024") == ["Acme", "Globex"]
    assert values(palace, as_of="2019") == []


def test_current_means_true_at_this_instant(palace):
    palace.kg_add("Ada", "lease", "Old Flat", valid_to="2001")
    palace.kg_add("Ada", "lease", "This Flat", valid_from="2001", valid_to="2990")
    palace.kg_add("Ada", "lease", "Next Flat", valid_from="2990")
    found = palace.kg_query("Ada")["facts"]
    assert [fact["object"] for fact in found if fact["current"]] == [found[0]["object"]] == ["This Flat"]
    assert palace.kg_stats() == {
        "entities": 4,
        "triples": 3,
        "current_facts": 1,
        "expired_facts": 1,
        "future_facts": 1,
        "relationship_types": ["lease"],
    }
    assert palace.kg_invalidate("Ada", "lease", "Next Flat")["withdrawn"]
    assert values(palace) == ["Old Flat", "This Flat"]


def test_one_day_twice_is_that_day_and_an_inverted_interval_is_refused(palace):
    palace.kg_add("Ada", "visited", "Rome", valid_from="1850-05-02", valid_to="1850-05-02")
    assert [values(palace, as_of=f"1850-05-0{day}") for day in (1, 2, 3)] == [[], ["Rome"], []]
    with pytest.raises(UsageError, match="not earlier"):
        palace.kg_add("Ada", "visited", "Bern", valid_from="2024-05", valid_to="2023")
    with pytest.raises(UsageError, match="before it starts"):
        palace.kg_invalidate("Ada", "visited", "Rome", ended="1849")
    for bad in ("2024-13", "soon", "0000", "9999", "2024-02-30T10:00"):
        with pytest.raises(UsageError, match="not a date"):
            palace.kg_add("Ada", "visited", "Bern", valid_from=bad)
    assert values(palace) == ["Rome"]


def test_a_fact_keeps_its_day_in_another_time_zone(palace, zone):
    zone("NZST-12")
    palace.kg_add("Ada", "works_at", "Acme", valid_from="2024-03-14")
    palace.kg_supersede("Ada", "works_at", "Acme", "Globex", at="2024-06-01T20:00:00Z")
    assert values(palace, as_of="2024-06-01") == ["Acme"]
    zone("HST10")
    assert [values(palace, as_of=d) for d in ("2024-03-13", "2024-03-14", "2024-06-01")] == [
        [],
        ["Acme"],
        ["Globex"],
    ]


def test_known_at_gives_what_was_believed_then(palace):
    before = timestamp()
    palace.kg_add("Ada", "works_at", "Acme", valid_from="2020")
    between = timestamp()
    palace.kg_supersede("Ada", "works_at", "Acme", "Globex", at="2022")
    assert values(palace, known_at=before) == []
    assert values(palace, as_of="2023", known_at=between) == ["Acme"]
    assert values(palace, as_of="2023", known_at="today") == ["Globex"]


def test_a_missing_fact_fails_with_the_near_matches(palace):
    palace.kg_add("Ada Byron", "works_at", "Acme")
    with pytest.raises(NotFoundError, match="Ada Byron → works_at → Acme"):
        palace.kg_supersede("Ada", "works_at", "Acne", "Globex")
    with pytest.raises(NotFoundError, match="Ada Byron → works_at → Acme"):
        palace.kg_invalidate("Ada", "work_at", "Acme")
    with pytest.raises(NotFoundError, match="Did you mean 'Ada Byron'"):
        palace.kg_invalidate("Ada Byrom", "works_at", "Acme")
    with pytest.raises(UsageError, match="both"):
        palace.kg_supersede("Ada", "works_at", "Acme", "ACME")
    assert spells(palace) == [("Acme", None, None)]


def test_repeating_a_change_says_that_nothing_changed(palace):
    palace.kg_add("Ada", "works_at", "Acme")
    for expected in (None, True):
        assert palace.kg_supersede("Ada", "works_at", "Acme", "Globex", at="2022").get("noop") is expected
    for expected in (None, True):
        assert palace.kg_invalidate("Ada", "works_at", "Globex", ended="2023").get("noop") is expected
    with pytest.raises(PalaceError, match="already ended"):
        palace.kg_supersede("Ada", "works_at", "Acme", "Initech")


@pytest.mark.parametrize("successor", [{"valid_from": "2025"}, {"valid_from": "2021"}, {}])
def test_a_successor_that_exists_already_starts_at_the_boundary(palace, successor):
    palace.kg_add("Ada", "works_at", "Acme", valid_from="2020")
    known = palace.kg_add("Ada", "works_at", "Globex", **successor)
    assert (
        palace.kg_supersede("Ada", "works_at", "Acme", "Globex", at="2023")["triple_id"] == known["triple_id"]
    )
    assert spells(palace) == [("Acme", "2020", "2023"), ("Globex", "2023", None)]


def test_a_value_that_began_this_morning_can_be_replaced_today(palace):
    palace.kg_add("Ada", "desk", "north")
    palace.kg_supersede("Ada", "desk", "north", "south")
    palace.kg_supersede("Ada", "desk", "south", "east", at="today")
    assert values(palace, as_of="today") == ["east"]
    assert values(palace, as_of="yesterday") == ["north"]


def run_around(days, day):
    first = last = day
    while first - 1 in days:
        first -= 1
    while last + 1 in days:
        last += 1
    return set(range(first, last + 1))


@pytest.mark.parametrize("seed", range(8))
def test_random_changes_agree_with_sets_of_days(palace, seed):
    chance, horizon = random.Random(seed), 21
    model = {value: set() for value in ("red", "green", "blue")}

    def date(day):
        return str(dt.date(2024, 1, 1) + dt.timedelta(day)) if day < horizon else None

    for _ in range(30):
        old, new = chance.sample(sorted(model), 2)
        day, action = chance.randrange(horizon - 1), chance.choice(["add", "end", "supersede", "supersede"])
        if action == "add":
            end = chance.choice([horizon, chance.randrange(day + 1, horizon)])
            palace.kg_add("Ada", "colour", old, valid_from=date(day), valid_to=date(end))
            model[old] |= set(range(day, end))
            continue
        try:
            if action == "end":
                changed = "noop" not in palace.kg_invalidate("Ada", "colour", old, ended=date(day))
            else:
                changed = "noop" not in palace.kg_supersede("Ada", "colour", old, new, at=date(day))
        except PalaceError:
            changed = False
        assert changed == (day in model[old])
        if changed:
            spell = run_around(model[old], day)
            rest = {one for one in spell if one >= day}
            model[old] -= rest
            if action == "supersede":
                too_early = (run_around(model[new], day) & spell) - rest if day in model[new] else set()
                model[new] = (model[new] - too_early) | rest
                model[old] -= model[new]
                assert all((one in model[old]) != (one in model[new]) for one in spell)
        stored = spells(palace)
        for one in range(horizon):
            held = [v for v, start, end in stored if start <= date(one) < (end or "9")]
            assert sorted(held) == sorted(value for value in model if one in model[value])
    for one in range(horizon):
        assert values(palace, as_of=date(one)) == sorted(value for value in model if one in model[value])


def test_of_rival_supersessions_exactly_one_wins(palace):
    palace.kg_add("Ada", "works_at", "Acme")

    def attempt(number):
        with Palace() as own:
            try:
                return own.kg_supersede("Ada", "works_at", "Acme", f"Firm {number}", at="2024")["success"]
            except PalaceError:
                return False

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(attempt, range(4))) == 1
    assert len(values(palace, as_of="now")) == 1


def test_an_interrupted_supersession_changes_nothing(palace, monkeypatch):
    palace.kg_add("Ada", "works_at", "Acme")
    save = facts.save

    def failing(db, fact):
        if fact.object == "Globex":
            raise OSError("disk")
        return save(db, fact)

    monkeypatch.setattr(facts, "save", failing)
    with pytest.raises(OSError, match="disk"):
        palace.kg_supersede("Ada", "works_at", "Acme", "Globex")
    assert spells(palace) == [("Acme", None, None)]


@pytest.mark.parametrize("spelling", ["ADA-BYRON", "byron", "The Countess", "countess"])
def test_every_tool_resolves_a_name_alike(palace, spelling):
    palace.kg_name("Ada Byron", kind="person", aliases=["The Countess"])
    assert palace.kg_add(spelling, "works_at", "Acme")["fact"] == "Ada Byron → works_at → Acme"
    assert palace.kg_add("Bo", "reports_to", spelling)["fact"] == "Bo → reports_to → Ada Byron"
    palace.kg_supersede(spelling, "works_at", "acme", "Globex", at="2024")
    palace.kg_invalidate("bo", "reports_to", spelling)
    assert palace.kg_query(spelling)["count"] == palace.kg_timeline(spelling)["total"] == 3


def test_an_ambiguous_name_lists_candidates_and_quotes_make_a_new_one(palace):
    for name in ("Ada Byron", "Ada Okafor"):
        palace.kg_add(name, "works_at", "Acme")
    for result in (palace.kg_query("ada"), palace.kg_timeline("ada")):
        assert [one["name"] for one in result["candidates"]] == ["Ada Byron", "Ada Okafor"]
        assert result["count"] == 0
    for change in (palace.kg_add, palace.kg_invalidate):
        with pytest.raises(PalaceError, match="'Ada Byron', 'Ada Okafor'"):
            change("Ada", "works_at", "Acme")
    assert palace.kg_add('"Ada"', "works_at", "Globex")["fact"] == "Ada → works_at → Globex"
    assert values(palace) == ["Globex"]


def test_a_new_value_is_not_taken_for_part_of_another(palace):
    palace.kg_add("billing", "uses", "Postgres 16")
    palace.kg_add("Acme Labs", "is_in", "Leeds")
    palace.kg_add("Ada", "works_at", "Acme Labs")
    assert palace.kg_add("search", "uses", "Postgres")["fact"].endswith("→ Postgres")
    assert palace.kg_supersede("Ada", "works_at", "Acme Labs", "Acme")["fact"].endswith("→ Acme")


@pytest.mark.parametrize("name", ["R&D", "हिन्दी", "C++", "O'Neil; DROP TABLE facts --", "100%_", "🌱"])
def test_any_printable_name_comes_back(palace, name):
    palace.kg_add("C", "is", "other")
    palace.kg_add(name, "is", "fine")
    assert [(f["subject"], f["object"]) for f in palace.kg_query(name)["facts"]] == [(name, "fine")]


@pytest.mark.parametrize("name", ["x" * 129, "a\x1b[2Jb", "x" * 20_000])
def test_a_bad_name_is_refused(palace, name):
    with pytest.raises(UsageError):
        palace.kg_add(name, "is", "fine")


def test_a_lone_surrogate_is_replaced(palace):
    assert palace.kg_add("lone \ud800", "is", "fine")["fact"] == "lone \ufffd → is → fine"


def test_a_hub_is_cut_short_and_the_timeline_pages_through_it(palace, ctx):
    with ctx.db.transaction():
        for number in range(105):
            palace.kg_add("Ada", "read", f"book {number}", valid_from=str(1900 + number))
    found = palace.kg_query("Ada")
    assert (found["count"], found["total"], found["facts"][0]["object"]) == (100, 105, "book 104")
    assert [f["object"] for f in palace.kg_timeline(limit=2, offset=103)["timeline"]] == [
        "book 103",
        "book 104",
    ]


def test_a_hub_is_counted_once_over_its_aliases_and_both_roles(palace, ctx):
    with ctx.db.transaction():
        for number in range(60):
            palace.kg_add("Countess", "read", f"book {number}", valid_from=str(1900 + number))
            palace.kg_add(
                f"reader {number}", "admires", "Ada", valid_from=str(1800 + number), valid_to="2000"
            )
        palace.kg_add("Ada", "taught", "Countess")
    palace.kg_name("Ada", aliases=["Countess"])
    totals = [palace.kg_query("Ada", direction=way) for way in ("both", "outgoing", "incoming")]
    assert [found.get("total", found["count"]) for found in totals] == [121, 61, 61]
    assert [fact["current"] for fact in totals[0]["facts"]] == [True] * 61 + [False] * 39


def test_a_reply_is_never_more_than_a_host_can_take(palace):
    for number in range(10):
        palace.kg_add("Ada", "read", f"book {number}", source_closet="a long note " * 800)
    found = palace.kg_query("Ada")
    assert (found["count"], found["total"]) == (2, 10)


def test_a_call_with_no_time_can_be_repeated(palace):
    palace.kg_add("Ada", "works_at", "Acme", valid_from="2020")
    replaced = [palace.kg_supersede("Ada", "works_at", "Acme", "Globex") for _ in range(2)]
    ended = [palace.kg_invalidate("Ada", "works_at", "Globex") for _ in range(2)]
    for first, again in (replaced, ended):
        assert "noop" not in first
        assert again == first | {"noop": True}


def test_a_stale_old_value_is_answered_with_what_holds(palace):
    palace.kg_add("Ada", "works_at", "Acme", valid_from="2020")
    palace.kg_supersede("Ada", "works_at", "Acme", "Globex", at="2022")
    with pytest.raises(PalaceError, match="What holds then is Ada → works_at → Globex"):
        palace.kg_supersede("Ada", "works_at", "Acme", "Initech")


def test_old_dates_and_the_end_of_time_are_accepted(palace):
    palace.kg_add("Ada", "born_in", "London", valid_from="1815-12-10", valid_to="9999-12-31")
    assert spells(palace) == [("London", "1815-12-10", None)]


def test_a_misspelt_wing_is_pointed_out(palace):
    palace.add_drawer(wing="family", content="A note.")
    palace.kg_add("Ada", "likes", "tea")
    palace.kg_add("Ada", "plays", "chess", wing="club")
    assert "Did you mean 'family'" in palace.kg_query("Ada", wing="famly")["hint"]
    assert "Did you mean 'family'" in palace.kg_timeline(wing="famly")["hint"]
    assert "hint" not in palace.kg_query("Ada", wing="club")


def test_a_fact_stays_in_its_palace(palace, tmp_path, home):
    palace.kg_add("Ada", "works_at", "Acme")
    with Palace(tmp_path / "other") as other:
        assert other.kg_query("Ada")["facts"] == []
        assert other.kg_stats()["triples"] == 0
    assert {path.name for path in tmp_path.iterdir()} == {"home", "palace"}
    assert not list(home.iterdir())


def test_secrets_are_masked_and_the_log_holds_ids_only(palace, ctx):
    added = palace.kg_add("Ada", "token", TOKEN, source_file=f"/tmp/{TOKEN}")
    palace.kg_add("Ada", "password", "hunter2Xy9zz")
    palace.kg_name("Ada", aliases=[TOKEN])
    assert added["masked"] == ["github token"] * 2
    stored = b"".join(path.read_bytes().lower() for path in ctx.settings.palace.glob("palace.*"))
    assert TOKEN[4:].lower().encode() not in stored and b"hunter2" not in stored
    log = palace.list_writes()["writes"]
    assert log[-1]["target"] == added["triple_id"] and "Ada" not in json.dumps(log)


def test_a_caller_sees_nothing_of_another_wing(palace):
    palace.kg_add("Ada Byron", "works_at", "Acme", wing="work")
    palace.kg_add("Ada Secret", "treated_by", "Dr Hush", wing="health")
    palace.kg_add("Ada Byron", "owes", "Hush Bank")
    palace.kg_name("Ada Byron", aliases=["Hushed"], wing="health")
    with Palace(wings="work") as limited:
        assert values(limited) == ["Acme"]
        assert limited.kg_query("Hushed")["count"] == limited.kg_query("Ada", wing="health")["count"] == 0
        assert (limited.kg_stats()["triples"], limited.kg_stats()["entities"]) == (1, 2)
        with pytest.raises(NotFoundError) as refusal:
            limited.kg_invalidate("Ada Byron", "owes", "Bank")
        with pytest.raises(PalaceError, match="may not write"):
            limited.kg_add("Ada", "likes", "tea", wing="health")
        seen = [limited.kg_timeline(), limited.kg_names(), limited.kg_query("Hus"), limited.kg_query("Secre")]
        assert "ush" not in f"{seen}{refusal.value}" and "Secret" not in str(seen)
        assert "reason" not in limited.kg_add("Ada Secret", "treated_by", "Dr Hush")
        limited.kg_invalidate("Ada Secret", "treated_by", "Dr Hush", ended="2020")
    assert values(palace, "Ada Secret", as_of="now", wing="health") == ["Dr Hush"]
    assert values(palace, "Ada Byron", wing="work") == ["Acme", "Hush Bank"]
    with Palace(wings=["work", "health"]) as both, pytest.raises(UsageError, match="which wing"):
        both.kg_add("Bo", "likes", "tea")


def test_a_fact_moves_with_its_source_drawer(palace):
    drawer = palace.add_drawer(wing="work", content="Ada is leaving.")["drawer_id"]
    palace.kg_add("Ada", "status", "leaving", source_drawer_id=drawer)
    palace.update_drawer(drawer, wing="Private")
    assert values(palace, wing="work") == []
    assert palace.kg_query("Ada")["facts"][0]["wing"] == "Private"


def test_read_only_refuses_every_change(palace, cli):
    palace.kg_add("Ada", "works_at", "Acme")
    for words in ("add a b c", "invalidate Ada works_at Acme", "supersede Ada works_at Acme X", "name Ada"):
        assert "read-only" in cli("--read-only", "kg", *words.split()).err
    assert "Acme" in cli("--read-only", "kg", "query", "ada").out


def test_the_commands_read_well(cli):
    assert (
        "Recorded: Ada Byron → works_at → Acme from 2020."
        in cli("kg", "add", "Ada Byron", "works at", "Acme", "--valid-from", "2020").out
    )
    assert (
        "in place of Acme" in cli("kg", "supersede", "ada", "works_at", "acme", "Globex", "--at", "2024").out
    )
    assert (
        "Ended 2025-01-02"
        in cli("kg", "invalidate", "ada", "works_at", "Globex", "--ended", "2 Jan 2025").out
    )
    assert cli("kg", "timeline").out.splitlines()[1].split() == [
        "Ada",
        "Byron",
        "works_at",
        "Acme",
        "2020",
        "2024",
    ]
    assert cli("kg", "invalidate", "ada", "works_at", "Initech").code == 1
    cli("kg", "name", "Ada Byron", "--aliases", "AB,Countess")
    assert "AB, Countess" in cli("kg", "names").out
    cli("kg", "name", "Ada Byron", "--remove")
    assert "no fact about" in cli("kg", "query", "AB").out


def test_versions_restore_in_any_order_and_erasing_leaves_no_name(palace, ctx, tmp_path):
    palace.kg_add("Ada Byron", "works_at", "Acme", wing="Work")
    palace.kg_supersede("Ada", "works_at", "Acme", "Globex")
    versions = facts.everything(ctx.db, Scope())
    with Palace(tmp_path / "copy") as copy:
        db = copy._ctx.db
        assert all([facts.save(db, fact, overwrite=False) for fact in reversed(versions)])  # noqa: C419
        assert not any(facts.save(db, fact, overwrite=False) for fact in versions)
        assert facts.everything(db, Scope()) == versions
        names.save(db, names.Name("Bo Lind", aliases=("Bosse",)))
        facts.erase(db, [fact.triple_id for fact in versions])
        names.erase(db, names.Name("Bo Lind"))
        assert db.rows("SELECT * FROM name_words") == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Where does Ada Byron work?", ["Globex"]),
        ("what is byron's job", ["Globex"]),
        ("Ask the Countess.", ["Globex"]),
        ("张伟住在哪里", ["北京"]),
        ("Is Ada in today?", []),
        ("What is the project budget?", []),
    ],
)
def test_facts_are_found_from_the_names_in_a_text(palace, ctx, text, expected):
    palace.kg_name("Ada Byron", aliases=["Countess"])
    for fact in (
        "Ada Byron/works_at/Acme",
        "Ada Okafor/likes/tea",
        "张伟/lives_in/北京",
        "Project Heron/is/late",
    ):
        palace.kg_add(*fact.split("/"))
    palace.kg_supersede("Byron", "works_at", "Acme", "Globex", at="2024")
    assert [fact.object for fact in relevant_facts.in_force(ctx.db, Scope(), text)] == expected


def test_a_reader_in_the_past_learns_nothing_later(palace, ctx):
    palace.kg_add("Ada", "works_at", "Acme", valid_from="2020")
    palace.kg_supersede("Ada", "works_at", "Acme", "Globex", at="2024")
    later = palace.add_drawer(wing="work", content="Ada likes tea.", date="2025-01-01")["drawer_id"]
    palace.kg_add("Ada", "likes", "tea", source_drawer_id=later)
    past = Scope().narrowed(before=dt.date(2024, 1, 1))
    for read in (relevant_facts.in_force, relevant_facts.timeline):
        assert [(fact.object, fact.valid_to) for fact in read(ctx.db, past, "Ada")] == [("Acme", None)]
    current, changes = relevant_facts.standing(ctx.db, Scope(), 5)
    assert {fact.object for fact in current} == {"Globex", "tea"}
    assert [(change.ended.object, change.successor.object) for change in changes] == [("Acme", "Globex")]
