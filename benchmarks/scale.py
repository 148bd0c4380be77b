"""Time servers side by side over stdio, each on a palace that `large_palace.py` built for it. Linux only.

    python benchmarks/scale.py --server COMMAND DIR [--server COMMAND DIR ...] [--searches 100]

They run in turn and are asked the same, each with its files in the system's cache and no automatic backups.
Memory counts child processes. Private memory is what no other process can share: all but mapped files.
"""

import argparse
import os
import shlex
import sqlite3
import statistics
import tempfile
import threading
import time
from contextlib import closing
from itertools import cycle
from pathlib import Path

from generated import Writer
from stdio import Connection, spread

SCOPES = {
    "everything": {},
    "a wing": {"wing": "wing3"},
    "a month": {"since": "2024-03-01", "before": "2024-04-01"},
    "as_of": {"as_of": "2024-06-01"},
}
# Each run files some drawers under today's date, which must not change what the next one asks.
LAST_GENERATED = "2025-10-01"


def openings(palace, chance, count, scope):
    """Of some drawers in scope. From the file, since paging through a million takes longer than searching."""
    end = scope.get("before") or scope.get("as_of") or LAST_GENERATED
    sql = "SELECT id FROM drawers WHERE wing = coalesce(?, wing) AND date >= ? AND date < ?"
    with closing(sqlite3.connect(palace / "palace.sqlite3")) as db:
        ids = sorted(db.execute(sql, [scope.get("wing"), scope.get("since", ""), end]))
        sql = "SELECT substr(content, 1, 300) FROM drawers WHERE id = ?"
        return [db.execute(sql, one).fetchone()[0] for one in chance.choices(ids, k=count)]


def searches(server, palace, writer, count, **scope):
    """Each asks for some words of a drawer in scope. Refusals are quick, so they are not counted."""
    times, drawers = [], cycle(openings(palace, writer.random, 5 * count, scope))
    while len(times) < count:
        words = next(drawers).split()[4:24]
        query = f"What about {' '.join(writer.random.sample(words, 6))}?".replace("#", "")
        started = time.perf_counter()
        if server.call("search", query=query, limit=10, **scope)["results"]:
            times.append(1000 * (time.perf_counter() - started))
    return spread(times)


def write_each_second(command, palace, stop):
    writer = Writer(time.time())
    with Connection(command, palace) as other:
        while not stop.wait(1):
            turn = f"User: {writer.phrase(20)}\n\nAssistant: {writer.phrase(60)}"
            other.call("add_drawer", wing="wing0", content=turn)


def read_into_cache(palace):
    for path in filter(Path.is_file, palace.rglob("*")):
        with path.open("rb") as file:
            while file.read(1 << 24):
                pass


def first_search(command, palace, query):
    with Connection(command, palace) as server:
        server.call("status")
        server.wait_until_idle()
        return server.timed("search", query=query)


def measure(command, palace, count):
    """Gives each figure's name and value."""
    read_into_cache(palace)
    writer = Writer(2)
    firsts = [first_search(command, palace, writer.phrase(5)) for _ in range(3)]
    yield "A process's first search, median of 3, ms", f"{statistics.median(firsts):.0f}"
    with Connection(command, palace) as server:
        yield "Handshake, ms", f"{server.handshake_ms:.0f}"
        offered = {tool["name"].removeprefix("mempalace_") for tool in server.ask("tools/list")["tools"]}
        for tool in ("status", "wake_up", "agenda"):
            times = [server.timed(tool) for _ in range(9) if tool in offered]
            yield f"`{tool}`, ms", f"{statistics.median(times):.1f}" if times else ""
        searches(server, palace, writer, 5)
        server.wait_until_idle()  # by when one that asks Chroma has opened it
        for name, scope in SCOPES.items():
            yield f"Search of {name}, median / p95 ms", searches(server, palace, Writer(name), count, **scope)
        stop = threading.Event()
        other = threading.Thread(target=write_each_second, args=(command, palace, stop))
        other.start()
        try:
            time.sleep(5)
            yield "While another process writes each second", searches(server, palace, writer, count)
        finally:
            stop.set()
            other.join()
        writer = Writer(time.time())
        writes = [server.timed("add_drawer", wing="wing1", content=writer.passage()) for _ in range(40)]
        yield "`add_drawer`, median / p95 ms", spread(writes)
        server.wait_until_idle()
        before = server.cpu_seconds()
        time.sleep(10)
        yield "CPU in 10 idle seconds", f"{server.cpu_seconds() - before:.2f}"
        yield "Peak private memory, MB", server.peak_private_mb
        yield "With mapped files, MB", server.peak_mb
        server.wait_for_vectors()
        yield "Peak private memory once Chroma is given a batch, MB", server.peak_private_mb
    yield "On disk, MB", sum(path.stat().st_blocks for path in palace.rglob("*")) // 2048


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--server", nargs=2, action="append", required=True, metavar=("COMMAND", "DIR"))
    parser.add_argument("--searches", type=int, default=100)
    options = parser.parse_args()
    table = {}
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(MEMPALACE_CONFIG_DIR=folder, MEMPALACE_AUTO_BACKUP="false")
        for command, palace in options.server:
            print(command)
            for name, value in measure(shlex.split(command), Path(palace), options.searches):
                print(f"  {name}: {value}", flush=True)
                table.setdefault(name, []).append(str(value))
    for name, values in table.items():
        print(f"| {name} | {' | '.join(values)} |")


if __name__ == "__main__":
    main()
