from mempalace.hosts.base import Host, home_folder
from mempalace.hosts.parts import Hooks, Server, skills

EVENTS = {
    "SessionStart": "session-start",
    "BeforeAgent": "prompt",
    "AfterAgent": "stop",
    "PreCompress": "precompact",
    "SessionEnd": "session-end",
}


def host() -> Host:
    home = home_folder("GEMINI_CLI_HOME", ".")
    settings = home / ".gemini" / "settings.json"
    # Timeouts are in milliseconds. An automatic PreCompress fires on every turn, compressing or not.
    hooks = Hooks(settings, EVENTS, timeout=10_000, matchers={"PreCompress": "manual"})
    return Host(
        name="gemini",
        title="Gemini CLI",
        folder=settings.parent,
        program="gemini",
        parts=[Server(settings), hooks, *skills(home / ".agents")],
        transcripts={settings.parent / "tmp": "*/chats/session-*.json*"},
    )
