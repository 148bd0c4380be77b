from mempalace.hosts.base import Host, home_folder
from mempalace.hosts.parts import CLAUDE_EVENTS, Hooks, Server, skills


def host() -> Host:
    folder = home_folder("CODEX_HOME", ".codex")
    return Host(
        name="codex",
        title="Codex",
        folder=folder,
        program="codex",
        parts=[
            Server(folder / "config.toml", "mcp_servers", {"startup_timeout_sec": 30}),
            Hooks(folder / "hooks.json", CLAUDE_EVENTS, timeouts={"SessionEnd": 3}),
            *skills(),
        ],
        transcripts={folder / name: "**/rollout-*.jsonl*" for name in ("sessions", "archived_sessions")},
        next_step="Restart it, then trust the new hooks in /hooks: it skips them until you do.",
    )
