"""Make a bearer token for `mempalace serve`. It is shown once, and only its hash is kept.

With --read-only, the token may not change anything.
"""

import argparse
from contextlib import closing

from mempalace.cli import terminal
from mempalace.config import load_settings
from mempalace.context import Context
from mempalace.mcp_server import wing_names


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="whose it is; the write log shows this name")
    parser.add_argument(
        "--wings", type=wing_names, metavar="A,B", help="the only wings that it may see and write"
    )
    parser.add_argument("--json", action="store_true", help="print JSON")


def run(ctx: Context, options: argparse.Namespace) -> int:
    given = {"name": options.name, "wings": options.wings, "read_only": options.read_only}
    # Opened again without the flag. A palace that its settings make read-only still refuses.
    with closing(Context.open(load_settings(options.palace), ctx.actor)) as owner:
        terminal.show("token_create", terminal.call(owner, "token_create", given), as_json=options.json)
    return 0
