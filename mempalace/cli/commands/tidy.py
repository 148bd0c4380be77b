"""Have a model read the new drawers, and pin what changed, the rules and the to-dos. The drawers are sent to it."""

import argparse
from typing import get_args

from mempalace.cli import running, terminal
from mempalace.cli.setup.dialogue import Dialogue
from mempalace.context import Context
from mempalace.language.plurals import counted
from mempalace.pins.tidying import ways


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--wing", help="Only this person or project.")
    parser.add_argument(
        "--using",
        choices=get_args(ways.Way),
        help="The endpoint in the settings, or a host run headless. Default: the first of them that is there.",
    )
    parser.add_argument(
        "--max-tokens", type=int, metavar="N", help="Stop before sending more than about this many."
    )
    parser.add_argument("--dry-run", action="store_true", help="Only estimate the tokens.")
    parser.add_argument("--yes", action="store_true", help="Do not ask first.")
    parser.add_argument("--json", action="store_true", help="Print JSON.")


def run(ctx: Context, options: argparse.Namespace) -> int:
    estimate = running.call(ctx, "estimate_tidy", {"wing": options.wing})
    if options.dry_run or not estimate["drawers"]:
        terminal.show("estimate_tidy", estimate, as_json=options.json)
        return 0
    way = ways.chosen(ctx.settings, options.using)
    dialogue = Dialogue(asks=ctx.is_person and not options.yes, dry_run=False, as_json=options.json)
    tokens = min(estimate["tokens"], options.max_tokens or estimate["tokens"])
    dialogue.say(
        f"{counted(estimate['drawers'], 'drawer')} to read. "
        f"About {tokens:,} tokens will be sent to {ways.recipient(ctx.settings, way)}."
    )
    if not dialogue.agrees("Go on?"):
        return 1
    running.catch_up(ctx)  # with their vectors, the drawers are shown beside the right earlier ones
    outcome = running.call(
        ctx, "run_tidy", {"wing": options.wing, "using": way, "max_tokens": options.max_tokens}
    )
    terminal.show("run_tidy", outcome, as_json=options.json)
    return 0 if outcome["ok"] else 1
