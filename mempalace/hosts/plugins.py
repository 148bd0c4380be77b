"""For hosts whose hooks are run by a plugin of ours."""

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
        return hook_commands(hook, self.harness, seconds=10)


def hook_commands(hook: list[object], harness: str, *, seconds: float) -> list[Command]:
    """What a plugin runs, if it has been told where the hook is."""
    return [
        Command([*map(str, hook), "--hook", event, "--harness", harness], event, seconds=seconds)
        for event in ("session-start", "prompt", "stop")
        if hook
    ]


def plugin(folder: Path, harness: str, *names: str) -> list[Copy]:
    """Those JavaScript files of `integrations/HARNESS/`, and the one by which they run the hook."""
    files = [Copy(folder / name, f"integrations/{harness}/{name}") for name in names]
    return [_Runner(folder / "mempalace-hook.mjs", "integrations/mempalace-hook.mjs", harness), *files]
