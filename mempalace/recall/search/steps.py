"""A search, from end to end: question, candidates, ranking, verdict, order, rollup, and what came after."""

import datetime as dt
import threading
from collections.abc import Iterable
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from itertools import chain

from mempalace.context import Context
from mempalace.errors import PalaceError
from mempalace.language.dates.spans import DAY, Calendar
from mempalace.language.plurals import counted
from mempalace.recall.history import revisions
from mempalace.recall.history.chains import Chains
from mempalace.recall.history.matters import Matter
from mempalace.recall.history.timelines import Version
from mempalace.recall.question import Question, read_question
from mempalace.recall.search import code, ordering, owners, pinned, resuming, sequels, turns
from mempalace.recall.search.candidates import Candidates
from mempalace.recall.search.ranking import Candidate, Ranking, speakers
from mempalace.recall.search.rollup import Hit, Layout, Rollup
from mempalace.recall.search.verdict import Evidence, Verdict, judge, judge_facts
from mempalace.store import pins, relevant_facts, vectors
from mempalace.store.catalogue import Scores, View
from mempalace.store.facts import Fact
from mempalace.store.scope import Scope

CHARACTERS_A_HIT = 800
# SQLite gives up the interpreter at every row, so answers made side by side mostly wait for each other.
_ONE_AT_A_TIME = threading.Lock()
# The rest queue in order, and before their snapshot: each would need a connection, and keep the log from being reset.
_TWO_AT_A_TIME = threading.Semaphore(2)
STEPS = ("bounds", "owner", "folding", "versions", "later", "verdict")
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
    fact_scope: Scope | None = None
    """Where to look for facts, if they are wanted."""
    newest_first: bool = False


@dataclass
class Outcome:
    question: Question
    ranking: Ranking
    evidence: Evidence
    hints: list[str]
    facts: list[Fact]
    hits: list[Hit] = field(default_factory=list)
    versions: list[Version] = field(default_factory=list)
    """Of the value that was asked about, if it changed."""
    considered: list[Candidate] = field(default_factory=list)

    @property
    def ranked(self) -> list[str]:
        """Drawer ids in order, before the limit and the budget cut them."""
        return list(dict.fromkeys(one.passage.drawer_id for one in self.considered))

    @property
    def candidates(self) -> set[str]:
        return self.ranking.drawer_ids()


def search(ctx: Context, request: Request) -> Outcome:
    """Unless `ctx.by_meaning`, it loads neither the model nor the index."""
    ctx = replace(ctx, by_meaning=False) if "meaning" in request.without else ctx
    waits_for_network = ctx.settings.embedder.url or ctx.settings.chroma_url
    turn = nullcontext() if waits_for_network else _TWO_AT_A_TIME
    with ctx.resources.background.held_back(), turn, ctx.db.snapshot():
        view = ctx.resources.catalogue.view(ctx.db, request.scope, with_vectors=ctx.by_meaning)
        today = request.today or dt.date.today()
        calendar = Calendar(today, ctx.settings.date_order, view.filled_days, languages=ctx.languages)
        question = read_question(request.text, calendar)
        request, part = _bounded(request, question), code.part_in(question, view)
        if part == "full":
            return _answer(ctx, request, question)
        outcome = _answer(ctx, replace(request, scope=request.scope.without("code")), question)
        if part == "fallback" and outcome.evidence != "strong":
            with_code = _answer(ctx, request, question)
            return with_code if with_code.evidence == "strong" else outcome
        return outcome


def _answer(ctx: Context, request: Request, question: Question) -> Outcome:
    view = ctx.resources.catalogue.view(ctx.db, request.scope, with_vectors=ctx.by_meaning)
    hints: list[str] = []
    vector = _query_vector(ctx, view, question, hints) if ctx.by_meaning else None
    ranking = Ranking(Candidates(ctx, view, question, vector), request.without)
    pages = ranking.pages()
    best = next(pages, [])
    if "owner" not in request.without:
        owners.lower_what_is_anothers(question, ranking.keywords.rarity, best)

    facts = _facts(ctx, request, question)
    of_drawers = _verdict(ctx, request, question, ranking, best)
    if _is_one_hit_a_turn(request):
        pages = turns.fold(chain([best], pages), ranking)
        best = next(pages)
        if resuming.lead_with_last_turns(question, ranking, best):
            of_drawers = Verdict("strong")
    verdict = judge_facts(question, facts, of_drawers)
    hints = [*filter(None, [verdict.reason]), *hints]
    outcome = Outcome(question, ranking, verdict.evidence, hints, facts, considered=best)
    if of_drawers.evidence != "none":
        with _ONE_AT_A_TIME:
            _put_in_order(ctx, request, outcome, best)
            _follow_pins(ctx, request, outcome, best)
            _gather_hits(ctx, request, outcome, best, pages)
            _note_revisions(ctx, request, outcome)
    return outcome


def _is_one_hit_a_turn(request: Request) -> bool:
    return not request.scope.room and "folding" not in request.without


def _bounded(request: Request, question: Question) -> Request:
    """With "as of March 1" or "in the last 3 days" taken as the argument that it stands for."""
    period = question.bounding
    if period is None or "bounds" in request.without:
        return request
    if period.bound == "since":
        return replace(request, scope=request.scope.narrowed(since=period.span.first, before=period.span.end))
    today = min(period.span.last, request.today or dt.date.max)
    return replace(request, scope=request.scope.narrowed(before=period.span.end), today=today)


def _query_vector(ctx: Context, view: View, question: Question, hints: list[str]) -> Scores | None:
    """None if only keywords can be searched. `hints` is told what is missing."""
    vector, pending = None, view.pending
    if pending:
        hints.append(
            f"Vectors are pending for {counted(pending, 'passage')}, which only keywords find meanwhile."
        )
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


def _facts(ctx: Context, request: Request, question: Question) -> list[Fact]:
    """Those in force at the query's date."""
    if request.fact_scope is None:
        return []
    days = [period.span.last for period in question.periods if not period.is_open][-1:]
    day = min([*days, *filter(None, [request.today])], default=None)
    return relevant_facts.in_force(ctx.db, request.fact_scope, question.text, day)


def _verdict(
    ctx: Context, request: Request, question: Question, ranking: Ranking, best: list[Candidate]
) -> Verdict:
    verdict = judge(ctx, question, ranking.asked, best)
    must_answer = best and (request.scope.room or "verdict" in request.without)
    return Verdict("weak", verdict.reason) if verdict.evidence == "none" and must_answer else verdict


def _put_in_order(ctx: Context, request: Request, outcome: Outcome, page: list[Candidate]) -> None:
    question = outcome.question
    if resuming.LAST_TURN in page[0].adjustments:
        return
    if request.newest_first:
        ordering.lead_with_newest(page)
    elif question.wants_the_latest:
        ordering.newest_first(page, page)
    elif question.names_a_time or question.wants_whole_days:
        ordering.lead_with_named_day(page)
        if question.asks_how_it_was:
            ordering.lead_with_last_word_before(question, page)
    elif request.scope.room or question.wants_list or "versions" in request.without:
        return
    elif question.is_about_lately and not question.lean:
        ordering.lead_with_recent(page)
    else:
        outcome.versions = ordering.lead_with_versions(ctx, request.scope, question, outcome.ranking, page)
        is_by_date = question.lean or question.is_about_now or request.today
        # A first value may have been given in words that make no version.
        if question.lean == "oldest" or (is_by_date and not outcome.versions):
            ordering.lead_with_latest_word(question, page)


def _follow_pins(ctx: Context, request: Request, outcome: Outcome, page: list[Candidate]) -> None:
    question = outcome.question
    wants_several = request.scope.room or question.wants_whole_days or question.wants_the_latest
    if wants_several or "versions" in request.without or not pins.have_links(ctx.db):
        return
    leader, today = page[0], request.today or dt.date.today()
    pinned.lead(_chains(ctx, request), _matter(ctx, outcome), question, today, outcome.ranking, page)
    if page[0] is not leader:
        outcome.versions = []  # the rules' account, which a pin has overruled


def _matter(ctx: Context, outcome: Outcome) -> Matter:
    return Matter(outcome.ranking.asked, ctx.indexer.embedder.query)


def _chains(ctx: Context, request: Request) -> Chains:
    """A pin may replace words from any wing that the caller sees."""
    return Chains(ctx.db, Scope(ctx.scope.wings, before=request.today and request.today + DAY))


def _gather_hits(
    ctx: Context, request: Request, outcome: Outcome, best: list[Candidate], rest: Iterable[list[Candidate]]
) -> None:
    question, asked = outcome.question, outcome.ranking.asked
    layout = _layout(request, question, best[0])
    is_past = question.is_about_the_past(request.today or dt.date.today())
    shows_later = layout == "varied" and not is_past and "later" not in request.without
    budget = request.budget or CHARACTERS_A_HIT * request.limit

    after_leader = sequels.of_leader(asked, best[0], budget) if shows_later else []
    rollup = Rollup(
        asked.keywords.rarity,
        asked.view.db.languages,
        layout,
        request.limit,
        budget,
        sequels.size(after_leader),
    )
    rollup.fill(chain([best], rest))
    outcome.hits, outcome.considered = rollup.hits, rollup.ranked
    if _is_one_hit_a_turn(request):
        if layout == "varied" and not request.newest_first:
            rollup.hits[:] = turns.worth_showing(rollup.hits)
        turns.retell(rollup.hits, outcome.ranking, budget - sequels.size(after_leader), request.limit)
    turns.note_sessions(rollup.hits, outcome.ranking)
    for hit in rollup.hits:
        hit.assemble(ctx.db)
    if shows_later:
        rollup.hits[0].later = after_leader
        sequels.add_sparingly(asked, rollup.hits, budget)
    if request.newest_first:
        outcome.hits.sort(key=lambda hit: (hit.best.passage.date, hit.best.passage.said_at), reverse=True)


def _layout(request: Request, question: Question, leader: Candidate) -> Layout:
    if request.scope.room or question.wants_whole_days or question.wants_the_latest:
        return "whole"
    if "folding" in request.without:
        return "whole"
    return "items" if question.wants_list and not question.is_counted_in(leader.passage.text) else "varied"


def _note_revisions(ctx: Context, request: Request, outcome: Outcome) -> None:
    # A later change counts wherever it was filed, short of `as_of`.
    known = Scope(request.scope.wings, before=request.today and request.today + DAY)
    revisions.note_revisions(outcome.ranking.asked.view, known, outcome.hits, outcome.ranking.keywords.rarity)
    if pins.have_links(ctx.db):
        pinned.mark(_chains(ctx, request), _matter(ctx, outcome), outcome.hits)
