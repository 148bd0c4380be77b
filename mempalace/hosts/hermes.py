import json
import sys
from dataclasses import dataclass

from mempalace.hosts.base import Host, home_folder
from mempalace.hosts.launch import Launch
from mempalace.hosts.parts import Copy
from mempalace.hosts.plugins import hook_commands
from mempalace.hosts.trials import Command


@dataclass(frozen=True)
class Commands(Copy):
    """Tells the provider, which runs in Hermes's own Python, where our programs are."""

    source: str = ""

    def add(self, text: str, harness: str, launch: Launch) -> str:
        return (
            json.dumps({"hook": launch.hook, "cli": launch.cli, "variables": launch.variables}, indent=2)
            + "\n"
        )

    def commands(self, text: str) -> list[Command]:
        return hook_commands(self.section(self.settings(text), "hook", list), "hermes", seconds=6)


def host() -> Host:
    default = (
        home_folder("LOCALAPPDATA", "AppData/Local") / "hermes" if sys.platform == "win32" else ".hermes"
    )
    folder = home_folder("HERMES_HOME", str(default))
    plugin = folder / "plugins" / "mempalace"
    files = [Copy(plugin / name, f"integrations/hermes/{name}") for name in ("__init__.py", "plugin.yaml")]
    return Host(
        name="hermes",
        title="Hermes",
        folder=folder,
        program="hermes",
        parts=[*files, Commands(plugin / "commands.json")],
        # Hermes has one provider at a time, so replacing the present one is the user's decision.
        next_step="Choose the provider with `hermes config set memory.provider mempalace`.",
    )
