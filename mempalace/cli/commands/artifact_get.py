"""Print an artifact, or save it. Piped or saved, it is exact to the byte."""

import argparse
import sys

from mempalace.cli import running, terminal
from mempalace.cli.parser import as_path
from mempalace.context import Context


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("artifact_id", metavar="ARTIFACT_ID", help="As an event names it.")
    parser.add_argument("--out", type=as_path, metavar="FILE", help="Write its content to this file.")
    parser.add_argument("--json", action="store_true", help="Print JSON.")


def run(ctx: Context, options: argparse.Namespace) -> int:
    result = running.call(ctx, "artifact_get", {"artifact_id": options.artifact_id})
    content = result["artifact"]["content"]
    if options.out:
        options.out.write_bytes(content.encode())
    if options.json:
        terminal.show("artifact_get", result, as_json=True)
    elif not options.out:
        sys.stdout.buffer.write((terminal.harmless(content) if sys.stdout.isatty() else content).encode())
    return 0
