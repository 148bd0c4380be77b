"""A token for one wing must get the same answers whether or not another wing exists.

Every operation in the registry is called on two palaces that differ only in the wing "vault".
"""

import json
import re
import shutil
from functools import partial
from types import SimpleNamespace

import pytest
from mcp import MCPError
from support import Refused
from team_support import OWNER, over_http, serving

from mempalace import Palace
from mempalace.errors import PalaceError
from mempalace.inbox import Inbox
from mempalace.ops.registry import operations
from mempalace.remote import Remote
from mempalace.ui.app import OFFERED
from mempalace.ui.app import _run as in_the_viewer
from mempalace.upkeep import chores

DAY = "2026-03-02"
OWN_TEXT = "Marta Quill and Ivo Brandt met about Project Heron. The Heron budget is $400."
HIDDEN_TEXT = (
    "Marta Quill and Zed Okonkwo met about Project Heron. The Heron budget is now $900. Codeword xylophone."
)
FRESH = re.compile(r"\d{4}-?\d\d-?\d\dT[\d:.]+Z?|\d{13}-[0-9a-f]{6}|[0-9a-f]{8,}(?:\.[0-9a-f]{6})?")


def furnish(palace, wing, text, partner, first_day):
    """One of everything in a wing."""
    drawer = palace.add_drawer(wing=wing, content=text, date=first_day, room="plans", source_file="notes.md")
    for day in (DAY, first_day, "2026-03-20" if wing == "shop" else "2027-03-02"):
        palace.add_drawer(wing=wing, content=f"{text} Noted on {day}.", date=day, importance=5)
    palace.add_drawer(wing=wing, content=text, date=DAY, room=f"{wing} room")
    palace.diary_write(agent_name="ana", entry=text, wing=wing)
    palace.kg_add(
        subject="Marta Quill", predicate=f"{wing}s with", object=partner, wing=wing, valid_from=first_day
    )
    palace.kg_add(subject="Marta Quill", predicate="works_at", object=f"{partner} Ltd", wing=wing)
    palace.kg_name(name=partner, aliases=["the boss"], wing=wing)
    ends = {"source_wing": wing, "source_room": "plans", "target_wing": "shop", "target_room": "shop room"}
    tunnel = palace.create_tunnel(**ends, label=partner, source_drawer_id=drawer["drawer_id"])
    task = palace.task_create(project=wing, from_agent="ana", goal=text, done=partner)["task"]
    patch = palace.patch_submit(content=text, from_agent=partner, stream=f"project/{wing}")
    (hallway, *_) = (one for one in palace.list_hallways(wing=wing)["hallways"] if partner in json.dumps(one))
    later = palace.add_drawer(
        wing=wing, content=f"Ring {partner}. Always thank {partner}.", date="2026-03-21"
    )
    pin = palace.pin(later["drawer_id"], f"Ring {partner}.", kind="todo", replaces=drawer["drawer_id"])
    batch = palace.tidy(wing=wing)["batch"]
    rule = {"drawer_id": later["drawer_id"], "quote": f"Always thank {partner}.", "kind": "rule"}
    palace.tidy(wing=wing, batch=batch, pins=[rule])
    return SimpleNamespace(
        later=later["drawer_id"],
        pin=pin["pin_id"],
        run=palace.list_tidy_runs(wing=wing)["runs"][0]["run"],
        wing=wing,
        text=text,
        partner=partner,
        drawer=drawer["drawer_id"],
        tunnel=tunnel["id"],
        hallway=hallway["id"],
        task=task["correlation_id"],
        event=task["id"],
        artifact=patch["artifact"]["id"],
    )


def calls_about(it):
    """For each operation, calls that aim at one wing's things. Those that destroy come last."""
    here, stream = [{}, {"wing": it.wing}, {"wing": it.wing[:-1]}], f"project/{it.wing}"
    note = {"type": "note", "room": "chat", "from_agent": "bo"}
    ends = {
        "source_wing": "shop",
        "source_room": "plans",
        "target_wing": it.wing,
        "target_room": f"{it.wing} room",
    }
    job = {"subject": "Marta Quill", "predicate": "works_at"}

    def each(*variants):
        return [variant | wing for variant in variants for wing in here]

    return {
        **{name: [{}] for name in ("status", "list_wings", "get_taxonomy", "graph_stats", "mesh_peers")},
        **dict.fromkeys(
            ("list_rooms", "kg_stats", "list_tunnels", "list_hallways", "wake_up", "agenda"), here
        ),
        "list_drawers": each({}, {"room": f"{it.wing} room"}, {"since": "March 2"}),
        "get_drawer": [{"drawer_id": it.drawer}],
        "get_drawers": [{"drawer_ids": [it.drawer]}],
        "search": each(
            {"query": "What is the Heron budget?", "explain": True},
            {"query": "Where does Marta Quill work?"},
            {"query": f"{it.partner} xylophone"},
            {"query": "what happened on March 2"},
            {"query": "Heron", "room": f"{it.wing} roo"},
            {"query": "Heron", "source_file": "notes.md"},
        ),
        "read_day": each({"date": DAY}, {"date": "March 9"}, {"date": "2026-03", "query": "budget"}),
        "sessions": each({}, {"session_id": it.wing}),
        "rename_wing": [{"wing": it.wing, "to": "shop", "merge": True}],
        "history": each({"topic": "Heron budget"}),
        "verify": each({"text": it.text}, {"text": "The Heron budget is $400."}),
        "check_duplicate": [{"content": it.text, "threshold": 0.1}],
        "diary_read": each({"agent_name": "ana"}, {"agent_name": "anna"}),
        "kg_query": each(
            *({"entity": name} for name in ("Marta Quill", it.partner, it.partner[:3], "the boss"))
        ),
        "kg_timeline": each({}, {"entity": it.partner}),
        "traverse": each({"start_room": "plans"}, {"start_room": f"{it.wing} roo"}),
        "find_tunnels": [{}, {"wing_a": "shop", "wing_b": it.wing}],
        "follow_tunnels": [{"wing": "shop", "room": "shop room"}, {"wing": it.wing, "room": "plans"}],
        "event_list": [{}, {"stream": stream}, {"since_event_id": it.event}, {"correlation_id": it.task}],
        "event_wait": [{"timeout_ms": 0}, {"timeout_ms": 0, "stream": stream}],
        "artifact_get": [{"artifact_id": it.artifact}],
        "task_list": [{}, {"project": it.wing}, {"task_id": it.task}],
        "agenda": each({"as_of": "2026-03-22"}),
        "list_pins": each({}, {"drawer_id": it.later}, {"run": it.run}),
        "list_changes": here,
        "list_drawer_ids": each({}, {"date": DAY}, {"room": "plans"}, {"hallway_id": it.hallway}),
        "list_tidy_runs": here,
        "pin": [
            {"drawer_id": it.later, "quote": "Ring", "kind": "fact"},
            {"drawer_id": it.later, "quote": "Not there.", "kind": "fact", "replaces": it.drawer},
        ],
        "confirm_pin": [{"pin_id": it.pin}],
        "finish_todo": [{"pin_id": it.pin}],
        "mark_unrelated": [{"drawer_id": it.later, "other_drawer_id": it.drawer}],
        "unpin": [{"pin_id": it.pin}],
        "undo_tidy": [{"run": it.run}],
        "tidy": here,
        "reconnect": [{"timeout": 0}],
        "checkpoint": [
            {"items": [{"wing": wing, "room": "new", "content": it.text}]} for wing in ("shop", it.wing)
        ],
        "add_drawer": [
            {"wing": wing, "content": it.text, "date": DAY, "room": "plans"} for wing in ("shop", it.wing)
        ],
        "diary_write": each({"agent_name": "ana", "entry": "Later."}),
        "update_drawer": each({"drawer_id": it.drawer, "content": "Corrected."}),
        "kg_add": each(job | {"object": "Acme"}, job | {"object": "Initech", "source_drawer_id": it.drawer}),
        "kg_supersede": each(job | {"old_object": f"{it.partner} Ltd", "new_object": "Globex"}),
        "kg_invalidate": each(job | {"object": f"{it.partner} Ltd"}, job | {"object": "Globex"}),
        "kg_name": each({"name": it.partner, "aliases": ["chief"]}, {"name": it.partner, "remove": True}),
        "kg_merge": [
            {"what": "name", "old": f"{it.partner} Ltd", "into": "Hooli"},
            {"what": "predicate", "old": f"{it.wing}s with", "into": "knows"},
        ],
        "create_tunnel": [ends, ends | {"target_wing": "shop", "target_drawer_id": it.drawer}],
        "event_append": [
            note | {"stream": stream},
            note | {"stream": "project/shop", "artifact_ids": [it.artifact]},
        ],
        "event_ack": [{"event_id": it.event, "from_agent": "bo", "status": "blocked"}],
        "artifact_put": each({"kind": "note", "content": it.text, "created_by": "bo"}),
        "task_create": [{"project": it.wing, "from_agent": "bo", "goal": "More.", "done": "Done."}],
        "task_claim": [{"task_id": it.task, "agent": "bo"}],
        "patch_submit": [
            {"content": "+x\n", "from_agent": "bo", "stream": one, "correlation_id": it.task}
            for one in ("project/shop", stream)
        ],
        "delete_hallway": [{"hallway_id": it.hallway}],
        "delete_tunnel": [{"tunnel_id": it.tunnel}],
        "delete_drawer": [{"drawer_id": it.drawer}],
        "delete_drawers": [{"drawer_ids": [it.drawer]}],
        "delete_by_source": [{"source_file": "notes.md", "dry_run": dry} for dry in (True, False)],
        "forget": [
            what | {"dry_run": dry}
            for dry in (True, False)
            for what in ({"query": "xylophone"}, {"drawer_ids": [it.drawer]}, {"wing": it.wing})
        ],
    }


def planned_calls(hidden, own):
    about_hidden, about_own = calls_about(hidden), calls_about(own)
    # What is no tool and needs no argument is simply called. Any other operation must be listed above.
    plain = [
        name for name, one in operations().items() if not (one.tool or one.local or one.arguments.required)
    ]
    unplanned = {name for name, one in operations().items() if not one.local} - {*plain, *about_hidden}
    assert not unplanned, f"Add calls for {sorted(unplanned)} to calls_about."
    calls = [(name, {}) for name, one in operations().items() if one.local or name in plain]
    for name in filter(operations().__contains__, about_hidden):
        aimed = about_hidden[name] + about_own[name]
        calls += [(name, arguments) for at, arguments in enumerate(aimed) if arguments not in aimed[:at]]
    return calls


async def walk(palace, token, calls, hidden):
    """Each call with its answer, less the ids and instants that differ from run to run."""
    answers = []

    def note(call, answer):
        answers.append((call, FRESH.sub("#", json.dumps(answer, default=str))))

    with serving(palace._ctx) as url:
        remote = Remote(url, token)
        note("sync", [remote.post(f"sync/{step}", {}) for step in ("hello", "page")])
        note("sync", remote.post("sync/artifact", {"artifact_id": hidden.artifact}))
        async with over_http(url, token) as host:
            for call, answer in [one async for one in offered_besides_tools(host.client, hidden)]:
                note(call, answer)
            limited = palace._ctx.for_remote("walker", read_only=False, wings=["shop"])
            for name, arguments in calls:
                try:
                    operation = operations()[name]
                    answer = (
                        await host.call(name, **arguments)
                        if operation.tool
                        else operation(limited, arguments)
                    )
                except (Refused, PalaceError) as refusal:
                    answer = f"refused: {refusal}"
                note(f"{name}({arguments})", answer)
    return answers


async def offered_besides_tools(client, hidden):
    offers = client.server_capabilities
    uris = [str(one.uri) for one in (await client.list_resources()).resources] if offers.resources else []
    for template in (await client.list_resource_templates()).resource_templates if offers.resources else []:
        uris += [re.sub("{.*?}", value, template.uri_template) for value in (hidden.wing, hidden.drawer, DAY)]
    for uri in uris:
        try:
            yield uri, (await client.read_resource(uri)).model_dump()
        except MCPError as refusal:
            yield uri, str(refusal)


def everything_in(palace, hidden):
    stream = f"project/{hidden.wing}"
    listings = (
        palace.list_drawers,
        palace.kg_timeline,
        palace.kg_names,
        palace.list_hallways,
        palace.list_writes,
    )
    return [listing(wing=hidden.wing) for listing in listings] + [
        palace.event_list(stream=stream),
        palace.task_list(project=hidden.wing),
        palace.artifact_get(hidden.artifact),
    ]


@pytest.fixture
def twins(palace, tmp_path):
    with Palace(tmp_path / "alone") as alone:
        own = furnish(alone, "shop", OWN_TEXT, "Ivo Brandt", "2026-03-01")
        token = alone.token_create("walker", wings=["Shop"])["token"]
        chores.catch_up(alone._ctx)
    shutil.copytree(tmp_path / "alone", tmp_path / "both")
    with Palace(tmp_path / "alone") as alone, Palace(tmp_path / "both") as both:
        hidden = furnish(both, "vault", HIDDEN_TEXT, "Zed Okonkwo", "2026-03-09")
        chores.catch_up(both._ctx)
        both.add_drawer(wing="vault", content="This one still waits for its vector.")
        yield SimpleNamespace(alone=alone, both=both, own=own, hidden=hidden, token=token)


async def test_a_limited_token_finds_no_trace_of_another_wing_and_leaves_none(twins):
    calls, before = planned_calls(twins.hidden, twins.own), everything_in(twins.both, twins.hidden)
    alone = await walk(twins.alone, twins.token, calls, twins.hidden)
    both = await walk(twins.both, twins.token, calls, twins.hidden)
    leaks = [
        f"{call}\n  alone: {one}\n  both:  {other}"
        for (call, one), (_, other) in zip(alone, both, strict=True)
        if one != other
    ]
    assert not leaks, "\n".join(leaks)
    assert everything_in(twins.both, twins.hidden) == before

    worked = {call.partition("(")[0] for call, answer in both if not answer.startswith('"refused')}
    assert worked - {"sync"} >= {
        name for name, one in operations().items() if not (one.local or one.whole_palace)
    }
    assert not any("Unexpected" in answer for _, answer in both)
    for name in (name for name, one in operations().items() if one.local):
        assert "not offered to remote callers" in dict(both)[f"{name}({{}})"]


async def test_the_walk_does_see_the_other_wing_with_a_token_for_all(twins):
    calls = [("search", {"query": "Heron budget"}), ("event_list", {})]
    answers = dict(await walk(twins.both, OWNER, calls, twins.hidden))
    assert all("xylophone" in answers[f"{name}({arguments})"] for name, arguments in calls)


def test_a_limited_caller_on_this_machine_sees_no_marker_of_another_wing(twins, tmp_path):
    """Local callers also get health, paths and settings, which remote ones never do."""
    inbox, project = Inbox(tmp_path / "both"), str(tmp_path / "vault")
    entry = {"event": "stop", "host": "xylophone", "at": 1.0, "cwd": project, "transcript": f"{project}/t"}
    inbox.put(entry)
    inbox.heard("xylophone")
    inbox.note_failure("xylophone", f"{project}/t: it is damaged", entry)
    inbox.write_state("blocked", {"reason": f"{project}/t cannot be read"})
    inbox.write_state("unreported", {"count": 9_087_654_321})
    twins.both.exclude_project(project)
    markers = re.compile("vault|xylophone|okonkwo|9087654321|[$]900", re.IGNORECASE)
    assert markers.search(json.dumps(twins.both.status()["capture"]))

    local = {
        "ask": [{"question": "What is the Heron budget?"}],
        "export": [{"file": tmp_path / "shop.jsonl"}],
        "backup": [{"file": tmp_path / "copy"}],
        "evaluate": [],
    }
    planned, answers = calls_about(twins.own) | local, {}
    with Palace(tmp_path / "both", wings=["shop"]) as limited:
        for name, operation in operations().items():
            if operation.writes is True and name not in ("forget", "hook_settings", "memories_filed_away"):
                continue
            run = (
                partial(in_the_viewer, limited._ctx, name)
                if name in OFFERED
                else partial(operation, limited._ctx)
            )
            for arguments in planned.get(name, [{}]):
                if "xylophone" not in str(arguments) and arguments.get("dry_run", True):
                    try:
                        answers[f"{name}({arguments})"] = run(arguments)
                    except PalaceError as refusal:
                        answers[f"{name}({arguments})"] = str(refusal)

    assert {call: answer for call, answer in answers.items() if markers.search(json.dumps(answer))} == {}
    assert not markers.search((tmp_path / "shop.jsonl").read_text())
    assert answers["status({})"]["capture"] == {"waiting": 0, "failed": 0, "last_heard": {}}
