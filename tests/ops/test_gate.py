"""The registry is walked, so an operation that is added later is held to the same rules."""

import json
import re
import sqlite3
from contextlib import closing

import pytest
from support import Refused

from mempalace import Palace, PalaceError
from mempalace.context import Context
from mempalace.errors import NotFoundError
from mempalace.ops.registry import IF_ALLOWED, operations

CORE = {"status", "wake_up", "search", "read_day", "history", "verify", "get_drawer", "add_drawer"}
CORE |= {"update_drawer", "forget", "diary_write", "kg_query", "kg_add", "kg_supersede", "pin", "tidy"}
CORE |= {"sessions", "agenda"}
WRITERS = [one for one in operations().values() if one.writes not in (False, IF_ALLOWED)]


def sample(operation):
    """Arguments that get as far as the gate."""
    properties = operation.arguments.properties
    given = {name: properties[name].get("enum", ["x"])[0] for name in operation.arguments.required}
    if operation.writes is not True:
        given[operation.writes] = properties[operation.writes]["type"] == "boolean" or "x"
    return given


def command_line(operation):
    words = operation.command.split()
    for name, value in sample(operation).items():
        words += [] if name in operation.positional else [f"--{name.replace('_', '-')}"]
        words += [] if value is True else [value]
    return words


def everything(ctx):
    with closing(sqlite3.connect(ctx.db.path)) as db:
        return list(db.iterdump())


@pytest.fixture
def unchanged(palace, ctx, home, monkeypatch):
    monkeypatch.chdir(home)
    palace.add_drawer(wing="x", content="x", room="x", source_file="x")
    before = everything(ctx)
    yield
    assert everything(ctx) == before and not any(home.iterdir())


def test_python_refuses_every_write(unchanged):
    with Palace(read_only=True) as reader:
        for operation in WRITERS:
            with pytest.raises(PalaceError, match="open read-only"):
                getattr(reader, operation.name)(**sample(operation))
        assert reader.search("x", room="x")["results"]
        assert "read-only" in reader.reconnect()["reason"]


def test_the_command_line_refuses_every_write(unchanged, cli, monkeypatch):
    for words in (command_line(one) for one in WRITERS if one.command):
        outcome = cli("--read-only", *words)
        assert outcome.code == 1 and "read-only" in outcome.err, words
    # Here the flag asks for a read-only token, so only the variable and the setting can refuse.
    monkeypatch.setenv("MEMPALACE_MCP_READ_ONLY", "1")
    assert "open read-only" in cli("token", "create", "x").err


@pytest.mark.parametrize("flags", [["--read-only"], []])
def test_the_flag_after_the_command_and_the_variable_do_the_same(unchanged, cli, monkeypatch, flags):
    monkeypatch.setenv("MEMPALACE_MCP_READ_ONLY", "" if flags else "1")
    assert "open read-only" in cli("add", "Text.", "--wing", "x", *flags).err


async def test_mcp_hides_and_refuses_every_write(unchanged, ctx, connect):
    with closing(Context.open(ctx.settings.model_copy(update={"read_only": True}), "mcp")) as reader:
        async with connect(reader) as host:
            offered = await host.tools()
            for operation in (one for one in WRITERS if one.tool):
                # One that only writes on request stays, for its preview.
                assert (operation.name in offered) == (operation.writes is not True)
                with pytest.raises(Refused, match="open read-only"):
                    await host.call(operation.name, **sample(operation))


@pytest.mark.parametrize("is_remote", [False, True])
def test_a_read_only_callers_connection_cannot_write(unchanged, ctx, is_remote):
    with Palace(read_only=True) as opened:
        reader = ctx.for_remote("guest", read_only=True, wings=None) if is_remote else opened._ctx
        with pytest.raises(PalaceError, match="read-only"):
            reader.db.execute("DELETE FROM drawers")


def test_other_wings_look_as_if_they_did_not_exist(palace):
    hidden = palace.add_drawer(wing="home", content="The plum tree flowered.")["drawer_id"]
    with Palace(wings="Shop API") as limited:
        own = limited.add_drawer(wing="shop-api", content="Plum jam is in stock.")["drawer_id"]
        assert [hit["drawer_id"] for hit in limited.search("plum")["results"]] == [own]
        assert limited.diary_write("ana", "Hello.")["wing"] == "shop-api"
        assert limited.status()["wings"] == {"shop-api": 2}
        with pytest.raises(NotFoundError):
            limited.update_drawer(hidden, wing="shop-api")
        with pytest.raises(PalaceError, match="may not write"):
            limited.update_drawer(own, wing="home")


async def test_the_core_tools_are_under_12_kb(connect):
    async with connect(core_only=True) as host:
        tools = await host.tools()
        with pytest.raises(Refused, match="--tools all"):
            await host.call("list_wings")
        assert (await host.call("search", query="x", max_distance=1.5))["evidence"] == "none"
    listed = [tool.model_dump(by_alias=True, exclude_none=True) for tool in tools.values()]
    assert tools.keys() == CORE
    assert len(json.dumps(listed, separators=(",", ":"))) < 12_000
    assert "max_distance" not in tools["search"].input_schema["properties"]


def assert_flat(schema):
    assert schema["type"] in ("string", "integer", "number", "boolean", "array", "object")
    assert not schema.keys() & {"anyOf", "oneOf", "allOf", "not", "if", "$ref", "$defs"}
    assert all(isinstance(option, str) for option in schema.get("enum", []))
    if schema["type"] == "array":
        assert_flat(schema["items"])
    if schema["type"] == "object":
        assert set(schema.get("required", [])) <= schema["properties"].keys()
        for inner in schema["properties"].values():
            assert_flat(inner)


async def test_every_tool_fits_every_host(connect):
    async with connect() as host:
        tools = await host.tools()
        assert 0 < len(host.client.instructions) <= 2000
    assert tools.keys() == {name for name, one in operations().items() if one.tool}
    for name, tool in tools.items():
        assert_flat(tool.input_schema)
        assert re.fullmatch(r"mempalace_[a-z_]{1,20}", tool.name) and 0 < len(tool.description) <= 1024
        assert tool.output_schema is None
        assert tool.annotations.read_only_hint == (not operations()[name].writes)
