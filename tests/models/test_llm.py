import json

import pytest
from scripted import SILENCE, Raw, ScriptedServer, calls

from mempalace.config import LlmSettings
from mempalace.errors import PalaceError
from mempalace.models import llm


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


def test_a_tool_call_can_be_sent_back():
    scripted = calls("search", {"query": "rent"})
    with ScriptedServer(scripted) as server:
        reply = llm.chat(LlmSettings(url=server.url), llm.opening("", "Rent?"), [{"name": "search"}])
    assert reply.message()["tool_calls"] == scripted["choices"][0]["message"]["tool_calls"]


def test_a_model_on_this_machine_is_not_reached_through_a_proxy(monkeypatch):
    with ScriptedServer("Proxy.") as proxy, ScriptedServer("Hi.") as server:
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        assert complete(server) == "Hi."
