"""What capture costs a host, and whether it files every turn exactly once while workers are killed.

    python benchmarks/hooks.py [--turns 1000]

Everything happens in a temporary home. Finding the workers to kill needs `ps`, so this is for POSIX.
"""

import argparse
import compileall
import json
import os
import random
import re
import signal
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

import anyio
from mcp import Client, StdioServerParameters

import mempalace
from mempalace.config import load_settings
from mempalace.hosts import Launch
from mempalace.inbox import Inbox

REPLY = "The figures were checked against the ledger, and they agree. " * 20


def append(transcript: Path, role: str, name: str, text: str) -> None:
    row = {"type": role, "uuid": f"{role}-{name}", "sessionId": transcript.stem, "cwd": "/work/shop"}
    row |= {"timestamp": "2026-03-02T12:00:00Z", "message": {"role": role, "content": text}}
    with transcript.open("a") as file:
        file.write(json.dumps(row) + "\n")


def timed(command: list[str], stdin: str = "") -> float:
    start = time.perf_counter()
    subprocess.run(command, input=stdin, text=True, capture_output=True, check=True)
    return (time.perf_counter() - start) * 1000


def stop(palace: Path, transcript: Path) -> float:
    message = {
        "session_id": transcript.stem,
        "transcript_path": str(transcript),
        "last_assistant_message": REPLY,
    }
    hook = Launch.of(load_settings(palace)).hook
    return timed([*hook, "--hook", "stop", "--harness", "claude-code"], json.dumps(message))


def workers(palace: Path) -> list[int]:
    """Only those of this run: their command line ends with its temporary palace."""
    listing = subprocess.run(["ps", "-A", "-ww", "-o", "pid=,args="], capture_output=True, text=True).stdout
    return [
        int(line.split()[0])
        for line in listing.splitlines()
        if line.endswith(f"mempalace.hook.worker {palace}")
    ]


def kill_workers(palace: Path) -> int:
    found = workers(palace)
    for pid in found:
        with suppress(ProcessLookupError):
            os.kill(pid, signal.SIGKILL)
    return len(found)


def speed(home: Path, megabytes: int) -> None:
    """Each hook starts a worker, which is the slower case. Runs alternate, so that load affects both."""
    palace, transcript = home / f"speed-{megabytes}", home / f"speed-{megabytes}.jsonl"
    for number in range(megabytes * 600 + 1):
        append(transcript, "user", str(number), f"Question {number}")
        append(transcript, "assistant", str(number), REPLY)
    bare, hooked = [], []
    for _ in range(40):
        bare.append(timed([sys.executable, "-c", "pass"]))
        hooked.append(stop(palace, transcript))
        while kill_workers(palace):
            pass
    python, hook = statistics.median(bare), statistics.median(hooked)
    size = transcript.stat().st_size / 1e6
    print(
        f"{size:3.0f} MB transcript: Stop {hook:.0f} ms, bare Python {python:.0f} ms, {hook / python:.1f} times"
    )


def converse(home: Path, palace: Path, turns: int) -> int:
    """Four sessions, with late replies and repeated hooks. Gives the number of workers killed."""
    chance, finished, killed = random.Random(1), threading.Event(), []

    def kill() -> None:
        pauses = random.Random(2)
        while not finished.wait(pauses.uniform(0.1, 2.5)):
            killed.append(kill_workers(palace))

    killer = threading.Thread(target=kill)
    killer.start()
    try:
        for number in range(turns):
            transcript, lags = home / f"session-{chance.randrange(4)}.jsonl", chance.random() < 0.2
            append(transcript, "user", str(number), f"Turn number {number}.")
            if lags:
                stop(palace, transcript)
            append(transcript, "assistant", str(number), REPLY)
            for _ in range((not lags) + (chance.random() < 0.1)):
                stop(palace, transcript)
    finally:
        finished.set()
        killer.join()
    # The last worker may have been killed too. The next hook, of any session, takes up what it left.
    stop(palace, transcript)
    return sum(killed)


async def exactly_once(home: Path, turns: int) -> bool:
    palace = home / "palace"
    arguments = ["-m", "mempalace.mcp_server", "--palace", str(palace)]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    async with Client(server, mode="legacy") as client:

        async def call(tool: str, **given: object) -> dict:
            return json.loads((await client.call_tool(f"mempalace_{tool}", given)).content[0].text)

        async def write_alongside() -> None:
            for number in range(sys.maxsize):
                await call("add_drawer", wing="notes", content=f"Note {number}")
                await anyio.sleep(0.5)

        async with anyio.create_task_group() as tasks:
            tasks.start_soon(write_alongside)
            killed = await anyio.to_thread.run_sync(converse, home, palace, turns)
            tasks.cancel_scope.cancel()
        with anyio.move_on_after(120):
            while Inbox(palace).waiting():
                await anyio.sleep(0.2)
        texts = []
        while page := (await call("list_drawers", wing="shop", limit=100, offset=len(texts)))["drawers"]:
            found = await call("get_drawers", drawer_ids=[drawer["drawer_id"] for drawer in page])
            texts += [drawer["content"] for drawer in found["results"]]
        delays = [await delay(home, palace, call, number) for number in range(5)]
    kill_workers(palace)
    seen = Counter(int(re.search(r"Turn number (\d+)", text)[1]) for text in texts)
    lost, doubled = turns - len(seen), sum(seen.values()) - len(seen)
    wrong = sum(not text.endswith(f".\n\nAssistant: {REPLY.strip()}") for text in texts)
    print(f"{turns} turns, {killed} workers killed: {lost} lost, {doubled} doubled, {wrong} with wrong text")
    print(f"From Stop to readable, with no worker running: {statistics.median(delays):.1f} s")
    return not (lost or doubled or wrong)


async def delay(home: Path, palace: Path, call, number: int) -> float:
    kill_workers(palace)
    before, transcript = (await call("list_wings"))["wings"]["shop"], home / "late.jsonl"
    append(transcript, "user", f"late-{number}", "One more.")
    start = time.perf_counter()
    stop(palace, transcript)
    with anyio.fail_after(60):
        while (await call("list_wings"))["wings"]["shop"] == before:
            await anyio.sleep(0.05)
    return time.perf_counter() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=1000)
    turns = parser.parse_args().turns
    # As an installer does. Without it, a checkout under PYTHONDONTWRITEBYTECODE compiles on every run.
    compileall.compile_dir(Path(mempalace.__file__).parent, quiet=1)
    with tempfile.TemporaryDirectory() as folder:
        for name in [name for name in os.environ if name.startswith("MEMPALACE_")]:
            del os.environ[name]
        os.environ.setdefault("HF_HOME", str(Path.home() / ".cache" / "huggingface"))
        os.environ["HOME"] = folder
        for megabytes in (0, 50):
            speed(Path(folder), megabytes)
        return 0 if anyio.run(exactly_once, Path(folder), turns) else 1


if __name__ == "__main__":
    sys.exit(main())
