"""Mines an invented ChatGPT export into a temporary palace, and prints the time and the peak memory.

    python benchmarks/large_export.py [--megabytes 500] [--speech 0.2]

Vectors are not made: that happens afterwards, in batches, whatever the source was. Needs Linux or macOS.
"""

import argparse
import json
import random
import resource
import sys
import tempfile
import time
import uuid
import zipfile
from contextlib import closing
from pathlib import Path

from mempalace.config import load_settings
from mempalace.context import Context
from mempalace.ops.mining import mine

EXCHANGES = 10
SPOKEN_CHARACTERS = 2_000
START = 1_700_000_000


def conversation(number: int, speech: float, words: list[str], rng: random.Random) -> dict[str, object]:
    """Most of a real export is tool output and metadata. `speech` is the share that is not."""
    mapping: dict[str, object] = {}
    leaf = None
    for turn in range(EXCHANGES):
        said = {
            "user": " ".join(rng.choices(words, k=SPOKEN_CHARACTERS // 70)) + "?",
            "tool": "output " * max(0, int(SPOKEN_CHARACTERS / speech - SPOKEN_CHARACTERS - 900) // 7),
            "assistant": " ".join(" ".join(rng.choices(words, k=16)).capitalize() + "." for _ in range(16)),
        }
        for role, text in said.items():
            key = str(uuid.UUID(int=rng.getrandbits(128)))
            message = {"id": key, "author": {"role": role}, "create_time": START + number * 7_200 + turn}
            content = {"content_type": "text", "parts": [text]}
            mapping[key] = {"id": key, "parent": leaf, "message": message | {"content": content}}
            leaf = key
    return {"id": str(number), "title": f"Chat {number}", "mapping": mapping, "current_node": leaf}


def write_export(path: Path, size: int, speech: float) -> int:
    rng = random.Random(0)
    words = ["".join(rng.choices("etaoinshrdlu", k=rng.randint(3, 9))) for _ in range(20_000)]
    count = written = 0
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("conversations.json", "w", force_zip64=True) as file,
    ):
        while written < size:
            chat = json.dumps(conversation(count, speech, words, rng))
            written += file.write(f"{',' if count else '['}{chat}".encode())
            count += 1
        file.write(b"]")
    return count * EXCHANGES


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=500, help="the size of conversations.json")
    parser.add_argument("--speech", type=float, default=0.2, help="the share of it that was said")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        export = Path(folder, "export.zip")
        exchanges = write_export(export, options.megabytes * 1_000_000, options.speech)
        started, cpu = time.perf_counter(), time.process_time()
        with closing(Context.open(load_settings(Path(folder, "palace")), "benchmark")) as ctx:
            added = mine(ctx, str(export), mode="convos")["drawers"]["added"]
        seconds, cpu = time.perf_counter() - started, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"{options.megabytes} MB: {added:,} of {exchanges:,} exchanges filed")
    print(f"{seconds:.0f} s ({cpu:.0f} s of CPU), peak memory {peak / 1e6:.0f} MB")
    sys.exit(added != exchanges)


if __name__ == "__main__":
    main()
