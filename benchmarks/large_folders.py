"""Mines an invented vault and an invented mailbox twice each, and prints the time and the peak memory.

    python benchmarks/large_folders.py [--notes 1000,10000] [--megabytes 100,1000]

Each size is mined in a fresh process, so memory is flat if a larger size takes no more. Vectors are not made: that
happens afterwards, in batches, whatever the source was. Needs Linux or macOS.
"""

import argparse
import base64
import datetime as dt
import multiprocessing
import os
import random
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from email.utils import format_datetime
from pathlib import Path

from mempalace.config import load_settings
from mempalace.context import Context
from mempalace.ops.mining import mine

START = dt.datetime(2016, 1, 1, 12, tzinfo=dt.UTC)
RNG = random.Random(0)
WORDS = ["".join(RNG.choices("etaoinshrdlu", k=RNG.randint(3, 9))) for _ in range(20_000)]


def sentences(count: int) -> list[str]:
    return [" ".join(RNG.choices(WORDS, k=12)).capitalize() + "." for _ in range(count)]


def write_vault(folder: Path, notes: int) -> int:
    """A third are daily notes. Each note has about 700 characters."""
    for number in range(notes):
        day = (START + dt.timedelta(days=number // 3)).date()
        name = f"Pages/{number % 50}/{RNG.choice(WORDS).title()} {number}" if number % 3 else f"Daily/{day}"
        alias, tag, link = RNG.choices(WORDS, k=3)
        path = folder / f"{name}.md"
        path.parent.mkdir(parents=True, exist_ok=True)
        front = f"---\naliases: [{alias}]\ntags: [{tag}]\ncreated: {day}\n---\n"
        path.write_text(f"{front}See [[{link.title()}]].\n\n" + "\n".join(sentences(8)), "utf-8")
    return notes


def write_mailbox(folder: Path, megabytes: int) -> int:
    """Each message quotes the one before. One in ten has a photo of up to 1.5 MB, and one in 500 a film of 20."""
    folder.mkdir()
    count, quoted = 0, ""
    with (folder / "All mail.mbox").open("wb") as file:
        while file.tell() < megabytes * 1_000_000:
            count += 1
            at, said = START + dt.timedelta(hours=7 * count), sentences(8)
            file.write(
                f"From {count}@example.org {at.ctime()}\nFrom: Sender {count % 90} <s@example.org>\n"
                f"To: me@example.org\nSubject: Re: {RNG.choice(WORDS)}\nDate: {format_datetime(at)}\n"
                f"Message-ID: <{count}@example.org>\nContent-Type: multipart/mixed; boundary=b\n\n"
                f"--b\nContent-Type: text/plain\n\n{' '.join(said)}\n\n{quoted}\n".encode()
            )
            if count % 10 == 0:
                file.write(
                    b"--b\nContent-Type: image/jpeg; name=a.jpg\nContent-Transfer-Encoding: base64\n\n"
                )
                for _ in range(350 if count % 500 == 0 else RNG.randint(1, 26)):
                    file.write(base64.encodebytes(RNG.randbytes(57_000)))
            file.write(b"--b--\n\n")
            quoted = f"On {at:%d %B %Y}, someone wrote:\n" + "\n".join(f"> {line}" for line in said)
    return count


def measure(source: Path, palace: Path) -> tuple[int, str]:
    started, cpu = time.perf_counter(), time.process_time()
    with closing(Context.open(load_settings(palace), "benchmark")) as ctx:
        added = mine(ctx, str(source))["drawers"]["added"]
    seconds, cpu = time.perf_counter() - started, time.process_time() - cpu
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return added, f"{added:,} filed in {seconds:.1f} s ({cpu:.1f} s of CPU), peak memory {peak / 1e6:.0f} MB"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--notes", default="1000,10000", help="the sizes of the vaults")
    parser.add_argument("--megabytes", default="100,1000", help="the sizes of the mailboxes")
    options = parser.parse_args()
    os.environ["MEMPALACE_AUTO_BACKUP"] = "false"
    runs = [(write_vault, size, "notes") for size in options.notes.split(",") if size]
    runs += [(write_mailbox, size, "MB of mail") for size in options.megabytes.split(",") if size]
    for write, size, unit in runs:
        with tempfile.TemporaryDirectory() as folder:
            source = Path(folder, "source")
            for which, expected in (("first", write(source, int(size))), ("second", 0)):
                with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
                    added, figures = fresh.submit(measure, source, Path(folder, "palace")).result()
                print(f"{int(size):,} {unit}, {which} run: {figures}", flush=True)
                if added != expected:
                    sys.exit(f"Expected {expected:,} drawers.")


if __name__ == "__main__":
    main()
