"""What a release offers to programs, as a set of lines. As a script, it records the installed release.

A record is made once, by the release that it is named after, and never changed.
"""

import argparse
import inspect
import json
import os
import re
import subprocess
import sys
import tempfile
from importlib.metadata import distribution
from pathlib import Path

from furnishing import PATCH
from support import ServerProcess

import mempalace
from mempalace import Palace
from mempalace.cli.parser import build_parser
from mempalace.config import Section, Settings

RECORDS = Path(__file__).with_name("release")
NAMES = "Marta Quill and Ivo Brandt agreed that the oven budget is"


def tools():
    for kind in ("all", "core"):
        with ServerProcess("--tools", kind) as server:
            for tool in server.request("tools/list")["tools"]:
                yield f"tool {kind} {tool['name']}"
                for name, schema in tool["inputSchema"]["properties"].items():
                    for shape in schema.get("enum", [schema["type"]]):
                        yield f"tool {kind} {tool['name']}({name}: {shape})"
            yield from (f"prompt {one['name']}" for one in server.request("prompts/list")["prompts"])
            yield from (f"resource {one['uri']}" for one in server.request("resources/list")["resources"])
            templates = server.request("resources/templates/list")["resourceTemplates"]
            yield from (f"resource {one['uriTemplate']}" for one in templates)


def commands(parser, words="mempalace"):
    positional = 0
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for word, inner in action.choices.items():
                yield f"command {words} {word}"
                yield from commands(inner, f"{words} {word}")
            continue
        positional += not action.option_strings
        for flag in action.option_strings or [f"<{positional}>"]:
            yield f"command {words} {flag}"
            yield from (f"command {words} {flag} {choice}" for choice in action.choices or ())


def programs():
    for entry in distribution("mempalace").entry_points:
        entry.load()
        yield f"program {entry.name} = {entry.value}"
    for module in ("mempalace", "mempalace.mcp_server", "mempalace.hook"):
        said = subprocess.run([sys.executable, "-m", module, "--help"], capture_output=True, check=True)
        flags = re.findall(r"(?<![\w-])--[a-z-]+", said.stdout.decode())
        yield from (f"program python -m {module} {flag}" for flag in flags)


def settings(model=Settings, prefix=""):
    for name, field in model.model_fields.items():
        if isinstance(field.annotation, type) and issubclass(field.annotation, Section):
            yield from settings(field.annotation, f"{name}.")
        else:
            yield f"setting {prefix}{name}"


def routes(palace):
    from mempalace.server.http import build_app
    from mempalace.ui.app import OFFERED

    for route in build_app(palace._ctx, "a token", (), 1, core_only=False)._app.routes:
        yield f"route {route.path}"
    yield from (f"route viewer /api/{name}" for name in OFFERED)


def python(palace):
    yield from (f"python mempalace.{name}" for name in mempalace.__all__ if getattr(mempalace, name))
    error = mempalace.PalaceError("Cause.", "Step.")
    yield from (f"python PalaceError.{name}" for name in dir(error) if name in ("message", "hint", "report"))
    methods = {name: getattr(palace, name) for name in dir(palace) if not name.startswith("_")}
    for name, method in {"__init__": Palace, **methods}.items():
        yield f"python Palace.{name}"
        for place, one in enumerate(inspect.signature(method).parameters.values()):
            yield f"python Palace.{name}({one.name})"
            if one.kind != one.KEYWORD_ONLY:
                yield f"python Palace.{name}({one.name} at {place})"
            if one.default is not one.empty:
                yield f"python Palace.{name}({one.name} is optional)"


def keys(value, path):
    if isinstance(value, dict):
        for key, inner in value.items():
            yield f"{path}.{key}"
            yield from keys(inner, f"{path}.{key}")
    elif isinstance(value, list):
        for inner in value:
            yield from keys(inner, f"{path}[]")


class Watched:
    """A palace that notes the keys of each result."""

    def __init__(self, palace):
        self._palace, self.lines = palace, set()

    def __getattr__(self, name):
        def call(*values, **named):
            result = getattr(self._palace, name)(*values, **named)
            # Dates and replicas' ids are data, and differ from run to run.
            own = (key for key in keys(result, f"result {name}") if not re.search(r"\.(20|rep_)", key))
            self.lines.update(own, [f"result {name}"])
            return result

        return call


def tour(palace):
    """Call every operation that a team server also runs."""
    palace.kg_query("nobody")
    palace.add_drawer("The rent is $900.", wing="home", date="2025-01-05", source_file="/a/rent.md")
    palace.add_drawer("The rent is now $950.", wing="home", date="2025-02-05", tags=["money"])
    first, second = (
        palace.add_drawer(f"{NAMES} {sum_}.", wing=wing, room="plans", date="2025-03-01")["drawer_id"]
        for wing, sum_ in (("shop", "$9,000"), ("home", "$8,000"))
    )
    spare = palace.add_drawer(f"{NAMES} agreed.", wing="shop", room="plans", date="2025-03-02")["drawer_id"]
    palace.update_drawer(spare, content=f"{NAMES} settled.")
    item = {"wing": "shop", "room": "plans", "date": "2025-03-01", "content": "The van is blue."}
    palace.checkpoint(items=[item, item], diary={"agent_name": "wren", "entry": "Hi.", "wing": "shop"})
    palace.diary_write("wren", "Tired.", wing="shop")
    palace.diary_read("wren")
    palace.reconnect()
    palace.check_duplicate(content="The van is blue.")
    palace.get_drawer(spare)
    palace.get_drawers(drawer_ids=[first, "none"])
    palace.list_drawers(wing="home")
    palace.search("What was the rent on January 5?", wing="home", source_file="/a/rent.md")
    palace.search("What is the rent?", wing="home")
    palace.search("Who won the regatta?")
    palace.read_day("2025-03-01")
    palace.read_day("2025-03-01", budget=60)
    palace.history("rent", wing="home")
    palace.verify("The rent is $900.", wing="home")
    palace.wake_up()
    palace.list_wings()
    palace.list_rooms(wing="shop")
    palace.get_taxonomy()
    palace.calendar(wing="home")
    palace.list_writes()

    tunnel = palace.create_tunnel("shop", "plans", "home", "plans", label="Ovens", target_drawer_id=second)
    palace.list_tunnels()
    palace.follow_tunnels("shop", "plans")
    palace.traverse("plans")
    palace.find_tunnels("shop", "home")
    palace.graph_stats()
    palace.prune_tunnels()
    palace.delete_tunnel(tunnel["id"])
    palace.delete_hallway(palace.list_hallways(wing="shop")["hallways"][0]["id"])

    palace.kg_name("Marta Quill", kind="person", aliases=["Mar"])
    palace.kg_names()
    palace.kg_add("Marta Quill", "works_at", "Acme", valid_from="2020-01-01", source_drawer_id=first)
    palace.kg_supersede("Marta Quill", "works_at", "Acme", "Globex", at="2023-01-01")
    palace.kg_invalidate("Marta Quill", "works_at", "Globex", ended="2024-01-01")
    palace.kg_merge("predicate", "works_at", "employed_by")
    palace.kg_query("Mar")
    palace.kg_timeline("Marta Quill")
    palace.kg_stats()

    task = palace.task_create(project="shop", from_agent="finch", goal="Order rye", done="It came")
    palace.task_claim(task["task_id"], agent="wren")
    palace.task_list()
    artifact = palace.artifact_put(kind="log", content="ok", created_by="wren")["artifact"]
    palace.artifact_get(artifact["id"])
    event = palace.event_append(type="note", stream="project/shop", room="ci", from_agent="wren")["event"]
    palace.event_ack(event["id"], from_agent="finch")
    palace.patch_submit(content=PATCH, from_agent="wren", stream="project/shop")
    palace.event_list(preview=True)
    palace.event_wait(timeout_ms=0)
    palace.mesh_peers()

    palace.forget("van")
    palace.forget("van", dry_run=False)
    palace.delete_by_source(source_file="/a/rent.md")
    palace.delete_by_source(source_file="/a/rent.md", dry_run=False)
    palace.delete_drawer(drawer_id=spare)
    palace.delete_drawers([second, "none"])

    chore = palace.add_drawer("Oil the gate.", wing="home", date="2025-03-03")["drawer_id"]
    pinned = palace.pin(chore, "Oil the gate.", kind="todo")["pin_id"]
    palace.confirm_pin(pinned)
    palace.list_pins()
    palace.unpin(pinned)
    palace.mark_unrelated(first, chore)
    tidied = palace.tidy(batch=palace.tidy()["batch"], pins=[{"drawer_id": chore}])
    palace.list_tidy_runs()
    palace.estimate_tidy()
    palace.undo_tidy(tidied["run"])
    palace.agenda()
    errand = palace.add_drawer("Mend the fence.", wing="home", date="2025-03-03", pin="todo")
    palace.finish_todo(errand["pin_id"])
    palace.list_changes()
    palace.list_drawer_ids(wing="home")

    palace.sessions()
    palace.add_drawer("Sweep the yard.", wing="yard", date="2025-03-03")
    palace.rename_wing("yard", "garden")


def local_tour(palace, folder):
    """Call the others."""
    notes = folder / "notes"
    notes.mkdir()
    (notes / "2025-04-01.md").write_text("The lease runs for 5 years.")
    palace.mine(notes, wing="shop")
    (notes / "chat.txt").write_text("User: Is the van blue?\nAssistant: It is blue.\n")
    palace.sweep(notes / "chat.txt")
    palace.sync(notes)
    palace.ask("How long is the lease?")
    palace.closets("2025-03-01")
    for name in ("kg_suggest", "kg_normalize", "propose_tunnels", "audit", "doctor", "reindex", "status"):
        getattr(palace, name)()
    for name in ("hook_settings", "pause_capture", "resume_capture", "drain_inbox", "memories_filed_away"):
        getattr(palace, name)()
    palace.exclude_project("secret")
    palace.token_create("wren", wings=["shop"])
    palace.token_list()
    palace.token_revoke("wren")
    palace.export(folder / "all.jsonl", markdown=folder / "pages")
    palace.import_from(folder / "all.jsonl")
    palace.backup(folder / "copy")
    palace.restore(folder / "copy", replace=True)
    question = {"question": "How long is the lease?", "wing": "shop", "days": ["2025-04-01"]}
    (folder / "labels.jsonl").write_text(json.dumps(question))
    palace.evaluate(folder / "labels.jsonl")


def offered(folder):
    with Palace(folder / "toured") as palace:
        watched = Watched(palace)
        tour(watched)
        local_tour(watched, folder)
        parts = tools(), commands(build_parser()), programs(), settings(), routes(palace), python(palace)
        return {line for part in (*parts, watched.lines) for line in part}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["MEMPALACE_CONFIG_DIR"] = scratch
        record = RECORDS / f"surface-{mempalace.__version__}.txt"
        record.write_text("".join(f"{line}\n" for line in sorted(offered(Path(scratch)))), "utf-8")
