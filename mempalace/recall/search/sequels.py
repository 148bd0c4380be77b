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
    found = later_passages(asked, leader.passage, size=each)
    return [one for count, one in enumerate(found, 1) if size(found[:count]) <= room]


def add_sparingly(asked: Asked, hits: list[Hit], budget: int) -> None:
    """One for each of the top hits that has none, if it is very near and the reply shows it nowhere."""
    room = budget - sum(len(hit.text) + size(hit.later) for hit in hits)
    shown = {wording(one.passage.text) for hit in hits for one, _ in hit.shown}
    shown |= {wording(one.passage.text) for hit in hits for one in hit.later}
    for hit in hits[:_HITS_FOLLOWED]:
        if room >= _SHORTEST and not hit.later:
            least, each = nearness.of(asked.view).later_for_the_rest, min(room, CHARACTERS)
            hit.later = later_passages(asked, hit.best.passage, least=least, most=1, size=each, shown=shown)
            room -= size(hit.later)
            shown |= {wording(one.passage.text) for one in hit.later}


def size(later: list[Later]) -> int:
    return sum(len(one.text) for one in later)
