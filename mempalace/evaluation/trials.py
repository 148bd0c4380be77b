"""Putting one question to the production search, and finding where its answer was lost."""

import datetime as dt
import time
from collections import defaultdict
from dataclasses import dataclass

from mempalace.context import Context
from mempalace.evaluation import measures
from mempalace.evaluation.corpora import Corpus
from mempalace.evaluation.labels import Label, Question
from mempalace.language.dates.spans import DAY
from mempalace.recall.search.steps import Outcome, Request, search
from mempalace.store import drawers, shelves
from mempalace.store.scope import Scope


@dataclass(frozen=True)
class Trial:
    question: Question
    scores: dict[str, float]
    seconds: float
    hits: list[str]
    rank: float
    """Of the first relevant hit. Infinite if there is none."""
    lost: str | None
    """Where the answer was lost, if it is a miss."""


def try_question(
    ctx: Context, question: Question, budget: int, cutoff: int, without: frozenset[str]
) -> Trial:
    request = Request(
        question.text, _scope_of(ctx, question), measures.DEPTH, budget, without, question.as_of
    )
    started = time.perf_counter()
    outcome = search(ctx, request)
    seconds = time.perf_counter() - started
    hits = [hit.drawer_id for hit in outcome.hits]
    if not question.labels:
        lost = "not_refused" if hits else None
        return Trial(question, {"rightly_refused": float(not hits)}, seconds, hits, float("inf"), lost)
    items = [_drawers_of(ctx, question, label) for label in question.labels]
    found_at = measures.ranks(hits, items)
    scores = measures.scores(found_at) | {"wrongly_refused": float(outcome.evidence == "none")}
    lost = _where_lost(set[str]().union(*items), outcome, cutoff) if min(found_at) > cutoff else None
    return Trial(question, scores, seconds, hits, min(found_at), lost)


def _scope_of(ctx: Context, question: Question) -> Scope:
    return ctx.scope.narrowed(question.wing, before=question.as_of + DAY if question.as_of else None)


def _drawers_of(ctx: Context, question: Question, label: Label) -> set[str]:
    """The drawers that a label stands for, among those that its question can see."""
    scope = _scope_of(ctx, question)
    if label.kind == "drawer":
        return {label.value} if drawers.get(ctx.db, scope, label.value) else set()
    if label.kind == "source":
        return set(drawers.ids(ctx.db, scope.narrowed(source_file=label.value)))
    day = dt.date.fromisoformat(label.value)
    return set(drawers.ids(ctx.db, scope.narrowed(since=day, before=day + DAY)))


def unmet_labels(ctx: Context, corpus: Corpus) -> list[str]:
    """In words, each label that no search could meet. A corpus is checked without being filed."""
    places = defaultdict(list)
    for draft in corpus.drafts or ():
        for label in (Label("day", str(draft.date)), Label("source", str(draft.source_file))):
            places[label].append((draft.wing, draft.date or dt.date.min))

    def is_met(question: Question, label: Label) -> bool:
        if corpus.drafts is None:
            return bool(_drawers_of(ctx, question, label))
        scope, last = Scope().narrowed(question.wing), question.as_of or dt.date.max
        return any(scope.allows(wing) and day <= last for wing, day in places[label])

    if corpus.drafts is None:
        wings = Scope().within(shelves.wing_counts(ctx.db, ctx.scope))
    else:
        wings = Scope().within(draft.wing for draft in corpus.drafts)
    problems = []
    for question in corpus.questions:
        problems += [_unmet(question, label) for label in question.labels if not is_met(question, label)]
        # In a misspelt wing, an unanswerable question would be refused for the wrong reason.
        if question.wing and not question.labels and not wings.allows(question.wing):
            problems.append(f"{question.id}: there is no wing {question.wing}.")
    return problems


def _unmet(question: Question, label: Label) -> str:
    where = f" in the wing {question.wing}" if question.wing else ""
    when = f" as of {question.as_of}" if question.as_of else ""
    return f"{question.id}: nothing is filed for the {label.kind} {label.value}{where}{when}."


def _where_lost(relevant: set[str], outcome: Outcome, cutoff: int) -> str:
    """The last stage that any relevant drawer reached."""
    if not relevant:
        return "not_stored"
    if relevant.isdisjoint(outcome.candidates):
        return "not_a_candidate"
    if outcome.evidence == "none":
        return "refused"
    days = {one.passage.date for one in outcome.considered if one.passage.drawer_id in relevant}
    if any(days & hit.also_on for hit in outcome.hits[:cutoff]):
        return "folded"
    has_free_place = len(outcome.hits) < cutoff
    return "cut_by_budget" if has_free_place and relevant & {*outcome.ranked[:cutoff]} else "outranked"
