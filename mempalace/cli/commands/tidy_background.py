"""Show whether this palace is tidied once a day in the background, or turn that on or off."""

import argparse
import datetime as dt
from typing import get_args

from mempalace.cli import terminal
from mempalace.cli.setup.dialogue import Dialogue
from mempalace.context import Context
from mempalace.errors import PalaceError, UsageError
from mempalace.ops import route
from mempalace.ops.tidiers import LEAST_CAP
from mempalace.pins.tidying import ways
from mempalace.records import timestamp
from mempalace.upkeep import auto_tidy


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "state", nargs="?", choices=("on", "off"), help="Only a person at a terminal can turn it on."
    )
    parser.add_argument("--using", choices=get_args(ways.Way), help="As for `mempalace tidy`.")
    parser.add_argument(
        "--max-tokens", type=int, default=100_000, metavar="N", help="For each day. Default: 100000."
    )
    parser.add_argument("--json", action="store_true", help="Print JSON.")


def run(ctx: Context, options: argparse.Namespace) -> int:
    if ctx.url:
        raise route.not_through_server(ctx, "tidy background")
    if options.state and ctx.read_only:
        raise PalaceError("This palace is open read-only.", "Open it without --read-only.")
    if options.state == "off":
        auto_tidy.turn_off(ctx)
    elif options.state == "on":
        _ask(ctx, options)
    given = auto_tidy.consent(ctx)
    report = {"on": bool(given) and not auto_tidy.has_lapsed(ctx)} | {
        key: given[key] for key in given if key != "at"
    }
    if isinstance(at := given.get("at"), float):
        report["last_started"] = timestamp(dt.datetime.fromtimestamp(at, dt.UTC))
    terminal.show("tidy_background", report, as_json=options.json)
    return int(options.state == "on" and not report["on"])


def _ask(ctx: Context, options: argparse.Namespace) -> None:
    if not ctx.is_person:
        raise PalaceError(
            "Only a person can turn on tidying in the background, since it sends the drawers to a model's provider.",
            "Ask the user to run this at a terminal.",
        )
    if options.max_tokens < LEAST_CAP:
        raise UsageError(f"--max-tokens is under {LEAST_CAP}, which one batch needs.", "Give more.")
    way = ways.chosen(ctx.settings, options.using)
    dialogue = Dialogue(asks=True, dry_run=False, as_json=options.json)
    dialogue.say(
        f"Once a day, the text of this palace's unread drawers will be sent to {ways.recipient(ctx.settings, way)}, "
        f"up to about {options.max_tokens:,} tokens, without asking you again."
    )
    if dialogue.agrees("Turn it on?", suggested=False):
        auto_tidy.turn_on(ctx, way, options.max_tokens)
