"""Whether the palace has evidence on a query: a passage that seems to answer it, a related one, or none."""

import math
import re
from typing import Literal, NamedTuple

import numpy as np

from mempalace.context import Context
from mempalace.language.figures.values import NUMBER_WORDS
from mempalace.language.terms import is_identifier, marker, terms
from mempalace.recall import nearness
from mempalace.recall.later import Asked
from mempalace.recall.question import ASKING_TERMS, Question
from mempalace.recall.search.owners import ANOTHERS
from mempalace.recall.search.ranking import Candidate, speakers
from mempalace.store import shelves
from mempalace.store.facts import Fact

Evidence = Literal["strong", "weak", "none"]

# Shares of the query's terms, weighed by rarity, that one passage holds.
_MUCH, _MOST = 0.4, 0.65
_SOME_BY_KEYWORDS, _STRONG_BY_KEYWORDS = 0.25, 0.75
# In a question of this few terms, one that no drawer has is likely the very thing that is asked for.
_FEW_TERMS = 5
_PASSAGES_READ = 10
_AMOUNT = re.compile(rf"\d|\b(?:{'|'.join(NUMBER_WORDS)})\b", re.IGNORECASE)


class Verdict(NamedTuple):
    evidence: Evidence
    reason: str = ""


def judge(ctx: Context, question: Question, asked: Asked, best: list[Candidate]) -> Verdict:
    if question.wants_whole_days:
        if any(one.closeness >= 1 for one in best):
            return Verdict("strong")
        return Verdict("weak" if best else "none", "Nothing is filed under that date.")
    if not best:
        return Verdict("none", "Nothing matches.")
    if question.wants_the_latest:
        return Verdict("strong")

    unknown = _unknown_names(ctx, question, asked)
    caveat = f"No drawer mentions {' or '.join(unknown)}." if unknown else ""
    if _is_about_someone_else(question, unknown, best[0]):
        return Verdict("none", caveat)
    if any(is_identifier(term) and len(rows) for term, rows in asked.keywords.rows.items()):
        return Verdict("weak" if unknown else "strong", caveat)
    if not _is_related(ctx, question, asked, best, unknown):
        return Verdict("none", caveat or "Nothing filed is about this.")
    is_answered = not unknown and any(_answers(question, asked, one) for one in best[:_PASSAGES_READ])
    return Verdict("strong" if is_answered else "weak", caveat)


def judge_facts(question: Question, facts: list[Fact], of_drawers: Verdict) -> Verdict:
    """A fact about a name in the query is evidence too, and strong if it holds all that was asked."""
    wanted = set(question.terms) - ASKING_TERMS - question.slight
    if any(wanted.issubset(terms(fact.sentence)) for fact in facts):
        return Verdict("strong")
    return Verdict("weak") if facts and of_drawers.evidence == "none" else of_drawers


def _unknown_names(ctx: Context, question: Question, asked: Asked) -> list[str]:
    """The query's names that occur nowhere in scope."""
    held = asked.keywords.rows
    unknown = [name for name, own in question.names.items() if not any(len(held.get(t, [t])) for t in own)]
    if not unknown:
        return []
    # A log seldom names its own wing.
    wings = set(terms(" ".join(shelves.wing_counts(ctx.db, asked.view.scope))))
    return [name for name in unknown if wings.isdisjoint(question.names[name])]


def _is_about_someone_else(question: Question, unknown: list[str], leader: Candidate) -> bool:
    """It asks for a stranger's thing, and the best passage has another's. In a chat, names are too loose."""
    is_stranger = bool(question.people) and len(unknown) == len(question.names)
    return is_stranger and ANOTHERS in leader.adjustments and marker("by", "") not in leader.passage.terms


def _is_related(
    ctx: Context, question: Question, asked: Asked, best: list[Candidate], unknown: list[str]
) -> bool:
    # The palace knows much of anyone who speaks in it, though a question may share no word with that.
    if speakers(asked.view, question):
        return True
    coverage = _coverage_of_words(question, asked, best, unknown)
    if asked.vector is None:
        return max(coverage) >= _SOME_BY_KEYWORDS
    # Words stand in for meaning while a passage has no vector, as during a change of model.
    if any(share >= _MUCH and not one.cosine for one, share in zip(best, coverage, strict=True)):
        return True
    near = nearness.of(asked.view)
    chance = near.chance_support + near.chance_per_tenfold * math.log10(asked.keywords.count + 1)
    enough = max(chance, near.some_support)
    if not any(coverage):
        enough += near.unknown_words * ctx.indexer.embedder.unknown_share(question.topic)
    if unknown:
        enough += near.unknown_name
    support = [one.cosine + share / 3 for one, share in zip(best, coverage, strict=True)]
    if abs(max(support) - enough) >= near.close_call:
        return max(support) > enough
    # Any "when is …?" is near any note that gives a date. So the query's bare words get an equal say.
    bare = ctx.indexer.embedder.query(question.bare_words)
    rows = asked.view.rows_of([one.passage.id for one in best])
    changes: list[float] = (asked.view.cosines(bare - asked.vector, rows) / 2).tolist()
    return max(first + change for first, change in zip(support, changes, strict=True)) >= enough


def _coverage_of_words(
    question: Question, asked: Asked, best: list[Candidate], unknown: list[str]
) -> list[float]:
    """For each passage. An unknown name does not count against it, and a mere number does not count for it."""
    ignored = {term for name in unknown for term in question.names[name]}
    ignored |= question.slight if len(question.slight) < len(question.terms) else set()
    rarity = {term: weight for term, weight in asked.keywords.rarity.items() if term not in ignored}
    words = {term: weight for term, weight in rarity.items() if not term[0].isdigit()} or rarity
    if len(words) == len(asked.keywords.rarity):
        return [one.coverage for one in best]
    total = sum(words.values()) or 1
    rows = asked.view.rows_of([one.passage.id for one in best])
    held = np.zeros(len(rows))
    for term, weight in words.items():
        held += weight * asked.keywords.holding(term, rows)
    shares: list[float] = (held / total).tolist()
    return shares


def _answers(question: Question, asked: Asked, candidate: Candidate) -> bool:
    """Whether a passage seems to answer the question, and not merely to share its subject."""
    if ANOTHERS in candidate.adjustments:
        return False
    text = candidate.passage.text
    if question.asks_amount and not _AMOUNT.search(text) and question.languages.is_english(text):
        return False
    if asked.vector is None:
        return candidate.coverage >= _STRONG_BY_KEYWORDS
    holders = asked.keywords.rows.values()
    lacks_the_point = len(holders) <= _FEW_TERMS and not all(map(len, holders))
    is_near = candidate.cosine + candidate.coverage / 2 >= nearness.of(asked.view).strong_support
    return is_near and candidate.coverage >= (_MOST if lacks_the_point else _MUCH)
