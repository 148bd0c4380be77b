"""A topic's history for a reader: the versions of its value, or else the distinct things said about it."""

from mempalace.context import Context
from mempalace.language import layout
from mempalace.language.sentence import terms_of
from mempalace.language.terms import terms
from mempalace.recall.history import lookup
from mempalace.recall.history.reports import QuotedVersion, Related
from mempalace.recall.history.revisions import summary
from mempalace.recall.keywords import Keywords, best_rows
from mempalace.recall.question import read_question
from mempalace.store import passages
from mempalace.store.catalogue import View
from mempalace.store.scope import Scope

# A statement holds at least this share of the topic's terms, weighed by their rarity.
_ON_TOPIC = 0.75
_MOST_PASSAGES = 400


def topic_history(ctx: Context, scope: Scope, topic: str) -> tuple[list[QuotedVersion], list[Related]]:
    """The versions, and a quotation for each other thing that the topic might mean."""
    view = ctx.resources.catalogue.view(ctx.db, scope)
    keywords = Keywords(view, lookup.topic_terms(read_question(topic, ctx.calendar(scope)).topic))
    found = lookup.value_history(ctx.db, scope, keywords.rarity) if keywords.rarity else None
    if found is None:
        return _statements(view, keywords), []
    versions = [
        QuotedVersion(**summary(one), quote=lookup.quote(ctx.db, scope, one.first)) for one in found.versions
    ]
    related = [
        Related(quote=lookup.quote(ctx.db, scope, one), date=one.date, drawer_id=one.drawer_id)
        for one in found.others
    ]
    return versions, related


def _statements(view: View, keywords: Keywords) -> list[QuotedVersion]:
    """Each drawer's sentence on the topic. One that is said again is listed once."""
    on_topic = keywords.scores * (keywords.matched >= _ON_TOPIC * keywords.total_rarity)
    found = passages.fetch(view.db, view.scope, view.id[best_rows(on_topic, _MOST_PASSAGES)].tolist())
    by_drawer = {passage.drawer_id: passage for passage in reversed(found.values())}
    statements: dict[tuple[str, ...], QuotedVersion] = {}
    for passage in sorted(by_drawer.values(), key=lambda passage: (passage.date, passage.said_at)):
        sentences = [passage.text[start:end] for start, end in layout.sentences(passage.text)]
        prose = [sentence for sentence in sentences if sentence[0] != "#"] or sentences
        quote = max(prose, key=lambda one: sum(keywords.rarity.get(term, 0) for term in set(terms_of(one))))
        first = QuotedVersion(
            values=[],
            first_seen=passage.date,
            last_seen=passage.date,
            quote=quote,
            drawer_id=passage.drawer_id,
        )
        statements.setdefault(tuple(terms(quote)), first)["last_seen"] = passage.date
    return list(statements.values())
