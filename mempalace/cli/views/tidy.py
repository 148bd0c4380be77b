"""Runs of tidy in a terminal."""

from mempalace.cli.views import Lines, instant, table, view
from mempalace.language.plurals import counted
from mempalace.records import Json


@view("list_tidy_runs")
def _runs(result: Json) -> Lines:
    if runs := result["runs"]:
        rows = ((run["run"], instant(run["started"]), run["drawers"], run["pins"]) for run in runs)
        yield table(rows, "Run", "Started", "Drawers", "Pins")
    yield f"{counted(result['waiting'], 'drawer')} waiting to be tidied."


@view("undo_tidy")
def _undone(result: Json) -> Lines:
    yield f"Removed {counted(result['pins'], 'pin')}. {counted(result['drawers'], 'drawer')} waiting again."
