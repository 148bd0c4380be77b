"""What hosts run as a session goes along. `mempalace-hook` is the same, and starts far sooner."""

import argparse

from mempalace import hook
from mempalace.context import Context


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--hook", required=True, choices=hook.EVENTS, help="The event.")
    parser.add_argument("--harness", required=True, metavar="HOST", help="Such as claude-code or codex.")


def run(ctx: Context, options: argparse.Namespace) -> int:
    """Reached only with a flag before the command. Otherwise `main` goes straight to the hook."""
    flags = ["--hook", options.hook, "--harness", options.harness, "--palace", str(ctx.settings.palace)]
    return hook.main([*flags, "--read-only"] if ctx.read_only else flags)
