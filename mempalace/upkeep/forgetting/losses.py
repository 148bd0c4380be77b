"""What the drawers would lose, by which the other kinds of record tell whether they go too."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from mempalace.upkeep.forgetting.shortening import whole_sentences
from mempalace.upkeep.forgetting.wording import flat, is_distinctive


@dataclass(frozen=True)
class Loss:
    """Of one drawer."""

    gone: Sequence[str]
    left: str
    """The drawer's text afterwards. It is empty if the drawer goes whole."""

    @cached_property
    def gone_sentences(self) -> list[str]:
        return [one for text in self.gone for one in whole_sentences(text)]

    @cached_property
    def left_sentences(self) -> list[str]:
        return whole_sentences(self.left)


@dataclass(frozen=True)
class Losses:
    by_drawer: Mapping[str, Loss]

    def include_sentence_with(self, *phrases: str) -> bool:
        """Whether one erased sentence has them all, and nothing that is left of its drawer does."""
        wanted = [flat(phrase) for phrase in phrases]
        if not self.by_drawer or not all(map(str.strip, wanted)):
            return False
        rarest = min((self._by_word.get(word, []) for word in "".join(wanted).split()), key=len)
        losing = {drawer_id for drawer_id, words in rarest if all(one in words for one in wanted)}
        return any(
            not any(all(one in flat(left) for one in wanted) for left in loss.left_sentences)
            for loss in (self.by_drawer[drawer_id] for drawer_id in losing)
        )

    def include_quotation(self, text: str) -> bool:
        """Whether it stands in what is erased, and not by chance."""
        return bool(self.by_drawer) and is_distinctive(text) and flat(text) in self._all_words

    @cached_property
    def _by_word(self) -> dict[str, list[tuple[str, str]]]:
        found = defaultdict(list)
        for drawer_id, loss in self.by_drawer.items():
            for words in map(flat, set(loss.gone_sentences)):
                for word in set(words.split()):
                    found[word].append((drawer_id, words))
        return found

    @cached_property
    def _all_words(self) -> str:
        return "\n".join(flat(text) for loss in self.by_drawer.values() for text in loss.gone)
