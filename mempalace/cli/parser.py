"""The command line's parser, built from the registry and from `commands/`."""

import argparse
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import shtab

from mempalace import __version__
from mempalace.discovery import modules_of
from mempalace.ops.registry import Operation, operations
from mempalace.records import Json

_ALIASES = {"reindex": ["repair"]}
_PLACEHOLDERS = {"integer": "N", "number": "N", "object": "JSON"}


def build_parser(typed: Sequence[str] | None = None) -> argparse.ArgumentParser:
    """Given the words that were typed, it fills in only the commands among them, to start sooner."""
    root = argparse.ArgumentParser(
        prog="mempalace",
        description="Long-term memory for agent hosts. New here? Try `mempalace demo`, then `mempalace init`.",
        allow_abbrev=False,
    )
    root.add_argument("--version", action="version", version=f"mempalace {__version__}")
    shtab.add_argument_to(root, "--completion", help="print a completion script for this shell")
    _add_palace_options(root)
    root.set_defaults(palace=None, read_only=False, json=False)
    declared: dict[str, Any] = {one.command: one for one in operations().values() if one.command}
    for module in modules_of("mempalace.cli.commands"):
        declared[module.__name__.rpartition(".")[2].replace("_", " ")] = module
    _add_commands(
        root, declared, None if any(word.startswith("--completion") for word in typed or ()) else typed
    )
    return root


def _add_commands(
    parent: argparse.ArgumentParser, declared: dict[str, Any], typed: Sequence[str] | None
) -> None:
    """`declared` maps the words that are still to be read to an operation or a command's module."""
    parent.set_defaults(_parser=parent)
    commands = parent.add_subparsers(title="commands", metavar="COMMAND")
    for word in sorted({words.split()[0] for words in declared}):
        inner = {w.partition(" ")[2]: one for w, one in declared.items() if w.startswith(f"{word} ")}
        own = declared.get(word)
        prose = own.description if isinstance(own, Operation) else own.__doc__ if own else None
        summary = (
            prose.partition("\n")[0].partition(". ")[0].rstrip(".") if prose else ", ".join(sorted(inner))
        )
        parser = commands.add_parser(
            word,
            aliases=_ALIASES.get(word, []),
            help=_literal(summary),
            description=prose,
            allow_abbrev=False,
        )
        if typed is not None and {word, *_ALIASES.get(word, [])}.isdisjoint(typed):
            continue
        parser.set_defaults(_command=own)
        if isinstance(own, Operation):
            _add_arguments(parser, own)
        elif own:
            own.configure(parser)
        _add_palace_options(parser.add_argument_group("palace"))
        if inner:
            _add_commands(parser, inner, typed)


def _add_palace_options(parser: "argparse._ActionsContainer") -> None:
    # No defaults, or one given before the command would be overwritten.
    unset = argparse.SUPPRESS
    parser.add_argument("--palace", metavar="DIR", default=unset, help="the palace's folder")
    parser.add_argument("--read-only", action="store_true", default=unset, help="refuse every change")


def _add_arguments(parser: argparse.ArgumentParser, operation: Operation) -> None:
    properties, required = operation.arguments.properties, operation.arguments.required
    for name in operation.positional:
        is_list = properties[name].get("type") == "array"
        count = ("+" if is_list else None) if name in required else ("*" if is_list else "?")
        parser.add_argument(f"the_{name}", metavar=name.upper(), nargs=count, help=_help(properties[name]))
    for name, schema in properties.items():
        if name not in operation.positional:
            _add_flag(parser, name, schema, operation.flags.get(name, ""), name in required)
    parser.add_argument("--json", action="store_true", default=argparse.SUPPRESS, help="print JSON")


def _add_flag(parser: argparse.ArgumentParser, name: str, schema: Json, second: str, required: bool) -> None:
    flag = f"--{name.replace('_', '-')}"
    common: Json = {"dest": f"the_{name}", "help": _help(schema), **_kind(name, schema)}
    if second.endswith("-file"):
        either = parser.add_mutually_exclusive_group(required=required)
        either.add_argument(flag, **common)
        either.add_argument(
            second, dest=f"the_{name}", type=_file_text, metavar="FILE", help="The same, from a file."
        )
    else:
        parser.add_argument(*filter(None, [flag, second]), required=required, **common)


def _file_text(path: str) -> str:
    """Exactly as saved, since a patch needs its line ends. "-" is left for standard input."""
    try:
        return path if path == "-" else Path(path).expanduser().read_bytes().decode()
    except (OSError, UnicodeDecodeError) as error:
        raise argparse.ArgumentTypeError(f"cannot read {path} as UTF-8: {error}") from None


def _kind(name: str, schema: Json) -> Json:
    kind = schema.get("type", "string")
    if kind == "boolean":
        action = "store_true" if schema.get("default") is False else argparse.BooleanOptionalAction
        return {"action": action, "default": None}
    if kind == "array":
        return {"action": "extend", "nargs": "+", "metavar": name.upper()}
    if "enum" in schema:
        return {"choices": schema["enum"]}
    return {"metavar": _PLACEHOLDERS.get(kind, name.upper())}


def _help(schema: Json) -> str:
    default = f" Default: {schema['default']}." if schema.get("default") else ""
    return _literal(f"{schema.get('description', '')}{default}".strip())


def _literal(text: str) -> str:
    return text.replace("%", "%%")
