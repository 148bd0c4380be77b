from pathlib import Path

from mempalace.hosts.base import Host, app_folder
from mempalace.hosts.parts import CLAUDE_EVENTS, Hooks, Server, skills

EVENTS = {theirs: ours for theirs, ours in CLAUDE_EVENTS.items() if theirs != "SessionEnd"}


def host() -> Host:
    folder = app_folder("Code") / "User"
    return Host(
        name="vscode",
        title="VS Code",
        folder=folder,
        parts=[
            Server(folder / "mcp.json", "servers", {"type": "stdio"}),
            Hooks(Path.home() / ".copilot" / "hooks" / "mempalace.json", EVENTS, grouped=False),
            *skills(),
        ],
        is_desktop_app=True,
        transcripts={folder / "workspaceStorage": "*/[Gg]it[Hh]ub.copilot-chat/transcripts/*.jsonl"},
    )
