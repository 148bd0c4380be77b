"""What hits say about values that changed."""

from collections.abc import Iterable, Mapping

from mempalace.recall.history import lookup
from mempalace.recall.history.reports import Change, Revision, VersionSummary
from mempalace.recall.history.timelines import Timelines, Version
from mempalace.recall.search.rollup import Hit
from mempalace.store import figures
from mempalace.store.catalogue import View
from mempalace.store.database import Database
from mempalace.store.figures import Stated
from mempalace.store.passages import Found
from mempalace.store.scope import Scope

_FIGURES_A_HIT = 8
_AS_WELL = 0.75


def note_revisions(view: View, scope: Scope, hits: list[Hit], rarity: Mapping[str, float]) -> None:
    """Give `revised` to each hit that shows a value which later changed."""
    db, timelines = view.db, Timelines(view.db, scope, view)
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
        passages = {one.passage.id: one.passage for one, _ in hit.shown}
        notes = [
            (_note(db, scope, stated, passages[stated.passage], later), is_asked)
            for stated, is_asked in _most_asked(shown, rarity)
            if (later := timelines.revisions(stated))
        ]
        for note, is_asked in notes:
            # A change to the figure beside the one asked about must not pass for a change to that one.
            if is_asked and "revised" not in hit.notes:
                hit.notes["revised"] = note
            else:
                hit.notes.setdefault("also_revised", []).append(note)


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


def _note(db: Database, scope: Scope, stated: Stated, passage: Found, later: list[Version]) -> Revision:
    first = later[0].first
    note = Revision(
        date=first.date,
        values=list(first.figure.values),
        drawer_id=first.drawer_id,
        was=list(stated.figure.values),
        quote=lookup.quote(db, scope, first),
        by="rule",
        topic=lookup.topic_of(stated, passage),
    )
    if len(later) > 1:
        last = later[-1].first
        note["latest"] = Change(date=last.date, values=list(last.figure.values), drawer_id=last.drawer_id)
    return note
