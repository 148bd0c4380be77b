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


@view("estimate_tidy")
def _estimate(result: Json) -> Lines:
    if drawers := result["drawers"]:
        yield f"{counted(drawers, 'drawer')} to read: about {result['tokens']:,} tokens. Nothing was sent."
    else:
        yield result.get("hint", "Nothing is waiting to be tidied.")


@view("run_tidy")
def _outcome(result: Json) -> Lines:
    refused = f", and {result['refused']:,} refused" if result["refused"] else ""
    yield f"Read {counted(result['drawers'], 'drawer')}: {counted(result['pinned'], 'new pin')}{refused}."
    if result["remaining"]:
        yield f"{counted(result['remaining'], 'drawer')} still waiting. {result.get('hint', '')}"
    if run := result.get("run"):
        yield f"`mempalace pins` shows the pins, and `mempalace tidy undo {run}` takes them back."


@view("tidy_background")
def _background(result: Json) -> Lines:
    if result["on"]:
        yield f"On. Each day, up to {result['max_tokens']:,} tokens go to {result['recipient']}."
        if started := result.get("last_started"):
            yield f"It last started at {instant(started)}. `mempalace tidy runs` shows what was done."
    else:
        yield (
            "Off, since the endpoint has changed. Turn it on again to use the new one."
            if "using" in result
            else "Off."
        )
