"""Counts, the status and the write log in a terminal."""

from rich.text import Text

from mempalace.cli.views import Lines, instant, notices, table, view
from mempalace.language.plurals import counted
from mempalace.records import Json

_EMPTY = "The palace is empty. Run `mempalace init` to connect your hosts, or `mempalace mine DIR`."


@view("list_wings")
def _wings(result: Json) -> Lines:
    yield table(result["wings"].items(), "Wing", "Drawers") if result["wings"] else _EMPTY
    yield from notices(result)


@view("list_rooms")
def _rooms(result: Json) -> Lines:
    if result["rooms"]:
        yield table(result["rooms"].items(), "Room", "Drawers")
    if "hint" in result or not result["rooms"]:
        yield result.get("hint", _EMPTY)


@view("list_writes")
def _writes(result: Json) -> Lines:
    rows = [(instant(one["at"]), one["actor"], one["action"], one["target"]) for one in result["writes"]]
    yield table(rows, "When", "Who", "Did", "To") if rows else "Nothing has been written yet."


@view("status")
def _status(result: Json) -> Lines:
    place = result.get("url") or result["palace"]
    yield Text(place + (" (read-only)" if result["read_only"] else ""), "bold")
    if dates := result.get("dates"):
        drawers, days = counted(result["total_drawers"], "drawer"), counted(dates["days"], "day")
        yield f"{drawers} on {days}, from {dates['first']} to {dates['last']}.\n"
    yield from _wings({"wings": result["wings"]})
    if pending := result["vectors"]["pending"]:
        yield f"\n{counted(pending, 'passage')} without a vector yet, found by keywords meanwhile."
    if left := result.get("deriving", {}).get("pending"):
        yield f"{counted(left, 'drawer')} to read again. `mempalace reindex` does it now."
    if "hint" in (tidy := result.get("tidy", {})):
        yield f"{counted(tidy['waiting'], 'drawer')} that no model has read for pins. `mempalace tidy` does that."
    for problem in filter(None, [result["vectors"].get("problem"), result.get("language_hint")]):
        yield Text(problem, "yellow")
    yield from _capture(result.get("capture", {}))
    if hint := result.get("hint"):
        yield f"\n{hint}"


def _capture(capture: Json) -> Lines:
    if heard := capture.get("last_heard"):
        yield ""
        yield table(heard.items(), "Host", "Last heard from")
    if waiting := capture.get("waiting"):
        yield Text(f"{counted(waiting, 'turn')} waiting in the inbox. {capture.get('blocked', '')}", "yellow")
    if failed := capture.get("failed"):
        yield Text(f"{counted(failed, 'capture')} failed. The latest:", "yellow")
        yield from (f"  {one['at']}  {one['host']}: {one['reason']}" for one in capture["failures"])
