"""Derive a large palace again while its workers are killed: `python benchmarks/deriving.py CORPUS`.

The end state must equal that of the first filing, and no search may fail meanwhile.
"""

import argparse
import datetime as dt
import hashlib
import json
import random
import subprocess
import sys
import tempfile
import time
from contextlib import closing
from itertools import count
from pathlib import Path

from mempalace import Palace
from mempalace.config import load_settings
from mempalace.context import Context
from mempalace.drawers import deriving, filing
from mempalace.records import Draft
from mempalace.store import vectors

DAY = dt.date(2026, 7, 1)
WORKER = """
import sys
from mempalace import Palace
from mempalace.drawers import deriving
deriving.VERSION += 1
palace = Palace(sys.argv[1])
print(flush=True)
while not deriving.redo(palace._ctx, float("inf")):
    pass
"""
DERIVED = (
    """SELECT drawer, shelf, start, heading, terms, text, vector
    FROM passages LEFT JOIN vectors ON passage = id ORDER BY id""",
    """SELECT position, kind, key, label, near, owners, mood, written, start, end
    FROM figures ORDER BY passage, position""",
    "SELECT * FROM closets ORDER BY drawer",
)


def fill(ctx, corpus, passages):
    """The corpus, in as many wings as it takes. Vectors are made up, from each passage's text."""
    days, filed = [path.read_text("utf-8") for path in sorted(corpus.glob("*/*.md"))], 0
    for number in count():
        wing, day = divmod(number, len(days))
        filed += filing.file(ctx, Draft(f"wing {wing}", days[day], DAY)).passages
        if filed >= passages:
            break
    while texts := vectors.next_pending(ctx.db, 5000):
        made = [(passage, random.Random(text).randbytes(384)) for passage, text in texts.items()]
        vectors.save(ctx.db, ctx.indexer.identity, made)
    return filed


def fingerprint(db):
    digest = hashlib.sha256()
    with db.snapshot():
        for row in (row for sql in DERIVED for row in db.stream(sql)):
            digest.update(repr(tuple(row)).encode())
    return digest.hexdigest()


def search(reader):
    """In a room, since the verdict would refuse a query that is near none of the made-up vectors."""
    assert len(reader.search("budget", wing="wing 0", room=str(DAY))["results"]) == 5


def search_beside_a_worker(reader, folder, seconds, report):
    with subprocess.Popen([sys.executable, "-c", WORKER, folder], stdout=subprocess.PIPE) as worker:
        worker.stdout.readline()
        end = time.monotonic() + seconds
        while worker.poll() is None and time.monotonic() < end:
            search(reader)
            report["searches"] += 1
            time.sleep(min(seconds / 3, 2))
        report["kills"] += worker.poll() is None
        worker.kill()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="a folder of WING/DAY.md files")
    parser.add_argument("--passages", type=int, default=100_000)
    parser.add_argument("--kills", type=int, default=50)
    options, chance = parser.parse_args(), random.Random(1)
    with (
        tempfile.TemporaryDirectory() as folder,
        closing(Context.open(load_settings(folder), "bench")) as ctx,
    ):
        report = {"passages": fill(ctx, options.corpus, options.passages), "kills": 0, "searches": 0}
        fresh = fingerprint(ctx.db)
        deriving.VERSION += 1
        with Palace(folder, read_only=True) as reader:
            while deriving.left(ctx):
                seconds = chance.uniform(0.1, 1.5) if report["kills"] < options.kills else float("inf")
                search_beside_a_worker(reader, folder, seconds, report)
        report["equals_fresh_filing"] = fingerprint(ctx.db) == fresh
    print(json.dumps(report))


if __name__ == "__main__":
    main()
