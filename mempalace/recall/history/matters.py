"""Whether a query is about the words that a pin links, or about others beside them."""

from collections.abc import Callable, Iterable, Mapping
from functools import cache

from mempalace.language import layout
from mempalace.language.languages import Languages
from mempalace.language.names import find_names
from mempalace.language.sentence import terms_of
from mempalace.recall import nearness
from mempalace.recall.history.chains import Link, share
from mempalace.recall.later import Asked
from mempalace.store.catalogue import Scores
from mempalace.store.pins import Quotation

# The linked words must hold this share of what the best other words beside them hold of the query.
_AS_WELL = 0.75


class Matter:
    """What one query asks about."""

    def __init__(self, asked: Asked, embed: Callable[[str], Scores]) -> None:
        self._rarity: Mapping[str, float] = asked.keywords.rarity
        self._vector, self._embed = asked.vector, cache(embed)
        self._near = nearness.of(asked.view)

    def named_by(self, link: Link) -> float:
        """From 0 to 1: how well the link's topic says it, by its words or in others."""
        by_words = share(self._rarity, link.topic) ** 2  # half of the words may only say whose it is
        if self._vector is None or not link.pin.topic:
            return by_words
        cosine = float(self._embed(link.pin.topic) @ self._vector)
        return max(by_words, (cosine - self._near.any_topic) / (1 - self._near.any_topic))

    def held_by(self, link: Link, shown: Iterable[Quotation]) -> float:
        """The share of its terms in the link. Names that stand nearby count too, since they say whose it is."""
        own = [*link.topic, *terms_of(link.old.text), *terms_of(link.new.text)]
        names = [term for words in shown for name in find_names(words.text) for term in terms_of(name)]
        return share(self._rarity, own) and share(self._rarity, [*own, *names])

    def best_first(self, links: Iterable[Link]) -> list[Link]:
        return sorted(links, key=lambda link: -self.held_by(link, []) - self.named_by(link))

    def is_in(self, link: Link, shown: list[Quotation], links: list[Link]) -> bool:
        """Whether it is the link's, as much as that of any unlinked words that are shown."""
        linked = [words for one in links for words in (one.old, one.new)]
        others = [text for words in shown for text in _sentences_outside(words, linked, link.languages)]
        best = max((share(self._rarity, terms_of(text)) for text in others), default=0)
        return max(self.held_by(link, shown), self.named_by(link)) >= _AS_WELL * best


def _sentences_outside(words: Quotation, holes: list[Quotation], languages: Languages) -> list[str]:
    text = words.text
    for hole in filter(words.overlaps, holes):
        start, end = max(hole.start - words.start, 0), min(hole.end - words.start, len(text))
        text = text[:start] + " " * (end - start) + text[end:]
    sentences = (text[start:end] for start, end in layout.sentences(words.text, 0, languages))
    return [sentence for sentence in sentences if not sentence.startswith("#")]
