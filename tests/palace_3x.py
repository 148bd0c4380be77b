"""Makes `fixtures/palace-3.11.tar.xz`: the home folder of an invented user of MemPalace 3.11.0.

    python tests/palace_3x.py BIN MODEL_CACHE

BIN holds 3.11.0's programs, and MODEL_CACHE is a `.cache` folder in which it finds its model.
"""

import asyncio
import json
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import chats
from mcp import Client, StdioServerParameters

ARCHIVE = Path(__file__).with_name("fixtures") / "palace-3.11.tar.xz"
# 3.x records the paths that it mines, so they are the same wherever this runs.
HOME = Path("/tmp/home-of-odile")
PALACE = ".config/mempalace/palace"

NOTE = "The kiln fires to cone 6, and the glaze is 釉薬 no. 4 🌱."
LONG_NOTE = "".join(f"Pot {n} left the wheel at {n % 12 + 1} o'clock.  \n" for n in range(60))
LONG_ENTRY = " ".join(f"Step {n} of the firing went as planned." for n in range(50))
MINED = "# Glazes\n\n" + "\n\n".join(
    f"## Glaze {n}\n\nMix {n + 10} parts of feldspar with {n + 3} of whiting.\n"
    f"    Sieve it twice, and let batch {n} stand overnight."
    for n in range(30)
)
CHAT = [
    (
        "Which clay suits the big planters?",
        "Use the grogged stoneware, since it shrinks by only nine percent.",
    ),
    ("And how long should they dry?", " ".join(f"On day {n}, turn each planter once." for n in range(40))),
]
SWEPT = [("When does the market open?", "The pottery market opens at half past seven.")]
PATCH = "--- a/prices.txt\n+++ b/prices.txt\n@@ -1 +1 @@\n-mug 12\n+mug 14\n"


async def use_tools(server):
    async with Client(server, mode="legacy") as client:

        async def call(tool, **arguments):
            result = json.loads((await client.call_tool(f"mempalace_{tool}", arguments)).content[0].text)
            assert "error" not in result, result
            return result

        if "--palace" in server.args:
            await call("kg_add", subject="Bruno O'Hare", predicate="sells at", object="Quay Market")
            return
        note = await call("add_drawer", wing="studio", room="kiln", content=NOTE, source_file="kiln.txt")
        await call("add_drawer", wing="studio", room="2025-04-02", content=LONG_NOTE)
        await call("add_drawer", wing="shop", room="prices", content="A mug costs 12 euros.")
        changed = await call("add_drawer", wing="shop", room="hours", content="We open at nine.")
        await call("update_drawer", drawer_id=changed["drawer_id"], content="We open at ten.")
        deleted = await call("add_drawer", wing="shop", room="hours", content="We close on Mondays.")
        await call("delete_drawer", drawer_id=deleted["drawer_id"])
        await call("diary_write", agent_name="Wren", entry="I ordered more cobalt.", topic="orders")
        await call("diary_write", agent_name="Wren", entry=LONG_ENTRY)
        fact = {"subject": "Odile", "predicate": "lives in"}
        await call(
            "kg_add", **fact, object="Nantes", valid_from="2019-05-01", source_drawer_id=note["drawer_id"]
        )
        await call("kg_supersede", **fact, old_object="Nantes", new_object="Brest", at="2024-09-01T12:00:00Z")
        await call("kg_add", subject="Odile", predicate="rents", object="Shed 9", valid_to="2023-06-30")
        ends = {
            "source_wing": "studio",
            "source_room": "kiln",
            "target_wing": "shop",
            "target_room": "prices",
        }
        await call("create_tunnel", **ends, label="Firing costs", source_drawer_id=note["drawer_id"])
        patch = await call(
            "patch_submit", content=PATCH, from_agent="wren", stream="project/shop", body="Dearer"
        )
        await call("event_ack", event_id=patch["event"]["id"], from_agent="finch", status="applied")
        await call("task_create", project="shop", from_agent="finch", to_agent="wren", goal="Price the bowls",
                   branch="main", base_commit="0123abc", done="Each bowl has a price")  # fmt: skip


def main(programs, cache):
    HOME.mkdir()
    try:
        (HOME / ".cache").symlink_to(cache)
        for name, data in {
            "recipes/2025-02-11-glazes.md": MINED.encode(),
            "recipes/mempalace.yaml": b"wing: recipes\nrooms:\n- name: general\n",
            "chats/planters.jsonl": chats.claude_code(CHAT),
            "swept/market.jsonl": chats.claude_code(SWEPT, "b"),
        }.items():
            (HOME / name).parent.mkdir(exist_ok=True)
            (HOME / name).write_bytes(data)
        env = {"HOME": str(HOME)}
        for words in (["mine", "recipes"], ["mine", "chats", "--mode", "convos"], ["sweep", "swept"]):
            subprocess.run([programs / "mempalace", *words], env=env, cwd=HOME, check=True)
        # With --palace it keeps its facts in another file.
        for flags in ([], ["--palace", str(HOME / PALACE)]):
            server = StdioServerParameters(command=str(programs / "mempalace-mcp"), args=flags, env=env)
            asyncio.run(use_tools(server))
        ARCHIVE.parent.mkdir(exist_ok=True)
        with tarfile.open(ARCHIVE, "w:xz") as archive:
            for path in sorted([*HOME.glob(".[cm][oe]*/**/*.sqlite3*"), *HOME.glob(".config/**/*.json")]):
                entry = tarfile.TarInfo(path.relative_to(HOME).as_posix())
                entry.size = path.stat().st_size
                with path.open("rb") as data:
                    archive.addfile(entry, data)
    finally:
        shutil.rmtree(HOME)


if __name__ == "__main__":
    main(*(Path(argument).absolute() for argument in sys.argv[1:]))
