"""What hits say about values that changed, and which of their versions should come first."""

import re
from collections.abc import Iterable, Mapping

from mempalace.recall.history import lookup
from mempalace.recall.history.reports import Change, Revision, VersionSummary
from mempalace.recall.history.timelines import Timelines, Version
from mempalace.recall.question import Question
from mempalace.recall.search.ranking import Candidate
from mempalace.recall.search.rollup import Hit
from mempalace.store import figures
from mempalace.store.database import Database
from mempalace.store.figures import Stated
from mempalace.store.scope import Scope

_FIGURES_A_HIT = 8
_AS_WELL = 0.75
# What tells a later note from a mere later mention, where neither has a value that can be read.
_ANNOUNCES_CHANGE = re.compile(
    r"\b(?:switch(?:ed|ing)?|mov(?:ed|ing)|migrat\w+|replac\w+|chang(?:ed|ing)|no longer|instead|now|anymore)\b",
    re.IGNORECASE,
)
# A rival for first place has at least this share of the leader's score.
_RIVAL = 0.7
_NAMED_DAY = 0.9


def note_revisions(db: Database, scope: Scope, hits: list[Hit], rarity: Mapping[str, float]) -> None:
    """Give `revised` to each hit that shows a value which later changed."""
    timelines = Timelines(db, scope)
    by_passage: dict[int, list[Stated]] = {}
    for stated in figures.in_passages(db, scope, (one.passage.id for hit in hits for one, _ in hit.shown)):
        by_passage.setdefault(stated.passage, []).append(stated)
    for hit in hits:
        shown = [
            stated
            for one, spans in hit.shown
            for stated in by_passage.get(one.passage.id, ())
            if any(start < stated.figure.end and stated.figure.start < end for start, end in spans)
        ]
        notes = [
            (_note(db, scope, stated, later), is_asked)
            for stated, is_asked in _most_asked(shown, rarity)
            if (later := timelines.revisions(stated))
        ]
        for note, is_asked in notes:
            # A change to the figure beside the one asked about must not pass for a change to that one.
            if is_asked and "revised" not in hit.notes:
                hit.notes["revised"] = note
            else:
                hit.notes.setdefault("also_revised", []).append(note)


def lead_with_latest_word(question: Question, page: list[Candidate]) -> None:
    """For "now" or "at first", let the date decide among the passages that answer about equally well."""
    if not page or not (question.lean or question.is_about_now):
        return
    leader = page[0]
    rivals = [one for one in page[:10] if one.score >= _RIVAL * leader.score and one.coverage > 0]
    if not question.lean:
        rivals = [one for one in rivals if one is leader or _ANNOUNCES_CHANGE.search(one.passage.text)]
    choose = min if question.lean == "oldest" else max
    promote(page, choose(rivals or [leader], key=lambda one: (one.passage.date, one.passage.said_at)))


def lead_with_named_day(page: list[Candidate]) -> None:
    """The days around it follow, unless the named day has little to say."""
    named = next((one for one in page if one.closeness >= 1), None)
    if named and page[0].closeness > 0.1 and named.score >= _NAMED_DAY * page[0].score:
        promote(page, named)


def promote(page: list[Candidate], chosen: Candidate) -> None:
    if chosen is not page[0]:
        chosen.adjust("time_asked", page[0].score - chosen.score + 0.01)
        page.sort(key=lambda one: one is not chosen)


def summary(version: Version) -> VersionSummary:
    first = version.first
    values = list(first.figure.values)
    return {
        "values": values,
        "first_seen": first.date,
        "last_seen": version.last.date,
        "drawer_id": first.drawer_id,
    }


def _most_asked(shown: Iterable[Stated], rarity: Mapping[str, float]) -> list[tuple[Stated, bool]]:
    """Best first, each with whether the query names it about as well as it does any."""
    distinct = {(one.slot, one.figure.key): one for one in shown}.values()
    weights = {one: sum(rarity.get(term, 0) for term in one.slot.words) for one in distinct}
    best = sorted(weights, key=lambda one: -weights[one])[:_FIGURES_A_HIT]
    return [(one, weights[one] >= _AS_WELL * weights[best[0]]) for one in best]


def _note(db: Database, scope: Scope, stated: Stated, later: list[Version]) -> Revision:
    first = later[0].first
    note = Revision(
        date=first.date,
        values=list(first.figure.values),
        drawer_id=first.drawer_id,
        was=list(stated.figure.values),
        quote=lookup.quote(db, scope, first),
        by="rule",
    )
    if len(later) > 1:
        last = later[-1].first
        note["latest"] = Change(date=last.date, values=list(last.figure.values), drawer_id=last.drawer_id)
    return note
