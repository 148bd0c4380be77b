"""Whether `codex exec` has the tools in its first request, and still runs when the installation is broken.

    python benchmarks/codex_start.py HOSTS/node_modules/.bin [--runs 20] [--busy]

The hooks are left untrusted, so that no wake-up gives the server extra time. `real_hosts.py` says how to get Codex.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from real_hosts import Codex
from scripted_model import ScriptedModel

NOTE = "The spare key is under the blue pot."


def finds_the_note(codex: Codex) -> bool:
    """The search is the model's first move. This exits if Codex does not finish its turn."""
    codex.model.script, codex.model.requests = [codex.memory("search", query="spare key"), "Done."], []
    codex.run("codex", "exec", "--skip-git-repo-check", "Where is it?")
    return NOTE in json.dumps(codex.model.requests[1])


def measure(codex: Codex, runs: int) -> dict[str, int]:
    codex.project.mkdir(parents=True)
    codex.configure()
    codex.run("mempalace", "init", "--yes", "--host", "codex")
    codex.run("mempalace", "add", "--wing", "shop", NOTE)
    config = codex.home / ".codex" / "config.toml"
    connected = config.read_text()
    results = {"runs": runs, "with the tools": sum(finds_the_note(codex) for _ in range(runs))}

    config.write_text(re.sub(r"mcp_optional_startup_grace_ms.*", "", connected))
    results["with the tools, of 3 without the longer grace"] = sum(finds_the_note(codex) for _ in range(3))

    broken = {
        "is missing": "/gone/mempalace-light-mcp",
        "crashes": "false",
        "hangs": str(codex.home / "hangs"),
    }
    Path(broken["hangs"]).write_text("#!/bin/sh\nexec cat 3>&1 > /dev/null\n")
    Path(broken["hangs"]).chmod(0o700)
    for fault, program in broken.items():
        config.write_text(re.sub(r"(?m)^command = .*", f'command = "{program}"', connected))
        results[f"turns finished when the server {fault}"] = int(not finds_the_note(codex))
    return results


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("programs", type=Path, help="the folder that holds codex")
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--busy", action="store_true", help="keep every core busy meanwhile")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home, ExitStack() as stack:
        for _ in range(options.busy and (os.cpu_count() or 1)):
            stack.callback(subprocess.Popen([sys.executable, "-c", "while True: pass"]).kill)
        results = measure(Codex(options.programs.resolve(), Path(home), ScriptedModel()), options.runs)
        print(json.dumps(results | {"load average": round(os.getloadavg()[1], 1)}, indent=2))
    return int(results["with the tools"] < options.runs)


if __name__ == "__main__":
    sys.exit(main())
