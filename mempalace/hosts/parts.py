"""The things that hosts are given: the server, hooks, and files such as the skill."""

import math
import re
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from mempalace import environment
from mempalace.errors import PalaceError
from mempalace.hosts import json_text, toml_text
from mempalace.hosts.launch import Launch, Shell
from mempalace.hosts.trials import Command, in_powershell, in_shell
from mempalace.records import Json

NAME = "mempalace"
CLAUDE_EVENTS = {
    "SessionStart": "session-start",
    "UserPromptSubmit": "prompt",
    "Stop": "stop",
    "PreCompact": "precompact",
    "SessionEnd": "session-end",
}
# Ours, from any installation, or MemPalace 3.x's `mempalace hook run`.
_OUR_HOOK = re.compile(r"""(?<![\w.-])mempalace(?:[-.]hook(?:\.exe)?['"]?|(?:\.exe)?['"]? hook run)(?!\S)""")
_USERS_LIMITS = re.compile(r"--read-only|--(?:wings|tools)(?:=.*)?")


def bundled(name: str) -> Path:
    """A file that ships inside the wheel, and lies beside the package in a checkout."""
    package = Path(__file__).parents[1]
    return (package / "bundled" if (package / "bundled").is_dir() else package.parent) / name


def read(path: Path) -> str:
    try:
        return path.read_bytes().decode()
    except FileNotFoundError:
        return ""
    except (OSError, UnicodeError) as error:
        raise PalaceError(
            f"Cannot read {path}: {error}.", "It must be readable, and saved as UTF-8."
        ) from None


@dataclass(frozen=True)
class Part(ABC):
    """Both methods take a file's text and give its new text. Empty text stands for no file."""

    path: Path
    purpose: ClassVar[str]
    whole_file: ClassVar[bool] = False

    @abstractmethod
    def add(self, text: str, harness: str, launch: Launch) -> str: ...

    @abstractmethod
    def remove(self, text: str) -> str: ...

    def is_in(self, text: str) -> bool:
        return self.remove(text) != text

    def commands(self, text: str) -> list[Command]:
        """What it makes the host run, for `doctor` to try."""
        return []

    def settings(self, text: str) -> Json:
        found: Json = {}
        self.rewrite(text, found.update)
        return found

    def refusal(self, cause: object) -> PalaceError:
        return PalaceError(
            f"{self.path} was left alone, since it cannot be rewritten safely: {cause}.",
            "Correct it and run `mempalace init` again, or edit it by hand as docs/hosts.md shows.",
        )

    def section(self, parent: Any, key: str, kind: type) -> Any:
        if parent.get(key) is None:
            parent[key] = kind()
        if not isinstance(parent[key], kind):
            raise self.refusal(f'"{key}" is not {"a list" if kind is list else "a set of named settings"}')
        return parent[key]

    def rewrite(self, text: str, change: Callable[[Any], None]) -> str:
        """Let `change` alter the settings in place. The file keeps its comments, order and layout."""
        body = text.removeprefix("\ufeff")
        edit = toml_text.edited if self.path.suffix == ".toml" else json_text.edited
        try:
            written = edit(body, change, NAME)
        except (ValueError, RecursionError) as error:
            raise self.refusal(str(error).replace("<string>:", "line ")) from None
        return text if written == body else written and text.removesuffix(body) + written


@dataclass(frozen=True)
class Server(Part):
    key: str = "mcpServers"
    defaults: Json = field(default_factory=dict)
    inherits: bool = field(default=False, kw_only=True)
    """Whether the host passes all its variables on to a server."""
    variables_key: ClassVar[str] = "env"
    purpose = "server"

    def words(self, entry: Any) -> list[Any]:
        """The command line in a server's entry."""
        return [entry.get("command"), *self.section(dict(entry), "args", list)]

    def spelt(self, words: list[str]) -> Json:
        return {"command": words[0], "args": words[1:]}

    def add(self, text: str, harness: str, launch: Launch) -> str:
        def register(document: Any) -> None:
            entry = self.section(self.section(document, self.key, dict), NAME, dict)
            if _is_team_server(entry):
                return
            limits = _limits(self.words(entry)[1:])
            if launch.server[1:] and limits[:2] == ["--tools", "core"]:
                del limits[:2]
            wanted = self.spelt([*launch.server, *limits])
            for key, value in {**self.defaults, **wanted}.items():
                if key not in entry or (key in wanted and entry[key] != value):
                    entry[key] = value
            self._set_variables(entry, launch.variables)

        return self.rewrite(text, register)

    def _set_variables(self, entry: Any, variables: dict[str, str]) -> None:
        if not variables and not entry.get(self.variables_key):
            return
        present = self.section(entry, self.variables_key, dict)
        for name in ("MEMPALACE_CONFIG_DIR", "MEMPALACE_PALACE_PATH"):
            if name not in variables:
                present.pop(name, None)
            elif present.get(name) != variables[name]:
                present[name] = variables[name]

    def remove(self, text: str) -> str:
        def unregister(document: Any) -> None:
            servers = document.get(self.key)
            if isinstance(servers, dict) and NAME in servers and not _is_team_server(servers[NAME]):
                del servers[NAME]
                if not servers:
                    del document[self.key]

        return self.rewrite(text, unregister)

    def is_in(self, text: str) -> bool:
        return super().is_in(text) or _is_team_server(self._entry(text))

    def commands(self, text: str) -> list[Command]:
        entry = self._entry(text)
        if not entry.get("command") or not (words := list(map(_expanded, self.words(entry)))):
            return []
        # Codex names the variables that it is to pass on.
        variables = {
            name: value
            for name, value in environment.variables().items()
            if name in self.section(entry, "env_vars", list)
        }
        given = self.section(entry, self.variables_key, dict)
        variables |= {name: _expanded(value) for name, value in given.items()}
        return [Command(words, variables=variables, inherits=self.inherits)]

    def _entry(self, text: str) -> Any:
        return self.section(self.section(self.settings(text), self.key, dict), NAME, dict)


def _is_team_server(entry: Any) -> bool:
    """Then the user wrote the entry, and it is not ours to change or remove."""
    return isinstance(entry, dict) and bool(entry.keys() & {"url", "httpUrl"})


def _expanded(value: object) -> str:
    """Hosts fill in `${NAME}`, `${NAME:-otherwise}` and `${env:NAME}`."""
    pattern = r"\$\{(?:env:)?(\w+)(?::-([^}]*))?\}"
    return re.sub(pattern, lambda found: environment.variable(found[1]) or found[2] or "", str(value))


def _limits(arguments: list[Any]) -> list[str]:
    """The flags by which a user narrowed or widened the server, which outlast a new `init`."""
    words = [str(word) for word in arguments]
    return [
        word
        for before, word in zip(["", *words], words, strict=False)
        if _USERS_LIMITS.fullmatch(word) or before in ("--wings", "--tools")
    ]


@dataclass(frozen=True)
class Hooks(Part):
    events: dict[str, str]
    """The host's name for each event, and ours."""
    timeout: int = 10
    timeouts: dict[str, int] = field(default_factory=dict)
    """For the events that have a lower ceiling."""
    matchers: dict[str, str] = field(default_factory=dict)
    grouped: bool = True
    """Claude Code's shape, where handlers sit in groups."""
    defaults: Json = field(default_factory=dict)
    windows_shell: Shell = "powershell"
    posix_shell: str = field(default="/bin/sh", kw_only=True)
    timeout_unit: float = field(default=1, kw_only=True)
    """In seconds."""
    purpose = "hooks"

    def add(self, text: str, harness: str, launch: Launch) -> str:
        def register(document: Any) -> None:
            document.update({**self.defaults, **document})
            hooks = self.section(document, "hooks", dict)
            for theirs, ours in self.events.items():
                command = launch.hook_command(ours, harness, self.windows_shell)
                items = self.section(hooks, theirs, list)
                if len(present := _our_handlers(items)) == 1:
                    # In its place: Codex knows a trusted hook, the user's too, by its position.
                    was = f"{present[0]['command']} {present[0].pop('args', '')}"
                    present[0]["command"] = command + " --read-only" * ("--read-only" in was)
                else:
                    hooks[theirs] = [*_others(items), self._item(theirs, command)]

        return self.rewrite(text, register)

    def _item(self, event: str, command: str) -> Json:
        handler = {"type": "command", "command": command, "timeout": self.timeouts.get(event, self.timeout)}
        matcher: Json = {"matcher": self.matchers[event]} if event in self.matchers else {}
        return matcher | {"hooks": [handler]} if self.grouped else handler

    def remove(self, text: str) -> str:
        def unregister(document: Any) -> None:
            hooks = document.get("hooks")
            for event, items in list(hooks.items()) if isinstance(hooks, dict) else []:
                if isinstance(items, list) and _our_handlers(items):
                    hooks[event] = _others(items)
                    if not hooks[event]:
                        del hooks[event]
                    if not hooks:
                        del document["hooks"]
                    if document == self.defaults:
                        document.clear()

        return self.rewrite(text, unregister)

    def commands(self, text: str) -> list[Command]:
        hooks = self.section(self.settings(text), "hooks", dict)
        return [
            self._command(event, handler)
            for event in self.events
            for handler in _our_handlers(self.section(hooks, event, list))
        ]

    def _command(self, event: str, handler: Json) -> Command:
        line, timeout = str(handler["command"]), handler.get("timeout")
        if "args" in handler:
            words = [line, *map(str, self.section(handler, "args", list))]
        elif handler.get("shell") == "powershell":
            words = in_powershell(line)
        else:
            words = in_shell(line, self.windows_shell, self.posix_shell)
        is_limited = isinstance(timeout, int | float)
        return Command(
            words, event, seconds=handler["timeout"] * self.timeout_unit if is_limited else math.inf
        )


def _members(item: Any) -> list[Any]:
    return item["hooks"] if isinstance(item, dict) and isinstance(item.get("hooks"), list) else [item]


def _our_handlers(items: list[Any]) -> list[Json]:
    handlers = (handler for item in items for handler in _members(item) if isinstance(handler, dict))
    return [handler for handler in handlers if _OUR_HOOK.search(str(handler.get("command")))]


def _others(items: list[Any]) -> list[Any]:
    kept = []
    for item in items:
        ours = _our_handlers([item])
        if not ours:
            kept.append(item)
        elif rest := [handler for handler in _members(item) if handler not in ours]:
            kept.append({**item, "hooks": rest})
    return kept


@dataclass(frozen=True)
class Copy(Part):
    """A file that is all ours."""

    source: str
    purpose = "plugin"
    whole_file = True

    def add(self, text: str, harness: str, launch: Launch) -> str:
        return bundled(self.source).read_text(encoding="utf-8")

    def remove(self, text: str) -> str:
        return ""


class Skill(Copy):
    purpose = "skill"


def skills(home: Path | None = None) -> list[Part]:
    """Most hosts share `~/.agents`."""
    names = (f"skills/mempalace-{name}/SKILL.md" for name in ("recall", "tidy"))
    return [Skill((home or Path.home() / ".agents") / name, name) for name in names]
