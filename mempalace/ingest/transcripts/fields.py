"""Reading JSON whose shape a host may change at any time."""

from typing import Any

from mempalace.records import Json


def dig(value: object, *keys: str) -> Any:
    """`value[key][key]...`, or None where the data has another shape."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def string(value: object, *keys: str) -> str:
    found = dig(value, *keys)
    return found if isinstance(found, str) else ""


def objects(value: object, *keys: str) -> list[Json]:
    found = dig(value, *keys)
    return [item for item in found if isinstance(item, dict)] if isinstance(found, list) else []
