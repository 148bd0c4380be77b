"""The record of what a turn did, which is the last paragraph of its drawer: writing it, and reading it back.

    Tool: actions
    $ pytest -q (failed)
      > KeyError: 'vat_rate'
    Changed: src/rates.py, tests/test_rates.py
    To do: [ ] Add the reduced rate

Each line has one of these openings, so that nothing a tool printed can pass for a speaker or a heading.
"""

import re
from collections.abc import Iterable

HEADING = "Tool: actions"
COMMAND, QUOTED, CHANGED, TO_DO = "$ ", "  > ", "Changed: ", "To do: "
WORDS = {f"\n{COMMAND}": "command", f"\n{CHANGED}": "files", f"\n{TO_DO}": "todo list", "(failed)": "error"}
"""What people call each kind of line, which does not say so itself."""


def speech_and_record(text: str) -> tuple[str, str]:
    """What a captured turn said, and its record if it has one."""
    speech, gap, record = text.rpartition(f"\n\n{HEADING}")
    return (speech, HEADING + record) if gap and "\n\n" not in record.rstrip() else (text, "")


def extent(text: str) -> tuple[int, int]:
    """Rises as a turn goes on. Its length might not, since the record is capped."""
    speech, record = speech_and_record(text)
    return len(speech), len(record)


def changed_files(texts: Iterable[str]) -> list[str]:
    """Over these turns, each once."""
    paths = (path for text in texts for line in _lines(text, CHANGED) for path in line.split(", "))
    return list(dict.fromkeys(paths))


def open_items(texts: Iterable[str]) -> list[str]:
    """What is left of the agent's to-do list after these turns. It is rewritten whole, or item by number."""
    items: dict[str, str] = {}
    for text in texts:
        written = [m for line in _lines(text, TO_DO) if (m := re.match(r"\[([ x])\] (#\d+)? ?(.*)", line))]
        if not all(item[2] for item in written):
            items = {}
        for box, number, words in (item.groups() for item in written):
            if box == "x":
                items.pop(number or words, None)
            elif words:
                items[number or words] = words
    return list(items.values())


def _lines(text: str, opening: str) -> list[str]:
    lines = speech_and_record(text)[1].splitlines()
    return [line.removeprefix(opening) for line in lines if line.startswith(opening)]
