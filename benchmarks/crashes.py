"""The crash test: processes write, forget, back up and restore, and are killed in mid-call.

    python benchmarks/crashes.py --kills 2000

The writers share one palace. Each has a wing of its own, and a plain dict of what that wing must hold. After every
kill the two are compared: all that was acknowledged is there, the call that was cut off happened wholly or not at
all, and no forgotten word is in any file. A restore replaces every wing, so each writer has a second palace for it.
"""

import argparse
import json
import multiprocessing
import os
import random
import re
import shutil
import signal
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path

import zstandard

from mempalace import Palace
from mempalace.background import turn
from mempalace.config import load_settings
from mempalace.ops import route
from mempalace.store import health
from mempalace.upkeep.backups import making

WORDS = ("amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "heron", "inlet", "jetty", "kelp")
CODE = re.compile(r"c\d{15}")
MOST_DRAWERS = 20
ON_THE_WAY = {"add": 8, "update": 4, "delete": 1, "search": 2}
KILLED_IN = {"add": 2, "update": 2, "delete": 1, "forget": 2, "forget a sentence": 2}
KILLED_IN |= {"backup": 2, "automatic backup": 1, "restore": 3}
# Each victim is forked from a process that has done the imports and built its caches.
processes = multiprocessing.get_context("spawn" if sys.platform == "win32" else "forkserver")


def serve(pipe, indexes):
    """The process that is killed. It is a person, so its erasures clear the automatic copies at once."""
    if sys.platform != "win32":
        os.setsid()
    contexts = {}
    while True:
        folder, name, arguments = pipe.recv()
        if folder not in contexts:
            opened = route.open_context(load_settings(folder), "crashes")
            contexts[folder] = replace(opened, is_person=True, by_meaning=indexes)
        ctx = contexts[folder]
        pipe.send("begun")
        pipe.send(route.call(ctx, name, arguments) if name else back_up_now(ctx))


def back_up_now(ctx):
    """As if a new day had come."""
    with turn(ctx.db.folder, "backup") as is_ours:
        if is_ours:
            making.make(ctx)
    return {}


def report_codes(pipe, folders):
    """In a process of its own, since closing a file drops SQLite's locks on it."""
    found = set()
    for path in (path for folder in folders for path in files_in(folder)):
        with suppress(FileNotFoundError):
            data = path.read_bytes()
            if path.suffix == ".zst":
                data = zstandard.ZstdDecompressor().decompressobj().decompress(data)
            found.update(CODE.findall(data.decode("latin-1")))
    pipe.send(found)


def files_in(folder):
    return [Path(parent, name) for parent, _, names in os.walk(folder) for name in names]


def started(target, *arguments):
    ours, theirs = processes.Pipe()
    process = processes.Process(target=target, args=(theirs, *arguments))
    process.start()
    theirs.close()
    return process, ours


class Writer:
    def __init__(self, root, wing, seed):
        self.root, self.wing = root, wing
        self.shared, self.second = root / "palace", root / wing / "palace"
        self.backup = root / wing / "backup"
        self.random = random.Random(f"{seed} {wing}")
        self.model = {}  # drawer id -> each text that it has had, oldest first
        self.backed_up = None  # the model as the backup has it
        self.restored = {}  # and as the second palace does
        self.forgotten = set()
        self.seconds = {}  # how long each kind of call last took
        self.tally = Counter()

    def live_and_die(self, palace, indexes):
        """Answer some calls, and be killed during the next: a write to Chroma, if this life `indexes`."""
        process, self.pipe = started(serve, indexes)
        reply = None
        with closing(self.pipe):
            try:
                for kind in ("add", "index") * (2 if indexes else 0):
                    self.call(kind)
                for _ in range(self.random.randint(0, 2)):
                    self.call(self.pick(ON_THE_WAY))
                kind = "index" if indexes else self.pick(KILLED_IN)
                if indexes:
                    self.call("add")
                if kind not in self.seconds or self.random.random() < 0.1:
                    self.call(kind)  # to time it
                    kind = kind if self.is_possible(kind) else "add"
                arguments = self.begin(kind)
                time.sleep(self.random.uniform(0, min(self.seconds.get(kind, 0.01), 1)))
            finally:
                kill(process)
            with suppress(EOFError, OSError):
                reply = self.pipe.recv()
        self.tally["kills"] += 1
        self.tally[f"kills during {kind}"] += reply is None
        if reply is not None:
            self.accept(kind, arguments, reply)
        self.compare(palace, kind, arguments)

    def pick(self, weights):
        kind = self.random.choices(list(weights), list(weights.values()))[0]
        if kind == "add" and len(self.model) >= MOST_DRAWERS:
            return "delete"
        return kind if self.is_possible(kind) else "backup" if kind == "restore" else "add"

    def is_possible(self, kind):
        if kind == "restore":
            return self.backed_up is not None
        if kind == "forget a sentence":
            return any("\n" in texts[-1] for texts in self.model.values())
        return bool(self.model)

    def request(self, kind):
        """The operation and its arguments."""
        ids = [one for one, texts in self.model.items() if kind != "forget a sentence" or "\n" in texts[-1]]
        drawer_id = self.random.choice(ids) if ids else None
        code = CODE.findall(self.model[drawer_id][-1])[-1] if ids else None
        day = f"2025-03-{self.random.randint(1, 28):02}"
        return {
            "add": ("add_drawer", {"wing": self.wing, "content": self.text(), "date": day}),
            "update": ("update_drawer", {"drawer_id": drawer_id, "content": self.text()}),
            "delete": ("delete_drawer", {"drawer_id": drawer_id}),
            "search": ("search", {"query": code, "wing": self.wing}),
            "forget": ("forget", {"drawer_ids": [drawer_id], "dry_run": False}),
            "forget a sentence": ("forget", {"query": code, "unit": "sentence", "dry_run": False}),
            "backup": ("backup", {"file": str(self.backup)}),
            "automatic backup": (None, {}),
            "restore": ("restore", {"file": str(self.backup), "replace": True}),
            "index": ("reconnect", {}),
        }[kind]

    def text(self):
        """Each line has a code that no other has. One text in ten takes several passages."""
        lines = 30 if self.random.random() < 0.1 else 2
        return "\n".join(
            f"The c{self.random.getrandbits(48):015} {' '.join(self.random.choices(WORDS, k=6))}."
            for _ in range(lines)
        )

    def begin(self, kind):
        name, arguments = self.request(kind)
        self.pipe.send((self.second if kind == "restore" else self.shared, name, arguments))
        assert self.pipe.recv() == "begun"
        return arguments

    def call(self, kind):
        arguments, start = self.begin(kind), time.monotonic()
        reply = self.pipe.recv()
        self.seconds[kind] = time.monotonic() - start
        self.accept(kind, arguments, reply)

    def accept(self, kind, arguments, reply):
        self.tally["acknowledged calls"] += 1
        before, self.model = self.model, applied(self.model, kind, arguments, reply.get("drawer_id"))
        if kind == "search":
            hits = reply["results"]
            assert any(arguments["query"] in hit["text"] for hit in hits), f"{arguments} was not found"
            assert all(hit["drawer_id"] in self.model for hit in hits), "a deleted drawer was found"
        elif kind == "backup":
            self.backed_up = self.model
        elif kind == "restore":
            self.restored = self.backed_up
        elif kind.startswith("forget"):
            self.forgotten |= codes_in(before) - codes_in(self.model)
            self.check_forgotten()

    def compare(self, palace, kind, arguments):
        held = contents(palace, self.wing)
        if held != self.model:
            new_id = next(iter(held.keys() - self.model.keys()), None)
            self.accept_unacknowledged(applied(self.model, kind, arguments, new_id), kind)
        assert held == self.model, f"{self.wing} differs from its model after a kill during {kind}"
        if kind == "backup" and self.backup.exists():
            self.backed_up = self.read_backup(self.backup, [self.backed_up, self.model])
        elif kind == "restore":
            with Palace(self.second, read_only=True) as second:
                held = contents(second, self.wing)
            assert held in (self.restored, self.backed_up), "a restore happened in part"
            self.restored = held

    def accept_unacknowledged(self, model, kind):
        self.tally["changes that landed unacknowledged"] += 1
        if kind.startswith("forget"):
            # Its traces go with the next erasure that ends, which is when they are next looked for.
            self.forgotten |= codes_in(self.model) - codes_in(model)
        self.model = model

    def read_backup(self, file, allowed):
        trial = self.root / self.wing / "trial"
        trial.mkdir()
        shutil.copy(file, trial / "palace.sqlite3")
        with Palace(trial, read_only=True) as palace:
            assert not health.damage(palace._ctx.db)
            held = contents(palace, self.wing)
        shutil.rmtree(trial)
        assert held in allowed, "the backup is neither the old one nor the new"
        return held

    def check_forgotten(self):
        process, pipe = started(report_codes, [self.shared, self.root / "config"])
        with closing(pipe):
            assert not (back := pipe.recv() & self.forgotten), f"{back} was forgotten, and is in a file"
        process.join()
        self.tally["searches of every file for forgotten words"] += 1


def kill(process):
    if sys.platform != "win32":
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)  # with its child, which runs Chroma
    process.kill()
    process.join()


def applied(model, kind, arguments, new_id):
    if kind in ("add", "update"):
        drawer_id = arguments.get("drawer_id", new_id)
        return model | {drawer_id: [*model.get(drawer_id, []), arguments["content"]]}
    if kind == "forget a sentence":
        line = re.compile(f"\nThe {arguments['query']} .*")
        return {drawer_id: [line.sub("", text) for text in texts] for drawer_id, texts in model.items()}
    gone = arguments.get("drawer_ids", [arguments.get("drawer_id")])
    return {drawer_id: texts for drawer_id, texts in model.items() if drawer_id not in gone}


def codes_in(model):
    return set(CODE.findall(json.dumps(model)))


def contents(palace, wing):
    ids = [one["drawer_id"] for one in palace.list_drawers(wing=wing, limit=100)["drawers"]]
    drawers = palace.get_drawers(drawer_ids=ids)["results"] if ids else []
    return {
        one["drawer_id"]: [text["content"] for text in [*one.get("revisions", []), one]] for one in drawers
    }


def run(root, kills, writers, seed, index_every, deadline):
    """Raises `AssertionError` at the first difference, and else returns counts."""
    team = [Writer(root, f"wing{number}", seed) for number in range(writers)]

    def work(number):
        for life in range(number, kills, writers):
            if time.monotonic() > deadline:
                return
            team[number].live_and_die(reader, indexes=life % index_every == index_every - 1)

    with Palace(root / "palace", read_only=True) as reader, ThreadPoolExecutor(writers) as pool:
        list(pool.map(work, range(writers)))
    with Palace(root / "palace") as palace:
        assert palace.reconnect(timeout=3600)["pending"] == 0
        findings = {finding["check"]: finding for finding in palace.doctor()["findings"]}
        for check in ("database", "keywords", "passages", "index"):
            assert findings[check]["status"] == "ok", findings[check]
        assert not any("problem" in one for one in palace.restore()["backups"]), "a copy is not sound"
        # It finishes what the last kills cut off.
        route.call(replace(palace._ctx, is_person=True), "forget", {"query": "nothing", "dry_run": False})
        for writer in team:
            assert contents(palace, writer.wing) == writer.model
            for drawer_id, texts in writer.model.items():
                assert palace.search(CODE.findall(texts[-1])[0])["results"][0]["drawer_id"] == drawer_id
            writer.check_forgotten()
    totals = {"drawers at the end": sum(len(writer.model) for writer in team)}
    totals["words forgotten"] = sum(len(writer.forgotten) for writer in team)
    return dict(sorted(sum((writer.tally for writer in team), Counter(totals)).items()))


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--kills", type=int, default=2000)
    parser.add_argument("--writers", type=int, default=3)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--index-every", type=int, default=200, help="every Nth kill is aimed at Chroma")
    parser.add_argument("--minutes", type=float, default=60, help="stop killing after this long")
    options = parser.parse_args()
    deadline = time.monotonic() + 60 * options.minutes
    if sys.platform != "win32":
        os.environ["PYTHONPATH"] = os.pathsep.join(sys.path)
        processes.set_forkserver_preload(["warmed", "crashes"])
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        os.environ["MEMPALACE_CONFIG_DIR"], os.environ["MEMPALACE_EXACT_LIMIT"] = str(root / "config"), "0"
        counts = run(root, options.kills, options.writers, options.seed, options.index_every, deadline)
    print(json.dumps(counts, indent=2))


if __name__ == "__main__":
    main()
