"""Getting the models: from a hub on loopback, by conversion, and not at all."""

import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from mempalace import Palace
from mempalace.config import EmbedderSettings
from mempalace.errors import PalaceError
from mempalace.models import entailment, hub, runtime
from mempalace.models.converted import Converted
from mempalace.models.embedder import Embedder
from mempalace.models.model_files import locate
from mempalace.models.pinned import ENGLISH_EMBEDDER, ENTAILMENT, MULTILINGUAL_EMBEDDER
from mempalace.recall.verify import draft

NOTE, REWORDED = "Sold the piano to a neighbour.", "A neighbour bought the piano."


class Hub(BaseHTTPRequestHandler):
    def do_HEAD(self):
        content = self.server.files.get(self.path.rpartition("/")[2])
        self.send_response(404 if content is None else 200)
        self.send_header("Content-Length", str(len(content or b"")))
        self.send_header("ETag", f'"{len(content or b""):040}"')
        self.send_header("X-Repo-Commit", ENGLISH_EMBEDDER.revision)
        self.end_headers()
        return content or b""

    def do_GET(self):
        self.wfile.write(self.do_HEAD())

    def log_message(self, *_):
        pass


@pytest.fixture
def served(model, tmp_path, monkeypatch):
    """The files of a hub that has only the default embedder. The cache is empty, for child processes too."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.files = {path.name: path.read_bytes() for path in locate(EmbedderSettings(), download=False)}
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", url + "/{repo_id}/resolve/{revision}/{filename}"
        )
        monkeypatch.setattr(constants, "ENDPOINT", url)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
        monkeypatch.setenv("HF_ENDPOINT", url)
        monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "hub"))
        yield server.files
        server.shutdown()


@pytest.fixture
def unconverted(palace, tmp_path, monkeypatch):
    """The entailment model's files, on a machine that has not converted it."""
    palace.add_drawer(wing="home", content=NOTE)
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))
    keeper = entailment.Keeper()
    for module in (entailment, draft):
        monkeypatch.setattr(module, "keeper", lambda: keeper)
    return keeper.files


def test_the_first_verify_fetches_the_model_and_reconnect_waits(unconverted):
    with Palace(read_only=True) as palace:
        first = palace.verify(f"{NOTE} {REWORDED}")
        assert [one["status"] for one in first["claims"]] == ["supported", "unsupported"]
        assert "being fetched" in first["hint"]
        rival = Converted(ENTAILMENT).start()  # as another process would
        assert "being fetched" in palace.reconnect(timeout=0)["message"]
        waiting = palace.reconnect(timeout=0)["pending"]
        rival.join()
        assert palace.reconnect(timeout=600)["pending"] == waiting - 1
        assert palace.verify(REWORDED)["ok"]
    assert {one.name for one in unconverted.folder.iterdir()} <= {
        "model.onnx",
        "tokenizer.json",
        "checksums",
        "converting.lock",
    }
    with unconverted.model.open("r+b") as file:
        file.truncate(1000)
    assert not unconverted.is_whole()


def test_a_failed_fetch_is_reported_and_not_repeated_at_once(palace, unconverted, served):
    palace.verify(NOTE)
    unconverted.wait(lambda: True)
    assert "could not be downloaded" in palace.verify(NOTE)["hint"]
    assert not unconverted.is_under_way()


def test_nothing_is_fetched_offline(palace, unconverted, served, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    result = palace.verify(NOTE)
    assert result["ok"]
    assert "wording alone" in result["hint"]
    assert "HF_HUB_OFFLINE" in result["hint"]
    assert not unconverted.folder.exists()


def test_nothing_is_fetched_when_it_is_declined(unconverted, monkeypatch):
    monkeypatch.setenv("MEMPALACE_VERIFY_MODEL", "false")
    with Palace() as palace:
        assert "`verify_model` is off" in palace.verify(REWORDED)["hint"]
        assert not unconverted.folder.exists()
        monkeypatch.setattr(Converted, "is_under_way", lambda self: True)  # for another palace
        assert "fetched" not in palace.reconnect(timeout=0)["message"]


def test_the_model_is_let_go_when_idle(model, monkeypatch):
    released = threading.Event()
    monkeypatch.setattr(entailment, "_IDLE_SECONDS", 0.01)
    monkeypatch.setattr(entailment, "Entailment", lambda *files: object())
    monkeypatch.setattr(runtime, "return_freed_memory", released.set)
    keeper = entailment.Keeper()
    first = keeper.model()
    assert released.wait(30)
    assert keeper.model() is not first


def test_a_truncated_embedder_is_fetched_again(served):
    onnx, _ = locate(EmbedderSettings(), download=True)
    onnx.resolve().chmod(0o600)
    onnx.resolve().write_bytes(served[onnx.name][:1000])
    with pytest.raises(PalaceError, match="doctor --fix"):
        Embedder(EmbedderSettings()).query(NOTE)
    onnx.unlink()  # it is only a link, which the hub's client would point at the same bad file
    embedder = Embedder(EmbedderSettings())
    embedder.load(download=True)
    assert embedder.query(NOTE).shape == (384,)


def test_a_file_with_another_hash_is_not_used(served):
    served["tokenizer.json"] += b" "
    with pytest.raises(PalaceError, match="not the file that was expected"):
        Embedder(EmbedderSettings()).load(download=True)
    assert hub.cached(ENGLISH_EMBEDDER.repository, ENGLISH_EMBEDDER.revision, "tokenizer.json") is None


def test_the_multilingual_embedder_places_translations_together():
    embedder = Embedder(EmbedderSettings(model=MULTILINGUAL_EMBEDDER.repository))
    embedder.load(download=True)
    dog = embedder.query("The dog went to the vet.")
    assert min(dog @ embedder.query(one) for one in ("Der Hund war beim Tierarzt.", "狗去看了兽医。")) > 0.85
    assert dog @ embedder.query("Die Miete steigt im Mai.") < 0.3


def test_without_onnxruntime_keywords_work_and_the_cause_is_named(cli, unconverted, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    added, found = cli("add", "Tuned the harp.", "--wing", "home"), cli("search", "harp", "--json")
    assert (added.code, found.json["results"][0]["text"]) == (0, "Tuned the harp.")
    for said in (added.err, found.out, cli("doctor").out, cli("verify", NOTE).out):
        assert "onnxruntime" in said
    assert not unconverted.folder.exists()


def test_on_windows_the_missing_runtime_is_named(tmp_path, monkeypatch):
    (tmp_path / "onnxruntime.py").write_text("raise ImportError('DLL load failed')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "onnxruntime", raising=False)
    with monkeypatch.context() as patch, pytest.raises(PalaceError, match=r"DLL load failed.*Visual C\+\+"):
        patch.setattr(sys, "platform", "win32")
        runtime.require()
