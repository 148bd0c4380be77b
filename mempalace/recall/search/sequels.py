"""Which hits get `later` passages, within the budget: the first generously, and the rest sparingly."""

from mempalace.recall import nearness
from mempalace.recall.later import CHARACTERS, MOST_LATER, Asked, Later, later_passages, wording
from mempalace.recall.search.ranking import Candidate
from mempalace.recall.search.rollup import Hit

# The first hit's later passages take this share of the budget at most.
_SHARE = 1 / 3
_SHORTEST = 80
_HITS_FOLLOWED = 3


def of_leader(asked: Asked, leader: Candidate, budget: int) -> list[Later]:
    """Chosen before the other hits are, so that those cannot use up the room."""
    room = int(budget * _SHARE)
    each = min(max(room // MOST_LATER, _SHORTEST), CHARACTERS)
    return _within(later_passages(asked, leader.passage, size=each), room)


def attach(asked: Asked, hits: list[Hit], of_first: list[Later], budget: int) -> None:
    """The hits below the first get one passage each, if it is very near and the reply shows it nowhere."""
    hits[0].later = of_first
    room = budget - sum(len(hit.text) for hit in hits) - size(of_first)
    shown = {wording(one.passage.text) for hit in hits for one, _ in hit.shown}
    shown |= {wording(one.passage.text) for one in of_first}
    for hit in hits[1:_HITS_FOLLOWED]:
        if room < _SHORTEST:
            return
        found = later_passages(asked, hit.best.passage, least=nearness.LATER_FOR_THE_REST, shown=shown)
        hit.later = _within(found[:1], room)
        room -= size(hit.later)
        shown |= {wording(one.passage.text) for one in hit.later}


def size(later: list[Later]) -> int:
    return sum(len(one.text) for one in later)


def _within(later: list[Later], room: int) -> list[Later]:
    return [one for count, one in enumerate(later, 1) if size(later[:count]) <= room]
