"""What tidying costs, and whether a drawer comes with the earlier one that it changes.

    python benchmarks/tidying.py FOLDER [--budget N] [--wings A,B]

FOLDER holds worlds as JSON, each with a `wing` and dated `notes`. No model is used: each batch goes back unpinned.
`cost` is the characters of all replies over those of the notes. `offered` is the share of a world's changed
answers (its `current`, by `needle` and `stale`) whose old words are in the same reply as the new ones.
"""

import argparse
import json
import os
import statistics
import tempfile
from pathlib import Path

from mempalace import Palace


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--budget", type=int, action="append", help="For each batch. Give several to compare."
    )
    parser.add_argument("--wings", type=lambda text: text.split(","))
    options = parser.parse_args()
    files = [json.loads(path.read_bytes()) for path in sorted(options.folder.glob("*.json"))]
    worlds = [world for file in files for world in (file if isinstance(file, list) else [file])]
    worlds = [world for world in worlds if not options.wings or world["wing"] in options.wings]
    os.environ["MEMPALACE_AUTO_BACKUP"] = "false"
    with tempfile.TemporaryDirectory() as scratch, Palace(scratch) as palace:
        for world in worlds:
            for note in world["notes"]:
                palace.add_drawer(note["text"], wing=world["wing"], date=note["date"])
        palace.reconnect(timeout=600)
        for budget in options.budget or [None]:
            print(json.dumps({"budget": budget, **measure(palace, worlds, budget)}))


def measure(palace: Palace, worlds: list[dict], budget: int | None) -> dict[str, float]:
    sent, offered = 0, []
    for world in worlds:
        replies = [palace.tidy(wing=world["wing"], budget=budget)]
        while replies[-1]["drawers"]:
            replies.append(palace.tidy(budget=budget, batch=replies[-1]["batch"]))
        palace.undo_tidy(replies[-1]["run"])
        sent += sum(len(json.dumps(reply, ensure_ascii=False, separators=(",", ":"))) for reply in replies)
        offered += [is_offered(case, replies) for case in world.get("current", []) if "stale" in case]
    cost = sent / sum(len(note["text"]) for world in worlds for note in world["notes"])
    return {"cost": round(cost, 2)} | ({"offered": round(statistics.fmean(offered), 3)} if offered else {})


def is_offered(case: dict, replies: list) -> bool:
    for drawers in (reply["drawers"] for reply in replies):
        if any(case["needle"] in drawer["text"] for drawer in drawers):
            shown = [one for drawer in drawers for one in (drawer, *drawer.get("earlier", ()))]
            return any(case["stale"] in one["text"] for one in shown)
    return False


if __name__ == "__main__":
    main()
