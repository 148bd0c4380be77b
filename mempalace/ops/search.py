"""Searching."""

import datetime as dt
import time
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING, Literal, NotRequired, TypedDict, cast

from mempalace.context import Context
from mempalace.drawers.finding import place_hint
from mempalace.ops.arguments import Budget, Limit, Query
from mempalace.ops.registry import operation
from mempalace.recall.history.reports import Mention, VersionSummary
from mempalace.recall.search import telemetry
from mempalace.records import Json
from mempalace.store import facts, relevant_facts
from mempalace.store.passages import tags_of

if TYPE_CHECKING:
    from mempalace.recall.search.rollup import Hit
    from mempalace.recall.search.steps import Outcome

_NO_EVIDENCE = "Say that you have no record, or try other words, a name or a date."
_IGNORED = {"max_distance": "number", "candidate_strategy": "string", "cli_compatible": "boolean"}
_IGNORED |= {"include_media": "boolean", "query_task": "string", "context": "string"}


class Repeats(TypedDict):
    first: str
    last: str
    days: int


class SearchHit(TypedDict):
    drawer_id: str
    wing: str
    room: str
    date: str
    text: str
    similarity: float
    later: NotRequired[list[Mention]]
    revised: NotRequired[Json]
    also_revised: NotRequired[list[Json]]
    source_file: NotRequired[str]
    source_path: NotRequired[str]
    heading: NotRequired[str]
    date_guessed: NotRequired[bool]
    tags: NotRequired[list[str]]
    also_on: NotRequired[Repeats]
    speaks_of: NotRequired[dict[str, str]]
    explain: NotRequired[dict[str, float]]
    file_exists: NotRequired[bool]


class SearchResult(TypedDict):
    query: str
    filters: dict[str, str]
    evidence: Literal["strong", "weak", "none"]
    results: list[SearchHit]
    dates: NotRequired[list[list[str]]]
    dates_read: NotRequired[str]
    versions: NotRequired[list[VersionSummary]]
    facts: NotRequired[list[Json]]
    terms: NotRequired[list[str]]
    hint: NotRequired[str]


@operation(core=True, command="search", positional=("query",), flags={"limit": "--results"}, ignored=_IGNORED)
def search(
    ctx: Context,
    query: Query,
    limit: Limit = 5,
    wing: str | None = None,
    room: str | None = None,
    source_file: str | None = None,
    since: str | None = None,
    before: str | None = None,
    as_of: str | None = None,
    budget: Budget | None = None,
    explain: bool = False,
) -> SearchResult:
    """Find what was said, as dated verbatim passages. Ask in plain words, with any names and dates.

    `evidence` is strong, weak or none. `revised` on a hit means that its value later changed.

    Args:
        since: First day to include.
        before: First day to leave out.
        as_of: See nothing dated after this day.
        budget: Characters in all. Default: 800 a hit.
        explain: Show why each hit ranked where it did.
    """
    from mempalace.recall.search.steps import Request, search

    started = time.perf_counter()
    filters = {"wing": wing, "room": room, "source_file": source_file, "since": since, "before": before}
    filters = {name: value for name, value in (filters | {"as_of": as_of}).items() if value}
    scope = ctx.narrowed(**filters)
    today = ctx.span(as_of, wing).last if as_of else None
    outcome = search(ctx, Request(query, scope, limit, budget, today=today), by_meaning=ctx.by_meaning)
    result = {"query": query, "filters": filters} | report(ctx, outcome, explain=explain)
    if known := _facts(ctx, outcome, wing, today):
        result["facts"] = known
    if outcome.evidence == "none":
        result |= place_hint(ctx, wing, room)
    telemetry.note_search(ctx, outcome, time.perf_counter() - started)
    return cast(SearchResult, result)


def report(ctx: Context, outcome: "Outcome", *, explain: bool = False) -> Json:
    from mempalace.recall.history.revisions import summary

    periods = outcome.question.periods
    results, ceiling = [], 1.0
    for hit in outcome.hits:
        # Clients sort by it, so it must fall with rank.
        ceiling = min(ceiling, round(max(hit.best.score, 0.01) / (max(hit.best.score, 0.01) + 1), 3))
        results.append(_hit(ctx, hit, explain) | {"similarity": max(ceiling, 0)})
        ceiling = round(ceiling - 0.001, 3)
    optional = {
        "dates": [[str(period.span.first), str(period.span.end)] for period in periods],
        "dates_read": "; ".join(f'"{period.words}" is {period.span.in_words}' for period in periods),
        "versions": [summary(version) for version in outcome.versions[-10:]],
        "terms": list(outcome.question.terms) if explain else None,
        "hint": " ".join([*outcome.hints, *([_NO_EVIDENCE] if outcome.evidence == "none" else [])]),
    }
    return {"evidence": outcome.evidence, "results": results} | {k: v for k, v in optional.items() if v}


def _hit(ctx: Context, hit: "Hit", explain: bool) -> Json:
    from mempalace.recall.later import as_mentions

    passage, source = hit.best.passage, hit.best.passage.source_file
    name = source and PureWindowsPath(source).name  # it knows both kinds of slash
    days = sorted(hit.also_on | {passage.date})
    optional = {
        "source_file": name,
        "source_path": source if source != name else None,
        "heading": passage.heading,
        "date_guessed": passage.date_source == "mtime",
        "tags": tags_of(passage),
        "also_on": {"first": days[0], "last": days[-1], "days": len(days)} if len(days) > 1 else None,
        "speaks_of": hit.speaks_of(),
        "later": as_mentions(hit.later),
        "explain": explain and {name: round(part, 3) for name, part in hit.best.signals.items() if part},
    }
    result: Json = {
        "drawer_id": passage.drawer_id,
        "wing": passage.wing,
        "room": passage.room,
        "date": passage.date,
    }
    result |= {"text": hit.text} | {key: value for key, value in optional.items() if value} | hit.notes
    is_media = passage.kind == "media" and source and not ctx.is_remote
    return result | ({"file_exists": Path(str(source)).is_file()} if is_media else {})


def _facts(ctx: Context, outcome: "Outcome", wing: str | None, as_of: dt.date | None) -> list[Json]:
    """Those in force at the query's date."""
    days = [period.span.last for period in outcome.question.periods if not period.is_open][-1:]
    day = min([*days, *filter(None, [as_of])], default=None)
    scope = facts.scope_for(ctx.scope, wing)
    return [fact.report() for fact in relevant_facts.in_force(ctx.db, scope, outcome.question.text, day)]
