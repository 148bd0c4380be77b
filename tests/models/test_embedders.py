"""Models other than the default, changing model, and having none."""

import json
import os
import shutil
import subprocess
import sys

import numpy as np
import pytest
from scripted import Raw, ScriptedServer
from support import DEADLINE

from mempalace.config import EmbedderSettings, save_settings
from mempalace.errors import PalaceError
from mempalace.index.indexer import Indexer
from mempalace.models.embedder import Embedder
from mempalace.models.model_files import identity, locate
from mempalace.store import vectors

DOG = "Took our beagle to the vet for his yearly distemper jab."
TAP = "The plumber replaced the washer, so the kitchen tap has stopped dripping."


@pytest.fixture(autouse=True)
def no_chroma(monkeypatch):
    """Palaces this small are searched exactly, and starting Chroma takes seconds."""
    monkeypatch.setattr(Indexer, "_update_index", lambda *_: True)


@pytest.fixture
def folder(tmp_path, model):
    """The default model's files, laid out as a user's own."""
    onnx, tokenizer = locate(EmbedderSettings(), download=False)
    (tmp_path / "model" / "onnx").mkdir(parents=True)
    shutil.copy(onnx, tmp_path / "model" / "onnx" / "model.onnx")
    shutil.copy(tokenizer, tmp_path / "model" / "tokenizer.json")
    return tmp_path / "model"


@pytest.fixture
def filed(palace, embed):
    for note in (DOG, TAP):
        palace.add_drawer(wing="home", content=note)
    embed()


def by_topic(request):
    """An endpoint's reply, in reverse order as the protocol allows. Its space is not the default model's."""
    topics = (("beagle", "zorb"), ("plumber", "quux"))
    data = [
        {"index": index, "embedding": [float(any(w in text for w in words)) for words in topics] + [0.1]}
        for index, text in enumerate(request["input"])
    ]
    return {"data": data[::-1]}


def stored(ctx):
    return vectors.embedder(ctx.db), [one.vector for one in vectors.added_after(ctx.db, 0, 100)]


def first_hit(cli, query):
    return cli("search", query, "--json").json["results"][0]["text"]


def test_a_folder_is_read_with_its_pooling_and_prefixes(folder):
    plain = Embedder(EmbedderSettings(model=str(folder)))
    prefixed = Embedder(
        EmbedderSettings(model=str(folder), query_prefix="query: ", passage_prefix="passage: ")
    )
    by_cls = Embedder(EmbedderSettings(model=str(folder), pooling="cls"))
    assert np.array_equal(prefixed.query(DOG), plain.query(f"query: {DOG}"))
    assert prefixed.passages([DOG]) == plain.passages([f"passage: {DOG}"]) != plain.passages([DOG])
    assert by_cls.query(DOG) @ plain.query(DOG) < 0.9
    assert by_cls.query("dog vaccination") @ (by_cls.query(DOG) - by_cls.query(TAP)) > 0


def test_another_repository_is_read_from_the_hubs_cache(folder, tmp_path, monkeypatch):
    repository = tmp_path / "hub" / "models--acme--tiny"
    shutil.move(folder, repository / "snapshots" / ("a" * 40))
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text("a" * 40)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    assert Embedder(EmbedderSettings(model="acme/tiny")).query(DOG).shape == (384,)
    with pytest.raises(PalaceError, match="acme/tiny is not downloaded"):
        Embedder(EmbedderSettings(model="acme/tiny", revision="b" * 40)).query(DOG)


def test_whatever_changes_a_vector_changes_the_identity():
    changes = [{}, {"model": "a/b"}, {"revision": "v2"}, {"file": "b.onnx"}, {"pooling": "cls"}]
    changes += [{"passage_prefix": "p: "}, {"max_tokens": 64}, {"url": "http://localhost/v1"}]
    assert len({identity(EmbedderSettings(**change)) for change in changes}) == len(changes)
    assert identity(EmbedderSettings(query_prefix="q: ", api_key="k")) == identity(EmbedderSettings())


def test_an_endpoint_makes_the_vectors_of_passages_and_queries(cli):
    with ScriptedServer(Raw(429), by_topic) as server:
        save_settings({"embedder": {"url": server.url, "model": "topics", "api_key": "sesame"}})
        for note in (DOG, TAP):
            assert cli("add", note, "--wing", "home").err == ""
        assert (first_hit(cli, "zorb"), first_hit(cli, "quux")) == (DOG, TAP)
    sent = {(request["path"], request["model"], request["key"]) for request in server.requests}
    assert sent == {("/v1/embeddings", "topics", "Bearer sesame")}


@pytest.mark.parametrize(
    "reply",
    [Raw(500), Raw(200, "<html>"), {"data": []}, {"data": [{"index": 0, "embedding": [float("nan")]}]}],
)
def test_filing_and_keywords_outlast_a_broken_endpoint(cli, reply):
    with ScriptedServer(reply) as server:
        save_settings({"embedder": {"url": server.url}})
        added = cli("add", DOG, "--wing", "home")
        assert added.code == 0
        assert server.url in added.err
        assert first_hit(cli, "beagle") == DOG


def test_an_endpoint_that_swaps_its_model_is_not_mixed_in(cli, ctx):
    def wider(request):
        return {"data": [{"index": i, "embedding": [1, 2, 3, 4, 5]} for i, _ in enumerate(request["input"])]}

    with ScriptedServer(by_topic) as server:
        save_settings({"embedder": {"url": server.url}})
        cli("add", DOG, "--wing", "home")
        server.replies = [wider]
        assert "reindex" in cli("add", TAP, "--wing", "home").err
        assert [len(vector) for vector in stored(ctx)[1]] == [3]
        assert first_hit(cli, "plumber") == TAP
        assert cli("reindex").code == 0
        assert [len(vector) for vector in stored(ctx)[1]] == [5, 5]


def test_two_models_vectors_are_never_mixed(cli, ctx, filed):
    before = stored(ctx)
    with ScriptedServer(by_topic) as server:
        save_settings({"embedder": {"url": server.url, "model": "topics"}})
        assert "mempalace reindex" in cli("add", "Pruned the pear tree.", "--wing", "home").err
        found = cli("search", "pear", "--json")
    assert found.json["results"][0]["text"] == "Pruned the pear tree."
    assert "mempalace reindex" in found.out
    assert stored(ctx) == before
    assert server.requests == []


def test_reindex_changes_model(cli, ctx, filed):
    with ScriptedServer(by_topic) as server:
        save_settings({"embedder": {"url": server.url, "model": "topics"}})
        assert cli("reindex", "--json").json["changed_model"]
        assert first_hit(cli, "quux") == TAP
    assert [len(vector) for vector in stored(ctx)[1]] == [3, 3]


@pytest.mark.parametrize("fault", ["missing", "damaged", "endpoint"])
def test_reindex_keeps_the_old_vectors_if_the_new_model_fails(cli, ctx, filed, folder, fault):
    before = stored(ctx)
    (folder / "onnx" / "model.onnx").write_bytes(b"not a model")
    with ScriptedServer(Raw(500)) as server:
        faults = {"missing": {"model": str(folder / "gone")}, "damaged": {"model": str(folder)}}
        save_settings({"embedder": faults.get(fault, {"url": server.url})})
        assert cli("reindex").code == 1
    assert stored(ctx) == before


def test_offline_with_no_model_filing_and_keywords_work_and_say_what_is_missing(palace, tmp_path):
    variables = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
    variables |= {"HF_HUB_OFFLINE": "1", "HF_HOME": str(tmp_path / "empty")}

    def run(*arguments):
        command = [sys.executable, "-m", "mempalace", *arguments]
        return subprocess.run(
            command, env=variables, capture_output=True, text=True, timeout=DEADLINE, check=True
        )

    assert "could not be downloaded" in run("add", DOG, "--wing", "home").stderr
    found = run("search", "beagle", "--json").stdout
    assert json.loads(found)["results"][0]["text"] == DOG
    assert "Vectors are pending" in json.loads(found)["hint"]


def test_a_process_that_has_not_searched_lets_the_model_go_to_make_room(model):
    embedder = Embedder(EmbedderSettings())
    first, made = embedder.load(download=False), embedder.passages([DOG])
    embedder.make_room()
    second = embedder.load(download=False)
    assert second is not first and embedder.passages([DOG]) == made
    embedder.query(TAP)
    embedder.make_room()
    assert embedder.load(download=False) is second
