"""A captured turn is one hit. Its error may be in the prompt, its fix in the reply and its command in the record."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from mempalace.language import record
from mempalace.language.voices import voice_in
from mempalace.recall import excerpts
from mempalace.recall.excerpts import Slice
from mempalace.recall.search.ranking import Candidate, Ranking
from mempalace.recall.search.rollup import Hit
from mempalace.recall.sessions.gists import conclusion_start
from mempalace.records import Drawer
from mempalace.store import drawers, passages

# Commands repeat many of a project's words, so a record alone is weaker evidence than what was said.
_ONLY_A_TOOL = 0.8
# Past the first few, a turn needs this share of the best score.
_ALWAYS_SHOWN, _WORTH_SHOWING = 2, 0.45
# What a sentence weighs, beside its share of the query, for where it stands.
_CONCLUSION, _PROMPT, _BEST_PASSAGE, _ACTION = 0.4, 0.4, 0.15, 0.1
# Of an even share of the budget, the first hit may take so much, and each of the others so much.
_FIRST_SHARE, _OTHERS_SHARE = 1.3, 0.6
_TOOLS_SHARE, _A_SENTENCE = 0.7, 40
_SMALLEST = 200
_MOST_PASSAGES = 200
_FENCED = re.compile(r"(?ms)^ {0,3}```.*?^ {0,3}```")


def fold(pages: Iterable[list[Candidate]], ranking: Ranking) -> Iterator[list[Candidate]]:
    """Each page with only the best passage of each turn."""
    seen = set[str]()
    for page in pages:
        by_turn = defaultdict(list)
        for candidate in filter(_is_a_turns, page):
            by_turn[candidate.passage.drawer_id].append(candidate)
        leaders = [_for_its_turn(own, ranking) for drawer_id, own in by_turn.items() if drawer_id not in seen]
        seen |= by_turn.keys()
        others = [one for one in page if not _is_a_turns(one)]
        yield sorted([*others, *leaders], key=lambda one: -one.score) if by_turn else page


def worth_showing(hits: list[Hit]) -> list[Hit]:
    """Without the turns that fit far worse than the best. Every session has some that share a common word."""
    least = _WORTH_SHOWING * max(sum(hit.best.parts) for hit in hits)
    return [
        hit
        for at, hit in enumerate(hits)
        if at < _ALWAYS_SHOWN
        or hit.best.is_pinned
        or not _is_a_turns(hit.best)
        or sum(hit.best.parts) >= least
    ]


def retell(hits: list[Hit], ranking: Ranking, budget: int, limit: int) -> None:
    """Show of each turn what matches, what was asked and how it ended, within what `budget` leaves."""
    turns = _drawers_of([hit for hit in hits if _is_a_turns(hit.best)], ranking)
    retold = [hit for hit in hits if hit.drawer_id in turns]
    room = budget - sum(hit.size for hit in hits if hit.drawer_id not in turns)
    for done, hit in enumerate(retold, 1):
        share = (_FIRST_SHARE if hit is hits[0] else _OTHERS_SHARE) / limit
        left = len(retold) - done
        size = min(max(int(budget * share), _SMALLEST), max(room - _SMALLEST * left, room // (left + 1)))
        _choose(hit, turns[hit.drawer_id], ranking, size)
        room -= hit.size


def note_sessions(hits: list[Hit], ranking: Ranking) -> None:
    captured = [hit for hit in hits if hit.best.passage.kind == "exchange"]
    turns = _drawers_of(captured, ranking)
    for hit in captured:
        hit.notes["session_id"] = turns[hit.drawer_id].details.get("session")


def _drawers_of(hits: list[Hit], ranking: Ranking) -> dict[str, Drawer]:
    view = ranking.asked.view
    return drawers.get_many(view.db, view.scope, (hit.drawer_id for hit in hits)) if hits else {}


def _is_a_turns(candidate: Candidate) -> bool:
    passage = candidate.passage
    return passage.kind == "exchange" and voice_in(passage.terms) in ("user", "assistant", "tool")


def _for_its_turn(own: list[Candidate], ranking: Ranking) -> Candidate:
    """The best of a turn's passages, credited with the terms that they hold between them."""
    for one in own:
        if voice_in(one.passage.terms) == "tool":
            one.adjust("tool", -_ONLY_A_TOOL)
    best, keywords = max(own, key=lambda one: one.score), ranking.keywords
    held = "".join(one.passage.terms for one in own)
    best.coverage = (
        sum(r for term, r in keywords.rarity.items() if f" {term} " in held) / keywords.total_rarity
    )
    return best


def _choose(hit: Hit, turn: Drawer, ranking: Ranking, size: int) -> None:
    view, matched = ranking.asked.view, {one.passage.id: one for one, _ in hit.shown}
    ids = [one.id for one in passages.of_drawer(view.db, view.scope, turn.drawer_id, _MOST_PASSAGES)]
    own = [*matched.values(), *ranking.candidates_for([one for one in ids if one not in matched])]
    weights = _weights(turn, own, matched.keys(), ranking)
    heading = turn.content.rfind(f"\n\n{record.HEADING}") + 2
    spans = excerpts.excerpt(turn.content, weights, size)
    if 1 < heading < spans[-1][0] and size > _SMALLEST // 2:
        # A tool's words are never shown without their label.
        spans = excerpts.excerpt(turn.content, weights | {(heading, heading + len(record.HEADING)): 9}, size)
    hit.shown = []
    for one in own:
        start, end = one.passage.start, one.passage.start + len(one.passage.text)
        if inside := [
            (max(a, start) - start, min(b, end) - start) for a, b in spans if a < end and start < b
        ]:
            hit.shown.append((one, inside))


def _weights(
    turn: Drawer, own: list[Candidate], matched: Iterable[int], ranking: Ranking
) -> dict[Slice, float]:
    """Of each sentence, by its place in the drawer."""
    weights, conclusion, said = {}, conclusion_start(turn), {record.HEADING}
    languages = ranking.asked.view.db.languages
    code = [fence.span() for fence in _FENCED.finditer(turn.content[:100_000])]
    for one in own:
        passage, voice = one.passage, voice_in(one.passage.terms)
        for (a, b), weight in excerpts.weigh(passage.text, ranking.keywords.rarity, languages, 0.03).items():
            start, end = passage.start + a, passage.start + b
            weight += _BEST_PASSAGE * (passage.id in matched)
            if voice == "tool":
                is_repeat = turn.content[start:end] in said
                weight = -1 if is_repeat else _TOOLS_SHARE * weight + _ACTION * (turn.content[start] != ">")
                said.add(turn.content[start:end])
            elif any(first <= start < last for first, last in code):
                weight -= _BEST_PASSAGE
            elif voice == "user":
                weight += _PROMPT * (not start)
            elif start >= conclusion:
                weight += _CONCLUSION * min((end - start) / _A_SENTENCE, 1)
            weights[start, end] = weight
    return weights
