"""What the drawers would lose, by which the other kinds of record tell whether they go too."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from mempalace.language.languages import Languages
from mempalace.upkeep.forgetting.shortening import whole_sentences
from mempalace.upkeep.forgetting.wording import flat, is_distinctive


@dataclass(frozen=True)
class Loss:
    """Of one drawer."""

    gone: Sequence[str]
    left: str
    """The drawer's text afterwards. It is empty if the drawer goes whole."""
    languages: Languages

    def takes_sentence_with(self, *phrases: str) -> bool:
        return _any_has(self.gone_sentences, phrases)

    def leaves_sentence_with(self, *phrases: str) -> bool:
        return _any_has(self._left_sentences, phrases)

    @cached_property
    def gone_sentences(self) -> set[str]:
        """Each is `flat`."""
        return {flat(one) for text in self.gone for one in whole_sentences(text, self.languages)}

    @cached_property
    def _left_sentences(self) -> set[str]:
        return set(map(flat, whole_sentences(self.left, self.languages)))


@dataclass(frozen=True)
class Losses:
    by_drawer: Mapping[str, Loss]

    def include_sentence_with(self, *phrases: str) -> bool:
        """Whether one erased sentence has them all, and nothing that is left of its drawer does."""
        words = flat(" ".join(phrases)).split()
        rarest = min((self._by_word.get(word, {}) for word in words), key=len, default={})
        return any(
            _any_has(sentences, phrases) and not self.by_drawer[drawer_id].leaves_sentence_with(*phrases)
            for drawer_id, sentences in rarest.items()
        )

    def include_quotation(self, text: str) -> bool:
        """Whether it stands in what is erased, and not by chance."""
        return bool(self.by_drawer) and is_distinctive(text) and flat(text) in self._all_words

    @cached_property
    def _by_word(self) -> dict[str, dict[str, list[str]]]:
        """For each word, the erased sentences that have it, by drawer."""
        found: dict[str, dict[str, list[str]]] = defaultdict(dict)
        for drawer_id, loss in self.by_drawer.items():
            for sentence in loss.gone_sentences:
                for word in set(sentence.split()):
                    found[word].setdefault(drawer_id, []).append(sentence)
        return found

    @cached_property
    def _all_words(self) -> str:
        return "\n".join(flat(text) for loss in self.by_drawer.values() for text in loss.gone)


def _any_has(sentences: Iterable[str], phrases: Sequence[str]) -> bool:
    """As whole words, in any case and spacing."""
    wanted = [flat(phrase) for phrase in phrases]
    return all(map(str.strip, wanted)) and any(all(one in words for one in wanted) for words in sentences)
