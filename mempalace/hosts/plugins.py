"""For hosts whose hooks are a JavaScript plugin."""

import json
import re
from dataclasses import dataclass
from pathlib import Path

from mempalace.hosts.launch import Launch
from mempalace.hosts.parts import Copy
from mempalace.hosts.trials import Command

_COMMAND = re.compile(r"(?m)^const COMMAND = (\[.*\]);")


@dataclass(frozen=True)
class _Runner(Copy):
    harness: str
    purpose = "hooks"

    def add(self, text: str, harness: str, launch: Launch) -> str:
        line = f"const COMMAND = {json.dumps(launch.hook)};"
        return _COMMAND.sub(lambda _: line, super().add(text, harness, launch))

    def commands(self, text: str) -> list[Command]:
        line = _COMMAND.search(text)
        hook = self.settings(f'{{"hook": {line[1]}}}')["hook"] if line else []
        events = ("session-start", "prompt", "stop") if hook else ()
        return [
            Command([*map(str, hook), "--hook", event, "--harness", self.harness], event, seconds=10)
            for event in events
        ]


def plugin(folder: Path, harness: str, *names: str) -> list[Copy]:
    """Those files of `integrations/HARNESS/`, and the one by which they run the hook."""
    files = [Copy(folder / name, f"integrations/{harness}/{name}") for name in names]
    return [_Runner(folder / "mempalace-hook.mjs", "integrations/mempalace-hook.mjs", harness), *files]
