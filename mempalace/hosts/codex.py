from collections.abc import Callable
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from mempalace.hosts.base import Host, home_folder
from mempalace.hosts.parts import CLAUDE_EVENTS, Hooks, Server, skills


class TomlServer(Server):
    def rewrite(self, text: str, change: Callable[[Any], None]) -> str:
        body = text.removeprefix("\ufeff")
        try:
            document = tomlkit.parse(body.replace("\r\n", "\n"))
            before = document.unwrap()
            change(document)
            written = tomlkit.dumps(document)
            after = tomlkit.parse(written).unwrap()
        except (TOMLKitError, ValueError) as error:
            raise self.refusal(error) from None
        if after == before:
            return text
        # Dotted keys and inline tables can make an edit land in another table.
        expected = before
        change(expected)
        if after != expected:
            raise self.refusal(f"its {self.key} are laid out in an unusual way")
        written = written.rstrip("\n") + "\n" if written.strip() else ""
        return text.removesuffix(body) + (written.replace("\n", "\r\n") if "\r\n" in body else written)


def host() -> Host:
    folder = home_folder("CODEX_HOME", ".codex")
    return Host(
        name="codex",
        title="Codex",
        folder=folder,
        program="codex",
        parts=[
            TomlServer(folder / "config.toml", "mcp_servers", {"startup_timeout_sec": 30}),
            Hooks(folder / "hooks.json", CLAUDE_EVENTS, timeouts={"SessionEnd": 3}),
            *skills(),
        ],
        transcripts={folder / name: "**/rollout-*.jsonl*" for name in ("sessions", "archived_sessions")},
        next_step="Restart it, then trust the new hooks in /hooks: it skips them until you do.",
    )
