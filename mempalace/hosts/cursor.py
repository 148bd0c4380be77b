from pathlib import Path

from mempalace.hosts.base import Host
from mempalace.hosts.parts import Hooks, Server, skills

# Its prompt hook cannot add context, so there is no recall on each prompt.
EVENTS = {
    "sessionStart": "session-start",
    "stop": "stop",
    "preCompact": "precompact",
    "sessionEnd": "session-end",
}


def host() -> Host:
    folder = Path.home() / ".cursor"
    return Host(
        name="cursor",
        title="Cursor",
        folder=folder,
        parts=[
            Server(folder / "mcp.json"),
            Hooks(folder / "hooks.json", EVENTS, grouped=False, defaults={"version": 1}),
            *skills(),
        ],
        transcripts={folder / "projects": "*/agent-transcripts/**/*.jsonl"},
    )
