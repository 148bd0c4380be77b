import json

from mempalace.hosts.base import Host, home_folder
from mempalace.hosts.launch import Launch
from mempalace.hosts.parts import NAME, Hooks, Server, skills
from mempalace.hosts.permissions import Permission

EVENTS = {
    "SessionStart": "session-start",
    "BeforeAgent": "prompt",
    "AfterAgent": "stop",
    "PreCompress": "precompact",
    "SessionEnd": "session-end",
}


class Policy(Permission):
    whole_file = True

    def add(self, text: str, harness: str, launch: Launch) -> str:
        # The lowest priority, so that any rule of the user's own wins.
        rule = {"mcpName": NAME, "toolName": self.tools, "decision": "allow", "priority": 0}
        return "[[rule]]\n" + "".join(f"{key} = {json.dumps(value)}\n" for key, value in rule.items())

    def remove(self, text: str) -> str:
        return ""


def host() -> Host:
    home = home_folder("GEMINI_CLI_HOME", ".")
    settings = home / ".gemini" / "settings.json"
    # An automatic PreCompress fires on every turn, compressing or not.
    hooks = Hooks(
        settings,
        EVENTS,
        timeout=10_000,
        timeout_unit=0.001,
        matchers={"PreCompress": "manual"},
        posix_shell="bash",
    )
    return Host(
        name="gemini",
        title="Gemini CLI",
        folder=settings.parent,
        program="gemini",
        parts=[Server(settings, inherits=True), hooks, *skills(home / ".agents")],
        transcripts={settings.parent / "tmp": "*/chats/session-*.json*"},
        permissions=[Policy(settings.parent / "policies" / "mempalace-reading.toml")],
    )
