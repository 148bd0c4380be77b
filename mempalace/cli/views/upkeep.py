"""Export, import and the doctor's findings in a terminal."""

from rich.text import Text

from mempalace.cli.views import Lines, notices, table, view
from mempalace.language.plurals import amounts, counted
from mempalace.records import Json

_COLOURS = {"ok": "green", "fixed": "green", "warning": "yellow", "problem": "bold red"}
_OUTCOMES = ("read", "added", "updated", "already_here", "forgotten", "other_wing", "refused")
_NOUNS = {"tidied": "tidied drawer"}


@view("export")
def _exported(result: Json) -> Lines:
    if "file" in result:
        yield f"Exported {amounts(_by_noun(result['records']))} to {result['file']}."
    if "folder" in result:
        yield f"Wrote {counted(result['pages'], 'page')} in {result['folder']}."
    if stale := result.get("stale_pages"):
        yield Text(
            f"Left from an earlier export: {counted(len(stale), 'page')}, such as {stale[0]}.", "yellow"
        )
    yield from notices(result)


@view("import_from")
def _imported(result: Json) -> Lines:
    yield from (f"Read {path}" for path in result.get("files", [result["source"]]))
    if rows := result.get("rows_in_3x"):
        yield f"MemPalace 3.x counts {counted(sum(rows.values()), 'row')}, which were joined into whole drawers."
        if left_out := rows.get("empty or markers"):
            yield f"{left_out:,} of them held no memory."
    records = _by_noun(result["records"])
    shown = [name for name in _OUTCOMES if name == "added" or any(name in own for own in records.values())]
    lines = [
        [_words(f"{kind}s"), *(f"{own.get(name, 0):,}" for name in shown)] for kind, own in records.items()
    ]
    yield table(lines, "", *(_words(name).capitalize() for name in shown)) if records else "It holds nothing."
    if masked := result.get("masked"):
        yield Text(f"Masked {amounts(masked)}.", "yellow")
    yield from (Text(problem, "yellow") for problem in result.get("problems", []))
    if "hint" in result:
        yield Text(f"{counted(result['problem_count'], 'problem')}. {result['hint']}", "yellow")
    yield f"The palace now holds {counted(result['total_drawers'], 'drawer')}."


@view("reindex")
def _reindexed(result: Json) -> Lines:
    if result["languages"] != ["en"]:
        yield f"Languages: {', '.join(result['languages'])}."
    if result["read_again"]:
        yield f"Read {counted(result['read_again'], 'drawer')} again."
    made = "made again with" if result["changed_model"] else "from"
    yield f"Rebuilt the index: {counted(result['vectors'], 'vector')} {made} {result['model']}."


@view("doctor")
def _findings(result: Json) -> Lines:
    width = max(len(finding["check"]) for finding in result["findings"])
    for finding in result["findings"]:
        status = "fixed" if "fixed" in finding else finding["status"]
        name = (f"{finding['check']:{width}}  ", "bold")
        yield Text.assemble((f"{status:9}", _COLOURS[status]), name, finding.get("fixed", finding["message"]))
        if "remedy" in finding:
            yield " " * (width + 11) + finding["remedy"]


def _by_noun(records: Json) -> Json:
    return {_NOUNS.get(kind, kind): counts for kind, counts in records.items()}


def _words(name: str) -> str:
    return name.replace("_", " ")
