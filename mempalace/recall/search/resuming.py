"""Answering "where did we stop?" by order, since no passage has those words."""

import re

from mempalace.language.terms import terms
from mempalace.recall.question import Question
from mempalace.recall.search.ordering import promote
from mempalace.recall.search.ranking import Candidate, Ranking
from mempalace.recall.sessions.gists import has_substance
from mempalace.recall.sessions.outlines import last_session
from mempalace.records import Drawer
from mempalace.store import drawers, passages, sessions

_ASKS_WHERE = re.compile(
    r"(?i)\bwhere (?:did (?:we|i|you) (?:stop|leave|get|end|finish)|(?:were|are) we|was i)\b|\bleft off\b"
    r"|\bwhat (?:were (?:we|you)|was i) (?:doing|working|in the middle)|\b(?:last|previous) session\b"
    r"|\bwhat(?:['’]s| is| was| are)? (?:still )?(?:left|next|remain\w*|open|unfinished|the next steps?)\b"
    r"|\bwhat did (?:we|i|you) (?:do|work on) last\b(?! (?!time))|\b(?:pick up|resume|continue) (?:where|from)\b"
)
_ASKING = frozenset(
    terms(
        """stop leave left off get end finish work middle last previous session time still next remain remaining
        open unfinished step pick up resume continue things project todo happen let can stand yesterday"""
    )
)
_TURNS_SHOWN = 3
LAST_TURN = "last_turn"


def lead_with_last_turns(question: Question, ranking: Ranking, page: list[Candidate]) -> bool:
    """Those of the last session or, if the question has a subject, of the session that is most about it.

    Gives whether it found any.
    """
    if question.periods or not _ASKS_WHERE.search(question.text[:300]):
        return False
    view = ranking.asked.view
    subject = set(question.terms) - _ASKING
    turns = _session_about(subject, page, ranking) if subject else last_session(view.db, view.scope)
    for turn in [turn for turn in turns[-10:] if has_substance(turn)][-_TURNS_SHOWN:]:
        own = [one for one in page if one.passage.drawer_id == turn.drawer_id]
        if not own:
            ids = [one.id for one in passages.of_drawer(view.db, view.scope, turn.drawer_id, 3)]
            page += (own := ranking.candidates_for(ids)[:1])
        for candidate in own[:1]:
            candidate.is_pinned = True
            candidate.adjust(LAST_TURN, 0)
            promote(page, candidate, LAST_TURN)
    return bool(page) and LAST_TURN in page[0].adjustments


def _session_about(subject: set[str], page: list[Candidate], ranking: Ranking) -> list[Drawer]:
    view = ranking.asked.view
    best = next((one for one in page[:10] if all(f" {term} " in one.passage.terms for term in subject)), None)
    leader = drawers.get(view.db, view.scope, best.passage.drawer_id) if best else None
    session = leader and leader.kind == "exchange" and leader.details.get("session")
    return sessions.turns(view.db, view.scope, str(session)) if session else []
