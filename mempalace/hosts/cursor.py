from pathlib import Path

from mempalace.hosts.base import Host
from mempalace.hosts.parts import Hooks, Server, skills
from mempalace.hosts.permissions import Allowlist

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
        permissions=[
            # A new list in this file would override the one that the user keeps in the app.
            Allowlist(folder / "permissions.json", ("mcpAllowlist",), "mempalace:{}", may_create=False),
            Allowlist(
                folder / "cli-config.json", ("permissions", "allow"), "Mcp(mempalace:{})", may_create=False
            ),
        ],
        is_desktop_app=True,
    )
