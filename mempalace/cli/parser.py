"""The command line's parser, built from the registry and from `commands/`."""

import argparse
import difflib
import re
import sys
from codecs import BOM_UTF8
from collections.abc import Callable, Sequence
from itertools import takewhile
from pathlib import Path
from typing import Any, NoReturn

import shtab

from mempalace import __version__
from mempalace.discovery import modules_of
from mempalace.errors import PalaceError
from mempalace.files import decode, expanded
from mempalace.ops.registry import Operation, operations
from mempalace.records import Json

_ALIASES = {"reindex": ["repair"]}
# What the commands under each word are about.
_GROUPS = {
    "artifact": "Exact texts that events name",
    "diary": "An agent's own journal",
    "drawer": "Single memories",
    "hook": "Capture from hosts",
    "kg": "Facts and names",
    "logstream": "The event log that agents share",
    "task": "Work that agents hand to each other",
    "token": "Who may call the team server",
    "tunnels": "Links between wings",
    "wing": "A person's or a project's place",
}
_PLACEHOLDERS = {"integer": "N", "number": "N", "object": "JSON"}
# Keeps an operation's arguments apart from the options of every command, such as `palace`.
_ARGUMENT = "given_"
# Lists of folders, whose names may hold a comma.
_NEVER_SPLIT = ("root",)
_FLAG = re.compile(r"--?\w\S*")


class _Parser(argparse.ArgumentParser):
    commands: Sequence[str] = ()

    def error(self, message: str) -> NoReturn:
        if unknown := re.match(r"argument COMMAND: invalid choice: '(.*?)' \(", message):
            near = difflib.get_close_matches(unknown[1], self.commands, 1)
            advice = f"Did you mean {near[0]}?" if near else f"`{self.prog} --help` lists them."
            message = f"There is no command {unknown[1]!r}. {advice}"
        super().error(message)


def parse(typed: Sequence[str]) -> argparse.Namespace:
    """`_command` is an operation, a command's module or None, and `_parser` is its parser."""
    options, spare = build_parser(typed).parse_known_args(typed)
    for word in takewhile(lambda word: word != "--", spare):
        if _FLAG.fullmatch(word):
            options._parser.error(f"There is no flag {word}.")
    spare = [word for word in spare if word != "--"]
    # Python 3.11's argparse gives up on an optional positional argument once a flag comes before it.
    for name in getattr(options._command, "positional", ()):
        if spare and getattr(options, _ARGUMENT + name) is None:
            setattr(options, _ARGUMENT + name, spare.pop(0))
    if spare:
        options._parser.error(f"Too many words: {' '.join(spare)}. Put a text of several words in quotes.")
    return options


def arguments_in(options: argparse.Namespace) -> Json:
    """Those that were given for an operation."""
    return {
        name.removeprefix(_ARGUMENT): value
        for name, value in vars(options).items()
        if name.startswith(_ARGUMENT) and value not in (None, [])
    }


def as_path(typed: str) -> Path:
    """The `type` of a flag that names a file or a folder."""
    try:
        return expanded(typed)
    except PalaceError as error:
        raise argparse.ArgumentTypeError(str(error)) from None


def build_parser(typed: Sequence[str] | None = None) -> argparse.ArgumentParser:
    """Given the words that were typed, it fills in only the commands among them, to start sooner."""
    root = _Parser(
        prog="mempalace",
        description="Long-term memory for agent hosts. New here? Try `mempalace demo`, then `mempalace init`.",
        allow_abbrev=False,
    )
    root.add_argument("--version", action="version", version=f"mempalace {__version__}")
    shtab.add_argument_to(root, "--completion", help="Print a completion script for this shell.")
    _add_palace_options(root)
    root.set_defaults(palace=None, read_only=False, json=False, _command=None, _parser=root)
    declared: dict[str, Any] = {one.command: one for one in operations().values() if one.command}
    for module in modules_of("mempalace.cli.commands"):
        declared[module.__name__.rpartition(".")[2].replace("_", " ")] = module
    if typed and any(word.startswith("--completion") for word in typed):
        typed = None  # A completion script needs every command.
    _add_commands(root, declared, typed)
    return root


def _add_commands(parent: _Parser, declared: dict[str, Any], typed: Sequence[str] | None) -> None:
    """`declared` maps the words that are still to be read to an operation or a command's module."""
    parent.commands = sorted({words.split()[0] for words in declared})
    commands = parent.add_subparsers(title="commands", metavar="COMMAND")
    for word in parent.commands:
        inner = {w.partition(" ")[2]: one for w, one in declared.items() if w.startswith(f"{word} ")}
        own = declared.get(word)
        prose = own.description if isinstance(own, Operation) else own.__doc__ if own else None
        prose = prose or f"{_GROUPS.get(word, 'Commands')}: {', '.join(sorted(inner))}."
        parser = commands.add_parser(
            word,
            aliases=_ALIASES.get(word, []),
            help=_literal(_first_sentence(prose)),
            description=prose,
            allow_abbrev=False,
        )
        if typed is not None and {word, *_ALIASES.get(word, [])}.isdisjoint(typed):
            continue
        parser.set_defaults(_command=own, _parser=parser)
        if isinstance(own, Operation):
            _add_arguments(parser, own)
        elif own:
            own.configure(parser)
        _add_palace_options(parser.add_argument_group("palace"))
        if inner:
            _add_commands(parser, inner, typed)


def _first_sentence(prose: str) -> str:
    return prose.partition("\n")[0].partition(". ")[0].rstrip(".")


def _add_palace_options(parser: "argparse._ActionsContainer") -> None:
    # No defaults, or one given before the command would be overwritten.
    unset = argparse.SUPPRESS
    parser.add_argument("--palace", type=_folder, metavar="DIR", default=unset, help="The palace's folder.")
    parser.add_argument("--read-only", action="store_true", default=unset, help="Refuse every change.")


def _folder(text: str) -> str:
    """`--palace "$UNSET"` must not stand for the default palace."""
    if not text.strip():
        raise argparse.ArgumentTypeError("it is blank")
    return text


def _add_arguments(parser: argparse.ArgumentParser, operation: Operation) -> None:
    properties, required = operation.arguments.properties, operation.arguments.required
    for name in operation.positional:
        is_list = properties[name].get("type") == "array"
        count = ("+" if is_list else None) if name in required else ("*" if is_list else "?")
        parser.add_argument(_ARGUMENT + name, metavar=name.upper(), nargs=count, help=_help(properties[name]))
    for name, schema in properties.items():
        if name not in operation.positional:
            _add_flag(parser, name, schema, operation.flags.get(name, ""), name in required)
    parser.add_argument("--json", action="store_true", default=argparse.SUPPRESS, help="Print JSON.")


def _add_flag(parser: argparse.ArgumentParser, name: str, schema: Json, second: str, required: bool) -> None:
    flag = f"--{name.replace('_', '-')}"
    common: Json = {"dest": _ARGUMENT + name, "help": _help(schema)} | _kind(name, schema)
    if second.endswith("-file"):
        either = parser.add_mutually_exclusive_group(required=required)
        either.add_argument(flag, **common)
        reading = _exact_file_text if second == "--file" else _file_text
        either.add_argument(
            second, dest=_ARGUMENT + name, type=reading, metavar="FILE", help="The same, from a file."
        )
    else:
        parser.add_argument(*filter(None, [flag, second]), required=required, **common)


def _file_text(path: str, as_text: Callable[[bytes], str] = decode) -> str:
    """With its line ends as saved. "-" is standard input, before which a shell may put a byte order mark."""
    try:
        piped = path == "-"
        return as_text(
            sys.stdin.buffer.read().removeprefix(BOM_UTF8) if piped else as_path(path).read_bytes()
        )
    except (OSError, UnicodeDecodeError) as error:
        raise argparse.ArgumentTypeError(f"cannot read {path} as UTF-8: {error}") from None


def _exact_file_text(path: str) -> str:
    """An artifact may be a patch, which would no longer apply in another encoding."""
    return _file_text(path, bytes.decode)


def _kind(name: str, schema: Json) -> Json:
    kind = schema.get("type", "string")
    if kind == "boolean":
        action = "store_true" if schema.get("default") is False else argparse.BooleanOptionalAction
        return {"action": action, "default": None}
    if kind == "array":
        # One word at a time, or the flag would swallow the positional arguments after it.
        if name in _NEVER_SPLIT:
            return {"action": "append", "metavar": "DIR"}
        return {"action": "extend", "type": _listed, "metavar": "A,B"}
    if "enum" in schema:
        return {"choices": schema["enum"]}
    return {"metavar": _PLACEHOLDERS.get(kind, name.upper())}


def _listed(text: str) -> list[str]:
    # A blank one stays, or `--drawer-ids "$UNSET"` would count as not given.
    return [part.strip() for part in text.split(",") if part.strip()] or [text]


def _help(schema: Json) -> str:
    words, default = schema.get("description", ""), schema.get("default")
    if default:
        words += " On by default." if default is True else f" Default: {default}."
    return _literal(words.strip())


def _literal(text: str) -> str:
    return text.replace("%", "%%")
