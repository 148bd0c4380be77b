"""Putting the best passages in the order that the question asks for. Each step rearranges one page."""

import re

from mempalace.context import Context
from mempalace.recall.history import lookup
from mempalace.recall.history.timelines import Timelines, Version
from mempalace.recall.question import Question
from mempalace.recall.search.ranking import Candidate, Ranking
from mempalace.store.scope import Scope

# What tells a later note from a mere later mention, where neither has a value that can be read.
_ANNOUNCES_CHANGE = re.compile(
    r"\b(?:switch(?:ed|ing)?|mov(?:ed|ing)|migrat\w+|replac\w+|chang(?:ed|ing)|no longer|instead|now|anymore)\b",
    re.IGNORECASE,
)
# A rival for first place is among this many, and has at least this share of the leader's score.
_MOST_RIVALS, _RIVAL = 10, 0.7
# And more than this share of what the leader holds of the query's terms.
_SAME_SUBJECT = 0.4
_NAMED_DAY = 0.9
_NEAR = 0.1
_STILL_HELD = 0.75
_LATELY = 0.9
# A longer question is seldom about just one value.
_LONGEST_TOPIC = 5
_STEP = 0.01


def promote(page: list[Candidate], chosen: Candidate, reason: str = "time_asked") -> None:
    if chosen is not page[0]:
        chosen.adjust(reason, page[0].score - chosen.score + _STEP)
        page.sort(key=lambda one: one is not chosen)


def newest_first(page: list[Candidate], chosen: list[Candidate]) -> None:
    for candidate in sorted(chosen, key=_moment):
        promote(page, candidate)


def lead_with_newest(page: list[Candidate]) -> None:
    """Of all that is on the subject, and not only of the best few."""
    best = page[0]
    as_good = [one for one in page if one.score >= _RIVAL * best.score or one.coverage >= best.coverage > 0]
    newest_first(page, [one for one in as_good if one.coverage >= _SAME_SUBJECT * best.coverage])


def lead_with_recent(page: list[Candidate]) -> None:
    newest_first(page, _rivals(page, _LATELY))


def lead_with_latest_word(question: Question, page: list[Candidate]) -> None:
    """For "now" or "at first", let the date decide among the passages that answer about equally well."""
    rivals = _rivals(page, _RIVAL)
    if not question.lean:
        rivals = [one for one in rivals if one is page[0] or _ANNOUNCES_CHANGE.search(one.passage.text)]
    choose = min if question.lean == "oldest" else max
    promote(page, choose(rivals, key=_moment))


def lead_with_named_day(page: list[Candidate]) -> None:
    """The days around it follow, unless the named day has little to say."""
    named = next((one for one in page if one.closeness >= 1), None)
    if named and page[0].closeness > _NEAR and named.score >= _NAMED_DAY * page[0].score:
        promote(page, named)


def lead_with_last_word_before(question: Question, page: list[Candidate]) -> None:
    """Where the named time has nothing on the subject, what was last said before it still held."""
    best = max(page[:_MOST_RIVALS], key=_undated_score)
    rivals = [
        one
        for one in page[:_MOST_RIVALS]
        if _undated_score(one) >= _STILL_HELD * _undated_score(best)
        and one.coverage > _SAME_SUBJECT * best.coverage
    ]
    end = str(max(period.span.end for period in question.periods))
    earlier = [one for one in rivals if one.passage.date < end]
    if earlier and not any(one.closeness > _NEAR or one.signals["mentions_date"] for one in rivals):
        promote(page, max(earlier, key=_moment))


def lead_with_versions(
    ctx: Context, scope: Scope, question: Question, ranking: Ranking, page: list[Candidate]
) -> list[Version]:
    """If the question is about a value that changed, put a passage of each version first, and give them."""
    topic = {term: ranking.keywords.rarity.get(term, 0) for term in lookup.topic_terms(question.topic)}
    is_about_a_value = (
        0 < len(topic) <= _LONGEST_TOPIC
        and any(topic.values())
        and any(one.signals["figure"] for one in page[:_MOST_RIVALS])
    )
    found = (
        lookup.value_history(Timelines(ctx.db, scope, ranking.asked.view), topic)
        if is_about_a_value
        else None
    )
    if not found or len(found.versions) < 2:
        return []
    ordered = found.versions if question.lean == "oldest" else found.versions[::-1]
    for version in reversed(ordered[:3]):
        candidate = next((one for one in page if one.passage.id == version.first.passage), None)
        if candidate is None:
            page += ranking.candidates_for([version.first.passage])
            candidate = page[-1]
        candidate.is_pinned = True
        promote(page, candidate)
    return found.versions


def _rivals(page: list[Candidate], share: float) -> list[Candidate]:
    """The leader, and those that answer about as well."""
    leader, *rest = page[:_MOST_RIVALS]
    on_subject = (one for one in rest if one.coverage > _SAME_SUBJECT * leader.coverage)
    return [leader, *(one for one in on_subject if one.score >= share * leader.score)]


def _undated_score(candidate: Candidate) -> float:
    signals = candidate.signals
    return candidate.score - signals["date"] - signals["mentions_date"]


def _moment(candidate: Candidate) -> tuple[str, str]:
    return candidate.passage.date, candidate.passage.said_at
