from pathlib import Path

from mempalace.hosts.base import Host, home_folder
from mempalace.hosts.parts import CLAUDE_EVENTS, Hooks, Server, skills


class Copilot(Host):
    def is_installed(self) -> bool:
        return super().is_installed() or self.parts[0].path.is_file()


def host() -> Host:
    folder = home_folder("COPILOT_HOME", ".copilot")
    return Copilot(
        name="copilot",
        title="Copilot CLI",
        # The folder above is no sign of it, since VS Code's hooks are there too.
        folder=folder / "session-state",
        program="copilot",
        parts=[
            Server(folder / "mcp-config.json", defaults={"type": "stdio", "tools": ["*"]}, inherits=True),
            # Not in `hooks/`, where VS Code would run them as well.
            Hooks(folder / "settings.json", CLAUDE_EVENTS, grouped=False, posix_shell="bash"),
            # Once it is moved, it reads no skills but its own.
            *skills(None if folder == Path.home() / ".copilot" else folder),
        ],
        transcripts={folder / "session-state": "*/events.jsonl"},
    )
