"""Fills a palace with one of everything. As a script, it stores one as the installed release does.

The fixtures stand for what users already have. Each is made once, by its own release, and never changed.
"""

import os
import shutil
import tempfile
import time
from pathlib import Path

import chats
from PIL import Image

from mempalace import Palace, __version__
from mempalace.inbox import Inbox

FIXTURES = Path(__file__).with_name("fixtures")
FORMAT_1 = FIXTURES / "palace-format-1.sqlite3.xz"
AWKWARD = "  Line one\r\n\ttabbed \0 and \u2028 会議は木曜日 → Привет 🌱\n\n"
PATCH = "--- a/menu\n+++ b/menu\n@@ -1 +1 @@\n-rye\n+spelt\n"
WAITING = "The spare key is under the geranium."
FORGOTTEN = "The alarm code is quokka-5512."


def furnish(palace):
    def add(wing, content, **more):
        return palace.add_drawer(wing=wing, content=content, **more)["drawer_id"]

    rent = add("Bake-Shop", "The rent is $900.", date="2025-03-04", tags=["money"], importance=7)
    palace.update_drawer(drawer_id=rent, content="The rent is $950.")
    add("Bake-Shop", "Mira Voss and Tomas Lind repaired the oven.", room="Ovens", date="2025-03-05")
    add("home", "The spaniel had his rabies booster.", date="2025-03-05", source_file="vet.md")
    add("home", AWKWARD, room="odd", date="2025-03-06")
    palace.diary_write(agent_name="wren", entry="I checked the flour order.", topic="orders")

    palace.kg_name(name="Mira Voss", kind="person", aliases=["Mimi"])
    home_town = {"subject": "Mira Voss", "predicate": "lives_in"}
    palace.kg_add(**home_town, object="Ghent", valid_from="2020-01-01")
    palace.kg_supersede(**home_town, old_object="Ghent", new_object="Leiden", at="2024-06-01")
    palace.kg_add(subject="The shop", predicate="pays", object="$950", source_drawer_id=rent)
    palace.create_tunnel(
        source_wing="Bake-Shop", source_room="Ovens", target_wing="home", target_room="odd", label="Repairs"
    )

    palace.patch_submit(content=PATCH, from_agent="wren", stream="project/bake-shop", body="A new loaf")
    palace.task_create(
        project="bake-shop", from_agent="finch", to_agent="wren", goal="Order rye", done="It came"
    )

    add("home", FORGOTTEN, source_file="alarm.md")
    palace.event_append(type="note", stream="project/home", room="r", from_agent="wren", body=FORGOTTEN)
    palace.kg_add(subject="The alarm", predicate="code", object="quokka-5512")
    palace.forget(query="quokka-5512", dry_run=False)


def furnish_from_files(palace, folder):
    """The kinds of record that come from this machine."""
    (notes := folder / "notes").mkdir()
    (notes / "2025-04-01.md").write_text("Mira Voss and Tomas Lind signed the lease.")
    Image.new("RGB", (4, 3)).save(notes / "shopfront.png")
    palace.mine(notes, wing="Bake-Shop")
    (notes / "chat.txt").write_text("User: Is the van blue?\nAssistant: It is blue.\n")
    palace.mine(notes / "chat.txt", mode="convos", wing="home")
    palace.delete_hallway(palace.list_hallways()["hallways"][0]["id"])
    palace.token_create("wren", wings=["home"])


def furnish_with_pins(palace):
    """A chain, a rule, a finished and an open to-do, a removal, and a tidied wing."""

    def add(content, date, **more):
        return palace.add_drawer(content, wing="flat", date=date, **more)["drawer_id"]

    cleaner = add("Our cleaner is Ines.", "2025-05-01")
    add("Bo does the house now.", "2025-06-02", replaces=cleaner)
    add("Always bolt the back door.", "2025-05-02", pin="rule")
    add("Renew the lease.", "2025-05-03", due="2099-01-01")
    gate = add("Oil the gate.", "2025-05-04", pin="todo")
    oiled = add("The hinges are quiet at last.", "2025-05-05")
    palace.pin(oiled, "The hinges are quiet at last.", kind="done", replaces=gate)
    palace.unpin(palace.pin(oiled, "The hinges are quiet", kind="fact")["pin_id"])
    palace.mark_unrelated(cleaner, gate)
    palace.tidy(wing="flat", batch=palace.tidy(wing="flat")["batch"], pins=[])


def furnish_with_a_project(palace, folder):
    """A project's wing that was renamed, and a correction to what was mined."""
    chats.write(folder, {"till.jsonl": chats.claude_code([("Which port?", "Port 8080.")])})
    [wing] = palace.sweep(folder / "till.jsonl")["wings"]
    palace.rename_wing(wing, "checkout")
    [turn] = palace.list_drawers(wing="checkout")["drawers"]
    said = palace.get_drawer(turn["drawer_id"])["content"]
    palace.update_drawer(turn["drawer_id"], content=said.replace("8080", "8443"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["MEMPALACE_CONFIG_DIR"], kept = scratch, Path(scratch, "kept")
        with Palace(kept / "palace") as made:
            furnish(made)
            furnish_from_files(made, Path(scratch))
            furnish_with_pins(made)
            furnish_with_a_project(made, Path(scratch))
            made.reconnect()
            made.export(kept / "export.jsonl")
            made.backup(kept / "backup")
        turn = {"event": "stop", "host": "codex", "at": time.time(), "session": "s", "transcript": ""}
        Inbox(kept / "palace").put(turn | {"prompt": WAITING, "reply": "Noted."})
        shutil.make_archive(FIXTURES / f"release-{__version__}", "xztar", kept, owner="root", group="root")
