"""Obeying pins in a search: the words in force at the time asked about lead, and replaced ones are marked."""

import datetime as dt
from collections.abc import Iterable, Mapping

from mempalace.language import layout
from mempalace.language.sentence import terms_of
from mempalace.recall.history.chains import Chains, Link, new_values, old_values, share, steps
from mempalace.recall.history.reports import Change, Revision
from mempalace.recall.question import Question
from mempalace.recall.search.ordering import promote
from mempalace.recall.search.ranking import Candidate, Ranking
from mempalace.recall.search.rollup import Hit
from mempalace.store import passages
from mempalace.store.pins import Quotation

# The replaced words must hold this share of what the passage's best other words hold of the query.
_AS_WELL = 0.75
_MOST_RIVALS = 10
# What a pin's topic adds to a passage's score, if it holds all of the query.
_TOPIC = 1.0
_LONGEST_QUOTE = 300
_MOST_MARKS = 8


def lead(chains: Chains, question: Question, today: dt.date, ranking: Ranking, page: list[Candidate]) -> None:
    """If the best passage is in a chain, put first the step that the question asks for."""
    rarity = ranking.keywords.rarity
    linked = [(one, _asked_link(chains, one, rarity)) for one in page[:_MOST_RIVALS]]
    leader, link = max(
        linked, key=lambda pair: pair[0].score + (_TOPIC * share(rarity, pair[1].topic) if pair[1] else 0)
    )
    if link is None:
        return
    said = [step.words for step in steps(chains.whole(link))]
    if question.lean == "oldest":
        wanted = said
    elif not question.is_about_the_past(today):
        wanted = said[::-1]
    elif leader.closeness >= 1 or leader.signals["mentions_date"]:
        return  # it is of the very time asked about
    else:
        end = str(max(period.span.end for period in question.periods))
        wanted = [words for words in said[::-1] if words.date < end]
    chosen = next(filter(None, (_candidate(ranking, page, words) for words in wanted)), None)
    # The passage that answered in the query's own words stays beside it.
    for one in (leader, chosen) if chosen else ():
        one.is_pinned = True
        promote(page, one, "pinned")


def mark(chains: Chains, hits: list[Hit], rarity: Mapping[str, float]) -> None:
    """Give `revised` to each hit that shows replaced words. On those words, a pin overrules a rule."""
    for hit in hits:
        shown = [Quotation.within(one.passage, *span) for one, spans in hit.shown for span in spans]
        links = _best_first(
            {link.old: link for words in shown for link in chains.replacing(words)[::-1]}.values(), rarity
        )
        if not links:
            continue

        def is_overruled(note: Revision, links: list[Link] = links) -> bool:
            return any(value in link.old.text for link in links for value in note["was"])

        first = [note for note in [hit.notes.pop("revised", None)] if note and not is_overruled(note)]
        rest = [note for note in hit.notes.pop("also_revised", []) if not is_overruled(note)]
        marks = [_revision(chains.onward(link), link) for link in links[:_MOST_MARKS]]
        # A change to the words beside those asked about must not pass for a change to those.
        if _is_asked(links[0], shown, links, rarity):
            first.insert(0, marks.pop(0))
        if first:
            hit.notes["revised"] = first[0]
        if others := [*first[1:], *marks, *rest]:
            hit.notes["also_revised"] = others


def _asked_link(chains: Chains, candidate: Candidate, rarity: Mapping[str, float]) -> Link | None:
    """The link on the words of a passage that the query is about."""
    words = Quotation.within(candidate.passage)
    links = _best_first([*chains.replacing(words), *chains.replaced_by(words)], rarity)
    return links[0] if links and _is_asked(links[0], [words], links, rarity) else None


def _best_first(links: Iterable[Link], rarity: Mapping[str, float]) -> list[Link]:
    return sorted(links, key=lambda link: -_fit(link, rarity))


def _fit(link: Link, rarity: Mapping[str, float]) -> float:
    return share(rarity, [*link.topic, *terms_of(link.old.text), *terms_of(link.new.text)])


def _is_asked(link: Link, shown: list[Quotation], links: list[Link], rarity: Mapping[str, float]) -> bool:
    """Whether the query is about the linked words, as much as about any others that are shown with them."""
    linked = [words for one in links for words in (one.old, one.new)]
    others = [text for words in shown for text in _sentences_outside(words, linked)]
    return _fit(link, rarity) >= _AS_WELL * max((share(rarity, terms_of(text)) for text in others), default=0)


def _sentences_outside(words: Quotation, holes: list[Quotation]) -> list[str]:
    text = words.text
    for hole in filter(words.overlaps, holes):
        start, end = max(hole.start - words.start, 0), min(hole.end - words.start, len(text))
        text = text[:start] + " " * (end - start) + text[end:]
    sentences = (text[start:end] for start, end in layout.sentences(words.text))
    return [sentence for sentence in sentences if not sentence.startswith("#")]


def _candidate(ranking: Ranking, page: list[Candidate], words: Quotation) -> Candidate | None:
    """None if the search's filters leave those words out."""
    holding = passages.holding(ranking.asked.view.db, words.drawer_id, words.start, words.end)[:1]
    if known := next((one for one in page if one.passage.id in holding), None):
        return known
    found = ranking.candidates_for(holding)
    page += found
    return found[0] if found else None


def _revision(onward: list[Link], link: Link) -> Revision:
    was = old_values(link) or [link.old.text[:_LONGEST_QUOTE]]
    quote, values = link.new.text[:_LONGEST_QUOTE], _change(link)["values"]
    note = Revision(
        date=link.new.date, values=values, drawer_id=link.new.drawer_id, was=was, quote=quote, by=link.pin.by
    )
    if onward[-1].new.order > link.new.order:
        note["latest"] = _change(onward[-1])
    return note


def _change(link: Link) -> Change:
    """Where no figure or name can be told from the rest, the value is the words themselves."""
    values = (link.pin.kind != "done" and new_values(link)) or [link.new.text[:_LONGEST_QUOTE]]
    return Change(date=link.new.date, values=values, drawer_id=link.new.drawer_id)
