"""The chain of pins that a topic names, as the versions of its history."""

from collections.abc import Callable, Mapping

from mempalace.language.names import find_names
from mempalace.language.sentence import terms_of
from mempalace.recall.history.chains import LONGEST_QUOTE, Chains, Link, share, steps
from mempalace.recall.history.mentions import Said
from mempalace.recall.history.reports import QuotedVersion
from mempalace.recall.keywords import Keywords
from mempalace.store import pins, tidying
from mempalace.store.database import Database
from mempalace.store.pins import Quotation
from mempalace.store.scope import Scope

_MOST_PASSAGES, _MOST_TOPICS = 8, 5
_ON_TOPIC = 0.5
_MOST_COMPARED = 100


def pinned_versions(
    db: Database,
    scope: Scope,
    keywords: Keywords,
    said: list[Said],
    by_rule: list[QuotedVersion],
    cosine_to: Callable[[str], float],
    same_topic: float,
) -> list[QuotedVersion]:
    """Empty if no chain fits. `said` are the passages on the topic, best first."""
    chain = _best_chain(db, scope, keywords, said[:_MOST_PASSAGES])
    if not (chain or by_rule or any(one.holds_topic for one in said)):
        chain = _nearest_chain(db, scope, cosine_to, same_topic)
    versions = [
        QuotedVersion(
            values=step.values,
            first_seen=step.words.date,
            last_seen=step.last_seen,
            drawer_id=step.words.drawer_id,
            quote=step.words.text[:LONGEST_QUOTE],
        )
        for step in steps(chain)
    ]
    linked = {words.drawer_id for link in chain for words in (link.old, link.new)}
    if linked.isdisjoint(one["drawer_id"] for one in by_rule):
        return versions
    # Rules fill in what no model has read.
    passed = linked | tidying.read_among(db, [one["drawer_id"] for one in by_rule])
    versions += [one for one in by_rule if one["drawer_id"] not in passed]
    return sorted(versions, key=lambda one: one["first_seen"])


def _best_chain(db: Database, scope: Scope, keywords: Keywords, said: list[Said]) -> list[Link]:
    chains, topics = Chains(db, scope), pins.topics(db, scope)
    named = {term for topic in topics for term in terms_of(topic)}
    # A word that nothing here has, as "price" may be, cannot tell one matter from another.
    rarity = {
        term: weight for term, weight in keywords.rarity.items() if len(keywords.rows[term]) or term in named
    }
    fitting = sorted(topics, key=lambda topic: -share(rarity, terms_of(topic)))[:_MOST_TOPICS]
    starts = [link for pin in pins.with_topics(db, scope, fitting) for link in chains.replaced_by(pin.quote)]
    for words in (Quotation.within(one.passage) for one in said):
        starts += [*chains.replacing(words), *chains.replaced_by(words)]
    found: list[list[Link]] = []
    for link in starts:
        if not any(link in chain for chain in found):
            found.append(chains.whole(link))
    merits = [(_merit(chain, rarity, said), number) for number, chain in enumerate(found)]
    merit, best = max(merits, default=(0, 0))
    return found[best] if merit else []


def _nearest_chain(db: Database, scope: Scope, cosine_to: Callable[[str], float], least: float) -> list[Link]:
    """For a topic in words that no drawer uses."""
    cosines = {topic: cosine_to(topic) for topic in pins.topics(db, scope)[-_MOST_COMPARED:]}
    best = [topic for topic, cosine in cosines.items() if cosine >= max(least, *cosines.values())]
    chains = Chains(db, scope)
    links = [link for pin in pins.with_topics(db, scope, best) for link in chains.replaced_by(pin.quote)]
    return next((chains.whole(link) for link in links if link.pin.topic in best), [])


def _merit(chain: list[Link], rarity: Mapping[str, float], said: list[Said]) -> float:
    """0 if it is not about the topic, or if some other sentence is more so."""
    quotes = [words for link in chain for words in (link.old, link.new)]
    topic = {term for link in chain for term in link.topic}
    own = [one for one in said if any(words.overlaps(_sentence(one)) for words in quotes)]
    inside = [*topic, *(term for words in quotes for term in terms_of(words.text))]
    # A heading, or a name that stands nearby, says whose it is.
    nearby = [one.passage for one in said if any(map(Quotation.within(one.passage).overlaps, quotes))]
    setting = " ".join(text for one in nearby for text in (one.heading, *find_names(one.text)))
    held = share(rarity, inside) and share(rarity, [*inside, *terms_of(setting)])
    rival = max((share(rarity, terms_of(one.sentence)) for one in said if one not in own), default=0)
    nearness = own[0].score / said[0].score if own else 0
    return (
        held + share(rarity, topic) + nearness
        if held >= rival and (held >= _ON_TOPIC or nearness == 1)
        else 0
    )


def _sentence(said: Said) -> Quotation:
    start = said.passage.text.find(said.sentence)
    return Quotation.within(said.passage, start, start + len(said.sentence))
