"""One server under a team's load, and agents racing for tasks.

    python benchmarks/team.py [--seconds 300] [--clients 32] [--agents 8] [--tasks 200] [--beside PYTHON]

Everything happens in a temporary folder, on a free loopback port. It exits 1 on any error, lost write
or task claimed twice. The clients are the SDK's own, and share the machine with the server.
With --beside, the mempalace that is installed for that Python first takes the same load, on a palace of its own.
"""

import argparse
import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter, defaultdict
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from pathlib import Path

import anyio
import httpx2
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from mempalace import Palace

SERVER = ["-P", "-m", "mempalace.mcp_server"]
TOKENS = """import sys, mempalace
with mempalace.Palace() as palace:
    for n in range(int(sys.argv[1])):
        print(palace.token_create(f"client-{n}", wings=[f"team-{n % 4}"])["token"])"""
MIX = {"search": 35, "get_drawer": 15, "event_list": 10, "status": 5, "add_drawer": 25, "event_append": 10}
THINGS = "invoice cache router ledger boiler parser harbour kiln roster antenna orchard turbine".split()  # noqa: SIM905
DEEDS = "was replaced|failed twice|passed its audit|needs a review|moved to Friday|came in late".split("|")  # noqa: SIM905


class Refused(Exception):
    pass


@contextmanager
def server(python=sys.executable):
    command = [python, *SERVER, "--transport", "http", "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            url = re.search(r"http://\S+", process.stderr.readline())[0]
            threading.Thread(target=sys.stderr.writelines, args=[process.stderr], daemon=True).start()
            yield url, process.pid
        finally:
            process.kill()  # not politely: whatever it acknowledged must survive this


@asynccontextmanager
async def over_http(url, token):
    async with (
        httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=120) as http,
        Client(streamable_http_client(url, http_client=http)) as client,
    ):
        yield client


async def call(client, tool, **arguments):
    result = await client.call_tool(f"mempalace_{tool}", arguments)
    if result.is_error:
        raise Refused(result.content[0].text)
    return json.loads(result.content[0].text)


class Load:
    def __init__(self):
        self.milliseconds = defaultdict(list)
        self.errors = Counter()
        self.drawers, self.events = {}, set()

    async def work(self, client, number, deadline):
        """One client, which sends its next call as soon as the last is answered."""
        chance, wing, own = random.Random(number), f"team-{number % 4}", []
        while time.monotonic() < deadline:
            (tool,) = chance.choices(list(MIX), list(MIX.values())) if own else ["add_drawer"]
            topic = f"The {chance.choice(THINGS)} {chance.choice(DEEDS)}"
            text = (
                f"{topic}, and the {chance.choice(THINGS)} {chance.choice(DEEDS)}. Note {number}-{len(own)}."
            )
            arguments = {
                "search": {"query": topic},
                "get_drawer": {"drawer_id": own and chance.choice(own)},
                "event_list": {"stream": f"project/{wing}", "limit": 10},
                "add_drawer": {"wing": wing, "content": text},
                "event_append": {
                    "type": "note",
                    "stream": f"project/{wing}",
                    "room": "chat",
                    "from_agent": wing,
                },
            }.get(tool, {})
            started = time.perf_counter()
            try:
                result = await call(client, tool, **arguments)
            except Exception as error:
                self.errors[f"{tool}: {error}"[:200]] += 1
                await anyio.sleep(0.1)
                continue
            self.milliseconds[tool].append((time.perf_counter() - started) * 1000)
            if tool == "add_drawer":
                own.append(result["drawer_id"])
                self.drawers[result["drawer_id"]] = text
            elif tool == "event_append":
                self.events.add(result["event"]["id"])
            elif tool == "get_drawer" and result["content"] != self.drawers[result["drawer_id"]]:
                self.errors["get_drawer: wrong text"] += 1

    def lost(self, palace):
        ids = list(self.drawers)
        pages = (
            palace.get_drawers(drawer_ids=ids[at : at + 500])["results"] for at in range(0, len(ids), 500)
        )
        drawers = sum(one.get("content") != self.drawers[one["drawer_id"]] for page in pages for one in page)
        return drawers + len(self.events - {event["id"] for event in every_event(palace, "note")})


def every_event(palace, kind):
    after = None
    while page := palace.event_list(type=kind, order="asc", since_event_id=after, limit=500)["events"]:
        yield from page
        after = page[-1]["id"]


def cpu_seconds(pid):
    """Linux only."""
    return sum(map(int, Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13])) / 100


async def measure_load(python, clients, seconds):
    # By the server's own version, since a newer one's first write would upgrade the palace.
    tokens = (await anyio.run_process([python, "-P", "-c", TOKENS, str(clients)])).stdout.decode().split()
    load = Load()
    with server(python) as (url, pid):
        async with AsyncExitStack() as stack:
            connected = [await stack.enter_async_context(over_http(url, token)) for token in tokens]
            started, before = time.monotonic(), (cpu_seconds(pid), time.process_time())
            async with anyio.create_task_group() as group:
                for number, client in enumerate(connected):
                    group.start_soon(load.work, client, number, started + seconds)
            elapsed = time.monotonic() - started
            used = cpu_seconds(pid) - before[0], time.process_time() - before[1]
    every = [one for times in load.milliseconds.values() for one in times]
    print(f"{clients} clients, {elapsed:.0f} s: {len(every):,} calls, {len(every) / elapsed:.0f} a second")
    of_server, of_clients = (1000 * one / len(every) for one in used)
    print(f"  CPU for each call: {of_server:.1f} ms in the server, {of_clients:.1f} ms in the clients")
    for tool, times in [*sorted(load.milliseconds.items()), ("all", every)]:
        p95 = statistics.quantiles(times, n=20)[-1] if len(times) > 1 else times[0]
        print(
            f"  {tool:13}{len(times):8,} calls   p50 {statistics.median(times):5.0f} ms   p95 {p95:5.0f} ms"
        )
    with Palace(read_only=True) as palace:
        lost, pending = load.lost(palace), palace.status()["vectors"]["pending"]
    print(f"  {load.errors.total()} errors; {lost} of {len(load.drawers) + len(load.events):,} writes lost")
    print(f"  {pending:,} of {len(load.drawers):,} drawers still waited for their vector")
    for error, count in load.errors.most_common(5):
        print(f"  {count} x {error}")
    return not load.errors and not lost


async def measure_race(palace, agents, count):
    made = (
        palace.task_create(project="race", from_agent="lead", goal=f"Job {n}", done="Done.")
        for n in range(count)
    )
    ids, winners = [task["task_id"] for task in made], defaultdict(list)
    token = palace.token_create("racers")["token"]
    own_process = StdioServerParameters(command=sys.executable, args=SERVER, env=dict(os.environ))

    async def claim(client, agent, task_id):
        # Without it, the shorter way through stdio would win every time.
        await anyio.sleep(random.Random(agent + task_id).uniform(0, 0.03))
        try:
            await call(client, "task_claim", task_id=task_id, agent=agent)
            winners[task_id].append(agent)
        except Refused as refusal:
            if "is claimed by" not in str(refusal):
                raise

    with server() as (url, _):
        async with AsyncExitStack() as stack:
            # Half share the server, and half have a process each, so that both kinds of race are run.
            ways = [over_http(url, token) if n % 2 else Client(own_process) for n in range(agents)]
            clients = [(await stack.enter_async_context(way), f"agent-{n}") for n, way in enumerate(ways)]
            started = time.monotonic()
            for task_id in ids:
                async with anyio.create_task_group() as group:
                    for client, agent in random.Random(task_id).sample(clients, agents):
                        group.start_soon(claim, client, agent, task_id)
            elapsed = time.monotonic() - started
    logged = Counter(
        (event["correlation_id"], event["from_agent"]) for event in every_event(palace, "task.claim")
    )
    once = sum(len(winners[one]) == 1 and logged[one, winners[one][0]] == 1 for one in ids)
    wins = Counter(agent for won in winners.values() for agent in won)
    shares = [wins[agent] for _, agent in clients]
    print(
        f"{agents} agents, {count} tasks, {elapsed:.1f} s: {once} claimed exactly once; wins by agent {shares}"
    )
    return once == logged.total() == count


@contextmanager
def fresh_home():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["MEMPALACE_CONFIG_DIR"] = folder
        yield


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    for flag, default in (("--seconds", 300), ("--clients", 32), ("--agents", 8), ("--tasks", 200)):
        parser.add_argument(flag, type=int, default=default)
    parser.add_argument("--beside", metavar="PYTHON")
    options = parser.parse_args()
    for name in [name for name in os.environ if name.startswith("MEMPALACE_")]:
        del os.environ[name]
    are_sound = []
    for python in filter(None, [options.beside, sys.executable]):
        print(python)
        with fresh_home():
            are_sound.append(anyio.run(measure_load, python, options.clients, options.seconds))
    if options.tasks:
        with fresh_home(), Palace() as palace:
            are_sound.append(anyio.run(measure_race, palace, options.agents, options.tasks))
    return 0 if all(are_sound) else 1


if __name__ == "__main__":
    sys.exit(main())
