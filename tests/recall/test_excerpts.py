"""Choosing sentences."""

from mempalace.language.languages import ENGLISH
from mempalace.recall import excerpts


def test_sentences_that_hold_as_much_of_the_query_weigh_exactly_the_same():
    # Or a set's order, which differs in each process, would decide between them.
    sentences = [[f"x{n}a", f"x{n}b", f"x{n}c"] for n in range(30)]
    rarity = {term: weight for own in sentences for term, weight in zip(own, (0.1, 0.2, 0.3), strict=True)}
    weights = excerpts.weigh("\n".join(map(" ".join, sentences)), rarity, ENGLISH, 0)
    assert len(weights) == 30 and len(set(weights.values())) == 1 and all(weights.values())
