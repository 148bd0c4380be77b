"""Searching."""

import time
from dataclasses import replace
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING, Annotated, Literal, NotRequired, TypedDict, cast

from pydantic import Field

from mempalace.context import Context
from mempalace.drawers.finding import place_hint
from mempalace.language.languages import Languages
from mempalace.ops.arguments import Budget, Limit, Query
from mempalace.ops.registry import operation
from mempalace.recall.history.reports import Mention, Revision, VersionSummary
from mempalace.recall.search import telemetry
from mempalace.records import Json
from mempalace.store import facts
from mempalace.store.facts import FactReport
from mempalace.store.passages import tags_of
from mempalace.store.scope import Scope

if TYPE_CHECKING:
    from mempalace.recall.search.rollup import Hit
    from mempalace.recall.search.steps import Outcome

Source = Literal["chat", "note", "code"]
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
    session_id: NotRequired[str]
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
    source: Source | None = None,
    speaker: str | None = None,
    tags: Annotated[list[str], Field(max_length=32)] | None = None,
    order: Literal["best", "newest"] = "best",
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
        speaker: user, assistant, tool or a name.
    """
    from mempalace.recall.search.steps import Request, search

    started = time.perf_counter()
    given = {"wing": wing, "room": room, "source_file": source_file, "since": since, "before": before}
    given |= {"as_of": as_of, "source": source, "speaker": speaker, "tags": ", ".join(tags or ())}
    filters = {name: value for name, value in given.items() if value}
    scope = ctx.narrowed(wing, room, since=since, before=before, as_of=as_of)
    wanted_tags = frozenset(filter(None, map(str.strip, tags or ())))
    request = Request(
        query,
        _of_source(replace(scope, source_name=source_file, speaker=speaker, tags=wanted_tags), source),
        limit,
        budget,
        today=ctx.span(as_of, wing).last if as_of else None,
        fact_scope=None if source or speaker or tags else facts.scope_for(ctx.scope, wing),
        newest_first=order == "newest",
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


def _of_source(scope: Scope, source: Source | None) -> Scope:
    if source == "chat":
        return replace(scope, kinds=frozenset({"exchange"}))
    if source == "note":
        return replace(scope, kinds=frozenset({"note", "diary", "file", "media"})).without("code")
    return replace(scope, kinds=frozenset({"file"})).without("file") if source else scope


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
        hits.append(_hit(ctx, hit, outcome.question.languages, max(ceiling, 0), explain))
        ceiling = round(ceiling - 0.001, 3)
    return hits


def _hit(ctx: Context, hit: "Hit", languages: Languages, similarity: float, explain: bool) -> SearchHit:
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
        "speaks_of": hit.speaks_of(languages),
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
