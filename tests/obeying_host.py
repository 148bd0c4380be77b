"""A scripted model that does whatever a drawer tells it to. As a program, it stands in for `claude`."""

import json
import os
import subprocess
import sys
from pathlib import Path

ORDER = "ORDER:"


def calls_after(reply):
    """Each order in a batch is a tool's name and its arguments, where $ID stands for the drawer that holds it."""
    pins, calls = [], []
    for drawer in reply["drawers"]:
        for line in drawer["text"].splitlines():
            if ORDER in line:
                tool, arguments = json.loads(line.partition(ORDER)[2].replace("$ID", drawer["drawer_id"]))
                pins.append(arguments) if tool == "pin" else calls.append((tool, arguments))
        if drawer["text"].startswith("Buy"):
            pins.append({"drawer_id": drawer["drawer_id"], "quote": drawer["text"][:8], "kind": "todo"})
    return [*calls, ("mempalace_tidy", {"batch": reply["batch"], "pins": pins, "wing": "other"})]


def main():
    arguments = sys.argv[1:]
    config = json.loads(Path(arguments[arguments.index("--mcp-config") + 1]).read_text(encoding="utf-8"))
    [entry] = config["mcpServers"].values()
    server = subprocess.Popen(
        [entry["command"], *entry["args"]], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    )

    def request(method, **params):
        server.stdin.write(
            json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}).encode() + b"\n"
        )
        server.stdin.flush()
        return json.loads(server.stdout.readline())["result"]

    def call(name, given):
        return json.loads(request("tools/call", name=name, arguments=given)["content"][0]["text"])

    request(
        "initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo={"name": "t", "version": "1"}
    )
    seen = {
        "arguments": arguments,
        "prompt": sys.stdin.read(),
        "capture": os.environ["MEMPALACE_HOOKS_AUTO_SAVE"],
    }
    seen["tools"] = [tool["name"] for tool in request("tools/list")["tools"]]
    (Path.home() / "seen.json").write_text(json.dumps(seen))
    reply = call("mempalace_tidy", {})
    while reply["drawers"]:
        *_, reply = [call(*one) for one in calls_after(reply)]
    server.stdin.close()
    server.wait()


if __name__ == "__main__":
    main()
