"""Printing to a terminal, where stored text must stay text."""

import io
import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, TextIO

from rich.console import Console
from rich.markup import escape
from rich.table import Table

from mempalace.cli.views import view_of
from mempalace.context import Context

# Escape sequences and direction overrides could redraw the screen or disguise what it shows.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
# Wide enough that a table's row stays one line, for grep.
_PIPED_WIDTH = 1000


def console(*, stderr: bool = False) -> Console:
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False)


def is_attended() -> bool:
    """Whether a person is typing. An agent's shell has pipes for these."""
    return all(stream and _is_terminal(stream) for stream in (sys.stdin, sys.stderr))


def _is_terminal(stream: TextIO) -> bool:
    if sys.platform == "win32" and isinstance(stream, io.TextIOWrapper) and stream.isatty():
        # `isatty` holds for NUL too, but only a console has a mode.
        import ctypes
        import msvcrt

        handle = ctypes.c_void_p(msvcrt.get_osfhandle(stream.fileno()))
        return bool(ctypes.windll.kernel32.GetConsoleMode(handle, ctypes.byref(ctypes.c_ulong())))
    return stream.isatty()


def harmless(value: Any) -> Any:
    """The same JSON, without control characters."""
    if isinstance(value, str):
        return _CONTROL.sub("\ufffd", value.replace("\r\n", "\n"))
    if isinstance(value, dict):
        return {harmless(key): harmless(item) for key, item in value.items()}
    return [harmless(item) for item in value] if isinstance(value, list | tuple) else value


def show(operation: str, result: Any, *, as_json: bool = False) -> None:
    if as_json:
        print(json.dumps(result, indent=2))
        return
    out = console()
    if not out.is_terminal:
        out.width = _PIPED_WIDTH
    for line in view_of(operation)(harmless(result)):
        # Tabs and wrapping are left to the terminal, so that piped text stays as it was.
        if isinstance(line, str):
            print(line)
        else:
            out.print(line, soft_wrap=not isinstance(line, Table))


def warn(message: object) -> None:
    console(stderr=True).print(harmless(str(message)), style="yellow", soft_wrap=True)


@contextmanager
def progress_bar(ctx: Context) -> Iterator[Context]:
    errors = console(stderr=True)
    if not errors.is_terminal:
        yield ctx
        return
    from rich.progress import Progress

    bar = Progress(console=errors, transient=True, redirect_stdout=False)
    task = bar.add_task("")

    def advance(done: int, total: int, words: str) -> None:
        bar.update(task, completed=done, total=total or None, description=escape(harmless(words)))
        bar.start()

    try:
        yield replace(ctx, progress=advance)
    finally:
        bar.stop()
