"""Palaces past Chroma's flush threshold. Vectors come from a mock endpoint or are made up, for speed."""

import hashlib
import json
import random
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support import ServerProcess

from mempalace import Palace
from mempalace.drawers import filing
from mempalace.index.chroma import ChromaIndex
from mempalace.records import Draft
from mempalace.store import drawers, vectors
from mempalace.store.scope import Scope


def vector_of(text):
    """A text means its last word, whichever way round that is spelt."""
    word = text.split()[-1]
    return [byte - 128 for byte in hashlib.sha256(min(word, word[::-1]).encode()).digest()]


class Endpoint(BaseHTTPRequestHandler):
    def do_POST(self):
        texts = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["input"]
        data = [{"index": at, "embedding": vector_of(text)} for at, text in enumerate(texts)]
        with suppress(ConnectionError):  # the caller was killed
            self.send_response(200)
            self.end_headers()
            self.wfile.write(json.dumps({"data": data}).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def endpoint(monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Endpoint) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        monkeypatch.setenv("MEMPALACE_EMBEDDER_URL", f"http://127.0.0.1:{server.server_port}/v1")
        monkeypatch.setenv("MEMPALACE_EXACT_LIMIT", "0")
        yield
        server.shutdown()


def word(rng):
    return "".join(rng.choices("bcdfghjklmnpqrtvwxz", k=12))


def parts(rng, count):
    """One drawer of so many passages, which is far cheaper to file than as many drawers."""
    return "\n".join(f"# Part\n{word(rng)}" for _ in range(count))


def nearest_in_chroma(ctx, text):
    """The drawer of Chroma's nearest passage, with no exact comparison to fall back on."""
    [passage], _ = ctx.indexer.index.nearest(vector_of(text), 1)
    sql = "SELECT drawer_id FROM passages p JOIN drawers d ON d.id = p.drawer WHERE p.id = ?"
    return ctx.db.value(sql, passage)


def write_and_be_killed(number):
    """What was acknowledged. The odd writers are killed in mid-call, once each, and start again."""
    rng, acknowledged = random.Random(number), {}
    for is_killed in (True, False) if number % 2 else (False,):
        with ServerProcess() as server:
            for _ in range(10 + 3 * number if is_killed else 15):
                text = parts(rng, 32)
                acknowledged[server.call("add_drawer", wing=f"w{number}", content=text)["drawer_id"]] = text
            if is_killed:
                cut_off = {"name": "mempalace_reconnect", "arguments": {}}
                server.send(
                    json.dumps({"jsonrpc": "2.0", "id": 0, "method": "tools/call", "params": cut_off})
                )
                acknowledged[server.call("add_drawer", wing="last", content=text)["drawer_id"]] = text
                server.process.kill()
            else:
                assert server.call("reconnect", timeout=100).get("reason") is None
    return acknowledged


def test_four_servers_some_killed_lose_nothing_in_sqlite_or_chroma(endpoint, palace, ctx, monkeypatch):
    with ThreadPoolExecutor(4) as pool:
        acknowledged = {k: v for own in pool.map(write_and_be_killed, range(4)) for k, v in own.items()}
    assert palace.reconnect(timeout=100)["pending"] == 0
    assert vectors.count_after(ctx.db, Scope(), 0) == 32 * len(acknowledged) > 2400
    for drawer_id, text in acknowledged.items():
        assert palace.get_drawer(drawer_id)["content"] == text
        assert acknowledged[nearest_in_chroma(ctx, text)] == text

    answers, ask = [], ChromaIndex.nearest
    monkeypatch.setattr(ChromaIndex, "nearest", lambda *given: answers.append(ask(*given)) or answers[-1])
    for text in [*acknowledged.values()][::8]:
        assert palace.search(text[-12:][::-1])["results"][0]["text"].endswith(text[-12:])
    assert answers and all(answers)


def bytes_in(folder):
    return sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())


def test_after_deleting_half_and_updating_a_third_only_the_living_are_found(endpoint, palace, ctx):
    rng = random.Random(1)
    with ctx.db.transaction():
        filed = filing.file_all(ctx, [Draft("shop", parts(rng, 12)) for _ in range(200)])
    palace.reconnect(timeout=100)
    full_size = bytes_in(ctx.settings.palace / "index")
    living = {one.drawer.drawer_id: one.drawer.content for one in filed}
    with ctx.db.transaction():
        gone = [living.pop(palace.delete_drawer(drawer_id=one)["drawer_id"]) for one in [*living][::2]]
        for drawer_id in [*living][::3]:
            gone.append(living[drawer_id])
            living[drawer_id] = parts(rng, 12)
            palace.update_drawer(drawer_id, content=living[drawer_id])
    palace.close()
    with Palace() as restarted:
        assert restarted.reconnect(timeout=100)["pending"] == 0
        assert restarted.status()["total_drawers"] == 100
        assert {nearest_in_chroma(restarted._ctx, text): text for text in living.values()} == living
        held, _ = restarted._ctx.indexer.index.nearest(vector_of("any"), 2400)
        assert set(held) <= set(restarted._ctx.db.column("SELECT id FROM passages"))
        for text in [*living.values()][::10]:
            assert text[-12:] in restarted.search(text[-12:])["results"][0]["text"]
        for text in gone[::10]:
            assert text[-12:] not in json.dumps(restarted.search(text[-12:])["results"])
    assert bytes_in(ctx.settings.palace / "index") < 0.75 * full_size


def test_counts_and_lists_are_exact_after_35_000_drawers(palace, ctx):
    # Straight into the record, since counts read nothing that is derived from the text.
    [model] = filing.file_all(ctx, [Draft("w0", "Text.", room="r0")])
    with ctx.db.transaction():
        for n in range(500):
            drawers.save(
                ctx.db,
                replace(
                    model.drawer, drawer_id=f"d{n}", wing=f"w{n % 4}", room=f"r{n % 250}", content=str(n)
                ),
            )
        drawers.delete(ctx.db, model.drawer.drawer_id)
        kept = "wing, room, date, date_source, kind, added_by, tags, importance, said_at, filed_at, details, content"
        ctx.db.execute(
            f"""INSERT INTO drawers (drawer_id, identity, {kept})
            SELECT drawer_id || '/' || copy.value, randomblob(16), {kept} FROM drawers, json_each(?) copy""",
            json.dumps([*range(69)]),
        )
    last = palace.add_drawer(wing="new", room="r0", content="The last.")["drawer_id"]
    status = palace.status()
    assert status["wings"] == {f"w{n}": 8750 for n in range(4)} | {"new": 1}
    assert status["total_drawers"] == palace.list_drawers()["total"] == 35_001 and "rooms_note" in status
    assert palace.list_rooms()["rooms"] == Counter({f"r{n}": 140 for n in range(250)}) + Counter(["r0"])
    assert palace.get_taxonomy()["taxonomy"]["new"] == {"r0": 1}
    assert [one["drawer_id"] for one in palace.list_drawers(wing="new")["drawers"]] == [last]
    assert palace.list_drawers(offset=35_000)["drawers"][0]["drawer_id"] == "d0"


def test_once_chroma_is_open_it_is_given_the_last_few_vectors_too(endpoint, ctx, embed, monkeypatch):
    monkeypatch.setattr("mempalace.index.indexer._INDEX_BATCH", 4)
    ctx.indexer._worth_indexing = 3
    with Palace() as writer:
        filing.file_all(writer._ctx, [Draft("shop", f"Crate {number}") for number in range(5)])
    embed()
    assert ctx.indexer.backlog(Scope()) == 0
