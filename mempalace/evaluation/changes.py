"""Putting a world's questions to `search`, `history` and `verify`, and marking what their replies show."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, get_args

from mempalace.evaluation import measures
from mempalace.evaluation.results import Evaluation, Miss
from mempalace.evaluation.worlds import World, holds
from mempalace.recall.search.steps import CHARACTERS_A_HIT
from mempalace.recall.verify.reports import Status
from mempalace.records import Json

Call = Callable[[str, Json], Json]
"""Runs an operation by its name."""

FAULTS = frozenset(
    {"false_revised", "untrue_passed", "untrue_unwarned", "true_warned", "unsaid_strong", "over_budget"}
)
"""The figures for which less is better."""
_HITS, _HITS_FOR_A_LIST, _BUDGET_FOR_A_LIST = 5, 25, 4000
# How many entries a history may have beside the true values: with its mentions, and without them.
_STRAYS, _STRAY_VERSIONS = 4, 1


class Mark(NamedTuple):
    figure: str
    is_so: bool
    question: str
    wanted: Sequence[str] = ()


def report(marked: Sequence[tuple[World, list[Mark]]]) -> Evaluation:
    columns, misses = defaultdict(list), []
    for world, marks in marked:
        for mark in marks:
            columns[mark.figure].append(float(mark.is_so))
            if mark.is_so == (mark.figure in FAULTS):
                wanted = list(mark.wanted)
                misses.append(Miss(id=world.wing, question=mark.question, lost=mark.figure, wanted=wanted))
    return {
        "questions": sum(world.questions for world, _ in marked),
        "unlabelled": 0,
        "measures": {figure: measures.estimate(column) for figure, column in columns.items()},
        "lost": dict(Counter(miss["lost"] for miss in misses).most_common()),
        "misses": misses,
    }


@dataclass
class Examination:
    """Of one world, which has been filed."""

    world: World
    call: Call
    _revised: set[str] = field(default_factory=set)
    """The drawers that some search marked."""
    _budgets: list[Mark] = field(default_factory=list)

    def marks(self) -> list[Mark]:
        searched = [*self._current(), *self._unchanged(), *self._lists(), *self._verdicts()]
        return [*searched, *self._budgets, *self._revision_marks(), *self._histories(), *self._claims()]

    def _search(self, question: str, limit: int = _HITS, budget: int = _HITS * CHARACTERS_A_HIT) -> Json:
        asked = {"query": question, "wing": self.world.wing, "limit": limit, "budget": budget}
        reply = self.call("search", asked)
        hits = reply["results"]
        spent = sum(len(one["text"]) for hit in hits for one in (hit, *hit.get("later", ())))
        self._budgets.append(Mark("over_budget", spent > budget, question))
        self._revised |= {hit["drawer_id"] for hit in hits if "revised" in hit or "also_revised" in hit}
        return reply

    def _current(self) -> Iterator[Mark]:
        for case in self.world.current:
            hits = self._search(case.question)["results"]
            places = {
                "current": _shown(hits),
                "current_first": _shown(hits[:1]),
                "current_leads": _lead(hits),
            }
            for figure, texts in places.items():
                yield Mark(figure, holds(texts, case.needle), case.question, [case.needle])
            for hit in hits:
                if case.stale and holds([hit["text"]], case.stale) and not holds([hit["text"]], case.needle):
                    yield Mark("revised_found", "revised" in hit, case.question, [case.stale])

    def _unchanged(self) -> Iterator[Mark]:
        """What never changed, and what is asked as it was."""
        for case in self.world.steady:
            hits = self._search(case.question)["results"]
            is_right = holds(_lead(hits), case.needle) and "revised" not in hits[0]
            yield Mark("steady", is_right, case.question, [case.needle])
        for case in self.world.past:
            hits = self._search(case.question)["results"]
            yield Mark("past", holds(_lead(hits), case.needle), case.question, [case.needle])

    def _lists(self) -> Iterator[Mark]:
        # With room for all of a small world, any search would show every item.
        quarter = sum(len(note.text) for note in self.world.notes) // 4
        for case in self.world.gather:
            budget = max(min(quarter, _BUDGET_FOR_A_LIST), 100)
            texts = _shown(self._search(case.question, _HITS_FOR_A_LIST, budget)["results"])
            yield from (Mark("gather", holds(texts, one), case.question, [one]) for one in case.needles)

    def _verdicts(self) -> Iterator[Mark]:
        for question in self.world.unanswerable:
            yield Mark("unsaid_strong", self._search(question)["evidence"] == "strong", question)
        for question in self.world.offtopic:
            yield Mark("offtopic_none", self._search(question)["evidence"] == "none", question)

    def _revision_marks(self) -> Iterator[Mark]:
        outdated = {note.text.strip() for note in self.world.notes if note.outdated}
        for drawer_id in sorted(self._revised) if outdated else ():
            text = self.call("get_drawer", {"drawer_id": drawer_id})["content"].strip()
            yield Mark("false_revised", text not in outdated, text)

    def _histories(self) -> Iterator[Mark]:
        for case in self.world.history:
            reply = self.call("history", {"topic": case.topic, "wing": self.world.wing})
            versions = [(one["first_seen"], [one["quote"], *one["values"]]) for one in reply["versions"]]
            mentions = [(one["date"], [one["text"]]) for one in reply.get("mentions", ())]
            both = sorted(versions + mentions, key=lambda entry: entry[0])
            yield Mark("history", _tells(both, case.values, _STRAYS), case.topic, case.values)
            is_exact = _tells(versions, case.values, _STRAY_VERSIONS) and holds(
                versions[-1][1], case.values[-1]
            )
            yield Mark("history_exact", is_exact, case.topic, case.values)

    def _claims(self) -> Iterator[Mark]:
        for case in self.world.verify:
            claims = self.call("verify", {"text": case.claim, "wing": self.world.wing})["claims"]
            status = max((claim["status"] for claim in claims), key=get_args(Status).index)
            has_passed, is_warned = status == "supported", any("later" in claim for claim in claims)
            figures = {"verify_exact": status == case.status}
            if case.status == "supported":
                figures |= {"true_passed": has_passed} | ({"true_warned": is_warned} if has_passed else {})
            else:
                figures |= {"untrue_passed": has_passed, "untrue_unwarned": has_passed and not is_warned}
            yield from (Mark(figure, is_so, case.claim, [case.status]) for figure, is_so in figures.items())


def _lead(hits: list[Json]) -> list[str]:
    return [hit["text"] for hit in hits[:1]]


def _shown(hits: list[Json]) -> list[str]:
    """Each hit's text, its later passages, and what its `revised` note says."""
    texts = [one["text"] for hit in hits for one in (hit, *hit.get("later", ()))]
    for revised in (hit["revised"] for hit in hits if "revised" in hit):
        for step in (revised, revised.get("latest", {})):
            texts += [step.get("quote", ""), *step.get("values", ())]
    return texts


def _tells(entries: list[tuple[str, list[str]]], values: list[str], strays: int) -> bool:
    """Whether dated entries give these values in their order, with few others among them."""
    found = 0
    for _, texts in entries:
        found += found < len(values) and holds(texts, values[found])
    return found == len(values) and len(entries) - found <= strays
