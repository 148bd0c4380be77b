"""How much a palace grows from a transcript that is mostly tool output.

    python benchmarks/actions.py [--turns 200] [--rounds 1]

In each round of a turn, the agent reads four files, edits one, and runs a failing and a passing test. As in Claude
Code's transcripts, each result is written twice. Everything happens in a temporary home.
"""

import argparse
import json
import os
import random
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from mempalace import Palace

WORDS = [
    "order",
    "price",
    "rate",
    "cart",
    "ledger",
    "refund",
    "stock",
    "batch",
    "queue",
    "report",
    "token",
    "cache",
]


def turn(number: int, rounds: int, chance: random.Random) -> Iterator[tuple[str, object]]:
    def name() -> str:
        return "_".join(chance.sample(WORDS, 3))

    def source(lines: int) -> str:
        return "\n".join(f"    {name()} = {name()}({chance.randrange(999)})" for _ in range(lines))

    calls = []
    for _ in range(rounds):
        test = f"pytest tests/test_{name()}.py -v"
        passes = "\n".join(f"tests/test_{name()}.py::test_{name()} PASSED" for _ in range(100))
        calls += [("Read", {"file_path": f"/work/shop/src/{name()}.py"}, source(250)) for _ in range(4)]
        calls += [("Bash", {"command": test}, f"Exit code 1\n{source(60)}\nKeyError: '{name()}'\n1 failed")]
        calls += [("Edit", {"file_path": f"/work/shop/src/{name()}.py", "new_string": source(20)}, "Updated")]
        calls += [("Bash", {"command": test}, f"{passes}\n100 passed in 2.1s")]
    yield "user", f"Make {name()} handle {name()}."
    for at, (tool, given, output) in enumerate(calls):
        yield "assistant", [{"type": "tool_use", "id": f"{number}.{at}", "name": tool, "input": given}]
        yield "user", [{"type": "tool_result", "tool_use_id": f"{number}.{at}", "content": output}]
    yield "assistant", f"{name()} lacked a key for {name()}. I added it, and the tests pass."


def size_of(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=200)
    parser.add_argument("--rounds", type=int, default=1)
    options, chance = parser.parse_args(), random.Random(1)
    turns = options.turns
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(MEMPALACE_CONFIG_DIR=folder, MEMPALACE_AUTO_BACKUP="false")
        transcript, home = Path(folder, "session.jsonl"), Path(folder, "palace")
        with transcript.open("w") as file:
            for at, (role, content) in enumerate(
                row for number in range(turns) for row in turn(number, options.rounds, chance)
            ):
                row = {"type": role, "uuid": str(at), "sessionId": "one", "cwd": "/work/shop"}
                row |= {"toolUseResult": content} if role == "user" and isinstance(content, list) else {}
                print(json.dumps(row | {"message": {"role": role, "content": content}}), file=file)
        with Palace(home) as palace:
            palace.add_drawer("The palace is not empty.", wing="shop")
            palace.reconnect(timeout=120)
        before, start = size_of(home), time.process_time()
        with Palace(home) as palace:
            palace.sweep(str(transcript), actions=True)
            seconds = time.process_time() - start
            pending = palace.reconnect(timeout=120)["pending"]
        grown, size = size_of(home) - before, transcript.stat().st_size
    print(f"{size / 1e6:.1f} MB in {turns} turns, filed in {seconds:.1f} CPU seconds, with {pending} pending")
    print(f"The palace grew by {grown / 1e6:.2f} MB: 1/{size / grown:.0f} of that")


if __name__ == "__main__":
    main()
