"""Set up the palace and connect your agent hosts. It asks first, keeps backups, and is safe to run again."""

import argparse

from mempalace.context import Context
from mempalace.ops import route

# MemPalace 3.x's, accepted with a notice.
_FROM_3X = ("--llm-provider", "--llm-model", "--llm-endpoint", "--llm-api-key")


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "folder", nargs="?", metavar="DIR", help="A project or notes, in which to look for people and topics."
    )
    add("--yes", "-y", action="store_true", help="Ask nothing, and take the suggested answers.")
    add(
        "--allow-reading-tools",
        action="store_true",
        help="Let the hosts call the tools that only read, without asking. --yes alone never does.",
    )
    add("--dry-run", action="store_true", help="Show what would change, and change nothing.")
    add("--uninstall", action="store_true", help="Disconnect the hosts. The palace stays.")
    add("--host", action="append", type=str.lower, metavar="NAME", help="Only this host. May be repeated.")
    add("--language", "--lang", metavar="CODES", help="The palace's languages, such as de,en.")
    add("--no-import", action="store_true", help="Leave past sessions and a MemPalace 3.x palace alone.")
    add("--auto-mine", action="store_true", help="Also file the contents of DIR.")
    add("--no-llm", action="store_true", help="Find names by rule alone, even if a model is configured.")
    add(
        "--json", action="store_true", default=argparse.SUPPRESS, help="Print JSON. Needs --yes or --dry-run."
    )
    add(*_FROM_3X, dest="from_3x", help=argparse.SUPPRESS)


def run(ctx: Context, options: argparse.Namespace) -> int:
    from mempalace.cli.setup.wizard import run_wizard

    return run_wizard(route.routed(ctx), options)  # as the hooks that it sets up will be
