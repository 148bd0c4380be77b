"""`mempalace`: exits 0, 1 on failure, 2 on wrong usage."""

import argparse
import errno
import io
import json
import os
import sys
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import replace

from mempalace import hook
from mempalace.cli import running, terminal
from mempalace.cli.parser import arguments_in, parse
from mempalace.config import load_settings
from mempalace.context import Context
from mempalace.drawers import deriving
from mempalace.errors import PalaceError, UsageError, about_a_file
from mempalace.files import decode
from mempalace.ops import route
from mempalace.ops.registry import Operation
from mempalace.store import health, vectors
from mempalace.upkeep.backups import chore as backups

# For these arguments, "-" reads standard input.
_PIPED = ("content", "text", "entry", "body", "goal")
_LONG_BACKLOG = 200


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # On Windows a pipe or a file would get the code page, which holds few of the letters.
            stream.reconfigure(
                encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace"
            )
    argv = sys.argv[1:] if argv is None else argv
    if list(argv[:2]) == ["hook", "run"]:
        return hook.main(list(argv[2:]))  # at a host, not even a wrong flag may fail
    options = parse(argv)
    command = options._command
    if command is None:
        options._parser.print_help()
        return 2
    try:
        settings = load_settings(options.palace, read_only=options.read_only)
        with closing(route.open_context(settings, "cli", is_named=bool(options.palace))) as opened:
            ctx = replace(opened, is_person=terminal.is_attended())
            if isinstance(command, Operation):
                return _run(ctx, command, options)
            with health.blaming_damage(ctx.db):
                return int(command.run(ctx, options))
    except PalaceError as error:
        return _fail(error, options)
    except OSError as error:
        if _is_broken_pipe(error):
            # Or Python's last flush would fail aloud.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 1
        return _fail(about_a_file(error), options)
    except KeyboardInterrupt:
        terminal.warn("Stopped. What was filed is safe.")
        return 130


def _run(ctx: Context, operation: Operation, options: argparse.Namespace) -> int:
    given = arguments_in(options)
    for name in _PIPED:
        if given.get(name) == "-":
            given[name] = _piped_text()
    writes_here = operation.writes is True and not ctx.url
    backlog = 0
    if writes_here:
        with (
            suppress(PalaceError),
            health.blaming_damage(ctx.db),
        ):  # `restore` must get to run on a damaged palace
            backlog = vectors.pending_count(ctx.db, ctx.scope) + deriving.left(ctx)
    result = running.call(ctx, operation.name, given)
    terminal.show(operation.name, result, as_json=options.json)
    sys.stdout.flush()
    outcome = result if isinstance(result, dict) else {}
    if writes_here and not outcome.get("dry_run"):
        running.catch_up(ctx, briefly=backlog > _LONG_BACKLOG)
    elif not ctx.url:
        backups.start_if_due(ctx)  # someone who only reads for days must still have copies cleared
    return 0 if outcome.get("ok", True) and outcome.get("success", True) else 1


def _piped_text() -> str:
    data = sys.stdin.buffer.read()
    text = decode(data)
    if "\0" in text and text.encode(errors="replace") not in data:
        raise UsageError("Standard input is not text.", "Save it as UTF-8.")
    return text


def _is_broken_pipe(error: OSError) -> bool:
    # Windows calls a write to a closed pipe an invalid argument.
    is_invalid_write = (
        error.errno == errno.EINVAL and not error.filename and not getattr(error, "winerror", 0)
    )
    return isinstance(error, BrokenPipeError) or (sys.platform == "win32" and is_invalid_write)


def _fail(error: PalaceError, options: argparse.Namespace) -> int:
    if options.json:
        print(json.dumps(error.report()))
    else:
        terminal.warn(f"mempalace: {error}")
    return 2 if isinstance(error, UsageError) else 1
