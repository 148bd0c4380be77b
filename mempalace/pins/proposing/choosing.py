"""Which sentences are worth a vector. Embedding them all would take longer than indexing the drawer did."""

from bisect import bisect_right
from collections.abc import Callable

from mempalace.pins.proposing import cues, ends
from mempalace.pins.proposing.sentences import Sentence
from mempalace.records import Drawer, Passage
from mempalace.store.proposals import Earlier

# In characters: a short note may be read whole, and a long one for this share, up to a limit.
_SHORT, _SHARE, _MOST = 300, 0.1, 20_000
_MOST_PLAIN = 300
_LEAST_PROMISE = 0.4
_SHARED_WORDS = 0.4


def worth_reading(
    drawer: Drawer,
    found: list[Sentence],
    earlier: list[Earlier],
    passages: list[Passage],
    promise_of: Callable[[Passage], float],
) -> list[Sentence]:
    """By their cues, their words in common with a proposal, and the vector that their passage has already."""
    starts = [passage.start for passage in passages]

    def promise(sentence: Sentence) -> float:
        if "question" in sentence.cues and "reminder" not in sentence.cues:
            return 0
        passage = passages[max(bisect_right(starts, sentence.words.start) - 1, 0)]
        total = promise_of(passage) + bool(sentence.cues & cues.PROMISING)
        if ends.bearing_on(sentence, earlier):
            total += 1 if sentence.cues & cues.ENDING else _SHARED_WORDS
        return total

    chosen = [one for one in found if one.is_plain][:_MOST_PLAIN]
    promises = {one: promise(one) for one in found if not one.is_plain}
    room = min(max(_SHORT, _SHARE * len(drawer.content)), _MOST)
    for sentence in sorted(promises, key=lambda one: -promises[one]):
        if room > 0 and promises[sentence] >= _LEAST_PROMISE:
            chosen.append(sentence)
            room -= len(sentence.words.text)
    return sorted(chosen, key=lambda one: one.words.start)
