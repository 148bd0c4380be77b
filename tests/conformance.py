"""Holding a result against its declared type. Pydantic cannot read `typing.TypedDict` on Python 3.11."""

from functools import cache
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

hints = cache(get_type_hints)


def faults(value, hint, where):
    """Each way in which the value is not of that type."""
    origin, parts = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        if all(any(faults(value, part, where)) for part in parts):
            yield f"{where} is {value!r:.200}, not {hint}"
    elif not is_kind_of(value, hint):
        yield f"{where} is {value!r:.200}, not {hint}"
    elif is_typeddict(hint):
        yield from (f"{where} lacks {key}" for key in hint.__required_keys__ - value.keys())
        for key, item in value.items():
            if key in hints(hint):
                yield from faults(item, hints(hint)[key], f"{where}.{key}")
            else:
                yield f"{where}.{key} is not declared"
    elif origin is list:
        for item in value:
            yield from faults(item, parts[0], f"{where}[]")
    elif origin is dict:
        for key, item in value.items():
            yield from faults(key, parts[0], f"a key of {where}")
            yield from faults(item, parts[1], f"{where}.{key}")


def is_kind_of(value, hint):
    if get_origin(hint) is Literal:
        return value in get_args(hint)
    if hint in (int, float):
        return isinstance(value, int | hint) and not isinstance(value, bool)
    return hint is Any or isinstance(value, dict if is_typeddict(hint) else get_origin(hint) or hint)
