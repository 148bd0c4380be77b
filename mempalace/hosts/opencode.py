from contextlib import suppress
from pathlib import Path
from typing import Any

from mempalace import environment
from mempalace.hosts.base import Host, home_folder
from mempalace.hosts.parts import NAME, Server, skills
from mempalace.hosts.plugins import plugin
from mempalace.records import Json


class LocalServer(Server):
    """Its command and arguments are one list."""

    variables_key = "environment"

    def words(self, entry: Any) -> list[Any]:
        return list(entry["command"]) if isinstance(entry.get("command"), list) else []

    def spelt(self, words: list[str]) -> Json:
        return {"command": words}


def host() -> Host:
    # The same on every system.
    folder = home_folder("XDG_CONFIG_HOME", ".config") / "opencode"
    data = home_folder("XDG_DATA_HOME", ".local/share") / "opencode"
    chosen = data / (environment.variable("OPENCODE_DB") or "opencode*.db")
    return Host(
        name="opencode",
        title="OpenCode",
        folder=folder,
        program="opencode",
        parts=[
            LocalServer(_settings(folder), "mcp", {"type": "local"}, inherits=True),
            *plugin(folder / "plugins", "opencode", "mempalace.js"),
            *skills(),
        ],
        transcripts={chosen.parent: chosen.name},
    )


def _settings(folder: Path) -> Path:
    """It merges all three, and the first has the last word. One that has our server keeps it."""
    present = [folder / name for name in ("opencode.jsonc", "opencode.json", "config.json")]
    present = list(filter(Path.is_file, present))
    for path in present:
        with suppress(OSError):
            if NAME.encode() in path.read_bytes():
                return path
    return present[0] if present else folder / "opencode.json"
