"""Drawers and diaries in a terminal."""

from rich.text import Text

from mempalace.cli.views import Lines, instant, notices, view
from mempalace.language.plurals import counted
from mempalace.records import Json


@view("add_drawer", "diary_write")
def _filed(result: Json) -> Lines:
    verb = "Already filed" if result.get("reason") else "Filed"
    yield f"{verb} in {result['wing']} / {result['room']} as {result['drawer_id']}."
    yield from notices(result)


@view("update_drawer")
def _updated(result: Json) -> Lines:
    place = f"{result['wing']} / {result['room']}, dated {result['date']}"
    yield f"Nothing changed: it is in {place}." if result.get("noop") else f"Updated: it is in {place}."
    yield from notices(result)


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
    yield from notices(result)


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
    yield from notices(result)
