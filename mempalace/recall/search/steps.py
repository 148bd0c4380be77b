"""A search, from end to end: question, candidates, ranking, rollup, revision notes and verdict."""

import datetime as dt
import threading
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain

from mempalace.context import Context
from mempalace.errors import PalaceError
from mempalace.language.dates.spans import Calendar
from mempalace.language.terms import terms
from mempalace.recall.history import lookup, revisions
from mempalace.recall.history.timelines import Version
from mempalace.recall.question import Question, read_question
from mempalace.recall.search import sequels
from mempalace.recall.search.candidates import Candidates
from mempalace.recall.search.ranking import Candidate, Ranking, speakers
from mempalace.recall.search.rollup import Hit, Rollup
from mempalace.recall.search.verdict import Evidence, Verdict, judge
from mempalace.store import shelves, vectors
from mempalace.store.catalogue import Scores, View
from mempalace.store.scope import Scope

CHARACTERS_A_HIT = 800
# A longer question is seldom about just one value.
_LONGEST_TOPIC = 5
# SQLite gives up the interpreter at every row, so answers made side by side mostly wait for each other.
_ONE_AT_A_TIME = threading.Lock()
STEPS = ("folding", "versions", "later", "verdict")
"""Like each of `ranking.SIGNALS`, these can be left out, to measure what they add."""


@dataclass(frozen=True)
class Request:
    text: str
    scope: Scope
    limit: int = 5
    budget: int | None = None
    without: frozenset[str] = frozenset()
    today: dt.date | None = None
    """The day that "yesterday" counts from, if it is not the real one."""


@dataclass
class Outcome:
    question: Question
    evidence: Evidence
    hints: list[str]
    hits: list[Hit] = field(default_factory=list)
    versions: list[Version] = field(default_factory=list)
    """Of the value that was asked about, if it changed."""
    considered: list[Candidate] = field(default_factory=list)
    ranking: Ranking | None = None

    @property
    def ranked(self) -> list[str]:
        """Drawer ids in order, before the limit and the budget cut them."""
        return list(dict.fromkeys(one.passage.drawer_id for one in self.considered))

    @property
    def candidates(self) -> set[str]:
        return self.ranking.drawer_ids() if self.ranking else set()


def search(ctx: Context, request: Request, *, by_meaning: bool = True) -> Outcome:
    """Unless `by_meaning`, it loads neither the model nor the index."""
    by_meaning = by_meaning and "meaning" not in request.without
    with ctx.resources.background.held_back(), ctx.db.snapshot():
        view = ctx.resources.catalogue.view(ctx.db, request.scope, with_vectors=by_meaning)
        calendar = Calendar(request.today or dt.date.today(), ctx.settings.date_order, view.filled_days)
        question = read_question(request.text, calendar)
        hints: list[str] = []
        vector = _query_vector(ctx, view, question, hints) if by_meaning else None
        ranking = Ranking(Candidates(ctx, view, question, vector), request.without)
        pages = ranking.pages()
        first = next(pages, [])
        verdict = _verdict(ctx, request, question, ranking, first, by_meaning=vector is not None)
        outcome = Outcome(
            question, verdict.evidence, [*filter(None, [verdict.reason]), *hints], ranking=ranking
        )
        if verdict.evidence == "none":
            outcome.considered = first
        else:
            with _ONE_AT_A_TIME:
                _answer(ctx, request, outcome, ranking, first, pages)
        return outcome


def _query_vector(ctx: Context, view: View, question: Question, hints: list[str]) -> Scores | None:
    """None if only keywords can be searched. `hints` is told what is missing."""
    vector, pending = None, vectors.pending_count(ctx.db, view.scope)
    if pending:
        hints.append(f"Vectors are pending for {pending} passages, which only keywords find meanwhile.")
    try:
        ctx.indexer.check_model()
        if view.vector.shape[1] and question.topic.strip():
            made = ctx.indexer.embedder.query(question.in_first_person(speakers(view, question)))
            vectors.check_width(ctx.db, len(made))
            vector = made
        elif pending:
            ctx.indexer.embedder.load(download=False)
    except PalaceError as error:
        hints.append(f"Only keywords were searched. {error}")
    else:
        hints += filter(None, [ctx.indexer.problem])
    return vector


def _verdict(
    ctx: Context,
    request: Request,
    question: Question,
    ranking: Ranking,
    best: list[Candidate],
    *,
    by_meaning: bool,
) -> Verdict:
    if question.wants_whole_days:
        if any(one.closeness >= 1 for one in best):
            return Verdict("strong")
        return Verdict("weak" if best else "none", "Nothing is filed under that date.")
    held = ranking.keywords.rows
    unknown_names = [
        name for name, own in question.names.items() if not any(len(held.get(t, [t])) for t in own)
    ]
    if unknown_names:  # a log seldom names its own wing
        wings = set(terms(" ".join(shelves.wing_counts(ctx.db, request.scope))))
        unknown_names = [name for name in unknown_names if wings.isdisjoint(question.names[name])]
    unknown_share = ctx.indexer.embedder.unknown_share(question.topic) if by_meaning else None
    verdict = judge(question, ranking.keywords, best, unknown_names, unknown_share=unknown_share)
    must_answer = best and (request.scope.room or "verdict" in request.without)
    return Verdict("weak", verdict.reason) if verdict.evidence == "none" and must_answer else verdict


def _answer(
    ctx: Context,
    request: Request,
    outcome: Outcome,
    ranking: Ranking,
    first: list[Candidate],
    rest: Iterator[list[Candidate]],
) -> None:
    question, rarity = outcome.question, ranking.keywords.rarity
    is_whole = bool(request.scope.room) or question.wants_whole_days
    if question.periods:
        revisions.lead_with_named_day(first)
    elif not is_whole and "versions" not in request.without:
        outcome.versions = _order_versions(ctx, request.scope, question, ranking, first)
    budget = request.budget or CHARACTERS_A_HIT * request.limit
    looks_on = not (is_whole or question.is_about_the_past or "later" in request.without)
    sequel = sequels.of_leader(ranking.asked, first[0], budget) if looks_on else []
    rollup = Rollup(
        rarity,
        request.limit,
        budget,
        held_back=sequels.size(sequel),
        folds=not is_whole and "folding" not in request.without,
    )
    rollup.fill(chain([first], rest))
    outcome.hits, outcome.considered = rollup.hits, rollup.ranked
    for hit in rollup.hits:
        hit.assemble(ctx.db)
    if looks_on:
        sequels.attach(ranking.asked, rollup.hits, sequel, budget)
    # A later change counts wherever it was filed, short of `as_of`.
    known = Scope(request.scope.wings, before=request.today and request.today + dt.timedelta(1))
    revisions.note_revisions(ctx.db, known, rollup.hits, rarity)


def _order_versions(
    ctx: Context, scope: Scope, question: Question, ranking: Ranking, page: list[Candidate]
) -> list[Version]:
    """If the question is about a value that changed, put a passage of each version first."""
    topic = {term: ranking.keywords.rarity.get(term, 0) for term in lookup.topic_terms(question.topic)}
    is_about_a_value = (
        0 < len(topic) <= _LONGEST_TOPIC
        and any(topic.values())
        and any(one.signals["figure"] for one in page[:10])
    )
    found = lookup.value_history(ctx.db, scope, topic) if is_about_a_value else None
    if not found or len(found.versions) < 2:
        revisions.lead_with_latest_word(question, page)
        return []
    ordered = found.versions if question.lean == "oldest" else found.versions[::-1]
    for version in reversed(ordered[:3]):
        candidate = next((one for one in page if one.passage.id == version.first.passage), None)
        if candidate is None:
            page += ranking.candidates_for([version.first.passage])
            candidate = page[-1]
        candidate.is_pinned = True
        revisions.promote(page, candidate)
    return found.versions
