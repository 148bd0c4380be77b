from mempalace.hosts.base import Host, home_folder
from mempalace.hosts.parts import CLAUDE_EVENTS, Hooks, Server, skills
from mempalace.hosts.permissions import Allowlist


def host() -> Host:
    folder = home_folder("CLAUDE_CONFIG_DIR", ".claude")
    # `.claude.json` lies beside the default folder, but inside one that the variable names.
    state = home_folder("CLAUDE_CONFIG_DIR", ".") / ".claude.json"
    return Host(
        name="claude-code",
        title="Claude Code",
        folder=folder,
        program="claude",
        parts=[
            Server(state, defaults={"type": "stdio"}, inherits=True),
            Hooks(folder / "settings.json", CLAUDE_EVENTS, windows_shell="bash"),
            *skills(folder),
        ],
        transcripts={folder / "projects": "*/*.jsonl"},
        reads_comments=False,
        permissions=[Allowlist(folder / "settings.json", ("permissions", "allow"), "mcp__mempalace__{}")],
    )
