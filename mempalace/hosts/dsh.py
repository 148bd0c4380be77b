import json
import re
from dataclasses import dataclass
from pathlib import Path

import yaml

from mempalace.hosts.base import Host, home_folder
from mempalace.hosts.launch import Launch
from mempalace.hosts.parts import Hooks, Part, bundled, skills
from mempalace.hosts.trials import Command

# Its bridge for Claude Code's hooks has no event for compaction or the end of a session.
EVENTS = {"SessionStart": "session-start", "UserPromptSubmit": "prompt", "Stop": "stop"}
_BLOCK = re.compile(r"^# mempalace: begin\r?\n.*?^# mempalace: end\r?\n?", re.MULTILINE | re.DOTALL)


@dataclass(frozen=True)
class Patch(Part):
    """A marked block of text: the file can hold `!!js` tags, which would not survive loading and saving."""

    hooks_file: Path
    purpose = "server and hook bridge"

    def add(self, text: str, harness: str, launch: Launch) -> str:
        values = {
            "command": launch.server[0],
            "args": launch.server[1:],
            "env": launch.variables,
            "configPath": str(self.hooks_file),
        }
        block = re.sub(
            rf"\b({'|'.join(values)}): .*",
            lambda line: f"{line[1]}: {json.dumps(values[line[1]], ensure_ascii=False)}",
            _BLOCK.findall(bundled("integrations/dsh/cordis.patch.yml").read_text(encoding="utf-8"))[0],
        )
        block = block.replace("\n", "\r\n") if "\r\n" in text else block
        if _BLOCK.search(text):
            written = _BLOCK.sub(lambda _: block, text)
        else:
            self._patches(text)
            others = re.sub(r"(?m)^\[\]\s*\Z", "", text)
            written = others + ("\n" if others and not others.endswith("\n") else "") + block
        self._patches(written)
        return written

    def remove(self, text: str) -> str:
        rest = _BLOCK.sub("", text)
        # DSH refuses a file of nothing but comments.
        return rest + "[]\n" if rest != text and rest.strip() and not self._patches(rest) else rest

    def commands(self, text: str) -> list[Command]:
        try:
            servers = [yaml.safe_load(block)[0]["insert"][0]["config"] for block in _BLOCK.findall(text)]
            return [Command([one["command"], *one["args"]], variables=one["env"]) for one in servers]
        except (yaml.YAMLError, LookupError, TypeError):
            raise self.refusal("our block was changed") from None

    def _patches(self, text: str) -> list[yaml.Node]:
        """Refuses a file that is not a list of them."""
        try:
            node = yaml.compose(text, yaml.SafeLoader)
        except yaml.YAMLError as error:
            raise self.refusal(" ".join(str(error).split())) from None
        if node and not isinstance(node, yaml.SequenceNode):
            raise self.refusal("it is not a list of patches")
        return list(node.value) if node else []


def host() -> Host:
    folder = home_folder("DSH_HOME", ".dsh")
    hooks_file = folder / "mempalace-hooks.json"
    return Host(
        name="dsh",
        title="DSH",
        folder=folder,
        parts=[
            Patch(folder / "cordis.patch.yml", hooks_file),
            Hooks(hooks_file, EVENTS, windows_shell="bash"),
            *skills(),
        ],
        transcripts={folder / "sessions": "*/*/session*.jsonl*"},
    )
