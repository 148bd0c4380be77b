"""An operation's arguments, from its signature: their schema, and the reading of what a caller sent."""

import datetime as dt
import difflib
import inspect
import json
import os
import re
from collections.abc import Callable, Mapping, Sequence, Set
from functools import cached_property
from typing import Annotated, Any

from pydantic import AfterValidator, ConfigDict, Field, ValidationError, create_model

from mempalace.errors import UsageError
from mempalace.ops.glossary import GLOSSARY
from mempalace.records import Json, well_formed

# Some hosts add this to every call.
_ALWAYS_IGNORED = "wait_for_previous"
_DOCUMENTED = re.compile(r"^    (\w+): (.+(?:\n        .+)*)", re.MULTILINE)
_PORTABLE_KEYWORDS = ("type", "enum", "default", "items", "properties", "required", "description")


def clamped(low: int, high: int) -> AfterValidator:
    """Out-of-range counts are brought into range, as MemPalace 3.x does."""
    return AfterValidator(lambda count: min(max(count, low), high))


Limit = Annotated[int, clamped(1, 100)]
Offset = Annotated[int, clamped(0, 2**31)]
Budget = Annotated[int, Field(ge=1, le=10_000_000)]
Query = Annotated[str, Field(max_length=10_000)]
Ids = Annotated[list[str], Field(min_length=1, max_length=500)]


class Arguments:
    def __init__(self, function: Callable[..., Any], ignored: Mapping[str, str]) -> None:
        self.parameters = list(inspect.signature(function, eval_str=True).parameters.values())[1:]
        self._ignored = ignored
        section = inspect.cleandoc(function.__doc__ or "").partition("\nArgs:\n")[2]
        self._documented = {name: " ".join(text.split()) for name, text in _DOCUMENTED.findall(section)}
        self._help = GLOSSARY | self._documented

    @cached_property
    def _model(self) -> Any:
        # Prefixed, since an argument may be called `json` or `schema`, like a method of every model.
        fields: dict[str, Any] = {
            f"the_{p.name}": (p.annotation, Field(... if p.default is p.empty else p.default, alias=p.name))
            for p in self.parameters
        }
        config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)
        return create_model("Arguments", __config__=config, **fields)

    @cached_property
    def properties(self) -> dict[str, Json]:
        """Each argument's schema, flat and with one type, which is all that every host understands."""
        declared = self._model.model_json_schema()["properties"]
        return {
            name: _flat(schema) | ({"description": self._help[name]} if name in self._help else {})
            for name, schema in declared.items()
        }

    @property
    def required(self) -> list[str]:
        return [p.name for p in self.parameters if p.default is p.empty]

    def schema(self, *, terse: bool) -> Json:
        """The core tools are terse, since hosts send every schema with every prompt."""
        properties = {name: dict(schema) for name, schema in self.properties.items()}
        if terse:
            for name in properties.keys() - self._documented:
                properties[name].pop("description", None)
        else:
            properties |= {
                name: {"type": kind, "description": "Ignored."} for name, kind in self._ignored.items()
            }
        schema: Json = {"type": "object", "properties": properties}
        return schema | ({"required": self.required} if self.required else {})

    def read(self, given: Mapping[str, Any]) -> Json:
        names = [p.name for p in self.parameters]
        for name in given.keys() - {*names, *self._ignored, _ALWAYS_IGNORED}:
            near = difflib.get_close_matches(name, names, 1)
            hint = f"Did you mean {near[0]}?" if near else f"The arguments are: {', '.join(names) or 'none'}."
            raise UsageError(f"Unknown argument {name[:60]!r}.", hint)
        present = {name: self._plain(name, given[name]) for name in names if not _is_blank(given.get(name))}
        try:
            checked = self._model.model_validate(present)
        except ValidationError as error:
            first = error.errors()[0]
            name = str(first["loc"][0])
            problem = "is missing or blank" if first["type"] == "missing" else f"is wrong: {first['msg']}"
            raise UsageError(f"The argument {name} {problem}.", self._help.get(name, "Correct it.")) from None
        return {name: getattr(checked, f"the_{name}") for name in names}

    def _plain(self, name: str, value: Any) -> Any:
        kind = self.properties[name].get("type")
        if kind in ("array", "object") and isinstance(value, str):
            value = _unquoted(value)
        if name == "tags" and isinstance(value, str):
            value = value.split(",")
        return as_json({name: _listed(value) if kind == "array" else value})[name]


def as_json(given: Mapping[str, Any]) -> Json:
    """Arguments as they would arrive over the wire."""
    plain = {}
    for name, value in given.items():
        try:
            plain[name] = _as_json(value)
        except RecursionError:
            raise UsageError(f"The argument {name} is nested too deeply.", "Flatten it.") from None
    return plain


def _unquoted(text: str) -> Any:
    """Models sometimes send JSON as a string."""
    try:
        parsed = json.loads(text)
    except ValueError:
        return text
    except RecursionError:
        raise UsageError("An argument is nested too deeply.", "Flatten it.") from None
    return parsed if isinstance(parsed, list | dict) else text


def _is_many(value: object) -> bool:
    return isinstance(value, Sequence | Set) and not isinstance(value, str | bytes | bytearray)


def _listed(value: Any) -> Any:
    return value if _is_many(value) else [value]


def _as_json(value: Any) -> Any:
    """At every depth: text that SQLite can hold, and Python's paths and dates as text."""
    if isinstance(value, str | os.PathLike | dt.date):
        return well_formed(str(value))
    if isinstance(value, Mapping):
        return {_as_json(key): _as_json(item) for key, item in value.items()}
    return [_as_json(item) for item in value] if _is_many(value) else value


def _is_blank(value: object) -> bool:
    return value is None or (isinstance(value, str) and not value.strip())


def _flat(schema: Json) -> Json:
    for option in schema.get("anyOf", []):
        if option.get("type") != "null":
            schema = schema | option
    flat = {key: schema[key] for key in _PORTABLE_KEYWORDS if schema.get(key) is not None}
    if flat.get("type") == "array":
        flat["items"] = _flat(flat.get("items") or {"type": "string"})
    if flat.get("type") == "object":
        flat |= {"properties": flat.get("properties", {}), "additionalProperties": True}
    return flat
