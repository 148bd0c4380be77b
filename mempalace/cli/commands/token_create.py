"""Make a bearer token for `mempalace serve`. It is shown once, and only its hash is kept."""

import argparse

from mempalace.cli import running, terminal
from mempalace.context import Context
from mempalace.errors import PalaceError
from mempalace.mcp_server import add_wings


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME", help="Whose it is. The write log shows this name.")
    add_wings(parser, "The only wings that it may see and write. Default: all.")
    parser.add_argument(
        "--access", choices=("read", "write"), help="With read, it may not change anything. Default: write."
    )
    parser.add_argument("--json", action="store_true", help="Print JSON.")


def run(ctx: Context, options: argparse.Namespace) -> int:
    # The gate's own hint, to drop the flag, would lead to a token that may write.
    if options.read_only:
        raise PalaceError(
            "--read-only refuses every change, and a new token is one.",
            "For a token that may only read, give --access read instead.",
        )
    given = {"name": options.name, "wings": options.wings, "access": options.access}
    terminal.show("token_create", running.call(ctx, "token_create", given), as_json=options.json)
    return 0
