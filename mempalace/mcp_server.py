"""`mempalace-mcp`: the MCP server's entry point."""

import argparse
import gc
import sys

from mempalace import __version__
from mempalace.errors import PalaceError


def add_options(parser: argparse.ArgumentParser, tools: str = "all") -> None:
    parser.add_argument("--wings", type=_names, metavar="A,B", help="see and write only these wings")
    parser.add_argument("--tools", choices=("core", "all"), default=tools, help=f"default: {tools}")


def main(tools: str = "all") -> int:
    parser = argparse.ArgumentParser(description="Serve a memory palace over MCP.")
    parser.add_argument("--version", action="version", version=f"mempalace {__version__}")
    parser.add_argument("--palace", metavar="DIR", help="the palace's folder")
    parser.add_argument("--read-only", action="store_true", help="hide and refuse every writing tool")
    add_options(parser, tools)
    options = parser.parse_args()
    try:
        _serve(options)
    except PalaceError as error:
        print(f"mempalace: {error}", file=sys.stderr)
        return 1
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
    gc.enable()
    settings = load_settings(options.palace, read_only=options.read_only)
    serve_stdio(settings, options.wings, core_only=options.tools == "core")


def _names(text: str) -> list[str]:
    names = [name.strip() for name in text.split(",") if name.strip()]
    if not names:
        raise argparse.ArgumentTypeError("name at least one wing")
    return names


if __name__ == "__main__":
    sys.exit(main())
