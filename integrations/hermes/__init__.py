"""The mempalace MemoryProvider for Hermes Agent.

This runs in Hermes's own Python, so it imports nothing of ours and runs our programs instead.
`mempalace init` writes where they are to `commands.json`; without that file they come from the PATH.
"""

import json
import logging
import os
import subprocess
from pathlib import Path
from typing import Any

from agent.memory_provider import MemoryProvider

logger = logging.getLogger(__name__)

# Hermes gives up on a prefetch after 8 seconds.
RECALL_SECONDS = 6
OTHER_SECONDS = 60
DEFAULT_COMMANDS = {"hook": ["mempalace-hook"], "cli": ["mempalace"], "variables": {}}


def _tool(name: str, description: str, **arguments: str) -> dict[str, Any]:
    properties = {key: {"type": "string", "description": text} for key, text in arguments.items()}
    parameters = {"type": "object", "properties": properties, "required": list(arguments)[:1]}
    return {"name": f"mempalace_{name}", "description": description, "parameters": parameters}


# By the command that serves each. Its first argument is positional there, and the others are flags.
TOOLS = {
    "search": _tool(
        "search",
        "Search long-term memory. Gives dated, verbatim excerpts, or `evidence: none` if there is no record.",
        query="The question, with any names and dates in it.",
        as_of="See nothing dated after this day.",
    ),
    "day": _tool("read_day", "Read what was filed on a day.", date="Such as 2026-03-02, or `yesterday`."),
    "history": _tool("history", "How a figure or a choice changed over time.", topic="What to follow."),
}


class MempalaceProvider(MemoryProvider):
    def __init__(self) -> None:
        self._session = ""
        self._writes = False

    @property
    def name(self) -> str:
        return "mempalace"

    def is_available(self) -> bool:
        return self._run("hook", ["--help"], seconds=RECALL_SECONDS) is not None

    def initialize(self, session_id: str, **kwargs: Any) -> None:
        self._session = session_id
        # What a scheduled job or a subagent is told is not the user's conversation.
        self._writes = kwargs.get("agent_context", "primary") == "primary"

    def on_session_switch(self, new_session_id: str, **kwargs: Any) -> None:
        self._session = new_session_id

    def system_prompt_block(self) -> str:
        return self._hook("session-start", RECALL_SECONDS)

    def prefetch(self, query: str, *, session_id: str = "") -> str:
        return self._hook("prompt", RECALL_SECONDS, session_id, prompt=query)

    def sync_turn(
        self, user_content: str, assistant_content: str, *, session_id: str = "", **kwargs: Any
    ) -> None:
        self._capture("stop", session_id, prompt=user_content, last_assistant_message=assistant_content)

    def on_delegation(self, task: str, result: str, **kwargs: Any) -> None:
        self._capture("stop", prompt=task, last_assistant_message=result)

    def on_pre_compress(self, messages: list[dict[str, Any]]) -> str:
        self._capture("precompact")
        return ""

    def on_session_end(self, messages: list[dict[str, Any]]) -> None:
        self._capture("session-end")

    def get_tool_schemas(self) -> list[dict[str, Any]]:
        return list(TOOLS.values())

    def handle_tool_call(self, tool_name: str, args: dict[str, Any], **kwargs: Any) -> str:
        output = None
        for command, tool in TOOLS.items():
            if tool["name"] == tool_name and isinstance(args, dict):
                first, *others = tool["parameters"]["properties"]
                flags = [f"--{key.replace('_', '-')}={args[key]}" for key in others if args.get(key)]
                output = self._run("cli", [command, "--json", *flags, "--", str(args.get(first) or "")])
        failure = {
            "success": False,
            "error": f"{tool_name} gave no answer.",
            "hint": "Run `mempalace doctor`.",
        }
        return output or json.dumps(failure)

    def _capture(self, event: str, session_id: str = "", **message: Any) -> None:
        """Returns once the entry is in the inbox, on disk."""
        if self._writes:
            self._hook(event, OTHER_SECONDS, session_id, **message)

    def _hook(self, event: str, seconds: float, session_id: str = "", **message: Any) -> str:
        stdin = json.dumps({"session_id": session_id or self._session, **message}, default=str)
        output = self._run("hook", ["--hook", event, "--harness", "hermes"], stdin, seconds)
        try:
            return str(json.loads(output or "{}")["hookSpecificOutput"]["additionalContext"])
        except (ValueError, KeyError, TypeError):
            return ""

    def _run(
        self, program: str, arguments: list[str], stdin: str = "", seconds: float = OTHER_SECONDS
    ) -> str | None:
        try:
            written = Path(__file__).with_name("commands.json")
            commands = json.loads(written.read_bytes()) if written.exists() else DEFAULT_COMMANDS
            # Hermes's import path is not ours. Choosing this provider is the opt-in to recall on each prompt.
            variables = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}
            variables |= {**commands["variables"], "MEMPALACE_HOOKS_RECALL_ON_PROMPT": "1"}
            return subprocess.run(
                [*commands[program], *arguments],
                input=stdin,
                env=variables,
                capture_output=True,
                encoding="utf-8",
                timeout=seconds,
            ).stdout
        except Exception as error:  # Nothing may reach the host.
            logger.warning("mempalace %s failed: %s", program, error)
            return None


def register(ctx: Any) -> None:
    ctx.register_memory_provider(MempalaceProvider())
