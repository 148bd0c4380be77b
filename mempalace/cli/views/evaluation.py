"""Scores in a terminal."""

from rich.text import Text

from mempalace.cli.views import Lines, table, view
from mempalace.language.plurals import counted
from mempalace.records import Json

_HEADLINES = ("recall_any@5", "recall_all@10", "mrr@20")
_MISSES_SHOWN = 20


@view("evaluate")
def _scores(result: Json) -> Lines:
    skipped = f", and {result['unlabelled']} left out for lack of evidence" if result["unlabelled"] else ""
    yield f"{counted(result['questions'], 'question')}{skipped}."
    if "problems" in result:
        yield from result["problems"] or ["Every label points at something that is filed."]
        return
    if "p50_ms" in result:
        yield f"A search took {result['p50_ms']} ms at the median, and {result['p95_ms']} ms at p95.\n"
    rows = [
        (name, f"{one['mean']:.3f}", f"{one['low']:.3f} to {one['high']:.3f}")
        for name, one in result["measures"].items()
    ]
    yield table(rows, "Measure", "Mean", "95% interval")
    yield from _categories(result.get("categories", {}))
    yield from _ablations(result.get("without", {}))
    yield from _misses(result)
    if warning := result.get("warning"):
        yield Text(f"\n{warning}", "yellow")


def _categories(categories: Json) -> Lines:
    def row(name: str, summary: Json) -> tuple[object, ...]:
        means = {measure: f"{one['mean']:.3f}" for measure, one in summary["measures"].items()}
        refused = means.get("wrongly_refused") or means["rightly_refused"]
        return name, summary["questions"], *map(means.get, _HEADLINES), refused

    if categories:
        yield ""
        yield table((row(*entry) for entry in categories.items()), "Category", "N", *_HEADLINES, "Refused")


def _ablations(without: Json) -> Lines:
    def cell(change: Json | None) -> str:
        if change is None:
            return ""
        return f"{change['mean']:+.3f}{'' if change['low'] <= 0 <= change['high'] else ' *'}"

    if without:
        rows = [(name, *(cell(changes.get(m)) for m in _HEADLINES)) for name, changes in without.items()]
        yield ""
        yield table(rows, "Without", *_HEADLINES)
        yield Text("* The 95% interval of the paired difference leaves out zero.", "dim")


def _misses(result: Json) -> Lines:
    if not result["misses"]:
        return
    stages = ", ".join(f"{count} {stage.replace('_', ' ')}" for stage, count in result["lost"].items())
    where = f" in the first {counted(result['cutoff'], 'hit')}" if "cutoff" in result else ""
    yield Text(f"\nMissed{where}: {stages}.", "bold")
    shown = result["misses"][:_MISSES_SHOWN]
    yield table((miss["id"], miss["lost"].replace("_", " "), miss["question"]) for miss in shown)
    if len(result["misses"]) > len(shown):
        yield Text("--json lists them all.", "dim")
