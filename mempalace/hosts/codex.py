import re
from typing import Any

from mempalace import environment
from mempalace.hosts.base import Host, home_folder
from mempalace.hosts.launch import Launch
from mempalace.hosts.parts import CLAUDE_EVENTS, NAME, Hooks, Part, Server, skills
from mempalace.hosts.permissions import Permission

_START_SECONDS = 30
_GRACE = "mcp_optional_startup_grace_ms"
_OUR_GRACE = (
    f"{_GRACE} = {_START_SECONDS * 1000}  # from `mempalace init`: wait for servers that are starting"
)
# A file's opening comment, or else its schema line, stays first.
_OPENING = re.compile(r"\ufeff?(?:(?:#.*\n)+\r?\n|#:schema.*\n)?")


class Wait(Part):
    """Codex begins a turn without a server that needs over a second to start.

    It would wait for a `required` one, but then a broken installation stops Codex. With a longer grace it goes
    on as soon as each server has started or failed. The comment tells our line from one of the user's.
    """

    purpose = "wait for the server"

    def add(self, text: str, harness: str, launch: Launch) -> str:
        if _GRACE in self.settings(text):
            return text
        line = _OUR_GRACE + ("\r\n" if "\r\n" in text else "\n")
        return _OPENING.sub(lambda opening: opening[0] + line, text, count=1)

    def remove(self, text: str) -> str:
        return re.sub(rf"{re.escape(_OUR_GRACE)}(?:\r?\n|\Z)", "", text)


class Approval(Permission):
    """Codex asks about no reading tool, unless it was told to ask about every tool."""

    def add(self, text: str, harness: str, launch: Launch) -> str:
        def allow(document: Any) -> None:
            entry = document.get("mcp_servers", {}).get(NAME, {})
            if "command" in entry and entry.get("default_tools_approval_mode") == "prompt":
                entry["default_tools_approval_mode"] = "writes"

        return self.rewrite(text, allow)

    def remove(self, text: str) -> str:
        return text  # It goes with the server's table.


def host() -> Host:
    folder = home_folder("CODEX_HOME", ".codex")
    config, shell = folder / "config.toml", environment.variable("SHELL") or "/bin/sh"
    return Host(
        name="codex",
        title="Codex",
        folder=folder,
        program="codex",
        parts=[
            Server(config, "mcp_servers", {"startup_timeout_sec": _START_SECONDS}),
            Wait(config),
            Hooks(folder / "hooks.json", CLAUDE_EVENTS, timeouts={"SessionEnd": 3}, posix_shell=shell),
            *skills(),
        ],
        transcripts={folder / name: "**/rollout-*.jsonl*" for name in ("sessions", "archived_sessions")},
        reads_comments=False,
        permissions=[Approval(config)],
        next_step="Restart it. It skips a new or changed hook until you trust it in /hooks.",
    )
