"""Mining and syncing in a terminal."""

from rich.text import Text

from mempalace.cli.views import Lines, notices, view
from mempalace.language.plurals import counted
from mempalace.records import Json


@view("mine", "sweep")
def _mined(result: Json) -> Lines:
    for line in result["output"].splitlines():
        yield Text(line, "yellow" if line.startswith(("Skipped", "Check", "Masked", "Dated")) else "")
    if result["dry_run"]:
        yield from (Text(f"  {name}", "dim") for name in result.get("changed_files", []))
        yield "This was a dry run. Nothing was changed."


@view("sync")
def _synced(result: Json) -> Lines:
    yield from (f"{path}  ({counted(count, 'drawer')})" for path, count in result["by_source"].items())
    fates = {"missing": result["missing"], "emptied": result["emptied"], "now ignored": result["gitignored"]}
    why = ", ".join(f"{count:,} {fate}" for fate, count in fates.items() if count)
    if not result["by_source"]:
        yield f"Nothing to drop among {counted(result['scanned'], 'drawer')} of mined files."
    elif result["dry_run"]:
        going = counted(sum(result["by_source"].values()), "drawer")
        yield f"Would drop {going} ({why}). Add --apply to do it."
    else:
        yield f"Dropped {counted(result['removed_drawers'], 'drawer')} ({why})."
    if unresolved := result["unresolved_by_source"]:
        kept = counted(len(unresolved), "file")
        yield Text(f"Kept {kept} in folders that cannot be reached, such as {min(unresolved)}.", "yellow")
    yield from notices(result)
