"""Whether the palace has evidence on a query at all."""

import math
from typing import Literal, NamedTuple

from mempalace.language.terms import is_identifier
from mempalace.recall import nearness
from mempalace.recall.keywords import Keywords
from mempalace.recall.question import Question
from mempalace.recall.search.ranking import Candidate

Evidence = Literal["strong", "weak", "none"]


class Verdict(NamedTuple):
    evidence: Evidence
    reason: str = ""


def judge(
    question: Question,
    keywords: Keywords,
    best: list[Candidate],
    unknown_names: list[str],
    *,
    unknown_share: float | None,
) -> Verdict:
    """`unknown_names` are the query's names that occur nowhere in the palace.

    `unknown_share` is how little the model makes of the query's words, or None if only keywords were searched.
    """
    if not best:
        return Verdict("none", "Nothing matches.")
    if any(is_identifier(term) and len(rows) for term, rows in keywords.rows.items()) and not unknown_names:
        return Verdict("strong")
    coverage = max(one.coverage for one in best)
    if unknown_names and len(unknown_names) == len(question.names) and (question.people or coverage < 0.5):
        return Verdict("none", f"No drawer mentions {' or '.join(unknown_names)}.")
    if unknown_share is not None:
        support = max(one.cosine + one.coverage / 2 for one in best)
        chance = nearness.CHANCE_SUPPORT + nearness.CHANCE_PER_TENFOLD * math.log10(keywords.count + 1)
        enough = max(chance, nearness.SOME_SUPPORT)
        enough += nearness.UNKNOWN_WORDS * unknown_share * (coverage == 0)
        is_some, is_strong = support >= enough, support >= nearness.STRONG_SUPPORT and coverage >= 0.4
    else:
        is_some, is_strong = coverage >= 0.25, coverage >= 0.75
    if not is_some:
        return Verdict("none", "Nothing filed is about this.")
    return Verdict("strong" if is_strong and not unknown_names else "weak")
