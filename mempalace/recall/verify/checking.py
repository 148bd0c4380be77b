"""Checking a claim against value histories, sentences and facts. Closets play no part."""

import datetime as dt
from collections.abc import Mapping
from dataclasses import dataclass
from typing import get_args

from mempalace.context import Context
from mempalace.language.dates.spans import Span
from mempalace.language.terms import terms
from mempalace.recall.history import lookup
from mempalace.recall.history.timelines import Timelines, Version, is_same_rate
from mempalace.recall.search.steps import Request, search
from mempalace.recall.verify.claims import Claim, Finding, is_negated
from mempalace.recall.verify.reports import Status
from mempalace.recall.verify.sentences import find_evidence, findings_of
from mempalace.records import Figure, timestamp
from mempalace.store import facts, figures, passages, relevant_facts
from mempalace.store.database import Database
from mempalace.store.figures import Stated
from mempalace.store.passages import Found
from mempalace.store.scope import Scope

_PASSAGES = 30
_PLAIN_RANKING = frozenset({"closet", "verdict", "versions", "folding"})


def check(ctx: Context, scope: Scope, fact_scope: Scope, claim: Claim) -> Finding:
    """A claim takes the worst status of its parts. Use it inside a snapshot."""
    if claim.is_fragment:
        return Finding("unsupported", reason="The sentence is not finished.")
    in_drawers = _against_drawers(ctx, scope, claim)
    in_facts = _against_facts(ctx.db, fact_scope, claim)
    # Facts fill a gap, and know when something that a drawer says has ended.
    has_ended = in_facts and (in_drawers.status, in_facts.status) == ("supported", "outdated")
    return in_facts if in_facts and (has_ended or in_drawers.status == "unsupported") else in_drawers


def _against_drawers(ctx: Context, scope: Scope, claim: Claim) -> Finding:
    """Where the palace knows the thing that a figure is about, its versions decide. Sentences judge the rest."""
    outcome = search(ctx, Request(claim.text, scope, without=_PLAIN_RANKING))
    rarity = outcome.ranking.keywords.rarity if outcome.ranking else {}
    nearest = [one.passage for one in outcome.considered[:_PASSAGES]]
    record = _Record(ctx.db, scope, claim)
    judged = {figure: found for figure in claim.figures if (found := record.judge(figure, rarity))}
    evidence = find_evidence(nearest, {term: rarity.get(term, 1.0) for term in claim.terms})
    heard = findings_of(claim, evidence, settled={value for figure in judged for value in figure.values})
    findings = [*judged.values(), *(record.unless_revised(finding, nearest) for finding in heard)]
    return max(findings, key=_badness)


@dataclass(frozen=True)
class _Record:
    """The figures of the drawers, as they bear on one claim."""

    db: Database
    scope: Scope
    claim: Claim

    def judge(self, figure: Figure, rarity: Mapping[str, float]) -> Finding | None:
        """None if no history settles it."""
        found = self._history(figure, rarity)
        if found is None:
            return None
        span = next((span for span, words in self.claim.dates.items() if words not in figure.values), None)
        expected = self._versions_meant(found.versions, figure, span)
        matching = [version for version in found.versions if _agrees(figure, version.first)]
        if agreed := next((version.first for version in matching if version in expected), None):
            is_misdated = (
                span and figure.role == "change" and not str(span.first) <= agreed.date < str(span.end)
            )
            is_denied = is_negated(self.claim.text, figure.label)
            return None if is_misdated or is_denied else self._finding("supported", agreed)
        if not expected or self.claim.has_negation or any(_agrees(figure, other) for other in found.others):
            return None
        actual = expected[-1].first
        if matching and matching[0].first.order < actual.order:
            return self._finding("outdated", actual)
        # A history holds neither what came before its first drawer, nor what merely happened once.
        is_unknowable = not matching and (self.claim.is_about_the_past or figure.role in ("former", "event"))
        return None if is_unknowable else self._finding("contradicted", actual)

    def unless_revised(self, finding: Finding, nearest: list[Found]) -> Finding:
        """A sentence does not support a figure that has since been replaced, however the claim words it."""
        claim = self.claim
        if finding.status != "supported" or claim.is_about_the_past or claim.dates:
            return finding
        claimed = {value.key for value in claim.values} | {" ".join(terms(name)) for name in claim.names}
        claimed -= {figure.key for figure in claim.figures if figure.role == "former"}
        texts = {passage.id: passage.text for passage in nearest if passage.drawer_id == finding.drawer_id}
        for stated in figures.in_passages(self.db, self.scope, texts):
            figure = stated.figure
            if figure.key in claimed and texts[stated.passage][figure.start : figure.end] == finding.quote:
                later = Timelines(self.db, self.scope).revisions(stated)
                if later and later[-1].key not in claimed:
                    return self._finding("outdated", later[-1].first)
        return finding

    def _history(self, figure: Figure, rarity: Mapping[str, float]) -> lookup.History | None:
        names = [term for name in self.claim.names if name not in figure.values for term in terms(name)]
        names += [term for term in figure.label if term.isdigit()]  # as in "invoice 1041"
        said = [*(term for term in figure.label if term in self.claim.terms), *names]
        topic = {term: rarity[term] for term in said if term in rarity}
        found = lookup.value_history(self.db, self.scope, topic, kind=figure.kind) if topic else None
        if found is None or all(version.first.figure.role == "event" for version in found.versions):
            return None
        whose = [term for term in names if term in figure.label]
        return found if all(self._concerns(found.versions, term) for term in whose) else None

    def _concerns(self, versions: list[Version], name: str) -> bool:
        """A name elsewhere in the passage counts only for a figure that is nobody's in particular."""
        said = [one for version in versions for one in (version.first, version.last)]
        if any(name in (*one.figure.label, *one.figure.owners, *one.figure.near) for one in said):
            return True
        is_owned = any(one.figure.owners for one in said)
        held = {} if is_owned else passages.stored_terms(self.db, {one.passage for one in said})
        return any(f" {name} " in own for own in held.values())

    def _versions_meant(self, versions: list[Version], figure: Figure, span: Span | None) -> list[Version]:
        """Those that the claim speaks of: the first, any earlier one, those of its date, or the last."""
        if self.claim.is_about_the_past and len(self.claim.figures) == 1:
            return versions if "used to" in self.claim.text else versions[:1]
        if self.claim.is_about_the_past or figure.role == "former":
            return versions
        return _in_force(versions, span) if span else versions[-1:]

    def _finding(self, status: Status, stated: Stated) -> Finding:
        value = " to ".join(stated.figure.values)
        reason = None if status == "supported" else f"From {stated.date} it is {value}."
        return Finding(
            status, lookup.quote(self.db, self.scope, stated), stated.date, stated.drawer_id, reason
        )


def _agrees(figure: Figure, stated: Stated) -> bool:
    """One end of a range agrees with the range."""
    own, other = set(figure.key.split(" to ")), set(stated.figure.key.split(" to "))
    return own <= other and is_same_rate(figure, stated.figure)


def _in_force(versions: list[Version], span: Span) -> list[Version]:
    first, end = str(span.first), str(span.end)
    replaced_on = [*(version.first.date for version in versions[1:]), str(dt.date.max)]
    return [
        version
        for version, replaced in zip(versions, replaced_on, strict=True)
        if version.first.date < end and (replaced > first or version.last.date >= first)
    ]


def _against_facts(db: Database, scope: Scope, claim: Claim) -> Finding | None:
    """A fact speaks for a claim that says no more than it does."""
    if claim.quotations or claim.has_negation:
        return None
    span = next(iter(claim.dates), None)
    day = span.last if span else scope.before and scope.before - dt.timedelta(1)
    moment = facts.last_instant(day) if day else timestamp()
    said = {*claim.terms, *terms(" ".join(claim.values.values()))}
    findings = (
        _fact_finding(fact, is_true=fact.holds_at(moment) or claim.is_about_the_past)
        for fact in relevant_facts.timeline(db, scope, claim.text)
        if fact.start <= moment
        and set(terms(fact.object)) <= said <= set(terms(fact.sentence))
        and not said.isdisjoint(terms(fact.subject))
    )
    return min(findings, key=_badness, default=None)


def _fact_finding(fact: facts.Fact, *, is_true: bool) -> Finding:
    source = fact.sentence, facts.local_day(fact.valid_from or fact.recorded_at), fact.source_drawer_id
    if is_true:
        return Finding("supported", *source, "A fact says so.")
    return Finding("outdated", *source, f"That fact ended on {facts.local_day(fact.valid_to or '')}.")


def _badness(finding: Finding) -> int:
    return get_args(Status).index(finding.status)
