"""Backing up and restoring in a terminal."""

from rich.filesize import decimal
from rich.text import Text

from mempalace.cli.views import Lines, view
from mempalace.language.plurals import counted
from mempalace.records import Json


@view("backup")
def _backed_up(result: Json) -> Lines:
    yield f"Wrote {result['file']} ({decimal(result['bytes'])}). `mempalace restore` puts it back."


@view("restore")
def _restored(result: Json) -> Lines:
    if result.get("dry_run"):
        yield from _offered(result)
        return
    yield f"Restored {counted(result['total_drawers'], 'drawer')} from {result['file']}."
    if aside := result.get("set_aside"):
        yield Text(f"The damaged database is in {aside}. Delete it once you are content.", "yellow")


def _offered(result: Json) -> Lines:
    for one in result["backups"]:
        yield Text.assemble((_minute(one["made"]), "bold cyan"), f"  {decimal(one['bytes'])}  {one['file']}")
        if "problem" in one:
            yield Text(f"  {one['problem']}", "red")
        if "cleared_at" in one:
            yield Text(
                f"  It holds forgotten text, and is cleared on {_minute(one['cleared_at'])}.", "yellow"
            )
    if "file" in result:
        made = next(one["made"] for one in result["backups"] if one["file"] == result["file"])
        yield f"The newest sound one is from {_minute(made)}, with {counted(result['total_drawers'], 'drawer')}."
    yield result["hint"]


def _minute(instant: str) -> str:
    return instant[:16].replace("T", " ")
