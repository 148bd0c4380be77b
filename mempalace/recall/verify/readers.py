"""Who decides whether a claim follows from a sentence: the model or, where it cannot, a strict rule."""

import re
from typing import Literal

from mempalace.language.terms import fold, terms, words
from mempalace.models.entailment import Entailment, Odds
from mempalace.recall.verify import english

Reading = Literal["follows", "opposed", "unknown"]

NOT_ENGLISH = "The model reads only English, so just the same wording could support this."
TOO_LONG = (
    "It is too long for the model to read with its evidence, so just the same wording could support this."
)
_LEAST_ENTAILMENT, _SURE_ENTAILMENT, _LEAST_CONTRADICTION = 0.7, 0.92, 0.7
_LEAST_FAMILIAR = 0.34
_MOST_READINGS = 6

_CLAUSE_END = re.compile(r"[.;:!](?: |$)|[。；！]|,? (?:but|and|und|y|et) ")
_CLAUSE_OR_COMMA = re.compile(rf"{_CLAUSE_END.pattern}|(?<!\d)[,，]")
_MOST_CLAUSES = 3
# A sentence may add these to a claim, and still say it.
_HARMLESS = words(
    "a an the is are am s m do does did my our i we now new still also just currently again today then and so"
)


class Reader:
    """For one claim, on which it spends a bounded time."""

    def __init__(self, model: Entailment | None) -> None:
        self._model = model
        self._odds: dict[tuple[str, ...], Odds | None] = {}
        self.caveat: str | None = None
        """Why the model was passed over, if it was."""

    def read(self, premise: str, hypothesis: str, *, surely: bool = False) -> Reading:
        """With `surely`, the model must leave no doubt that it follows."""
        if _opens_with(premise, hypothesis):
            return "follows"
        if not (self._is_readable(premise) and self._is_readable(hypothesis)):
            self.caveat = NOT_ENGLISH
            return by_wording(premise, hypothesis)
        odds = self._ask_model(premise, hypothesis)
        if odds is None:
            return by_wording(premise, hypothesis)
        if odds.entailment >= (_SURE_ENTAILMENT if surely else _LEAST_ENTAILMENT):
            return "follows"
        return "opposed" if odds.contradiction >= _LEAST_CONTRADICTION else "unknown"

    def _ask_model(self, *pair: str) -> Odds | None:
        if self._model and pair not in self._odds and len(self._odds) < _MOST_READINGS:
            self._odds[pair] = self._model.odds(*pair)
            self.caveat = self.caveat if self._odds[pair] else TOO_LONG
        return self._odds.get(pair)

    def _is_readable(self, text: str) -> bool:
        if self._model and not english.is_surely_english(text):
            return english.is_english(text) and self._model.familiar_share(text) >= _LEAST_FAMILIAR
        return english.is_english(text)


def by_wording(premise: str, hypothesis: str) -> Reading:
    """A clause must open with the claim's words, in their order and with the small ones too."""
    wanted, denials = _stems(hypothesis), len(english.NEGATION.findall(hypothesis))
    if english.DOUBT.search(premise) or not wanted:
        return "unknown"
    for start in [0, *(end.end() for end in _CLAUSE_END.finditer(premise))]:
        for clause in _clauses_from(premise[start:]):
            said = _stems(clause)
            is_opposed = len(english.NEGATION.findall(clause)) != denials
            if said == wanted:
                return "opposed" if is_opposed else "follows"
            # In another script, there is no telling what the rest of it does to the claim.
            if said[: len(wanted)] == wanted and not is_opposed and english.is_in_latin_script(clause):
                return "follows"
    return "unknown"


def _opens_with(premise: str, hypothesis: str) -> bool:
    """Then there is nothing to read, unless the rest takes it back."""
    first = _CLAUSE_OR_COMMA.split(premise, 1)[0]
    if _words(premise) == _words(hypothesis):
        return True
    qualifies = any(
        one.search(premise[len(first) :]) for one in (english.NEGATION, english.DOUBT, english.TURN)
    )
    return english.is_surely_english(premise) and not qualifies and _content(first) == _content(hypothesis)


def _content(text: str) -> list[str]:
    return [word for word in _words(text) if word not in ("the", "a", "an")]


def _clauses_from(text: str) -> list[str]:
    """The first alone, and then with each further one, since a claim may span several."""
    ends = [end.start() for end in _CLAUSE_OR_COMMA.finditer(text)]
    return [text[:end] for end in [*ends[:_MOST_CLAUSES], len(text)]]


def _words(text: str) -> list[str]:
    return re.findall(r"\w+|[^\w\s.,:;!'’\"“”*()。，！]", fold(text))


def _stems(text: str) -> list[str]:
    return [
        " ".join(terms(word)) or word
        for word in _words(english.NEGATION.sub(" ", text))
        if word not in _HARMLESS
    ]
