"""The text of `mempalace/api.pyi`, which shows editors and type checkers the methods that `Palace` makes."""

import ast
import inspect
import textwrap
from types import NoneType, UnionType
from typing import Annotated, Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

from mempalace import Palace
from mempalace.ops.registry import operations

OPENING = """\
# Written by docs/generate.py from the operations.
# fmt: off
# ruff: noqa: E501

import datetime as dt
from collections.abc import Iterable, Mapping, Sequence, Set
from os import PathLike
from pathlib import Path
from typing import Any, Literal, Self, TypeAlias

{imports}

_Text: TypeAlias = str | PathLike[str] | dt.date

class Palace:"""
WRITTEN_BY_HAND = ("__init__", "close", "__enter__", "__exit__")


def text():
    results = {name: get_type_hints(one.function)["return"] for name, one in operations().items()}
    modules = sorted({record_of(result).__module__ for result in results.values()} - {"builtins"})
    methods = [method(operations()[name], result) for name, result in results.items()]
    body = "\n\n".join([docstring(Palace), "\n".join(map(own_method, WRITTEN_BY_HAND)), *methods])
    opening = OPENING.format(imports="\n".join(f"import {module}" for module in modules))
    return f"{opening}\n{indented(body)}\n"


def own_method(name):
    [written] = ast.parse(textwrap.dedent(inspect.getsource(getattr(Palace, name)))).body
    return f"def {name}({ast.unparse(written.args)}) -> {ast.unparse(written.returns)}: ..."


def method(operation, result):
    named = {one.name: parameter(one) for one in operation.arguments.parameters}
    leading = [named.pop(name) for name in operation.positional]
    parameters = ["self", *leading, *(["*", *named.values()] if named else [])]
    listed = indented("".join(f"{one},\n" for one in parameters))
    return (
        f"def {operation.name}(\n{listed}) -> {returned(result)}:\n{indented(docstring(operation.function))}"
    )


def parameter(declared):
    written = f"{declared.name}: {accepted(declared.annotation)}"
    # None counts as absent, whatever the default is.
    return written if declared.default is declared.empty else f"{written} | None = {declared.default!r}"


def accepted(hint):
    """All that `ops/arguments.py` reads as this type."""
    origin, parts = get_origin(hint), get_args(hint)
    if origin is Annotated:
        return accepted(parts[0])
    if origin in (Union, UnionType):
        return " | ".join(accepted(part) for part in parts if part is not NoneType)
    if origin is Literal:
        return f"Literal[{', '.join(map(repr, parts))}]"
    if origin is list:
        item = accepted(parts[0])
        return f"Sequence[{item}] | Set[{item}] | {item}" if item == "_Text" else f"Sequence[{item}]"
    if origin is dict or is_typeddict(hint):
        return "Mapping[str, Any]"
    return "_Text" if hint is str else hint.__name__


def record_of(result):
    return get_args(result)[0] if get_origin(result) is list else result


def returned(result):
    record = record_of(result)
    name = "dict[str, Any]" if get_origin(record) is dict else f"{record.__module__}.{record.__name__}"
    return name if record is result else f"list[{name}]"


def docstring(documented):
    prose = inspect.getdoc(documented).replace("\\", "\\\\")
    return f'"""{prose}\n"""' if "\n" in prose or prose.endswith('"') else f'"""{prose}"""'


def indented(lines):
    return textwrap.indent(lines, "    ")
