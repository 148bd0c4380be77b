"""See it work, on a small invented journal. Your own palace is left alone."""

import argparse
import shlex
import subprocess
import sys
import tempfile
import tomllib
from contextlib import ExitStack, closing
from importlib.resources import files

from mempalace.cli import running, terminal
from mempalace.cli.parser import arguments_in, parse
from mempalace.config import Settings
from mempalace.context import Context
from mempalace.errors import PalaceError, UsageError
from mempalace.files import absolute
from mempalace.records import Json
from mempalace.upkeep import chores


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--keep", metavar="DIR", help="Keep the demo's palace in this new folder.")


def run(ctx: Context, options: argparse.Namespace) -> int:
    journal = tomllib.loads(files(__package__).joinpath("demo.toml").read_text("utf-8"))
    out = terminal.console()
    with ExitStack() as stack:
        folder = _unused(options.keep) if options.keep else stack.enter_context(tempfile.TemporaryDirectory())
        # Of the user's settings only the embedder, which a kept palace must share with them.
        settings = Settings(
            palace_path=folder,
            embedder=ctx.settings.embedder,
            verify_model=False,  # it would be a download of 283 MB
            read_only=ctx.read_only and bool(options.keep),
        )
        demo = stack.enter_context(closing(Context.open(settings, "demo")))
        _file(demo, journal)
        out.print(
            f"Filed {len(journal['drawers'])} entries from an invented journal: the first months of a bakery."
        )
        try:
            with terminal.progress_bar(demo) as watched:
                chores.catch_up(watched)
        except PalaceError as error:
            terminal.warn(f"{error.message} These answers rest on keywords and dates alone.")
        for step in journal["steps"]:
            out.print(f"\n# {step['shows']}", style="dim", soft_wrap=True)
            out.print(f"$ mempalace {step['command']}", style="bold", soft_wrap=True)
            _run(demo, step["command"])
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    look = join(["ui", "--palace", folder]) if options.keep else "demo --keep DIR"
    out.print(f"\nTo see it in a browser:  mempalace {terminal.harmless(look)}", soft_wrap=True)
    out.print("To start your own:       mempalace init")
    return 0


def _unused(name: str) -> str:
    folder = absolute(name)
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} is already in use.", "Give --keep a new or empty folder.")
    return str(folder)


def _file(demo: Context, journal: Json) -> None:
    filed = {entry.get("date"): running.call(demo, "add_drawer", entry) for entry in journal["drawers"]}
    for fact in journal["facts"]:
        source = filed[fact.pop("source")]["drawer_id"]
        running.call(demo, "kg_add", fact | {"source_drawer_id": source})
    running.call(demo, "create_tunnel", journal["tunnel"])
    running.call(demo, "task_create", journal["task"])


def _run(demo: Context, command: str) -> None:
    options = parse(shlex.split(command))
    operation = options._command.name
    result = running.call(demo, operation, arguments_in(options))
    result.pop("hint", None)  # advice on settings and wording would crowd the story
    terminal.show(operation, result)
