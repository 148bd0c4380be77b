"""Look at your memory in a browser. The page is served to this machine alone, behind a token."""

import argparse
from dataclasses import replace

from mempalace.cli import terminal
from mempalace.context import Context
from mempalace.mcp_server import add_wings
from mempalace.ops import route


def configure(parser: argparse.ArgumentParser) -> None:
    add_wings(parser, "Show and change only these wings.")
    parser.add_argument("--port", type=int, default=0, metavar="N", help="Default: any free port.")
    parser.add_argument("--no-browser", action="store_true", help="Only print the address.")


def run(ctx: Context, options: argparse.Namespace) -> int:
    import threading
    import webbrowser

    from mempalace.ui.app import open_viewer

    for wing in options.wings or ():
        # No error, since an agent may be about to make it.
        if not (found := route.call(ctx, "list_rooms", {"wing": wing}))["rooms"]:
            terminal.warn(found["hint"].replace("list_wings", "`mempalace wings`"))
    ctx = replace(ctx, scope=ctx.scope.within(options.wings))
    # The first search loads the model and the catalogue. Better now than at the first keystroke.
    route.call(ctx, "search", {"query": "memory"})
    address, serve = open_viewer(ctx, options.port)
    print(f"The viewer is at {address}\nKeep that address to yourself. Ctrl+C stops it.", flush=True)
    if not options.no_browser:
        # A browser that runs in the terminal does not return until it is closed.
        threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
    serve()
    return 0
