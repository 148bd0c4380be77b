"""Write the reference pages and the stub of `Palace`: `python docs/generate.py`."""

import argparse
import json
from pathlib import Path
from typing import get_args, get_origin, get_type_hints, is_typeddict

import stub

from mempalace.cli.parser import build_parser
from mempalace.config import Section, Settings
from mempalace.ops.registry import operations

NOTICE = "<!-- Written by docs/generate.py from here on. -->"
SHARED_FLAGS = {"-h", "--palace", "--read-only", "--json"}


def table(headers, rows):
    cells = [[" ".join(str(cell).replace("|", "\\|").split()) for cell in row] for row in rows]
    lines = [f"| {' | '.join(row)} |" for row in [headers, ["---"] * len(headers), *cells]]
    return "\n".join(lines) if cells else ""


def shown(default):
    return "" if default in (None, "", [], {}) else f"`{json.dumps(default)}`"


def shape(hint):
    """The keys of a type, at every depth. A plain value has none."""
    if is_typeddict(hint):
        keys = []
        for key, value in get_type_hints(hint).items():
            name = f"{key}?" if key in hint.__optional_keys__ else key
            keys.append(f"{name}: {inner}" if (inner := shape(value)) else name)
        return f"{{{', '.join(keys)}}}"
    inner = " or ".join(filter(None, map(shape, get_args(hint))))
    if get_origin(hint) is dict:
        return f"{{…: {inner}}}" if inner else "{…}"
    return f"[{inner}]" if get_origin(hint) is list else inner


def result(operation):
    return f"`{shape(get_type_hints(operation.function)['return'])}`"


def tools():
    for tool in (one for one in operations().values() if one.tool):
        traits = ["writes" if tool.writes else "reads", tool.core and "core", tool.local and "local only"]
        traits.append(tool.command and f"`mempalace {tool.command}`")
        yield f"## mempalace_{tool.name}\n\n{' · '.join(filter(None, traits))}\n\n{tool.description}"
        rows = [
            (
                f"`{name}`",
                " or ".join(map(str, schema.get("enum", [schema["type"]]))),
                "required" if name in tool.arguments.required else shown(schema.get("default")),
                schema.get("description", ""),
            )
            for name, schema in tool.arguments.properties.items()
        ]
        yield table(["Argument", "Type", "Default", "Meaning"], rows)
        if tool.ignored:
            yield f"Accepted and ignored: {', '.join(f'`{name}`' for name in tool.ignored)}."
        yield f"Returns {result(tool)}"


def methods():
    for one in (one for one in operations().values() if not one.tool):
        yield f"`{one.name}`", f"`{one.command}`" if one.command else "", result(one)


def as_typed(action):
    value = "|".join(action.choices or ()) or action.metavar or action.dest.upper()
    if not action.option_strings:
        return {"?": f"[{value}]", "*": f"[{value} ...]", "+": f"{value} ..."}.get(action.nargs, value)
    flags = ", ".join(action.option_strings)
    return flags if action.nargs == 0 else f"{flags} {value}"


def meaning(action):
    required = " Required." if action.required and action.option_strings else ""
    return (action.help or "").replace("%%", "%") + required


def commands(parser):
    actions = [action for action in parser._actions if action.help != argparse.SUPPRESS]
    own = [one for one in actions if not isinstance(one, argparse._SubParsersAction)]
    if parser.get_default("_command"):
        positional = [one for one in own if not one.option_strings]
        yield f"## {' '.join([parser.prog, *map(as_typed, positional)])}"
        yield parser.description
        rows = [
            (f"`{as_typed(one)}`", meaning(one)) for one in own if SHARED_FLAGS.isdisjoint(one.option_strings)
        ]
        yield table(["Argument", "Meaning"], rows)
    for group in (one for one in actions if one not in own):
        for inner in dict.fromkeys(group.choices.values()):
            yield from commands(inner)


def settings(model=Settings, prefix=""):
    for name, field in model.model_fields.items():
        if isinstance(field.annotation, type) and issubclass(field.annotation, Section):
            yield from settings(field.annotation, f"{name}.")
        else:
            yield f"`{prefix}{name}`", shown(field.default), field.description


def pages():
    """Each page's text. What stands above the notice is written by hand, and kept."""
    generated = {
        "tools.md": tools(),
        "commands.md": commands(build_parser()),
        "python.md": [table(["Method", "Command", "Returns"], methods())],
        "configuration.md": [table(["Setting", "Default", "Meaning"], settings())],
    }
    for name, blocks in generated.items():
        path = Path(__file__).with_name(name)
        opening = path.read_text(encoding="utf-8").partition(NOTICE)[0].strip()
        yield path, "\n\n".join(block.strip() for block in [opening, NOTICE, *blocks] if block) + "\n"


def files():
    yield from pages()
    yield Path(__file__).parents[1] / "mempalace/api.pyi", stub.text()


if __name__ == "__main__":
    for path, text in files():
        path.write_text(text, encoding="utf-8", newline="\n")
