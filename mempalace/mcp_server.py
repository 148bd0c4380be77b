"""`mempalace-mcp`: the MCP server's entry point."""

import argparse
import gc
import sys
from contextlib import closing

from mempalace import __version__
from mempalace.errors import PalaceError, UsageError


def add_options(parser: argparse.ArgumentParser, tools: str = "all") -> None:
    add_wings(parser, "See and write only these wings.")
    parser.add_argument(
        "--tools", choices=("core", "all"), default=tools, help=f"Which tools to offer. Default: {tools}."
    )
    parser.add_argument("--token", help="A bearer token. MEMPALACE_TOKEN keeps it out of the process list.")
    http = parser.add_argument_group("HTTP")
    http.add_argument("--host", default="127.0.0.1", help="The address to listen on. Default: 127.0.0.1.")
    http.add_argument("--port", type=int, default=8765, metavar="N", help="Default: 8765.")
    http.add_argument("--tls-cert", metavar="FILE", help="A PEM certificate.")
    http.add_argument("--tls-key", metavar="FILE", help="Its private key.")
    http.add_argument("--allow-insecure", action="store_true", help="Serve beyond this machine without TLS.")
    http.add_argument(
        "--allow-host",
        action="append",
        default=[],
        metavar="NAME",
        help="Another name that clients call it by.",
    )
    http.add_argument(
        "--oauth-url", metavar="URL", help="Its public https:// address. Lets apps connect by OAuth."
    )
    http.add_argument(
        "--rate-limit",
        type=int,
        default=500,
        metavar="N",
        help="Requests a second for each token. Default: 500.",
    )


def add_wings(parser: argparse.ArgumentParser, meaning: str) -> None:
    parser.add_argument("--wings", action="extend", type=_wing_names, metavar="A,B", help=meaning)


def main(tools: str = "all") -> int:
    parser = argparse.ArgumentParser(description="Serve a memory palace over MCP.", allow_abbrev=False)
    parser.add_argument("--version", action="version", version=f"mempalace {__version__}")
    parser.add_argument("--palace", metavar="DIR", help="The palace's folder.")
    parser.add_argument("--read-only", action="store_true", help="Hide and refuse every writing tool.")
    parser.add_argument("--transport", choices=("stdio", "http"), default="stdio", help="Default: stdio.")
    parser.add_argument("--url", help="Pass every call on to this team server, and open no palace.")
    add_options(parser, tools)
    options = parser.parse_args()
    if options.url and options.transport == "http":
        parser.error("--url makes a stdio bridge, so it cannot go with --transport http")
    if options.transport == "stdio" and sys.stdin.isatty():
        print("A host runs this, and speaks MCP to it. `mempalace init` sets that up.", file=sys.stderr)
    try:
        _serve(options)
    except PalaceError as error:
        print(f"mempalace: {error}", file=sys.stderr)
        return 2 if isinstance(error, UsageError) else 1
    except KeyboardInterrupt:
        pass
    return 0


def main_light() -> int:
    return main("core")


def _serve(options: argparse.Namespace) -> None:
    # What the imports build lives as long as the process, so collecting during them is wasted time.
    gc.disable()
    from mempalace.config import load_settings
    from mempalace.server.stdio import serve_stdio

    gc.freeze()
    # Reading a drawer makes many small objects and no cycles. At the default of 700, collecting took a quarter.
    gc.set_threshold(50_000)
    gc.enable()
    settings = load_settings(options.palace, read_only=options.read_only)
    core_only = options.tools == "core"
    if options.transport == "http":
        from mempalace.context import Context
        from mempalace.server.http import serve_http

        with closing(Context.open(settings, "http", options.wings)) as ctx:
            serve_http(ctx, options)
    else:
        if url := options.url or settings.url:
            from mempalace.remote import token_for

            settings = settings.model_copy(
                update={"url": url, "token": options.token or token_for(url, settings)}
            )
        serve_stdio(settings, options.wings, core_only=core_only)


def _wing_names(text: str) -> list[str]:
    names = [name.strip() for name in text.split(",") if name.strip()]
    if not names:
        raise argparse.ArgumentTypeError("name at least one wing")
    return names


if __name__ == "__main__":
    sys.exit(main())
