"""A topic's history for a reader: the versions of its value, and the other passages that may give it one."""

from contextlib import suppress
from typing import NamedTuple, cast

from mempalace.context import Context
from mempalace.errors import PalaceError
from mempalace.recall import nearness
from mempalace.recall.history import lookup
from mempalace.recall.history.mentions import Said, find_mentions
from mempalace.recall.history.pinned_topics import pinned_versions
from mempalace.recall.history.reports import Mention, QuotedVersion, Related
from mempalace.recall.history.revisions import summary
from mempalace.recall.keywords import Keywords
from mempalace.recall.question import read_question
from mempalace.store import pins, vectors
from mempalace.store.catalogue import Scores, View
from mempalace.store.scope import Scope

# Mentions fill a history up to this many entries, and there is always room for a few.
_ENTRIES, _LEAST_MENTIONS = 6, 3
_MOST_SENTENCES = 12


class Told(NamedTuple):
    versions: list[QuotedVersion]
    mentions: list[Mention]
    related: list[Related]


def topic_history(ctx: Context, scope: Scope, topic: str) -> Told:
    """Use it inside a snapshot."""
    view = ctx.resources.catalogue.view(ctx.db, scope.without("code", "tool"), with_vectors=True)
    question = read_question(topic, ctx.calendar(scope))
    topic = question.topic
    wanted = lookup.topic_terms(topic) if question.languages.is_english(topic) else question.terms
    keywords = Keywords(view, [one for one in wanted if one not in question.slight] or wanted, question.forms)
    found = lookup.whole_history(ctx.db, scope, keywords.rarity)
    versions = [
        cast(QuotedVersion, {**summary(one), "quote": lookup.quote(ctx.db, scope, one.first)})
        for one in (found.versions if found else [])
    ]
    related = [
        Related(quote=lookup.quote(ctx.db, scope, one), date=one.date, drawer_id=one.drawer_id)
        for one in (found.others if found else [])
    ]
    vector = _vector(ctx, view, topic)

    def cosine_to(text: str) -> float:
        return 0 if vector is None else float(ctx.indexer.embedder.query(text) @ vector)

    if pins.have_links(ctx.db):
        on_topic = find_mentions(view, keywords, vector, [])
        same = nearness.of(view).same_topic
        versions = pinned_versions(ctx.db, scope, keywords, on_topic, versions, cosine_to, same) or versions
    said = find_mentions(view, keywords, vector, versions)
    if not versions:  # with no value to follow, each sentence that holds the topic's words stands for one
        sentences = [one for one in said if one.holds_topic][:_MOST_SENTENCES]
        versions = [_as_version(one) for one in _oldest_first(sentences)]
        said = [one for one in said if not one.holds_topic]
        room = max(_ENTRIES - len(versions), 1)
    else:
        room = max(_ENTRIES - len(versions), _LEAST_MENTIONS)
    mentions = [
        Mention(date=one.passage.date, drawer_id=one.passage.drawer_id, text=one.text)
        for one in _oldest_first(said[:room])
    ]
    return Told(versions, mentions, related)


def _vector(ctx: Context, view: View, topic: str) -> Scores | None:
    """None if only keywords can be compared."""
    if view.vector.shape[1] and topic.strip():
        with suppress(PalaceError):
            ctx.indexer.check_model()
            vector = ctx.indexer.embedder.query(topic)
            vectors.check_width(ctx.db, len(vector))
            return vector
    return None


def _oldest_first(said: list[Said]) -> list[Said]:
    return sorted(said, key=lambda one: one.passage.moment)


def _as_version(said: Said) -> QuotedVersion:
    passage = said.passage
    return QuotedVersion(
        values=[],
        first_seen=passage.date,
        last_seen=said.last_seen,
        quote=said.line,
        drawer_id=passage.drawer_id,
    )
