"""A timed connection to any MCP server over stdio, with no client library in the way."""

import json
import statistics
import subprocess
import sys
import threading
import time
from pathlib import Path

OURS = [sys.executable, "-m", "mempalace.mcp_server"]


class Connection:
    def __init__(self, command, palace, env=None):
        started = time.perf_counter()
        self.process = subprocess.Popen(
            [*command, "--palace", str(palace)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=env,
        )
        client = {"name": "benchmark", "version": "1"}
        self.ask("initialize", protocolVersion="2025-06-18", capabilities={}, clientInfo=client)
        self.handshake_ms = 1000 * (time.perf_counter() - started)
        self.peak_mb = self.peak_private_mb = 0
        self._done = threading.Event()
        threading.Thread(target=self._watch_memory, daemon=True).start()

    def ask(self, method, /, **params):
        line = json.dumps(
            {"jsonrpc": "2.0", "id": time.perf_counter_ns(), "method": method, "params": params}
        )
        self.process.stdin.write(line.encode() + b"\n")
        self.process.stdin.flush()
        return json.loads(self.process.stdout.readline())["result"]

    def call(self, tool, /, **arguments):
        answer = self.ask("tools/call", name=f"mempalace_{tool}", arguments=arguments)
        result = json.loads(answer["content"][0]["text"])
        if "error" in result:
            raise RuntimeError(result)
        return result

    def timed(self, tool, /, **arguments):
        started = time.perf_counter()
        self.call(tool, **arguments)
        return 1000 * (time.perf_counter() - started)

    def wait_for_vectors(self):
        while (result := self.call("reconnect")).get("pending"):
            if "reason" in result:
                raise RuntimeError(result["reason"])

    def wait_until_idle(self):
        used = -1
        while used != (used := self.cpu_seconds()):
            time.sleep(1)

    def cpu_seconds(self):
        ticks = (
            Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13] for pid in self._family()
        )
        return sum(int(tick) for pair in ticks for tick in pair) / 100

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._done.set()
        self.process.communicate(timeout=120)

    def _family(self):
        tasks = Path(f"/proc/{self.process.pid}/task").glob("*/children")
        return [self.process.pid, *(int(pid) for task in tasks for pid in task.read_text().split())]

    def _watch_memory(self):
        """Linux only. It samples, so that a child which has since ended is counted too."""
        while not self._done.wait(0.25):
            try:
                # Until a child starts its own program, it shows its parent's memory a second time.
                programs = {Path(f"/proc/{pid}/cmdline").read_bytes(): pid for pid in self._family()[::-1]}
                pages = [Path(f"/proc/{pid}/statm").read_text().split() for pid in programs.values()]
            except OSError:
                continue
            resident, of_files = (sum(int(own[at]) for own in pages) / 256 for at in (1, 2))
            self.peak_mb = max(self.peak_mb, round(resident))
            self.peak_private_mb = max(self.peak_private_mb, round(resident - of_files))


def spread(milliseconds):
    cuts = statistics.quantiles(milliseconds, n=20)
    return f"{cuts[9]:.1f} / {cuts[18]:.1f}"
