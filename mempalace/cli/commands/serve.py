"""Serve this palace to a team over HTTP. Every caller needs a token."""

import argparse
from dataclasses import replace

from mempalace.context import Context
from mempalace.mcp_server import add_options


def configure(parser: argparse.ArgumentParser) -> None:
    add_options(parser)


def run(ctx: Context, options: argparse.Namespace) -> int:
    from mempalace.server.http import serve_http

    serve_http(replace(ctx, url=None, scope=ctx.scope.within(options.wings)), options)
    return 0
