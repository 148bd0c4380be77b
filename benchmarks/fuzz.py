"""Feed our own readers mangled input: `python benchmarks/fuzz.py [READER...] --seconds 60`.

A find is a failure other than a `PalaceError`, a broken promise, or ten seconds of processor time on one input.
Inputs are the tests' own samples, changed at random. Each kind of find is printed once, with its seed.
"""

import argparse
import copy
import datetime as dt
import json
import os
import random
import shutil
import signal
import sys
import tempfile
import time
import traceback
from contextlib import suppress
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from chats import FORMATS
from furnishing import furnish

from mempalace import Palace, PalaceError
from mempalace.background import Background
from mempalace.drawers import cutting, filing
from mempalace.records import Draft

DATES = """2026-03-14 0001-01-01 9999-12-31 14/03/2026 3.4.26 14Mar2026 2026-W11 2026-02-30T25:61 March Feb Sept. 31st
29 0 1 14 2026 9999 0001 '26 Q1 Q5 H2 yesterday tomorrow today tonight last next this past ago later weekend week weeks
days month months year years quarter Friday Mon from to until between and since before after by as of in the early mid-
late end start first second two twelve 99999999999 recently - – / , . gestern hier ayer вчера 昨天
3月14日 2026年 어제"""
VALUES = """$ € £ ¥ - 0 1 12 1,200 1.200 1.2.3 ١٢ ² ½ 1e999 99999999999999999999999 0.000 k M bn million percent % °C °F
km kg mg euros pounds twenty twenty-five half a an per /month 10:30 25:99 pm v2 30秒 is was now went up down from to
between and not the my our Omar's rent budget costs changed instead of : = | , . ( ) on May 6 in 2026"""
LAYOUT = [
    *(
        "\n",
        "\n\n",
        "\r\n",
        "\r",
        "\t",
        " ",
        "# ",
        "###### ",
        "---\n",
        "```",
        "~~~",
        "- ",
        "1. ",
        "> ",
        "| ",
        "**",
    ),
    *(
        "User: ",
        "Assistant: ",
        "Tool: ",
        "Ada Lind: ",
        "[[",
        "]]",
        "key:: ",
        "title: ",
        "<private>",
        "</private>",
    ),
    *(
        "The rent is $900",
        "Dr. Voss",
        "e.g.",
        ". ",
        "? ",
        "。",
        "\0",
        "\u0301",
        "\u2028",
        "İ",
        "ß",
        "🌱",
        "word " * 200,
    ),
]
ODD = [
    None,
    True,
    -1,
    1e308,
    10**30,
    "",
    " ",
    "\0",
    "\ud800",
    "9999-99-99",
    "0001-01-01T00:00:00Z",
    [],
    {},
    [[]],
    [None],
]
PAIRS = [("Is the van blue?", "It is blue."), ("And the rent?", "It is $900.")]


def words(chance, stock):
    picked = chance.choices(stock.split(), k=chance.randint(1, 12))
    return "".join(word + chance.choice(("", " ", " ", " ", " ")) for word in picked)


def mangled_json(chance, value):
    """With one part removed, or replaced by something odd or by another of its parts."""
    value = [copy.deepcopy(value)]
    places, unseen = [], [value]
    while unseen:
        holder = unseen.pop()
        for key in holder if isinstance(holder, dict) else range(len(holder)):
            places.append((holder, key))
            unseen += [holder[key]] if isinstance(holder[key], dict | list) else []
    (holder, key), (other, other_key) = chance.choice(places), chance.choice(places)
    if holder is not value and chance.random() < 0.2:
        del holder[key]
    else:
        holder[key] = copy.deepcopy(chance.choice([*ODD, *[other[other_key]] * 5]))
    return value[0]


def mangled(chance, data):
    lines = data.split(b"\n")
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(lines))
        line = lines[at]
        try:
            lines[at] = json.dumps(mangled_json(chance, json.loads(line))).encode()
        except ValueError:
            cut = chance.randint(0, len(line))
            lines[at] = (
                line[:cut] + chance.randbytes(chance.randint(0, 3)) + line[cut + chance.randint(0, 9) :]
            )
    data = b"\n".join(lines)
    return data[: chance.randint(0, len(data))] if chance.random() < 0.1 else data


def cut(palace, chance, text):
    day = chance.choice(
        (dt.date(2026, 3, 14), dt.date(2024, 2, 29), dt.date(1900, 1, 1), dt.date(2999, 12, 31))
    )
    drawer, _ = filing.prepare(palace._ctx, Draft("shop", text, day))
    for passage in cutting.split(drawer, palace._ctx.languages):
        assert drawer.content[passage.start :].startswith(passage.text), "a passage is no exact slice"


def dates(palace, chance, folder):
    text = words(chance, DATES)
    cut(palace, chance, text)
    with suppress(PalaceError):
        palace.read_day(text)
    if chance.random() < 0.1:
        palace.search(text)


def values(palace, chance, folder):
    text = words(chance, VALUES)
    cut(palace, chance, f"{text}. {words(chance, VALUES)}")
    if chance.random() < 0.01:
        palace.history(text)
        palace.verify(text)


def layout(palace, chance, folder):
    text = "".join(chance.choices(LAYOUT, k=chance.randint(1, 60)))
    cut(palace, chance, text)
    if chance.random() < 0.1:
        (folder / "note.md").write_text(text, "utf-8")
        palace.mine(folder / "note.md", dry_run=True)


def transcripts(palace, chance, folder):
    name = chance.choice(sorted(FORMATS))
    (folder / name).write_bytes(mangled(chance, FORMATS[name](PAIRS)))
    palace.mine(folder / name, mode="convos", dry_run=True)


def exports(palace, chance, folder):
    if not (folder / "sound.jsonl").exists():
        palace.export(folder / "sound.jsonl")
    (folder / "mangled.jsonl").write_bytes(mangled(chance, (folder / "sound.jsonl").read_bytes()))
    shutil.rmtree(folder / "target", ignore_errors=True)
    with Palace(folder / "target") as target:
        target.import_from(folder / "mangled.jsonl")
        # What was let in must be safe to read.
        for reader in (
            target.wake_up,
            target.task_list,
            target.list_tunnels,
            target.kg_timeline,
            target.list_drawers,
        ):
            json.dumps(reader(), allow_nan=False)
        target.export(folder / "again.jsonl")


def hangs(*_):
    raise TimeoutError("it hangs")


def fuzz(reader, palace, folder, seconds, first_seed):
    end, finds, seed = time.process_time() + seconds, set(), first_seed - 1
    while time.process_time() < end:
        seed += 1
        signal.setitimer(signal.ITIMER_PROF, 10)
        try:
            with suppress(PalaceError):
                reader(palace, random.Random(seed), folder)
        except Exception as error:
            ours = [
                one
                for one in traceback.extract_tb(error.__traceback__)
                if "site-packages" not in one.filename
            ]
            if (place := (type(error), ours[-1].filename, ours[-1].lineno)) not in finds:
                finds.add(place)
                print(
                    f"{reader.__name__}, seed {seed}:",
                    *traceback.format_exception(error, limit=-4),
                    flush=True,
                )
        finally:
            signal.setitimer(signal.ITIMER_PROF, 0)
    return {"reader": reader.__name__, "inputs": seed + 1 - first_seed, "finds": len(finds)}


def main():
    readers = {one.__name__: one for one in (dates, values, layout, transcripts, exports)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("readers", nargs="*", help=f"of {', '.join(readers)}; default: all")
    parser.add_argument("--seconds", type=float, default=60, help="of processor time, for each reader")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    signal.signal(signal.SIGPROF, hangs)
    Background.wake = lambda self, work: None
    with tempfile.TemporaryDirectory() as folder:
        os.environ["MEMPALACE_CONFIG_DIR"] = folder
        with Palace(Path(folder, "fuzzed")) as palace:
            furnish(palace)
            for name in options.readers or readers:
                print(
                    json.dumps(fuzz(readers[name], palace, Path(folder), options.seconds, options.seed)),
                    flush=True,
                )


if __name__ == "__main__":
    main()
