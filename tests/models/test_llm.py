import json
from email.utils import formatdate
from types import SimpleNamespace

import pytest
from scripted import SILENCE, Raw, ScriptedServer, calls

from mempalace.config import LlmSettings
from mempalace.errors import PalaceError
from mempalace.models import endpoint, llm


def complete(server, **settings):
    return llm.complete(LlmSettings(url=server.url, **settings), "Be brief.", "Hello")


def test_the_request_names_the_model_and_carries_the_key():
    with ScriptedServer("Hi.") as server:
        assert complete(server, model="small", api_key="sesame\n") == "Hi."
    [request] = server.requests
    assert (request["path"], request["model"], request["key"]) == (
        "/v1/chat/completions",
        "small",
        "Bearer sesame",
    )
    assert [message["content"] for message in request["messages"]] == ["Be brief.", "Hello"]


def test_without_a_url_it_says_what_to_set():
    with pytest.raises(PalaceError, match=r"llm\.url"):
        llm.complete(LlmSettings(), "Be brief.", "Hello")


def test_a_busy_server_is_asked_again_but_not_for_ever():
    with ScriptedServer(Raw(429), Raw(503), "Hi.", Raw(429)) as server:
        assert complete(server) == "Hi."
        with pytest.raises(PalaceError, match="429"):
            complete(server)
    assert len(server.requests) == 6


@pytest.mark.parametrize("status", [408, 500, 502, 504])
def test_a_passing_fault_is_outlasted(status):
    with ScriptedServer(Raw(status), "Hi.") as server:
        assert complete(server) == "Hi."


@pytest.mark.parametrize(
    ("retry_after", "seconds"),
    [("7", 7), (1009, 9), (900, 0), (5000, 20), ("9" * 5000, 20), ("soon", 1), ("1 Jan 99999 00:00 GMT", 1)],
    ids=lambda value: str(value)[:12],
)
def test_the_wait_that_a_server_asks_for_is_kept(monkeypatch, retry_after, seconds):
    waits = []
    monkeypatch.setattr(endpoint, "time", SimpleNamespace(time=lambda: 1000, sleep=waits.append))
    header = retry_after if isinstance(retry_after, str) else formatdate(retry_after, usegmt=True)
    with ScriptedServer(Raw(429, retry_after=header), "Hi.") as server:
        assert complete(server) == "Hi."
    assert waits == [seconds]


def test_a_silent_server_times_out():
    with ScriptedServer(SILENCE) as server, pytest.raises(PalaceError, match=r"within 0\.2 seconds"):
        complete(server, timeout=0.2)


@pytest.mark.parametrize(
    "reply",
    [
        Raw(200, "<html>"),
        Raw(200, "null"),
        {"choices": []},
        {"choices": [{"message": None}]},
        {"choices": [{"message": {"content": 7}}]},
        {"choices": [{"message": {"tool_calls": [{"function": {}}]}}]},
    ],
)
def test_a_malformed_reply_is_a_clear_failure(reply):
    with ScriptedServer(reply) as server, pytest.raises(PalaceError, match="did not answer"):
        complete(server)


def test_a_refusal_gives_the_servers_reason_but_not_the_key():
    refusal = Raw(401, json.dumps({"error": {"message": "Wrong key: sesame."}}))
    with ScriptedServer(refusal) as server, pytest.raises(PalaceError, match=r"401.*Wrong key") as failure:
        complete(server, api_key="sesame")
    assert "sesame" not in str(failure.value)


@pytest.mark.parametrize(
    "content", ["<think>Hmm.\nWell.</think>\nHi.", "Hmm.</think>Hi.", [{"type": "text", "text": "Hi."}]]
)
def test_only_the_answer_is_kept(content):
    with ScriptedServer({"choices": [{"message": {"content": content}}]}) as server:
        assert complete(server) == "Hi."


@pytest.mark.parametrize("extra", [{}, {"extra_content": {"google": {"thought_signature": "c2lnbg=="}}}])
def test_a_tool_call_can_be_sent_back(extra):
    scripted = calls("search", {"query": "rent"})
    scripted["choices"][0]["message"]["tool_calls"][0].update(extra)
    with ScriptedServer(scripted) as server:
        reply = llm.chat(LlmSettings(url=server.url), llm.opening("", "Rent?"), [{"name": "search"}])
    assert reply.message()["tool_calls"] == scripted["choices"][0]["message"]["tool_calls"]


def test_a_model_on_this_machine_is_not_reached_through_a_proxy(monkeypatch):
    with ScriptedServer("Proxy.") as proxy, ScriptedServer("Hi.") as server:
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        assert complete(server) == "Hi."
