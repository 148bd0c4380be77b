"""Time this server beside MemPalace 3.11.0, in one run and over stdio.

    python benchmarks/versus.py CORPUS PEER_COMMAND PEER_HOME

CORPUS holds WING/DATE.md files and questions.jsonl. docs/benchmarks.md says how to set up the peer.
"""

import argparse
import json
import os
import statistics
import sys
import tempfile
import time
from pathlib import Path

from stdio import OURS, Connection

BARE = [sys.executable, "-c", "from mcp.server import MCPServer; MCPServer('bare').run()"]


def handshakes(servers, scratch):
    """The servers take turns, so that a busy moment falls on all alike."""
    times = {name: [] for name in servers}
    for _ in range(15):
        for name, (command, env) in servers.items():
            with Connection(command, scratch / name, env) as server:
                times[name].append(server.handshake_ms)
    return {name: statistics.median(own) for name, own in times.items()}


def work(server, corpus):
    started = time.perf_counter()
    adds = [
        server.timed("add_drawer", wing=day.parent.name, room=day.stem, content=day.read_text("utf-8"))
        for day in sorted(corpus.glob("*/*.md"))
    ]
    server.wait_for_vectors()
    indexed = time.perf_counter() - started
    questions = map(json.loads, (corpus / "questions.jsonl").read_text("utf-8").splitlines())
    searches = [
        server.timed("search", query=one["question"], wing=one["wing"], limit=10) for one in questions
    ]
    return {
        "add_drawer, median ms": statistics.median(adds),
        "all indexed by meaning, s": indexed,
        "search, median ms": statistics.median(searches),
        "search, p95 ms": statistics.quantiles(searches, n=20)[18],
        "peak memory, MB": server.peak_mb,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("peer", help="MemPalace 3.11.0's mempalace-mcp")
    parser.add_argument("peer_home", help="a HOME that holds its model")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        servers = {
            "ours": (OURS, os.environ | {"MEMPALACE_CONFIG_DIR": folder}),
            "peer": ([options.peer], os.environ | {"HOME": options.peer_home}),
        }
        figures = {}
        for name, (command, env) in servers.items():
            with Connection(command, scratch / name, env) as server:
                figures[name] = work(server, options.corpus)
        greeted = handshakes(servers | {"bare": (BARE, None)}, scratch)
    print(f"{'':28}{'ours':>10}{'3.11.0':>10}{'times better':>14}")
    rows = {"handshake, ms": (greeted["ours"], greeted["peer"])}
    rows |= {row: (ours, figures["peer"][row]) for row, ours in figures["ours"].items()}
    for row, (ours, peer) in rows.items():
        print(f"{row:28}{ours:10.1f}{peer:10.1f}{peer / ours:14.2f}")
    print(f"A bare SDK server's handshake: {greeted['bare']:.1f} ms")


if __name__ == "__main__":
    main()
