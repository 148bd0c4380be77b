import json
import shutil
import subprocess
import sys
import time
from pathlib import Path

import httpx2
import pytest
from support import DEADLINE, ServerProcess
from team_support import free_port

from mempalace import Palace
from mempalace.index import interface
from mempalace.store import vectors

COLLECTIONS = "/api/v2/tenants/default_tenant/databases/default_database/collections"


class Chroma:
    """A real `chroma run` on loopback."""

    def __init__(self, folder):
        self.folder, self.port = folder, free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.http = httpx2.Client(base_url=self.url, timeout=DEADLINE)

    def start(self):
        program = shutil.which("chroma", path=Path(sys.executable).parent) or shutil.which("chroma")
        command = [program] if program else [sys.executable, "-c", "from chromadb.cli.cli import app; app()"]
        command += ["run", "--host", "127.0.0.1", "--port", str(self.port), "--path", self.folder / "data"]
        self.process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.DEVNULL)
        deadline = time.monotonic() + DEADLINE
        while time.monotonic() < deadline and self.process.poll() is None:
            try:
                return self.http.get("/api/v2/heartbeat")
            except httpx2.TransportError:
                time.sleep(0.1)
        raise TimeoutError("Chroma did not start")

    def stop(self):
        self.process.kill()
        self.process.wait()

    def counts(self):
        """Vectors by collection id."""
        found = self.http.get(COLLECTIONS).json()
        return {one["id"]: self.http.get(f"{COLLECTIONS}/{one['id']}/count").json() for one in found}


@pytest.fixture(scope="module")
def running(tmp_path_factory):
    server = Chroma(tmp_path_factory.mktemp("chroma"))
    try:
        server.start()
        yield server
    finally:
        server.stop()


@pytest.fixture
def chroma(running, palace, monkeypatch):
    for collection in running.http.get(COLLECTIONS).json():
        running.http.delete(f"{COLLECTIONS}/{collection['name']}")
    monkeypatch.setenv("MEMPALACE_CHROMA_URL", running.url)
    monkeypatch.setenv("MEMPALACE_EXACT_LIMIT", "0")
    return running


def nearest_text(palace, words):
    """As the index alone sees it."""
    ctx = palace._ctx
    (passage,), position = ctx.indexer.index.nearest(ctx.indexer.embedder.query(words), 1)
    assert position == vectors.position(ctx.db)
    return ctx.db.value("SELECT text FROM passages WHERE id = ?", passage)


def test_palaces_and_their_copies_share_a_server(chroma, tmp_path):
    with Palace(tmp_path / "one") as one:
        one.add_drawer(wing="home", content="The boiler was serviced.")
        gone = one.add_drawer(wing="home", content="The spaniel had a rabies booster.")["drawer_id"]
        assert one.reconnect()["pending"] == 0
    shutil.copytree(tmp_path / "one", tmp_path / "copy")
    with Palace(tmp_path / "one") as one, Palace(tmp_path / "copy") as copy:
        copy.delete_drawer(drawer_id=gone)
        copy.reconnect()
        assert sorted(chroma.counts().values()) == [1, 2]
        assert "spaniel" in nearest_text(one, "dog vaccination")
        assert "boiler" in nearest_text(copy, "dog vaccination")
    assert not (tmp_path / "one" / "index").exists()


def test_a_new_epoch_drops_the_old_collection(chroma):
    with Palace() as palace:
        palace.add_drawer(wing="home", content="The boiler was serviced.")
        palace.reconnect()
        (old,) = chroma.counts()
        palace.reindex()
        ((new, count),) = chroma.counts().items()
        assert new != old and count == 1


def test_an_outage_stops_nothing_and_is_caught_up_without_a_rebuild(chroma):
    with Palace() as palace:
        palace.add_drawer(wing="home", content="The boiler was serviced.")
        palace.reconnect()
        (collection,) = chroma.counts()
        chroma.stop()
        try:
            palace.add_drawer(wing="home", content="The spaniel had a rabies booster.")
            report = palace.reconnect()
            assert report["pending"] and "Chroma server cannot be used" in report["reason"]
            assert "spaniel" in palace.search("dog vaccination")["results"][0]["text"]
        finally:
            chroma.start()
        assert palace.reconnect()["pending"] == 0
        assert chroma.counts() == {collection: 2}
        assert "spaniel" in nearest_text(palace, "dog vaccination")


def test_status_and_search_say_that_the_server_is_down(palace, monkeypatch):
    monkeypatch.setenv("MEMPALACE_CHROMA_URL", f"http://127.0.0.1:{free_port()}")
    with ServerProcess() as server:
        server.call("add_drawer", wing="home", content="The boiler was serviced.")
        deadline = time.monotonic() + DEADLINE
        while "problem" not in server.call("status")["vectors"] and time.monotonic() < deadline:
            time.sleep(0.1)
        assert "Chroma server cannot be used" in server.call("status")["vectors"]["problem"]
        found, filed = (
            server.call("search", query="boiler"),
            server.call("add_drawer", wing="home", content="Hi."),
        )
        assert found["results"] and "Chroma server" in found["hint"] and "Chroma server" in filed["hint"]


def test_the_token_goes_with_every_request(chroma, monkeypatch):
    monkeypatch.setenv("MEMPALACE_CHROMA_TOKEN", "chroma-pass")
    send, sent = httpx2.Client.send, []
    monkeypatch.setattr(
        httpx2.Client, "send", lambda self, one, **kw: sent.append(one) or send(self, one, **kw)
    )
    with Palace() as palace:
        palace.add_drawer(wing="home", content="The boiler was serviced.")
        palace.reconnect()
    assert {(one.headers["authorization"], one.headers["x-chroma-token"]) for one in sent} == {
        ("Bearer chroma-pass", "chroma-pass")
    }
    assert not any(b"boiler" in one.content for one in sent)


def test_no_write_is_larger_than_chroma_cloud_takes(chroma, monkeypatch):
    send, sizes = httpx2.Client.send, []

    def counted(client, request, **options):
        if request.url.path.endswith(("/upsert", "/delete")):
            sizes.append(len(json.loads(request.content)["ids"]))
        return send(client, request, **options)

    monkeypatch.setattr(httpx2.Client, "send", counted)
    with Palace() as palace:
        palace.add_drawer(wing="home", content="The boiler was serviced.")
        palace.reconnect()
        db, index = palace._ctx.db, palace._ctx.indexer.index
        [stored] = vectors.added_after(db, 0, 1)
        many = [stored._replace(passage=number) for number in range(2, 652)]
        index.apply(many, range(2, 312), vectors.position(db))
    assert sizes == [1, 300, 300, 50, 300, 10]
    assert list(chroma.counts().values()) == [341]


def test_another_index_registers_through_an_entry_point(ctx, tmp_path, monkeypatch):
    (tmp_path / "toy_index.py").write_text("def opened(settings):\n    return ('toy', settings.palace)\n")
    package = tmp_path / "toy_index-1.dist-info"
    package.mkdir()
    (package / "METADATA").write_text("Name: toy-index\nVersion: 1\n")
    (package / "entry_points.txt").write_text("[mempalace.indexes]\ntoy = toy_index:opened\n")
    monkeypatch.syspath_prepend(tmp_path)
    assert interface.open_index(ctx.settings.model_copy(update={"index": "toy"})) == (
        "toy",
        ctx.settings.palace,
    )
