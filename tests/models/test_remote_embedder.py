import json

import pytest
from scripted import Raw, ScriptedServer

from mempalace.config import EmbedderSettings
from mempalace.errors import PalaceError
from mempalace.models.remote_embedder import embed


def refusal(status, words):
    return Raw(status, json.dumps({"error": {"message": words}}))


def lengths(server, texts):
    """Each vector of these servers begins with the length of the text that it was made from."""
    return [vector[0] for vector in embed(EmbedderSettings(url=server.url), texts)]


def by_length(request):
    return {"data": [{"index": n, "embedding": [len(text), 1]} for n, text in enumerate(request["input"])]}


@pytest.mark.parametrize(
    "too_long",
    [
        refusal(500, "input (992 tokens) is too large to process. increase the physical batch size"),
        refusal(400, "the input length exceeds the context length"),
        Raw(413),
    ],
)
def test_only_a_text_that_is_too_long_is_cut(too_long):
    def limited(request):
        return too_long if max(map(len, request["input"])) > 500 else by_length(request)

    with ScriptedServer(limited) as server:
        assert lengths(server, ["a" * 499, "b" * 800, "c", "d" * 500, "ee"]) == [499, 450, 1, 500, 2]


def test_a_passing_fault_cuts_nothing():
    with ScriptedServer(Raw(500), by_length) as server:
        assert lengths(server, ["a" * 800]) == [800]


def test_a_server_that_finds_everything_too_long_is_given_up_on():
    with ScriptedServer(Raw(413)) as server, pytest.raises(PalaceError, match="413"):
        lengths(server, ["a" * 200] * 32)
    assert len(server.requests) < 12


@pytest.mark.parametrize("without", [{0}, {0, 1, 2}])
def test_an_index_may_be_left_out(without):
    def sparing(request):
        reply = by_length(request)
        for index in without:
            del reply["data"][index]["index"]
        return reply

    with ScriptedServer(sparing) as server:
        assert lengths(server, ["a", "bb", "ccc"]) == [1, 2, 3]
