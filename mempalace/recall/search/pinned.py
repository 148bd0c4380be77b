"""Obeying pins in a search: the words in force at the time asked about lead, and replaced ones are marked."""

import datetime as dt

from mempalace.recall.history.chains import Chains, Link, new_values, old_values, steps
from mempalace.recall.history.matters import Matter
from mempalace.recall.history.reports import Change, Revision
from mempalace.recall.question import Question
from mempalace.recall.search.ordering import promote
from mempalace.recall.search.ranking import Candidate, Ranking
from mempalace.recall.search.rollup import Hit
from mempalace.store import passages
from mempalace.store.pins import Quotation

_AS_MANY = 0.9
_MOST_RIVALS = 10
# What a pin's topic adds to a passage's score, at most.
_TOPIC = 2.0
_LONGEST_QUOTE = 300
_MOST_MARKS = 8


def lead(
    chains: Chains,
    matter: Matter,
    question: Question,
    today: dt.date,
    ranking: Ranking,
    page: list[Candidate],
) -> None:
    """If the best passage is in a chain, put first the step that the question asks for."""
    leader, link = _best_linked(chains, matter, page[: 1 if question.wants_list else _MOST_RIVALS])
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


def mark(chains: Chains, matter: Matter, hits: list[Hit]) -> None:
    """Give `revised` to each hit that shows replaced words. On those words, a pin overrules a rule."""
    for hit in hits:
        shown = [Quotation.within(one.passage, *span) for one, spans in hit.shown for span in spans]
        links = matter.best_first(link for words in shown for link in chains.replacing(words))
        links = _one_for_each(links)
        if not links:
            continue

        def is_overruled(note: Revision, links: list[Link] = links) -> bool:
            return any(value in link.old.text for link in links for value in note["was"])

        first = [note for note in [hit.notes.pop("revised", None)] if note and not is_overruled(note)]
        rest = [note for note in hit.notes.pop("also_revised", []) if not is_overruled(note)]
        marks = [_revision(chains.onward(link), link) for link in links[:_MOST_MARKS]]
        # A change to the words beside those asked about must not pass for a change to those.
        if matter.is_in(links[0], shown, links):
            first.insert(0, marks.pop(0))
        if first:
            hit.notes["revised"] = first[0]
        if others := [*first[1:], *marks, *rest]:
            hit.notes["also_revised"] = others


def _best_linked(chains: Chains, matter: Matter, page: list[Candidate]) -> tuple[Candidate, Link | None]:
    """The best passage once topics count, and the link on its words that the query is about, if any is."""
    rivals: list[tuple[float, Candidate, Link | None]] = [(page[0].score, page[0], None)]
    for one in page:
        words = Quotation.within(one.passage)
        links = matter.best_first([*chains.replacing(words), *chains.replaced_by(words)])
        if not links or not matter.is_in(links[0], [words], links):
            continue
        # A topic does not lift a passage over one that has more of the query's words, such as whose it is.
        if one is page[0] or matter.held_by(links[0], [words]) >= _AS_MANY * page[0].coverage:
            rivals.append((one.score + _TOPIC * matter.named_by(links[0]), one, links[0]))
    return max(reversed(rivals), key=lambda rival: rival[0])[1:]


def _one_for_each(links: list[Link]) -> list[Link]:
    """The first link from each replaced quotation."""
    first: dict[Quotation, Link] = {}
    for link in links:
        first.setdefault(link.old, link)
    return list(first.values())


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
    if link.pin.topic:
        note["topic"] = link.pin.topic
    if onward[-1].new.order > link.new.order:
        note["latest"] = _change(onward[-1])
    return note


def _change(link: Link) -> Change:
    """Where no figure or name can be told from the rest, the value is the words themselves."""
    values = (link.pin.kind != "done" and new_values(link)) or [link.new.text[:_LONGEST_QUOTE]]
    return Change(date=link.new.date, values=values, drawer_id=link.new.drawer_id)
