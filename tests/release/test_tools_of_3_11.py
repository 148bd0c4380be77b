"""Every tool of MemPalace 3.11 that we keep is offered with its arguments, works, and gives its result keys."""

import json
from pathlib import Path

import pytest
from support import Refused

RECORDED = Path(__file__).with_name("tools-3.11.json")

TEXT = "Marta Quill and Ivo Brandt agreed that the oven budget is $9,000."


@pytest.fixture
def contract():
    recorded = json.loads(RECORDED.read_text(encoding="utf-8"))
    return {name.removeprefix("mempalace_"): tool for name, tool in recorded.items()}


async def test_each_tool_is_offered_with_its_arguments(connect, contract):
    async with connect() as host:
        offered = await host.tools()
    assert contract.keys() <= offered.keys(), contract.keys() - offered.keys()
    for name, tool in contract.items():
        schema = offered[name].input_schema
        types = {argument: schema["properties"].get(argument, {}).get("type") for argument in tool["args"]}
        assert types == tool["args"], name
        assert set(schema.get("required", [])) <= set(tool["required"]), name


async def test_a_read_only_server_refuses_what_wrote_in_3_11(connect, contract, ctx):
    async with connect(ctx.for_remote("reader", read_only=True, wings=None)) as host:
        offered = await host.tools()
        assert contract.keys() & offered.keys() == {
            name for name, tool in contract.items() if not tool["writes"]
        }
        for name in contract.keys() - offered.keys():
            with pytest.raises(Refused):
                await host.call(name)


async def test_each_tool_works_with_every_argument_and_gives_its_keys(connect, contract, tmp_path, embed):
    given = {name: set() for name in contract}

    async def call(name, **arguments):
        result = await host.call(name, **arguments)
        assert result, name
        for element in result if isinstance(result, list) else [result]:
            assert set(contract[name]["result_keys"]) <= element.keys(), (name, element)
            assert element.get("success") is not False, (name, element)
        given[name].update(arguments, ["called"])
        return result

    async with connect() as host:
        drawers = await use_drawers(call, embed)
        await use_links(call, drawers)
        await use_facts(call, drawers[0])
        await use_the_log(call)
        await use_this_machine(call, tmp_path)
        await call("delete_drawer", drawer_id=drawers[0])
        assert (await call("delete_drawers", drawer_ids=drawers[1:]))["deleted"] == 2
    assert given == {name: {*tool["args"], "called"} for name, tool in contract.items()}


async def use_drawers(call, embed):
    filed = [
        await call(
            "add_drawer", wing=wing, room=room, content=f"{TEXT} ({room})", source_file="a.md", added_by="ana"
        )
        for wing, room in (("shop", "plans"), ("home", "plans"), ("shop", "costs"))
    ]
    ids = [one["drawer_id"] for one in filed]
    item, diary = (
        {"wing": "shop", "room": "plans", "content": "The van is blue."},
        {"agent_name": "ana", "entry": "Hi."},
    )
    assert (await call("checkpoint", items=[item], diary=diary, dedup_threshold=0.9, added_by="ana"))["added"]
    await call("diary_write", agent_name="ana", entry="Tired.", content="Unused.", topic="mood", wing="shop")
    assert (await call("diary_read", agent_name="ana", last_n=1, wing="shop"))["entries"][0][
        "content"
    ] == "Tired."
    await call("update_drawer", drawer_id=ids[2], content=f"{TEXT} Signed.", wing="shop", room="costs")
    embed()
    scope = {"wing": "shop", "room": "plans", "since": "2020-01-01", "before": "2999-01-01"}
    unused = {"max_distance": 1.5, "candidate_strategy": "union", "query_task": "search", "context": "money"}
    unused |= {"cli_compatible": False, "include_media": False}
    found = await call("search", query="oven budget", limit=3, source_file="a.md", **scope, **unused)
    assert [hit["drawer_id"] for hit in found["results"]] == ids[:1]
    assert (await call("list_drawers", **scope, limit=5, offset=0))["total"] == 2
    assert (await call("check_duplicate", content=f"{TEXT} (plans)", threshold=0.9))["is_duplicate"]
    assert (await call("get_drawer", drawer_id=ids[0]))["content"].startswith(TEXT)
    assert (await call("get_drawers", drawer_ids=ids))["errors"] == 0
    assert (await call("delete_by_source", source_file="a.md", dry_run=True))["match_count"] == 3
    assert (await call("list_rooms", wing="home"))["rooms"] == {"plans": 1}
    for overview in ("status", "list_wings", "get_taxonomy", "reconnect"):
        await call(overview)
    return ids


async def use_links(call, drawers):
    source = {"source_wing": "shop", "source_room": "plans", "source_drawer_id": drawers[0]}
    target = {"target_wing": "home", "target_room": "plans", "target_drawer_id": drawers[1]}
    tunnel = await call("create_tunnel", **source, **target, label="Same oven")
    await call("list_tunnels", wing="shop")
    await call("follow_tunnels", wing="shop", room="plans")
    await call("traverse", start_room="plans", max_hops=2)
    await call("find_tunnels", wing_a="shop", wing_b="home")
    assert (await call("graph_stats"))["explicit_tunnels"] == 1
    await call("delete_tunnel", tunnel_id=tunnel["id"])
    hallways = await call("list_hallways", wing="shop", limit=5, offset=0)
    assert (await call("delete_hallway", hallway_id=hallways["hallways"][0]["id"]))["deleted"]


async def use_facts(call, drawer_id):
    job = {"subject": "Marta Quill", "predicate": "works_at"}
    sources = {"source_closet": "closet_1", "source_file": "a.md", "source_drawer_id": drawer_id}
    await call("kg_add", **job, object="Initech", valid_from="2020-01-01", valid_to="2020-12-31", **sources)
    await call("kg_add", **job, object="Acme", valid_from="2021-01-01")
    await call("kg_supersede", **job, old_object="Acme", new_object="Globex", at="2023-01-01")
    await call("kg_invalidate", **job, object="Globex", ended="2024-01-01")
    facts = await call("kg_query", entity="Marta Quill", as_of="2022-06-01", direction="outgoing")
    assert [fact["object"] for fact in facts["facts"]] == ["Acme"]
    assert (await call("kg_timeline", entity="Marta Quill", limit=10, offset=0))["total"] == 3
    assert (await call("kg_stats"))["triples"] == 3


async def use_the_log(call):
    code = {"branch": "main", "base_commit": "abc1234"}
    task = await call(
        "task_create", project="shop", from_agent="ana", to_agent="bo", goal="Fix.", done="Fixed.", **code
    )
    first = task["task"]["id"]
    artifact = (await call("artifact_put", kind="log", content="ok", created_by="bo", metadata={"run": 1}))[
        "artifact"
    ]
    assert (await call("artifact_get", artifact_id=artifact["id"]))["artifact"]["metadata"] == {"run": 1}
    place = {
        "stream": "project/shop",
        "room": "ci",
        "topic": "build",
        "to_agent": "ana",
        "correlation_id": "c1",
    }
    said = place | code | {"from_agent": "bo", "body": "Green.", "metadata": {"run": 1}}
    event = (
        await call("event_append", type="ci.done", status="ready", artifact_ids=[artifact["id"]], **said)
    )["event"]
    patch = await call("patch_submit", content="+x\n", **said)
    await call(
        "event_ack", event_id=event["id"], from_agent="ana", status="applied", body="Thanks.", topic="build"
    )
    wanted = place | {"type": "ci.done", "status": "ready", "writer": "bo", "from_agent": "ana", "limit": 5}
    wanted |= {"since_event_id": first, "since_created_at": "2020-01-01T00:00:00Z"}
    listed = await call(
        "event_list", **wanted, before_event_id=patch["event"]["id"], order="asc", preview=False
    )
    assert listed["events"] == (await call("event_wait", **wanted, timeout_ms=1000))["events"] == [event]
    await call("mesh_peers")


async def use_this_machine(call, tmp_path):
    (project := tmp_path / "project").mkdir()
    (project / "notes.md").write_text(TEXT)
    how = {"mode": "projects", "agent": "ana", "limit": 0, "dry_run": False, "extract": "exchange"}
    await call("mine", source=str(project), wing="mined", **how, include_ignored=[], include_subagents=False)
    assert (await call("sync", project_dir=str(project), wing="mined", apply=False))["kept"] == 1
    assert (await call("hook_settings", silent_save=False, desktop_toast=True))["settings"]["desktop_toast"]
    await call("memories_filed_away")
