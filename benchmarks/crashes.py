"""The crash test: processes add, update, delete and search in one palace, and are killed in mid-call.

    python benchmarks/crashes.py --kills 500

Each writer has a wing of its own, and a plain dict of what that wing must hold. After every kill the two are
compared: all that was acknowledged is there, and the call that was cut off happened wholly or not at all.
"""

import argparse
import json
import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from mempalace import Palace

WORDS = ("amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "heron", "inlet", "jetty", "kelp")
CHANGES = {"add_drawer": 8, "update_drawer": 4, "delete_drawer": 3, "search": 4, "forget": 1}


def serve(folder):
    """The process that is killed: one call a line."""
    with Palace(folder) as palace:
        for line in sys.stdin:
            name, arguments = json.loads(line)
            print(json.dumps(getattr(palace, name)(**arguments)), flush=True)


class Writer:
    def __init__(self, folder, wing, seed):
        self.folder, self.wing = folder, wing
        self.random = random.Random(f"{seed} {wing}")
        self.model = {}  # drawer id -> each text that it has had, oldest first
        self.seconds = {}  # how long each kind of call last took
        self.tally = Counter()

    def live_and_die(self, palace, indexes):
        """Answer some calls, and be killed during the next: a write to Chroma, if this life `indexes`."""
        self.process = subprocess.Popen(
            [sys.executable, __file__, "--serve", self.folder],
            env=os.environ | {"MEMPALACE_EXACT_LIMIT": "0"},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        with self.process:
            try:
                for _ in range(2 if indexes else 0):
                    self.call(*self.pick("add_drawer"))
                    self.call("reconnect", {})
                for _ in range(self.random.randint(1, 16)):
                    self.call(*self.pick())
                name, arguments = ("reconnect", {}) if indexes else self.pick()
                self.send(name, arguments)
                time.sleep(self.random.uniform(0, min(self.seconds.get(name, 0.01), 1)))
            finally:
                self.kill()
            reply = self.process.stdout.readline()
        if reply.endswith("\n"):
            self.accept(name, arguments, json.loads(reply))
        self.tally["kills"] += 1
        self.tally[f"kills during {name}"] += not reply
        self.compare(palace, name, arguments)

    def kill(self):
        if sys.platform == "win32":
            self.process.kill()
        else:
            os.killpg(self.process.pid, signal.SIGKILL)  # with its child, which runs Chroma

    def pick(self, name=None):
        name = name or self.random.choices(list(CHANGES), list(CHANGES.values()))[0]
        if name == "add_drawer" or not self.model:
            day = f"2025-03-{self.random.randint(1, 28):02}"
            return "add_drawer", {"wing": self.wing, "content": self.text(), "date": day}
        drawer_id = self.random.choice(list(self.model))
        return name, {
            "update_drawer": {"drawer_id": drawer_id, "content": self.text()},
            "delete_drawer": {"drawer_id": drawer_id},
            "forget": {"drawer_ids": [drawer_id], "dry_run": False},
            "search": {"query": self.model[drawer_id][-1].split()[0], "wing": self.wing},
        }[name]

    def text(self):
        """It begins with a code that no other text has. One in ten takes several passages."""
        length = 300 if self.random.random() < 0.1 else 8
        return " ".join([f"c{self.random.getrandbits(48):015}", *self.random.choices(WORDS, k=length)])

    def send(self, name, arguments):
        print(json.dumps([name, arguments]), file=self.process.stdin, flush=True)

    def call(self, name, arguments):
        started = time.monotonic()
        self.send(name, arguments)
        reply = self.process.stdout.readline()
        assert reply, f"{name} failed"
        self.seconds[name] = time.monotonic() - started
        self.accept(name, arguments, json.loads(reply))

    def accept(self, name, arguments, reply):
        self.tally["acknowledged calls"] += 1
        if name == "search":
            hits = reply["results"]
            assert any(arguments["query"] in hit["text"] for hit in hits), f"{arguments} was not found"
            assert all(hit["drawer_id"] in self.model for hit in hits), "a deleted drawer was found"
        self.model = applied(self.model, name, arguments, reply.get("drawer_id"))

    def compare(self, palace, name, arguments):
        held = contents(palace, self.wing)
        if held != self.model:
            new_id = next(iter(held.keys() - self.model.keys()), None)
            self.model = applied(self.model, name, arguments, new_id)
            self.tally["writes that landed unacknowledged"] += 1
        assert held == self.model, f"{self.wing} differs from its model after a kill during {name}"


def applied(model, name, arguments, new_id):
    if name in ("add_drawer", "update_drawer"):
        drawer_id = arguments.get("drawer_id", new_id)
        return model | {drawer_id: [*model.get(drawer_id, []), arguments["content"]]}
    gone = arguments.get("drawer_ids", [arguments.get("drawer_id")])
    return {drawer_id: texts for drawer_id, texts in model.items() if drawer_id not in gone}


def contents(palace, wing):
    held = {}
    while page := palace.list_drawers(wing=wing, limit=100, offset=len(held))["drawers"]:
        for drawer in palace.get_drawers(drawer_ids=[one["drawer_id"] for one in page])["results"]:
            held[drawer["drawer_id"]] = [one["content"] for one in [*drawer.get("revisions", []), drawer]]
    return held


def run(folder, kills, writers, seed, index_every):
    """Raises `AssertionError` at the first difference, and else returns counts."""
    team = [Writer(str(folder), f"wing{number}", seed) for number in range(writers)]

    def work(number):
        for life in range(number, kills, writers):
            team[number].live_and_die(palace, indexes=life % index_every == index_every - 1)

    with Palace(folder) as palace:
        with ThreadPoolExecutor(writers) as pool:
            list(pool.map(work, range(writers)))
        assert palace.reconnect(timeout=3600)["pending"] == 0
        for writer in team:
            assert contents(palace, writer.wing) == writer.model
            for drawer_id, texts in writer.model.items():
                assert palace.search(texts[-1].split()[0])["results"][0]["drawer_id"] == drawer_id
        findings = {finding["check"]: finding for finding in palace.doctor()["findings"]}
        for check in ("database", "keywords", "passages", "index"):
            assert findings[check]["status"] == "ok", findings[check]
    drawers = Counter({"drawers at the end": sum(len(writer.model) for writer in team)})
    return dict(sorted(sum((writer.tally for writer in team), drawers).items()))


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--kills", type=int, default=500)
    parser.add_argument("--writers", type=int, default=4)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--index-every", type=int, default=9, help="every Nth kill is aimed at Chroma")
    parser.add_argument("--serve", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.serve:
        serve(options.serve)
        return
    with tempfile.TemporaryDirectory() as folder:
        counts = run(Path(folder), options.kills, options.writers, options.seed, options.index_every)
    print(json.dumps(counts, indent=2))


if __name__ == "__main__":
    main()
