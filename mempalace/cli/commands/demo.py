"""See it work, on a small invented journal. Your own palace is left alone."""

import argparse
import shlex
import subprocess
import sys
import tempfile
import tomllib
from contextlib import ExitStack, closing
from importlib.resources import files
from pathlib import Path

from rich.table import Table
from rich.text import Text

from mempalace.cli import running, terminal
from mempalace.config import Settings
from mempalace.context import Context
from mempalace.errors import PalaceError, UsageError
from mempalace.records import Json
from mempalace.upkeep import chores

_QUESTIONS = (
    ("search", {"query": "What happened on April 14?"}),
    ("search", {"query": "What is the oven budget?"}),
    ("search", {"query": "What is the oven budget?", "as_of": "March 20"}),
    ("history", {"topic": "oven budget"}),
    ("search", {"query": "Who won the chess tournament in Lisbon?"}),
)


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--keep", metavar="DIR", help="Keep the demo's palace in this new folder.")


def run(ctx: Context, options: argparse.Namespace) -> int:
    journal = tomllib.loads(files(__package__).joinpath("demo.toml").read_text("utf-8"))
    out = terminal.console()
    with ExitStack() as stack:
        folder = _unused(options.keep) if options.keep else stack.enter_context(tempfile.TemporaryDirectory())
        # Of the user's settings only the model, which a kept palace must share with them.
        settings = Settings(
            palace_path=folder, embedder=ctx.settings.embedder, read_only=ctx.read_only and bool(options.keep)
        )
        demo = stack.enter_context(closing(Context.open(settings, "demo")))
        _file(demo, journal)
        out.print(
            f"Filed {len(journal['drawers'])} entries from an invented journal: a spring spent opening a bakery."
        )
        try:
            with terminal.progress_bar(demo) as watched:
                chores.catch_up(watched)
        except PalaceError as error:
            terminal.warn(f"{error.message} These answers rest on keywords and dates alone.")
        for operation, arguments in _QUESTIONS:
            out.print(Text.assemble("\n", ("$ ", "dim"), (_as_command(operation, arguments), "bold")))
            out.print(_answer(running.call(demo, operation, arguments)))
    join = subprocess.list2cmdline if sys.platform == "win32" else shlex.join
    look = join(["ui", "--palace", folder]) if options.keep else "demo --keep DIR"
    out.print(f"\nTo see it in a browser:  mempalace {terminal.harmless(look)}", soft_wrap=True)
    out.print("To start your own:       mempalace init")
    return 0


def _unused(name: str) -> str:
    folder = Path(name).expanduser().absolute()
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UsageError(f"{folder} is already in use.", "Give --keep a new or empty folder.")
    return str(folder)


def _file(demo: Context, journal: Json) -> None:
    filed = {entry["date"]: running.call(demo, "add_drawer", entry) for entry in journal["drawers"]}
    for fact in journal["facts"]:
        source = filed[fact.pop("source")]["drawer_id"]
        running.call(demo, "kg_add", fact | {"source_drawer_id": source})
    running.call(demo, "create_tunnel", journal["tunnel"])
    running.call(demo, "task_create", journal["task"])


def _as_command(operation: str, arguments: dict[str, str]) -> str:
    (_, subject), *options = arguments.items()
    flags = "".join(f' --{name.replace("_", "-")} "{value}"' for name, value in options)
    return f'mempalace {operation} "{subject}"{flags}'


def _answer(result: Json) -> Table:
    grid = Table.grid(padding=(0, 0, 0, 2), pad_edge=True)
    grid.add_column(style="cyan", no_wrap=True)
    for date, words in _dated_lines(result):
        grid.add_row(date, Text(words))
    return grid


def _dated_lines(result: Json) -> list[tuple[str, str]]:
    if "results" not in result:
        return [(version["first_seen"], version["quote"]) for version in result["versions"]]
    best = [(hit["date"], hit["text"]) for hit in result["results"][:1]]
    return best or [("no evidence", "The journal does not say, so nothing is returned.")]
