import json
import os
import subprocess
import sys

import pytest
from filelock import FileLock
from mcp.shared.exceptions import MCPError
from support import Refused, ServerProcess

TEXT = "会議は木曜日 → Привет 🌱"
# Python runs a module of this name as it starts.
NOISY_LIBRARY = """
import os, sys

def print_on_import(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print("loading the model", flush=True)
        os.write(1, b"native code prints too\\n")

sys.addaudithook(print_on_import)
"""


def test_a_server_outlasts_its_surroundings_and_bad_lines_and_leaves_cleanly(ctx, tmp_path):
    (folder := tmp_path / "project").mkdir()
    (folder / ".env").write_bytes(b"CHROMA_API_IMPL=nonsense\nNAME=Zo\xeb\n")
    (folder / "sitecustomize.py").write_text(NOISY_LIBRARY)
    turn = {"type": "user", "uuid": "1", "sessionId": "s", "timestamp": "2026-03-02T10:00:00Z"}
    turn["message"] = {"role": "user", "content": "Half an emoji: \ud83c quince"}
    (folder / "chat.jsonl").write_text(json.dumps(turn) + "\n")
    variables = os.environ | {"PYTHONIOENCODING": "cp1252", "PYTHONPATH": str(folder)}
    variables |= {"CHROMA_API_IMPL": "nonsense"}
    with (
        (tmp_path / "stderr").open("wb") as errors,
        ServerProcess(cwd=folder, env=variables, stderr=errors) as server,
    ):
        filed = server.call("add_drawer", wing="हिन्दी", content=TEXT)
        assert server.call("get_drawer", drawer_id=filed["drawer_id"])["content"] == TEXT
        for line in ('{"jsonrpc": "2.0", "id": 9', "", "[]", "null", '{"id": "x"}'):
            server.send(line)
        server.process.stdin.write(b"\xff\xfe\n")
        assert not server.request("tools/call", name="mempalace_status", arguments=None).get("isError")
        half = server.call("add_drawer", wing="shop", content="Half \ud83c, not \\ud83c")["drawer_id"]
        assert server.call("get_drawer", drawer_id=half)["content"] == "Half \ufffd, not \\ud83c"
        pair = {"name": "mempalace_add_drawer", "arguments": {"wing": "🌱", "content": "A whole pair."}}
        server.send(json.dumps({"jsonrpc": "2.0", "id": "pair", "method": "tools/call", "params": pair}))
        assert server.request("ping") == {}
        server.call("mine", source=str(folder / "chat.jsonl"), mode="convos")
        assert server.call("reconnect", timeout=100)["pending"] == 0
        assert "🌱" in server.call("list_wings")["wings"]
        assert "\ufffd quince" in server.call("search", query="quince")["results"][0]["text"]
        # It is hung up on while it has vectors to make.
        server.call("add_drawer", wing="shop", content="\n".join(f"# {n}\nCrate {n}." for n in range(2000)))
        assert server.close() == 0
    assert b"native code prints too" in (tmp_path / "stderr").read_bytes()
    for lock in ctx.settings.palace.glob("*.lock"):
        with FileLock(lock, timeout=0):
            pass


def test_the_handshake_loads_nothing_heavy_and_may_follow_a_probe_that_was_given_up(palace):
    script = "import sys, mempalace.mcp_server as server; server.main(); print(*sys.modules, file=sys.stderr)"
    hello = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "a", "version": "1"}}
    probe = {
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientCapabilities": {},
    }
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", script], text=True, **pipes) as server:
        for method, params in (("server/discover", {"_meta": probe}), ("initialize", hello)):
            request = {"jsonrpc": "2.0", "id": method, "method": method, "params": params}
            print(json.dumps(request), file=server.stdin, flush=True)
        answer = next(one for one in map(json.loads, server.stdout) if one["id"] == "initialize")
        assert answer["result"]["serverInfo"]["name"] == "mempalace"
        loaded = set(server.communicate(timeout=60)[1].split())
    assert "mempalace.server.app" in loaded
    assert not loaded & {"mempalace.ops", "mempalace.store", "numpy", "onnxruntime", "chromadb"}


def test_listing_the_tools_loads_nothing_heavy():
    script = "import sys, mempalace.ops.registry as registry; registry.operations(); print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "mempalace.ops.search" in loaded
    assert not loaded & {
        "numpy",
        "onnxruntime",
        "chromadb",
        "networkx",
        "yaml",
        "PIL",
        "httpx2",
        "rich",
        "mcp",
    }


def test_the_flags_narrow_a_server_that_sees_later_writes_at_once(palace, tmp_path):
    palace.add_drawer(wing="home", content="The plum tree flowered.")
    with ServerProcess("--wings", "Shop API, shed", "--tools", "core", "--read-only") as server:
        names = {tool["name"].removeprefix("mempalace_") for tool in server.request("tools/list")["tools"]}
        assert names == {
            "status",
            "wake_up",
            "search",
            "read_day",
            "history",
            "verify",
            "get_drawer",
            "kg_query",
            "agenda",
            "sessions",
        }
        with pytest.raises(Refused, match="read-only"):
            server.call("add_drawer", wing="shed", content="Text.")
        assert server.call("search", query="plum")["results"] == []
        palace.add_drawer(wing="shop-api", content="Plum jam is in stock.")
        (tmp_path / "note.md").write_text("Plum stones go in the bin.")
        palace.mine(tmp_path / "note.md", wing="shed")
        assert {hit["wing"] for hit in server.call("search", query="plum")["results"]} == {"shop-api", "shed"}


async def test_resources_give_the_wake_up_and_a_day_within_the_callers_wings(palace, ctx, connect):
    palace.add_drawer(wing="shop", content="The van is blue.", date="2026-03-02")
    palace.add_drawer(wing="home", content="The plum tree flowered.", date="2026-03-02")
    async with connect(ctx.for_remote("guest", read_only=True, wings=["shop"]), core_only=True) as host:

        async def read(uri):
            return (await host.client.read_resource(uri)).contents[0].text

        [wake_up] = (await host.client.list_resources()).resources
        [day] = (await host.client.list_resource_templates()).resource_templates
        assert await read(wake_up.uri) == (await host.call("wake_up"))["text"]
        for date in ("2026-03-02", "March%202"):
            assert await read(day.uri_template.format(date=date)) == "# 2026-03-02, shop\n\nThe van is blue."
        assert "Nothing is filed" in await read("mempalace://day/2026-03-03")
        for uri, cause in (("mempalace://day/soon", "not a date"), ("mempalace://else", "no such resource")):
            with pytest.raises(MCPError, match=cause):
                await read(uri)


async def test_prompts_take_their_argument_and_name_only_core_tools(connect):
    async with connect(core_only=True) as host:
        offered = {f"mempalace_{name}" for name in await host.tools()}
        for prompt in (await host.client.list_prompts()).prompts:
            reply = await host.client.get_prompt(prompt.name, {prompt.arguments[0].name: "the {van}"})
            text = reply.messages[0].content.text
            assert text.endswith("the {van}")
            assert set() < {word.strip(".,") for word in text.split() if "mempalace_" in word} <= offered
        for name, cause in (("recall", "question is missing"), ("other", "The prompts are")):
            with pytest.raises(MCPError, match=cause):
                await host.client.get_prompt(name)
