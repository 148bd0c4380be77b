"""Checking one claim: whether a sentence says it, and what came of that since. Closets play no part."""

from collections.abc import Iterator
from itertools import islice

from mempalace.context import Context
from mempalace.language.terms import terms
from mempalace.models.entailment import Entailment
from mempalace.recall import nearness
from mempalace.recall.search.steps import STEPS, Request, search
from mempalace.recall.verify import english
from mempalace.recall.verify.claims import Claim, Finding
from mempalace.recall.verify.evidence import Evidence, find_evidence
from mempalace.recall.verify.graph import against_facts
from mempalace.recall.verify.particulars import Comparison
from mempalace.recall.verify.readers import Reader, Reading
from mempalace.recall.verify.since import as_it_stands, by_pins
from mempalace.store.scope import Scope

_PASSAGES = 20
_PLAIN_RANKING = frozenset({"closet", *STEPS})
_LONGEST_CLAIM, _MOST_VALUES = 1000, 20
# The model takes longer than all the rest, so it reads only this many, and none far behind the closest.
_MOST_TRIED, _REACH = 2, 0.45
_AS_CLOSE = 0.2
# The share of a claim's words that a sentence on the same matter has.
_SAME_MATTER = 0.5


def check(ctx: Context, scope: Scope, fact_scope: Scope, claim: Claim, model: Entailment | None) -> Finding:
    """Use it inside a snapshot."""
    if claim.is_fragment:
        return Finding("unsupported", reason="The sentence is not finished.")
    if len(claim.text) > _LONGEST_CLAIM or len(claim.sentence.values) > _MOST_VALUES:
        return Finding("unsupported", reason="It says too much to check at once. Split it.")
    in_drawers = _Inquiry(ctx, scope, claim, Reader(model)).finding()
    in_facts = against_facts(ctx.db, fact_scope, claim, Reader(model))
    return in_facts if in_facts and _overrules(in_facts, in_drawers) else in_drawers


def _overrules(fact: Finding, drawer: Finding) -> bool:
    """Facts fill a gap, know when something has ended, and outrank an earlier drawer that says otherwise."""
    if drawer.status == "contradicted":
        return fact.status == "outdated" or str(fact.date) >= str(drawer.date)
    return drawer.status == "unsupported" or (drawer.status, fact.status) == ("supported", "outdated")


class _Inquiry:
    def __init__(self, ctx: Context, scope: Scope, claim: Claim, reader: Reader) -> None:
        self._claim, self._reader = claim, reader
        outcome = search(ctx, Request(claim.text, scope, without=_PLAIN_RANKING))
        self._asked = outcome.ranking.asked
        self._near = nearness.of(self._asked.view)
        evidence = find_evidence(claim, outcome.considered[:_PASSAGES], self._asked.keywords.rarity)
        self._compared = [
            Comparison(claim, one) for one in evidence if one.share or one.cosine >= self._near.same_matter
        ]
        """The closest first."""

    def finding(self) -> Finding:
        support = self._support(self._compared)
        if support is None:
            return self._without_support()
        if self._claim.is_about_the_start:
            return self._unless_preceded(support)
        if change := self._change_after(support):
            restored = self._support(self._after(change[0]))
            if restored is None:
                return change[0].finding("outdated", f"From {change[0].passage.date} {change[1]}.")
            support = restored
        return as_it_stands(self._asked, self._claim, support)

    def _support(self, compared: list[Comparison]) -> Evidence | None:
        whole = [
            one for one in compared if not one.gaps and (not one.lacks_the_start or self._started_so(one))
        ]
        if not self._claim.sentence.values:  # a figure that agrees is reason enough to read on
            whole = self._within_reach(whole)
        return next((one.evidence for one in self._in_turn(whole) if self._read(one) == "follows"), None)

    def _started_so(self, change: Comparison) -> bool:
        start = self._claim.starting_value
        return any(
            one.evidence.order < change.evidence.order
            and self._share_of_words(one) >= _SAME_MATTER
            and any(start and value.key == start.key for value in one.evidence.sentence.values)
            for one in self._compared
        )

    def _without_support(self) -> Finding:
        single = [one for one in self._compared if not one.evidence.is_pair]
        # It has the claim's figures, and may mean it. Only what came after it can then speak against the claim.
        agreeing = next((one for one in single if self._claim.sentence.values and not one.gaps), None)
        if agreeing and self._share_of_words(agreeing) < _SAME_MATTER:
            agreeing = None
        for one in single[:_MOST_TRIED]:
            is_likely = not one.gaps and self._share_of_words(one) >= _SAME_MATTER
            replaced = is_likely and by_pins(self._asked, self._claim, one.evidence, by_value=True)
            if replaced and self._read(one) != "opposed":
                return replaced
        if rival := self._rival(self._after(agreeing.evidence) if agreeing else self._compared):
            return rival[0].finding("contradicted", f"It gives {rival[1]}.")
        for one in filter(self._is_same_matter, single[:_MOST_TRIED]):
            if not self._may_also_hold(one) and self._read(one) == "opposed":
                return one.evidence.finding("contradicted", "It says otherwise.")
        closest, reason = agreeing or next(iter(single), None), self._reader.caveat
        if closest is None or self._share_of_words(closest) < _SAME_MATTER:
            return Finding("unsupported", reason=reason or "No drawer says this.")
        if closest.gaps:
            reason = f"No drawer gives {closest.gaps[0].written} for this."
        return closest.evidence.finding("unsupported", reason or "This comes closest, but does not say it.")

    def _is_same_matter(self, one: Comparison) -> bool:
        """The model sees a contradiction between any two people, and any two things that one of them does."""
        has_subject = not set(self._claim.subject).isdisjoint(terms(one.premise))
        has_figures = all(gap.kind == "name" for gap in one.gaps)
        is_alone = one.evidence.quote == one.evidence.passage.text.strip()  # so the cosine is its own
        is_near = is_alone and one.evidence.cosine >= self._near.same_matter
        return has_subject and has_figures and (is_near or self._share_of_words(one) > _SAME_MATTER)

    def _may_also_hold(self, one: Comparison) -> bool:
        """The model takes a second allergy, instrument or purchase for a denial of the first."""
        both = f"{self._claim.text} {one.premise}"
        if english.NEGATION.search(both) or english.ONLY.search(both):
            return False
        thing = english.one_of_several(self._claim.text)
        return bool(thing) and set(thing).isdisjoint(terms(one.premise))

    def _share_of_words(self, one: Comparison) -> float:
        return len(set(terms(one.premise)).intersection(self._claim.terms)) / max(len(self._claim.terms), 1)

    def _rival(self, compared: list[Comparison], *, by_name: bool = False) -> tuple[Evidence, str] | None:
        """Evidence that gives the same thing another value: with that value in it, the claim would follow."""
        near_misses = [one for one in compared if self._is_near_miss(one, by_name=by_name)]
        for one in self._in_turn(near_misses):
            for other in one.gaps[0].others[:_MOST_TRIED]:
                if self._reader.read(one.premise, one.hypothesis(other), surely=True) == "follows":
                    return one.evidence, other.text
        return None

    def _is_near_miss(self, one: Comparison, *, by_name: bool) -> bool:
        if len(one.gaps) != 1 or not one.gaps[0].others:
            return False
        if one.gaps[0].kind != "name":
            return self._share_of_words(one) >= _SAME_MATTER
        # Two names may both be right, as two friends are, unless it tells of a change.
        role = set(self._claim.terms).difference(terms(" ".join(name.text for name in self._claim.names)))
        is_same_role = not role.isdisjoint(terms(one.premise)) or one.gaps[0].written in one.premise
        return by_name and is_same_role and bool(english.CHANGE.search(one.premise))

    def _unless_preceded(self, support: Evidence) -> Finding:
        """What was "originally" so must have come first. What "used to" be need not."""
        earlier = [one for one in self._compared if one.evidence.order < support.order]
        if "used to" not in self._claim.text and (rival := self._rival(earlier)):
            return rival[0].finding("contradicted", f"At first it was {rival[1]}.")
        return support.finding("supported")

    def _change_after(self, support: Evidence) -> tuple[Evidence, str] | None:
        if self._claim.tells_an_event and not self._claim.tells_a_past_state:
            return None
        since = self._after(support)
        if rival := self._rival(since, by_name=True):
            return rival[0], f"it is {rival[1]}"
        denies = bool(english.NEGATION.search(support.quote))
        reversals = [
            one
            for one in since
            if not one.gaps
            and self._share_of_words(one) == 1
            and (bool(english.NEGATION.search(one.premise)) != denies or english.CHANGE.search(one.premise))
        ]
        opposed = (one for one in self._in_turn(reversals) if self._read(one) == "opposed")
        return next(((one.evidence, "the opposite is said") for one in opposed), None)

    def _after(self, earlier: Evidence) -> list[Comparison]:
        return [
            one
            for one in self._compared
            if one.evidence.order > earlier.order
            and one.evidence.passage.drawer_id != earlier.passage.drawer_id
            and self._claim.is_open_to(one.evidence.passage.date)
        ]

    def _read(self, one: Comparison) -> Reading:
        is_a_stretch = self._share_of_words(one) < _SAME_MATTER or bool(english.INTENTION.search(one.premise))
        return self._reader.read(one.premise, one.hypothesis(), surely=is_a_stretch)

    def _within_reach(self, compared: list[Comparison]) -> list[Comparison]:
        return [
            one for one in compared if one.evidence.closeness >= self._compared[0].evidence.closeness - _REACH
        ]

    def _in_turn(self, compared: list[Comparison]) -> Iterator[Comparison]:
        """The few that are worth reading. Of those that are about as close, the latest leads."""
        close = [
            one for one in compared if one.evidence.closeness >= compared[0].evidence.closeness - _AS_CLOSE
        ]
        by_date = sorted(
            close, key=lambda one: one.evidence.passage.moment, reverse=not self._claim.is_about_the_start
        )
        distinct: dict[str, Comparison] = {}
        for one in [*by_date[:1], *compared]:
            distinct.setdefault(one.premise, one)
        return islice(distinct.values(), _MOST_TRIED)
