import json
import socket
import sys
import threading

import pytest
from mcp import Client, StdioServerParameters
from support import DEADLINE, Host, Refused, ServerProcess
from team_support import OWNER, free_port, serving

from mempalace import environment
from mempalace.errors import PalaceError
from mempalace.remote import Remote


async def test_a_host_that_starts_offline_works_once_the_server_is_there(palace, ctx, tmp_path):
    port, local = free_port(), tmp_path / "local"
    flags = [
        "--url",
        f"http://127.0.0.1:{port}",
        "--palace",
        str(local),
        "--tools",
        "core",
        "--wings",
        "shop",
    ]
    variables = environment.variables() | {"MEMPALACE_TOKEN": OWNER}
    bridge = StdioServerParameters(
        command=sys.executable, args=["-m", "mempalace.mcp_server", *flags], env=variables
    )
    palace.add_drawer(wing="vault", content="Not for this host.")
    async with Client(bridge, read_timeout_seconds=DEADLINE) as client:
        host = Host(client)
        offline_tools = await host.tools()
        with pytest.raises(Refused, match="Nothing was sent"):
            await host.call("add_drawer", wing="shop", content="While offline.")
        with serving(ctx, port=port):
            assert await host.tools() == offline_tools and "event_list" not in offline_tools
            await host.call("add_drawer", wing="shop", content="Привет 🌱")
            assert (await host.call("status"))["wings"] == {"shop": 1}
            woken = (await client.read_resource("mempalace://wake-up")).contents[0].text
            assert "Привет" in woken and "Not for" not in woken
    assert [one["content_preview"] for one in palace.list_drawers(wing="shop")["drawers"]] == ["Привет 🌱"]
    assert not local.exists()


def test_the_bridge_keeps_read_only_and_exits_during_a_wait(ctx):
    with serving(ctx) as url, ServerProcess("--url", url, "--token", OWNER, "--read-only") as bridge:
        with pytest.raises(Refused, match="read-only"):
            bridge.call("add_drawer", wing="shop", content="No.")
        call = {"name": "mempalace_event_wait", "arguments": {"timeout_ms": 300_000}}
        bridge.send(json.dumps({"jsonrpc": "2.0", "id": "wait", "method": "tools/call", "params": call}))
        assert bridge.call("event_wait", timeout_ms=200)["timed_out"]
        assert bridge.close() == 0
        ctx.resources.closing.set()


@pytest.mark.parametrize("reply", [b"", b"HTTP/1.1 502 Bad Gateway\r\nContent-Length: 0\r\n\r\n"])
def test_a_write_without_an_answer_is_not_sent_again(reply):
    with socket.create_server(("127.0.0.1", 0)) as listener:

        def answer_once():
            with listener.accept()[0] as connection:
                while b"Once." not in (received := connection.recv(65_536)) and received:
                    pass
                connection.sendall(reply)

        threading.Thread(target=answer_once, daemon=True).start()
        remote = Remote(f"http://127.0.0.1:{listener.getsockname()[1]}", OWNER, timeout=30)
        with pytest.raises(PalaceError, match="outcome is unknown"):
            remote.call("add_drawer", {"wing": "shop", "content": "Once."})
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()


@pytest.mark.parametrize(
    "url", ["memory.example:8765", "ftp://x", "http://x:port", "http://me:pw@x", "http://"]
)
def test_a_malformed_url_is_named_as_the_cause(url):
    with pytest.raises(PalaceError, match="URL is wrong"):
        Remote(url, OWNER)
