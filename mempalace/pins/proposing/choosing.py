"""Which sentences are worth a vector. Embedding them all would take longer than indexing the drawer did."""

from bisect import bisect_right

from mempalace.pins.proposing import cues, ends
from mempalace.pins.proposing.sentences import Sentence, matter
from mempalace.records import Drawer
from mempalace.store.proposals import Earlier

# In characters: a short note may be read whole, and a long one for this share, up to a limit.
_SHORT, _SHARE, _MOST = 300, 0.1, 20_000
_MOST_PLAIN = 300
_LEAST_PROMISE = 0.4
_SHARED_WORDS = 0.4


def worth_reading(
    drawer: Drawer, found: list[Sentence], earlier: list[Earlier], of_passages: dict[int, float]
) -> list[Sentence]:
    """By their cues, their words in common with a proposal, and the promise of each passage, by its start."""
    starts = list(of_passages)
    proposed = {term for one in earlier for term in matter(one.quote.text)}

    def promise(sentence: Sentence) -> float:
        own = sentence.cues
        if "question" in own and "reminder" not in own:
            return 0
        start = starts[max(bisect_right(starts, sentence.words.start) - 1, 0)]
        total = of_passages[start] + bool(own & cues.PROMISING)
        may_move = "moved" in own and ends.bearing_on(sentence, earlier)
        if may_move or not proposed.isdisjoint(sentence.matter):
            total += 1 if own & cues.ENDING else _SHARED_WORDS
        return total

    chosen = [one for one in found if one.is_plain][:_MOST_PLAIN]
    promises = [(promise(one), one) for one in found if not one.is_plain]
    room = min(max(_SHORT, _SHARE * len(drawer.content)), _MOST)
    for its_promise, sentence in sorted(promises, key=lambda pair: -pair[0]):
        if room > 0 and its_promise >= _LEAST_PROMISE:
            chosen.append(sentence)
            room -= len(sentence.words.text)
    return sorted(chosen, key=lambda one: one.words.start)
