"""Searching."""

import time
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING, Literal, NotRequired, TypedDict, cast

from mempalace.context import Context
from mempalace.drawers.finding import place_hint
from mempalace.ops.arguments import Budget, Limit, Query
from mempalace.ops.registry import operation
from mempalace.recall.history.reports import Mention, Revision, VersionSummary
from mempalace.recall.search import telemetry
from mempalace.records import Json
from mempalace.store import facts
from mempalace.store.facts import FactReport
from mempalace.store.passages import tags_of

if TYPE_CHECKING:
    from mempalace.recall.search.rollup import Hit
    from mempalace.recall.search.steps import Outcome

_NO_EVIDENCE = "Say that you have no record, or try other words, a name or a date."
_MOST_VERSIONS = 10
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
    revised: NotRequired[Revision]
    also_revised: NotRequired[list[Revision]]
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
    facts: NotRequired[list[FactReport]]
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

    `evidence` is strong, weak or none. `revised` on a hit means that its value later changed. `later` holds
    passages that came after a hit and may be unrelated: if one changes the answer, go by the newest that does.

    Args:
        since: First day to include.
        before: First day to leave out.
        as_of: See nothing dated after this day.
        budget: Characters in all. Default: 800 a hit.
        explain: Show why each hit ranked where it did.
    """
    from mempalace.recall.search.steps import Request, search

    started = time.perf_counter()
    given = {"wing": wing, "room": room, "source_file": source_file, "since": since, "before": before}
    filters = {name: value for name, value in (given | {"as_of": as_of}).items() if value}
    request = Request(
        query,
        ctx.narrowed(**filters),
        limit,
        budget,
        today=ctx.span(as_of, wing).last if as_of else None,
        fact_scope=facts.scope_for(ctx.scope, wing),
    )
    outcome = search(ctx, request)
    result = SearchResult(
        query=query, filters=filters, evidence=outcome.evidence, results=_hits(ctx, outcome, explain)
    )
    _add_notes(result, outcome, explain)
    if outcome.evidence == "none" and (misspelt := place_hint(ctx, wing, room)):
        result["hint"] = misspelt["hint"]
    telemetry.note_search(ctx, outcome, time.perf_counter() - started)
    return result


def _add_notes(result: SearchResult, outcome: "Outcome", explain: bool) -> None:
    from mempalace.recall.history.revisions import summary

    if periods := outcome.question.periods:
        result["dates"] = [[str(period.span.first), str(period.span.end)] for period in periods]
        result["dates_read"] = "; ".join(period.as_read for period in periods)
    if outcome.versions:
        result["versions"] = [summary(version) for version in outcome.versions[-_MOST_VERSIONS:]]
    if outcome.facts:
        result["facts"] = [fact.report() for fact in outcome.facts]
    if explain and outcome.question.terms:
        result["terms"] = list(outcome.question.terms)
    if hints := [*outcome.hints, _NO_EVIDENCE] if outcome.evidence == "none" else outcome.hints:
        result["hint"] = " ".join(hints)


def _hits(ctx: Context, outcome: "Outcome", explain: bool) -> list[SearchHit]:
    hits, ceiling = [], 1.0
    for hit in outcome.hits:
        score = max(hit.best.score, 0.01)
        # Clients sort by it, so it must fall with rank.
        ceiling = min(ceiling, round(score / (score + 1), 3))
        hits.append(_hit(ctx, hit, max(ceiling, 0), explain))
        ceiling = round(ceiling - 0.001, 3)
    return hits


def _hit(ctx: Context, hit: "Hit", similarity: float, explain: bool) -> SearchHit:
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
        "also_on": Repeats(first=days[0], last=days[-1], days=len(days)) if len(days) > 1 else None,
        "speaks_of": hit.speaks_of(),
        **hit.notes,
        "later": as_mentions(hit.later),
        "explain": explain and {name: round(part, 3) for name, part in hit.best.signals.items() if part},
    }
    result: Json = {
        "drawer_id": passage.drawer_id,
        "wing": passage.wing,
        "room": passage.room,
        "date": passage.date,
        "text": hit.text,
        **{key: value for key, value in optional.items() if value},
        "similarity": similarity,
    }
    if passage.kind == "media" and source and not ctx.is_remote:
        result["file_exists"] = Path(source).is_file()
    return cast(SearchHit, result)
