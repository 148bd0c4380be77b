from collections.abc import Callable
from pathlib import Path
from typing import Any

from mempalace.hosts.base import Host, home_folder
from mempalace.hosts.launch import Launch
from mempalace.hosts.parts import NAME, Part, Server, skills
from mempalace.hosts.plugins import plugin


class NestedServer(Server):
    """Its servers are a level down, under `mcp`."""

    def rewrite(self, text: str, change: Callable[[Any], None]) -> str:
        def change_inside(document: Any) -> None:
            was_empty = document.get("mcp") == {}
            change(self.section(document, "mcp", dict))
            if not (document["mcp"] or was_empty):
                del document["mcp"]

        return super().rewrite(text, change_inside)


class PluginEntry(Part):
    """Without this, OpenClaw runs none of a plugin's hooks on turns. What the user has switched off stays off."""

    purpose = "the plugin's access to conversations"

    def add(self, text: str, harness: str, launch: Launch) -> str:
        def enable(entry: Any) -> None:
            for key in ("plugins", "entries", NAME):
                entry = self.section(entry, key, dict)
            entry.setdefault("enabled", True)
            self.section(entry, "hooks", dict).setdefault("allowConversationAccess", True)

        return self.rewrite(text, enable)

    def remove(self, text: str) -> str:
        def withdraw(document: Any) -> None:
            plugins = document.get("plugins")
            entries = plugins.get("entries") if isinstance(plugins, dict) else None
            if isinstance(entries, dict) and NAME in entries:
                del entries[NAME]
                if not entries:
                    del plugins["entries"]
                if not plugins:
                    del document["plugins"]

        return self.rewrite(text, withdraw)


def host() -> Host:
    folder = home_folder("OPENCLAW_STATE_DIR", str(home_folder("OPENCLAW_HOME", ".") / ".openclaw"))
    settings = home_folder("OPENCLAW_CONFIG_PATH", str(folder / "openclaw.json"))
    transcripts = {folder: "agents/*/agent/openclaw-agent.sqlite"}
    # Older releases kept files, and renamed one when its session was reset.
    for agent in sorted(folder.glob("agents/*")):
        transcripts |= {agent: "sessions/*[0-9a-f].jsonl", agent / "sessions": "*.jsonl.reset.*"}
    return Host(
        name="openclaw",
        title="OpenClaw",
        folder=folder,
        program="openclaw",
        parts=[
            # Unless this is set, it waits only 1.5 seconds for the list of tools.
            NestedServer(settings, "servers", {"requestTimeoutMs": 60_000}),
            PluginEntry(settings),
            *plugin(
                folder / "extensions" / NAME, "openclaw", "index.js", "package.json", "openclaw.plugin.json"
            ),
            # Once it is moved, it reads no skills but its own.
            *skills(None if folder == Path.home() / ".openclaw" else folder),
        ],
        transcripts=transcripts,
        next_step=(
            "Restart its gateway. If you keep a `plugins.allow` list, add mempalace to it. "
            "If others can message it, read docs/hosts.md on who gets the tools."
        ),
    )
