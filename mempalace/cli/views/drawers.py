"""Drawers and counts in a terminal."""

from rich.text import Text

from mempalace.cli.views import Lines, instant, masking_notice, table, view
from mempalace.language.plurals import counted
from mempalace.records import Json

_EMPTY = "The palace is empty. Run `mempalace init` to connect your hosts, or `mempalace mine DIR`."


@view("add_drawer", "diary_write")
def _filed(result: Json) -> Lines:
    verb = "Already filed" if result.get("reason") else "Filed"
    yield f"{verb} in {result['wing']} / {result['room']} as {result['drawer_id']}."
    yield from masking_notice(result)


@view("update_drawer")
def _updated(result: Json) -> Lines:
    place = f"{result['wing']} / {result['room']}, dated {result['date']}"
    yield f"Nothing changed: it is in {place}." if result.get("noop") else f"Updated: it is in {place}."
    yield from masking_notice(result)


@view("delete_drawers")
def _deleted(result: Json) -> Lines:
    yield from (Text(one["error"], "yellow") for one in result["results"] if "error" in one)
    yield f"Deleted {counted(result['deleted'], 'drawer')}."


@view("get_drawer")
def _drawer(result: Json) -> Lines:
    yield Text(f"{result['date']}  {result['wing']} / {result['room']}", "bold cyan")
    yield result["content"]
    yield from (Text(f"{side}: {result[side]}", "dim") for side in ("previous", "next") if side in result)
    for revision in reversed(result.get("revisions", [])):
        yield Text(f"\nUntil {instant(revision['replaced_at'])} it read:", "bold")
        yield Text(revision["content"], "dim")


@view("list_drawers")
def _drawers(result: Json) -> Lines:
    for drawer in result["drawers"]:
        yield Text.assemble(
            (f"{drawer['date']}  {drawer['wing']}  ", "bold cyan"), (drawer["drawer_id"], "dim")
        )
        yield " ".join(drawer["content_preview"].split()) + "\n"
    yield f"{result['count']} of {counted(result['total'], 'drawer')}."


@view("diary_read")
def _diary(result: Json) -> Lines:
    for entry in result["entries"]:
        yield Text(f"{entry['date']}  {entry['topic']}", "bold cyan")
        yield entry["content"] + "\n"
    if result["total"]:
        yield f"{result['showing']} of {result['total']:,} in the diary of {result['agent']}."
    else:
        yield f"Nothing is in the diary of {result['agent']}."


@view("list_wings")
def _wings(result: Json) -> Lines:
    yield table(result["wings"].items(), "Wing", "Drawers") if result["wings"] else _EMPTY


@view("list_rooms")
def _rooms(result: Json) -> Lines:
    yield table(result["rooms"].items(), "Room", "Drawers") if result["rooms"] else result.get("hint", _EMPTY)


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
    yield from _wings(result)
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
