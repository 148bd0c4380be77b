import json

import pytest
from scripted import SILENCE, Raw, ScriptedServer, calls

NOTES = [
    ("home", "2026-01-05", "The rent is $1,200 a month."),
    ("home", "2026-02-10", "Took our beagle to the vet for his yearly distemper jab."),
    ("home", "2026-03-02", "The rent is now $1,350 a month."),
    ("office", "2026-01-05", "The parking fee is $95."),
]


@pytest.fixture
def ids(palace):
    filed = [palace.add_drawer(wing=wing, date=date, content=text) for wing, date, text in NOTES]
    return [one["drawer_id"] for one in filed]


@pytest.fixture
def server(ids, monkeypatch):
    with ScriptedServer() as scripted:
        monkeypatch.setenv("MEMPALACE_LLM_URL", scripted.url)
        yield scripted


@pytest.fixture
def ask(cli, server):
    def run(question, *replies, flags=()):
        server.replies = list(replies)
        outcome = cli("ask", question, "--json", *flags)
        assert outcome.code == int(not outcome.json.get("ok"))
        return outcome.json

    return run


def tool_results(server):
    return [json.loads(one["content"]) for one in server.requests[-1]["messages"] if one["role"] == "tool"]


def test_with_no_endpoint_it_shows_the_evidence(cli, palace, ids):
    assert palace.ask("What is the rent?")["answer"] is None
    outcome = cli("ask", "What is the rent?")
    assert outcome.code == 0
    assert all(words in outcome.out for words in ("2026-03-02", "$1,350", "llm.url"))
    assert cli("ask", "What is the capital of Mongolia?").code == 1


async def test_it_is_not_a_tool(connect):
    async with connect() as host:
        assert not {"ask", "evaluate", "closets"} & (await host.tools()).keys()


def test_citations_come_from_the_check_and_not_from_the_model(ask, cli, server, ids):
    result = ask("What is the rent?", "The rent is $1,350 a month [7].")
    assert result["answer"] == "The rent is $1,350 a month. [1]"
    assert result["citations"] == [
        {"number": 1, "drawer_id": ids[2], "date": "2026-03-02", "quote": NOTES[2][2]}
    ]
    [request] = server.requests
    prompt = request["messages"][1]["content"]
    assert prompt.index(NOTES[0][2]) < prompt.index(NOTES[2][2])
    assert "tools" not in request
    assert f"[1] 2026-03-02  {ids[2]}" in cli("ask", "What is the rent?").out


def test_an_answer_without_figures_is_cited_too(ask, ids):
    result = ask("Why did the beagle go to the vet?", "The beagle was taken to the vet for his jab.")
    assert [citation["drawer_id"] for citation in result["citations"]] == [ids[1]]


def test_a_fact_can_answer(ask, palace, server):
    palace.kg_add(subject="Orla Finch", predicate="works_at", object="Tidewater")
    assert ask("Where does Orla Finch work?", "Orla Finch works at Tidewater.")["ok"]
    assert "Tidewater" in server.requests[0]["messages"][1]["content"]


def test_without_evidence_the_model_is_not_asked(ask, server):
    assert "refusal" in ask("What is the capital of Mongolia?", "It is 42.")
    assert server.requests == []


@pytest.mark.parametrize(
    "draft",
    [
        "The rent is $1,500 a month.",
        "The rent is $1,200 a month.",
        "The rent is $1,350 a month. It is paid to Orla Finch.",
        "The rent is $1,350 a month. The landlord plans to sell the building.",
        "The rent is $1,350 a month. " * 50,
        "UNKNOWN",
        "",
        "Yes.",
        {"choices": [{"message": {"content": "The rent is"}, "finish_reason": "length"}]},
    ],
    ids=[
        "invented",
        "outdated",
        "invented name",
        "invented prose",
        "rambling",
        "unknown",
        "empty",
        "no claim",
        "cut",
    ],
)
def test_an_unsupported_draft_becomes_a_refusal(ask, draft):
    result = ask("What is the rent?", draft)
    assert (result["ok"], result["answer"]) == (False, None)


def test_a_faulty_draft_is_sent_back_once(ask, server):
    result = ask("What is the rent?", "The rent is $1,200.", "The rent is $1,350.")
    assert result["answer"] == "The rent is $1,350. [1]"
    assert "outdated" in server.requests[1]["messages"][-1]["content"]


@pytest.mark.parametrize(
    ("question", "is_right"),
    [
        ("What was the original rent?", True),
        ("What was the rent on February 1?", True),
        ("What was the rent on March 3?", False),
    ],
)
def test_an_old_value_answers_only_for_its_own_time(ask, embed, question, is_right):
    embed()
    assert ask(question, "The rent is $1,200 a month.")["ok"] is is_right


def test_as_of_hides_later_values_from_the_model_and_from_the_check(ask, server):
    flags = ["--as-of", "2026-02-01"]
    assert ask("What is the rent?", "The rent is $1,200.", flags=flags)["ok"]
    assert "1,350" not in json.dumps(server.requests)
    assert not ask("What is the rent?", "The rent is $1,350.", flags=flags)["ok"]


def test_the_agent_searches_reads_and_answers(ask, server, ids):
    script = [calls("search", {"query": "rent"}), calls("history", {"topic": "rent"})]
    script += [calls("read_day", {"date": "2026-03-02"}), "The rent is $1,350 a month."]
    result = ask("What is the capital of Mongolia?", *script, flags=["--mode", "agent"])
    assert result["citations"][0]["drawer_id"] == ids[2]
    assert [step["tool"] for step in result["steps"]] == ["search", "history", "read_day"]
    assert ["$1,350" in json.dumps(one) for one in tool_results(server)] == [True] * 3


def test_the_agent_can_neither_write_nor_look_beyond_the_question(ask, server, palace, ids):
    script = [
        calls("delete_drawer", {"drawer_id": ids[0]}),
        calls("search", {"query": "parking fee", "wing": "office"}),
        calls("read_day", {"date": "2026-01-01", "until": "2026-12-31"}),
        calls("history", {"topic": "rent", "as_of": "2026-12-31"}),
        "UNKNOWN",
    ]
    ask("What is the rent?", *script, flags=["--mode", "agent", "--wing", "home", "--as-of", "2026-02-01"])
    seen = json.dumps(server.requests)
    assert len(tool_results(server)) == 4
    assert "$95" not in seen
    assert "1,350" not in seen
    assert palace.get_drawer(ids[0])


def test_the_agent_is_told_of_its_mistakes(ask, server):
    script = [calls("search", "{rent"), calls("search", "[1]"), calls("read_day", {"date": "soonish"})]
    assert ask("What is the rent?", *script, "The rent is $1,350.", flags=["--mode", "agent"])["ok"]
    assert ["error" in one for one in tool_results(server)] == [True] * 3


def test_an_agent_that_never_stops_is_stopped(ask, server):
    result = ask("What is the rent?", calls("search", {"query": "rent"}), flags=["--mode", "agent"])
    assert "refusal" in result
    assert ["tools" in request for request in server.requests] == [True] * 6 + [False]


def test_a_busy_endpoint_is_asked_again(ask):
    assert ask("What is the rent?", Raw(429), "The rent is $1,350.")["ok"]


@pytest.mark.parametrize(
    ("reply", "cause"),
    [(SILENCE, "within 0.5 seconds"), (Raw(429), "429"), ({"choices": []}, "chat completion")],
)
def test_a_failing_endpoint_is_a_failure_and_not_a_refusal(ask, monkeypatch, reply, cause):
    if reply is SILENCE:
        monkeypatch.setenv("MEMPALACE_LLM_TIMEOUT", "0.5")
    assert cause in ask("What is the rent?", reply)["error"]


def test_the_model_reads_what_came_later_though_it_is_no_hit(ask, palace, server, monkeypatch):
    monkeypatch.setattr("mempalace.ops.ask._HITS", 1)
    palace.add_drawer("The parking fee was scrapped.", wing="office", date="2026-02-01")
    [hit] = ask("Is the parking fee $95?", "UNKNOWN")["results"]
    assert hit["text"] == NOTES[3][2]
    assert "# 2026-02-01\nThe parking fee was scrapped." in server.requests[0]["messages"][1]["content"]
