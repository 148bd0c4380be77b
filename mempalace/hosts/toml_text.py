"""Editing TOML in place, with each comment staying above the table that it describes."""

import re
import tomllib
from collections.abc import Callable
from typing import Any

# tomlkit counts the comments above a table as the end of the table before. It would put a new table
# between them and their own, and delete them with ours. So during an edit they wait in their table's header.
_ABOVE_A_TABLE = re.compile(r"(?m)^((?:[ \t]*(?:#.*)?\n)+)([ \t]*\[.*\][ \t]*(?:#.*)?)$")
_WAITING = re.compile(r"(?m)^\n*(.*) #waiting-(\d+)#$")
_END = "[end-of-the-file]"


def edited(text: str, change: Callable[[Any], None], own_key: str) -> str:
    """Raises ValueError. `own_key` names the only tables that `change` may delete."""
    import tomlkit

    plain = text.replace("\r\n", "\n")
    expected = tomllib.loads(plain)
    change(expected)
    if expected == tomllib.loads(plain):
        return text
    comments: list[str] = []

    def set_aside(found: re.Match[str]) -> str:
        is_own = re.match(rf"""[^#]*\.["']?{own_key}["']?[].]""", found[2])
        if is_own or not found.start():  # What opens the file stays first.
            return found[0]
        comments.append(found[1])
        return f"{found[2]} #waiting-{len(comments) - 1}#"

    body = plain if plain.endswith("\n") or not plain else plain + "\n"
    document = tomlkit.parse(_ABOVE_A_TABLE.sub(set_aside, f"{body}{_END}\n"))
    change(document)
    written = _WAITING.sub(lambda found: comments[int(found[2])] + found[1], tomlkit.dumps(document))
    written = written.replace(f"{_END}\n", "")
    # Dotted keys and inline tables can make an edit land in another table.
    if tomllib.loads(written) != expected:
        raise ValueError("its tables are laid out in an unusual way")
    # tomlkit sets a table off with blank lines, and leaves them behind when the table goes.
    opening, _, ending = plain.partition(plain.strip("\n")) if plain.strip() else ("", "", "\n")
    written = opening + written.strip("\n") + ending if written.strip() else ""
    return written.replace("\n", "\r\n") if "\r\n" in text else written
