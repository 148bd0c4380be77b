"""Talking to the product as its users do."""

import json
import os
import queue
import subprocess
import sys
import threading
from pathlib import Path
from typing import NamedTuple

DEADLINE = 120
ROOT = Path(__file__).parents[1]
SHARED = ROOT.with_name("shared")
UNDER_WINE = "WINEDLLOVERRIDES" in os.environ


class Refused(Exception):
    """A tool answered with `isError`, or the server with an error."""


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Host:
    """The SDK's client, with tool results parsed."""

    def __init__(self, client):
        self.client = client

    async def call(self, tool, /, **arguments):
        result = await self.client.call_tool(f"mempalace_{tool}", arguments)
        if result.is_error:
            raise Refused(result.content[0].text)
        return json.loads(result.content[0].text)

    async def tools(self):
        return {tool.name.removeprefix("mempalace_"): tool for tool in (await self.client.list_tools()).tools}


class ServerProcess:
    """A real `mempalace-mcp`, spoken to in raw lines, past its handshake."""

    def __init__(self, *flags, **popen):
        command = [sys.executable, "-m", "mempalace.mcp_server", *map(str, flags)]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, **popen)
        self._lines = queue.Queue()
        self._last_id = 0
        threading.Thread(target=self._read, daemon=True).start()
        client = {"name": "test", "version": "1"}
        self.hello = self.request(
            "initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client
        )

    def send(self, line):
        self.process.stdin.write(line.encode(errors="backslashreplace") + b"\n")
        self.process.stdin.flush()

    def request(self, method, /, **params):
        """Fails if any line of output is not JSON-RPC."""
        self._last_id += 1
        request = {"jsonrpc": "2.0", "id": self._last_id, "method": method, "params": params}
        self.send(json.dumps(request, ensure_ascii=False))
        while line := self._lines.get(timeout=DEADLINE):
            message = json.loads(line)
            assert message["jsonrpc"] == "2.0"
            if message.get("id") == self._last_id:
                if "error" in message:
                    raise Refused(message["error"]["message"])
                return message["result"]
        raise ConnectionError("the server has ended")

    def call(self, tool, /, **arguments):
        result = self.request("tools/call", name=f"mempalace_{tool}", arguments=arguments)
        if result.get("isError"):
            raise Refused(result["content"][0]["text"])
        return json.loads(result["content"][0]["text"])

    def close(self):
        """Hang up, and return the exit status."""
        try:
            self.process.stdin.close()
            return self.process.wait(30)
        except BrokenPipeError:
            return self.process.wait(30)
        finally:
            self.process.kill()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def _read(self):
        with self.process.stdout as lines:
            for line in lines:
                self._lines.put(line)
        self._lines.put(b"")


def derived(ctx):
    """All that is derived from a palace's drawers, without its ids."""
    queries = (
        "SELECT start, heading, terms, text FROM passages ORDER BY id",
        "SELECT kind, key, label, written FROM figures ORDER BY passage, position",
        "SELECT terms, lines FROM closets ORDER BY drawer",
        "SELECT vector FROM vectors ORDER BY passage",
    )
    return [list(map(tuple, ctx.db.rows(sql))) for sql in queries]
