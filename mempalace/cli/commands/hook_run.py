"""What hosts run as a session goes along. `mempalace-hook` is the same, and starts far sooner."""

import argparse

from mempalace.context import Context
from mempalace.hook import entry


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--hook", required=True, choices=entry.EVENTS, help="The event.")
    parser.add_argument("--harness", required=True, metavar="HOST", help="Such as claude-code or codex.")


def run(ctx: Context, options: argparse.Namespace) -> int:
    """Reached only with a flag before the command. Otherwise `main` goes straight to the hook."""
    flags = ["--hook", options.hook, "--harness", options.harness, "--palace", str(ctx.settings.palace)]
    return entry.main([*flags, "--read-only"] if ctx.read_only else flags)
