"""Facts and names in a terminal."""

from rich.text import Text

from mempalace.cli.views import Lines, notices, table, view
from mempalace.language.plurals import counted
from mempalace.records import Json
from mempalace.store.facts import local_day


@view("kg_query", "kg_timeline")
def _facts(result: Json) -> Lines:
    found = result.get("facts") or result.get("timeline") or []
    if "resolved_from" in result:
        yield Text(f"Taking {result['resolved_from']!r} to mean {result['entity']}.", "dim")
    if found:
        yield table(map(_row, found), "Subject", "Predicate", "Object", "From", "Until", "")
    if result.get("total", 0) > len(found):
        yield f"{len(found)} of {counted(result['total'], 'fact')}."
    if "hint" in result or not found:
        yield result.get("hint", "No facts.")


@view("kg_add", "kg_supersede")
def _recorded(result: Json) -> Lines:
    verb = "Already recorded" if result.get("reason") or result.get("noop") else "Recorded"
    ends = (("from", result.get("valid_from")), ("until", result.get("valid_to")))
    dates = "".join(f" {word} {local_day(bound)}" for word, bound in ends if bound)
    replaced = f", in place of {result['superseded']}" if "superseded" in result else ""
    yield f"{verb}: {result['fact']}{dates}{replaced}."
    for text, name in result.get("resolved", {}).items():
        yield Text(f"Took {text!r} to mean {name}. For a new name, write '\"{text}\"'.", "dim")
    yield from notices(result)


@view("kg_invalidate")
def _ended(result: Json) -> Lines:
    if result.get("withdrawn"):
        yield f"Withdrawn, since it never held: {result['fact']}."
    else:
        verb = "Already ended" if result.get("noop") else "Ended"
        yield f"{verb} {local_day(result['ended'])}: {result['fact']}."


@view("kg_name")
def _named(result: Json) -> Lines:
    yield f"Nothing changed for {result['name']}." if result.get("noop") else f"Updated {result['name']}."
    yield from notices(result)


@view("kg_names")
def _names(result: Json) -> Lines:
    rows = [(one["name"], one["kind"], ", ".join(one["aliases"]), one["wing"]) for one in result["names"]]
    if rows:
        yield table(rows, "Name", "Kind", "Aliases", "Wing")
    else:
        yield "No names. `mempalace kg name` declares one."
    yield from notices(result)


def _row(fact: Json) -> list[str]:
    bounds = [local_day(fact[end] or "") for end in ("valid_from", "valid_to")]
    return [fact["subject"], fact["predicate"], fact["object"], *bounds, "current" if fact["current"] else ""]
