"""One drawer's proposals."""

from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import cache, partial

from mempalace.context import Context
from mempalace.language.dates.spans import Span
from mempalace.language.record import speech_and_record
from mempalace.pins import dues
from mempalace.pins.proposing import choosing, classifier, cues, ends, sentences
from mempalace.pins.proposing.classifier import LABELS, Chances, Label
from mempalace.pins.proposing.sentences import Sentence
from mempalace.records import Drawer, Passage
from mempalace.store import proposals
from mempalace.store.pins import Pin, PinKind
from mempalace.store.proposals import Earlier

_KINDS: tuple[PinKind, ...] = ("rule", "fact", "todo", "event")
_EARLIER_OF_A_KIND = 60
# Among more sentences, more look like something by chance. Up to this many, even odds are enough.
_FEW_SENTENCES = 16
# A score of 1 is kept for an unticked box.
_SUREST_GUESS = 0.99
_LONGEST_EVENT_DAYS = 7


class Reader:
    def __init__(self, ctx: Context) -> None:
        self._ctx, self._model = ctx, ctx.indexer.model.model
        self._languages = ctx.languages
        self._calendar = cache(partial(dues.calendar_of, ctx))
        self._vectors: dict[str, bytes] = {}

    def proposals(self, drawer: Drawer) -> list[Pin]:
        db, found = self._ctx.db, sentences.of(drawer, self._languages)
        passages = proposals.passages_of(db, drawer.drawer_id) if found else {}
        if not passages:
            return []
        self._vectors = {passage.embedded_text: vector for passage, vector in passages.items() if vector}
        earlier = [one for kind in _KINDS for one in proposals.before(db, drawer, kind, _EARLIER_OF_A_KIND)]
        least_odds = max(len(found) / _FEW_SENTENCES, 1)
        has_acted = drawer.kind == "exchange" and bool(speech_and_record(drawer.content)[1])
        made: list[Pin] = []
        chosen = choosing.worth_reading(drawer, found, earlier, self._promises(passages))
        self._embed(one.words.text for one in chosen if not one.is_plain)
        for sentence in chosen:
            for pin in self._pins(sentence, earlier, least_odds / (1 + least_odds)):
                if (
                    pin.kind == "todo"
                    and has_acted
                    and not (sentence.is_plain or sentence.cues & cues.DEFERRING)
                ):
                    continue  # it was the request, and the agent has seen to it
                # A rule that takes in the sentence before it is one pin with it.
                if (
                    pin.kind == "rule"
                    and made
                    and made[-1].quote.overlaps(pin.quote)
                    and not made[-1].replaces
                ):
                    made.pop()
                made.append(pin)
        return made

    def _pins(self, sentence: Sentence, earlier: list[Earlier], least_chance: float) -> list[Pin]:
        chances = self._chances(sentence)
        label = max(chances, key=lambda one: chances[one])
        chance = chances["event"] + chances["moved"] if label in ("event", "moved") else chances[label]
        score = 1 if sentence.is_ticked is False else min(chance, _SUREST_GUESS)
        pin = Pin("done", "rule", sentence.with_subject, is_users=sentence.is_users, score=score)
        is_sure = chance >= least_chance and bool(sentence.matter)
        if label in ("rule", "fact"):
            return [replace(pin, kind=label)] if is_sure and sentence.is_users else []
        if label == "todo":
            days = [str(span.last) for span in self._ahead(sentence)]
            return [replace(pin, kind="todo", due=days[0] if days else None)] if is_sure else []
        ended = ends.ended(sentence, chances, earlier, self._vector)
        if label not in ("event", "moved"):
            return [replace(pin, replaces=one.quote) for one in ended]
        days = [str(span.first) for span in self._ahead(sentence) if span.days <= _LONGEST_EVENT_DAYS]
        if not days:  # put off, with no new day
            return [replace(pin, replaces=one.quote) for one in ended if one.kind == "event"]
        if ended:  # "from the 3rd to the 9th"
            return [replace(pin, kind=one.kind, replaces=one.quote, due=days[-1]) for one in ended]
        due = days[-1 if label == "moved" else 0]
        is_diary = due == pin.quote.date and "clock" not in sentence.cues  # "today", with no time
        return [replace(pin, kind="event", due=due)] if is_sure and not is_diary else []

    def _ahead(self, sentence: Sentence) -> list[Span]:
        return dues.ahead(sentence.words.text, self._calendar(sentence.words.date))

    def _chances(self, sentence: Sentence) -> Chances:
        if sentence.is_plain:
            is_done = sentence.is_ticked or (sentence.is_listed and "finished" in sentence.cues)
            label: Label = "finished" if is_done else "todo"
            return {one: float(one == label) for one in LABELS}
        return classifier.chances(self._model, self._vector(sentence.words.text), sentence.cues)

    def _promises(self, passages: Collection[Passage]) -> dict[int, float]:
        promises = classifier.promises(self._model, [self._vector(one.embedded_text) for one in passages])
        return {one.start: promise for one, promise in zip(passages, promises, strict=True)}

    def _vector(self, text: str) -> bytes:
        self._embed([text])
        return self._vectors[text]

    def _embed(self, texts: Iterable[str]) -> None:
        if missing := [text for text in texts if text not in self._vectors]:
            self._vectors |= self._ctx.indexer.vectors_of(missing)
