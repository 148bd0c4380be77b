"""Build a large palace of generated text in minutes, for `scale.py`. Run it with the Python of the version to test.

    python benchmarks/large_palace.py PASSAGES DIR [--index-of OTHER_DIR]

Up to 50,000 passages are filed as usual. The rest are copies of those, made in SQL, each on a later day and with
one of its sentences swapped for another passage's, so that no two read alike. Vectors are blends of real ones.
Proposing pins is marked as done, since no search reads proposals.

Every version gets the same passages and vectors, so `--index-of` can copy Chroma's files instead of building them.
They are built with less care for the graph, and with no wing, room or date, which a search does not ask for.
"""

import argparse
import datetime as dt
import json
import random
import re
import shutil
import sqlite3
from collections import defaultdict
from contextlib import closing
from pathlib import Path

import numpy as np
from generated import DAYS, FIRST_DAY, PASSAGES_A_DRAWER, WINGS, Writer

from mempalace.config import load_settings
from mempalace.context import Context
from mempalace.language.terms import terms
from mempalace.records import Draft

try:
    from mempalace.drawers.filing import file_all
except ImportError:  # 1.0.0
    from mempalace.ops.filing import file_all

FILED, BATCH = 50_000, 5000
OPENING = re.compile(r"^We [^.]*", re.MULTILINE)


def file_first(ctx, count, days):
    writer, drafts = Writer(1), []
    for number in range(count):
        text = "\n\n".join(writer.passage() for _ in range(PASSAGES_A_DRAWER))
        day = FIRST_DAY + dt.timedelta(number * days // count)
        drafts.append(Draft(f"wing{writer.random.randrange(WINGS)}", text, day))
    for start in range(0, count, 500):
        file_all(ctx, drafts[start : start + 500])
    return ctx.indexer.embedder.passages([writer.passage() for _ in range(1000)])


def multiply(db, copies, days):
    drawers, passages = (db.execute(f"SELECT * FROM {one}").fetchall() for one in ("drawers", "passages"))
    openings = [OPENING.search(one["text"])[0] for one in passages]
    spelled = {opening: " ".join(terms(opening)) for opening in openings}
    # A sentence as long, in characters and in terms, leaves every offset and length right.
    alike, chance = defaultdict(list), random.Random(1)
    for opening in openings:
        alike[len(opening), spelled[opening].count(" ")].append(opening)
    for copy in range(1, copies):
        swaps = {old: chance.choice(alike[len(old), spelled[old].count(" ")]) for old in openings}
        shelves = copy_drawers(db, drawers, copy, days, swaps)
        for one, old in zip(passages, openings, strict=True):
            drawer = one["drawer"] + copy * len(drawers)
            own = {
                "id": one["id"] + copy * len(passages),
                "drawer": drawer,
                "shelf": shelves[drawer],
                "digest": one["digest"] ^ copy,
                "text": one["text"].replace(old, swaps[old]),
                "terms": one["terms"].replace(spelled[old], spelled[swaps[old]]),
            }
            insert(db, "passages", {**one, **own})
        for table, key, count in derived_tables(db, len(drawers), len(passages)):
            for row in db.execute(f"SELECT * FROM {table} WHERE {key} <= ?", [count]).fetchall():
                insert(db, table, {**row, key: row[key] + copy * count})
    db.execute(
        "INSERT INTO keywords (rowid, terms) SELECT id, terms FROM passages WHERE id > ?", [len(passages)]
    )
    db.execute("INSERT OR IGNORE INTO rooms SELECT wing, room, room FROM shelves")


def copy_drawers(db, drawers, copy, days, swaps):
    """Gives each drawer's shelf."""
    for one in drawers:
        day = str(dt.date.fromisoformat(one["date"]) + dt.timedelta(copy * days))
        own = {
            "id": one["id"] + copy * len(drawers),
            "drawer_id": f"{one['drawer_id']}{copy:02x}",
            "identity": one["identity"] + b"%d" % copy,
            "room": day,
            "date": day,
            "said_at": one["said_at"].replace(one["date"], day),
            "content": OPENING.sub(lambda old: swaps[old[0]], one["content"]),
        }
        insert(db, "drawers", {**one, **own})
    sql = "SELECT d.id, s.id FROM drawers d JOIN shelves s USING (wing, room, date) WHERE d.id > ?"
    return dict(map(tuple, db.execute(sql, [copy * len(drawers)])))


def derived_tables(db, drawers, passages):
    present = {row["name"] for row in db.execute("SELECT name FROM sqlite_master")}
    tables = [
        ("figures", "passage", passages),
        ("closets", "drawer", drawers),
        ("readings", "drawer", drawers),
    ]
    return [table for table in tables if table[0] in present]


def insert(db, table, row):
    db.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", list(row.values()))


def add_vectors(db, real, count):
    pool = np.array([np.frombuffer(one, np.int8) for one in real], np.float32)
    chance = np.random.default_rng(1)
    for start in range(1, count + 1, BATCH):
        blends = 0.6 * chance.choice(pool, BATCH) + 0.3 * chance.choice(pool, BATCH)
        blends = np.clip(blends + 8 * chance.standard_normal(blends.shape, np.float32), -127, 127)
        db.executemany(
            "INSERT INTO vectors (passage, digest, vector) SELECT id, digest, ?2 FROM passages WHERE id = ?1",
            enumerate(map(bytes, blends.astype(np.int8)), start),
        )


def build_index(db, folder, count):
    import chromadb

    build = folder / "built"
    hastily = {"space": "cosine", "ef_construction": 24, "sync_threshold": min(count, 250_000)}
    with closing(chromadb.PersistentClient(build, chromadb.Settings(anonymized_telemetry=False))) as client:
        collection = client.create_collection(
            "drawers", configuration={"hnsw": hastily}, embedding_function=None
        )
        stored = db.execute("SELECT passage, vector FROM vectors")
        while batch := stored.fetchmany(BATCH):
            embeddings = np.array([np.frombuffer(row[1], np.int8) for row in batch], np.float32)
            collection.add([str(row[0]) for row in batch], embeddings)
        collection.modify(configuration={"hnsw": {"sync_threshold": 1000}})
    state = {"build": build.name, "generation": "first", "position": ["generated", count, 0], "sizes": {}}
    (folder / "state.json").write_text(json.dumps(state))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("passages", type=int, help="at most 50,000, or a multiple of that")
    parser.add_argument("palace", type=Path)
    parser.add_argument("--index-of", type=Path)
    options = parser.parse_args()
    filed = min(options.passages, FILED)
    copies = options.passages // filed
    options.palace.mkdir(0o700)
    with closing(Context.open(load_settings(options.palace), "benchmark")) as ctx:
        real, model = file_first(ctx, filed // PASSAGES_A_DRAWER, DAYS // copies), ctx.indexer.identity
    with closing(sqlite3.connect(options.palace / "palace.sqlite3")) as db:
        db.row_factory = sqlite3.Row
        db.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -500000")
        if db.execute("PRAGMA user_version").fetchone()[0] > 1:
            db.execute("UPDATE readings SET version = 1000")
        multiply(db, copies, DAYS // copies)
        add_vectors(db, real, filed * copies)
        db.execute("REPLACE INTO meta VALUES ('embedder', ?), ('epoch', 'generated')", [model])
        db.commit()
        db.execute("PRAGMA journal_mode = WAL")
        if options.index_of:
            shutil.copytree(options.index_of / "index", options.palace / "index")
        else:
            build_index(db, options.palace / "index", filed * copies)


if __name__ == "__main__":
    main()
