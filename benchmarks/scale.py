"""Time a palace of generated text, over stdio.

    python benchmarks/scale.py PASSAGES DIR [--synthetic]

The palace is built in DIR unless it is there already. With --synthetic, most vectors are blends of real ones.
"""

import argparse
import datetime as dt
import itertools
import json
import random
import statistics
import threading
import time
from contextlib import closing
from pathlib import Path

import numpy as np
from stdio import OURS, Connection, spread

from mempalace.config import EmbedderSettings, load_settings
from mempalace.context import Context
from mempalace.drawers.filing import file_all
from mempalace.models.model_files import locate
from mempalace.records import Draft
from mempalace.store import vectors
from mempalace.upkeep import chores

FIRST_DAY, DAYS, WINGS, PASSAGES_A_DRAWER = dt.date(2023, 1, 1), 1000, 10, 5


class Writer:
    """English words at Zipf's frequencies, with a name and an amount in some sentences."""

    def __init__(self, seed):
        vocabulary = json.loads(locate(EmbedderSettings(), download=True)[1].read_bytes())["model"]["vocab"]
        self.words = [word for word in vocabulary if word.isascii() and word.isalpha() and len(word) > 3]
        self.weights = list(itertools.accumulate(1 / (rank + 10) for rank in range(len(self.words))))
        self.random = random.Random(seed)

    def phrase(self, length):
        return " ".join(self.random.choices(self.words, cum_weights=self.weights, k=length))

    def passage(self):
        name = self.random.choice(self.words[5000:5300]).title()
        text = f"## {self.phrase(2)}\nWe {self.phrase(12)}. The {self.phrase(12)}."
        if self.random.random() < 0.2:
            text += f" The {self.phrase(2)} for {name} is ${self.random.randrange(5, 900)}."
        return text

    def draft(self, share):
        day = FIRST_DAY + dt.timedelta(int(share * DAYS))
        text = "\n\n".join(self.passage() for _ in range(PASSAGES_A_DRAWER))
        return Draft(f"wing{self.random.randrange(WINGS)}", text, day)


def build(palace, passages, synthetic):
    writer, drawers = Writer(1), passages // PASSAGES_A_DRAWER
    with closing(Context.open(load_settings(palace), "benchmark")) as ctx:
        for start in range(0, drawers, 500):
            file_all(ctx, [writer.draft(n / drawers) for n in range(start, min(start + 500, drawers))])
        if synthetic:
            real = ctx.indexer.embedder.passages([writer.passage() for _ in range(2000)])
            pool, rng = (
                np.array([np.frombuffer(one, np.int8) for one in real], float),
                np.random.default_rng(1),
            )
            while pending := vectors.next_pending(ctx.db, 5000):
                blends = 0.6 * rng.choice(pool, len(pending)) + 0.3 * rng.choice(pool, len(pending))
                blends = np.clip(blends + rng.normal(0, 8, blends.shape), -127, 127).astype(np.int8)
                vectors.save(ctx.db, ctx.indexer.identity, zip(pending, map(bytes, blends), strict=True))
        chores.catch_up(ctx, thorough=True)


def write_each_second(palace, stop):
    writer = Writer(time.time())
    with Connection(OURS, palace) as other:
        while not stop.wait(1):
            other.call(
                "add_drawer",
                wing="wing0",
                content=f"User: {writer.phrase(20)}\n\nAssistant: {writer.phrase(60)}",
            )


def measure(palace):
    writer = Writer(time.time())
    scopes = {
        "everything": {},
        "a wing": {"wing": "wing3"},
        "a month": {"since": "2024-03-01", "before": "2024-04-01"},
        "as_of": {"as_of": "2024-06-01"},
    }

    def searches(**scope):
        """Each asks for some words of a drawer in scope. Refusals are quick, so they are not counted."""
        times, where = [], {"wing": scope.get("wing"), "since": scope.get("since")}
        where["before"] = scope.get("before") or scope.get("as_of")
        total = server.call("list_drawers", limit=1, **where)["total"]
        while len(times) < 200:
            listed = server.call("list_drawers", limit=1, offset=writer.random.randrange(total), **where)
            words = listed["drawers"][0]["content_preview"].split()[4:24]
            query = f"What about {' '.join(writer.random.sample(words, 6))}?".replace("#", "")
            started = time.perf_counter()
            if server.call("search", query=query, limit=10, **scope)["results"]:
                times.append(1000 * (time.perf_counter() - started))
        return spread(times)

    with Connection(OURS, palace) as server:
        print(f"handshake: {server.handshake_ms:.0f} ms")
        server.call("status")
        for tool in ("status", "wake_up", "agenda"):
            print(f"{tool}: {statistics.median(server.timed(tool) for _ in range(9)):.1f} ms")
        print(f"first search: {server.timed('search', query=writer.phrase(5)):.0f} ms")
        server.wait_for_vectors()
        for name, scope in scopes.items():
            print(f"search of {name}, median / p95: {searches(**scope)} ms")
        stop = threading.Event()
        other = threading.Thread(target=write_each_second, args=(palace, stop))
        other.start()
        time.sleep(5)
        print(f"search beside a writer: {searches()} ms")
        stop.set()
        other.join()
        writes = [server.timed("add_drawer", wing="wing1", content=writer.passage()) for _ in range(40)]
        print(f"add_drawer: {spread(writes)} ms")
        time.sleep(5)
        before = server.cpu_seconds()
        time.sleep(20)
        print(
            f"CPU in 20 idle seconds: {server.cpu_seconds() - before:.2f} s\npeak memory: {server.peak_mb} MB"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("passages", type=int)
    parser.add_argument("palace", type=Path)
    parser.add_argument("--synthetic", action="store_true")
    options = parser.parse_args()
    if not options.palace.exists():
        build(options.palace, options.passages, options.synthetic)
    measure(options.palace)
