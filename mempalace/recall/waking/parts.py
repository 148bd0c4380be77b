"""The lines that each part of the wake-up offers, the best first. None is withdrawn or replaced."""

import datetime as dt
from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import NamedTuple, TypeVar

from mempalace.context import Context
from mempalace.language import layout, voices
from mempalace.language.languages import Languages
from mempalace.recall.history import lookup
from mempalace.recall.history.timelines import Timelines
from mempalace.recall.sessions import gists, outlines
from mempalace.recall.waking import agenda
from mempalace.recall.waking.wording import LONGEST_LINE, quoted, whole_sentences
from mempalace.records import Drawer, name_key
from mempalace.store import drawers, facts, figures, passages, pins, relevant_facts, tasks
from mempalace.store.passages import Found
from mempalace.store.pins import Pin, Quotation
from mempalace.store.standing import Standing

T = TypeVar("T")

_LATELY_DAYS = 30
_RECENT_DRAWERS = 6
_PINS_READ, _GRAPH_FACTS, _PROPOSALS_SHOWN = 30, 12, 6


class Line(NamedTuple):
    label: str
    """Its date, and what else is known of it."""
    words: str
    is_decided: bool = False

    def __str__(self) -> str:
        return f"{self.label}: {self.words}" if self.label else self.words


def taking_turns(sources: Iterable[Iterable[T]]) -> Iterator[T]:
    return (item for turn in zip_longest(*sources) for item in turn if item is not None)


class Parts:
    """Use it inside a snapshot."""

    def __init__(self, ctx: Context, wing: str | None, as_of: str | None) -> None:
        self._db, self._wing, self._languages = ctx.db, wing, ctx.languages
        self._scope = ctx.narrowed(wing, as_of=as_of)
        self._all_wings = ctx.scope.narrowed(before=self._scope.before)
        self._today = agenda.today_in(self._scope)
        self._standing = Standing(ctx.db, self._all_wings, wing, _PINS_READ)
        graph = facts.scope_for(self._all_wings, wing)
        self._facts, self._ended_facts = relevant_facts.standing(ctx.db, graph, _GRAPH_FACTS)
        self.newest = drawers.newest(ctx.db, self._scope, _RECENT_DRAWERS)

    def rules(self) -> list[Line]:
        return self._pinned(agenda.surest_first(self._standing.rules()))

    def key_facts(self) -> list[Line]:
        return self._pinned(agenda.surest_first(self._standing.key_facts()))

    def todos(self) -> list[Line]:
        return self._pinned(agenda.todos(self._standing, self._languages))

    def events(self) -> list[Line]:
        return self._pinned(agenda.events(self._standing, self._languages))

    def graph_facts(self) -> Iterator[Line]:
        for fact in self._facts:
            since = f"since {facts.local_day(fact.valid_from)}" if fact.valid_from else None
            yield Line(since or f"recorded {facts.local_day(fact.recorded_at)}", f"{fact.sentence}.")

    def changes(self) -> Iterator[Line]:
        """In the month up to the newest drawer, so that a project that has lain idle still has its news."""
        latest = dt.date.fromisoformat(self.newest[0].date) if self.newest else self._today
        since = agenda.shifted(min(latest, self._today), -_LATELY_DAYS)
        yield from self._pinned(self._standing.changes(since))
        yield from taking_turns([map(_ended_fact, self._ended_facts), self._changed_values(since)])

    def last_session(self) -> Iterator[Line]:
        turns = outlines.last_session(self._db, self._scope)
        outdated = self._outdated(turn.drawer_id for turn in turns)
        for line in outlines.last_session_lines(turns, self._languages):
            label, _, words = _without(outdated, self._languages, line).partition(": ")
            yield Line(label, words)

    def tasks(self) -> Iterator[Line]:
        for task in tasks.open_tasks(self._db, self._scope, 5):
            if (day := facts.local_day(task.created_at)) <= str(self._today):
                goal = whole_sentences(task.goal, LONGEST_LINE, self._languages)
                yield Line(f"{day}, {task.task_id} for {task.to_agent}", goal)

    def diary(self) -> Iterator[Line]:
        entries = drawers.diary(self._db, self._scope, None, 20)
        for entry in [entry for entry in entries if not voices.is_checkpoint(entry)][:1]:
            yield from self._lines_of(entry)

    def recent(self) -> Iterator[Line]:
        important = sorted(drawers.newest_important(self._db, self._scope, 20), key=lambda d: -d.importance)
        notes = {
            one.drawer_id: one
            for one in [*important[:_RECENT_DRAWERS], *self.newest]
            if one.kind != "diary" and not voices.is_code(one)
        }
        return taking_turns(map(self._lines_of, notes.values()))

    def _pinned(self, found: list[Pin]) -> list[Line]:
        proposals = [pin.pin_id for pin in agenda.surest_first(found) if not pin.is_decided][
            :_PROPOSALS_SHOWN
        ]
        return [self._pin_line(pin) for pin in found if pin.is_decided or pin.pin_id in proposals]

    def _pin_line(self, pin: Pin) -> Line:
        marks = [self._dated(pin.quote.date, pin.quote.wing)]
        if pin.due:
            word = "on" if pin.kind == "event" else "was due" if pin.due < str(self._today) else "due"
            marks.append(f"{word} {pin.due}")
        marks += [] if pin.is_decided else ["proposed"]
        return Line(", ".join(marks), layout.without_markup(quoted(pin, self._languages)), pin.is_decided)

    def _dated(self, date: str, wing: str) -> str:
        return date if self._wing and name_key(self._wing) == name_key(wing) else f"{date}, {wing}"

    def _outdated(self, drawer_ids: Iterable[str]) -> list[Quotation]:
        links = pins.pointing_to(self._db, self._all_wings, drawer_ids)
        return [pin.replaces for pin in links if pin.replaces and not pin.removed_by]

    def _changed_values(self, since: dt.date) -> Iterator[Line]:
        for found in lookup.lately_changed(self._db, self._scope, since) if self.newest else ():
            before, now = found.versions[-2].first, found.versions[-1].first
            passage = passages.fetch(self._db, self._scope, [now.passage])[now.passage]
            words = Quotation.within(passage, now.figure.start, now.figure.end)
            if not any(map(words.overlaps, self._outdated([now.drawer_id]))):
                earlier = " to ".join(before.figure.values)
                text = f"{layout.without_markup(words.text)} (Before: {earlier}.)"
                yield Line(self._dated(now.date, passage.wing), text)

    def _lines_of(self, drawer: Drawer) -> Iterator[Line]:
        """A turn's gist, or the opening of each of a note's sections."""
        label, outdated = self._dated(drawer.date, drawer.wing), self._outdated([drawer.drawer_id])
        if drawer.kind == "exchange":
            if (
                gists.has_substance(drawer)
                and _without(outdated, self._languages, gist := gists.gist(drawer, self._languages)) == gist
            ):
                yield Line(label, gist)
            return
        timelines, heading = Timelines(self._db, self._scope), None
        for passage in passages.of_drawer(self._db, self._scope, drawer.drawer_id, 60):
            if not passage.heading or passage.heading != heading:
                heading = passage.heading
                if opening := self._opening(passage, timelines, outdated):
                    yield Line(label, opening)

    def _opening(self, passage: Found, timelines: Timelines, outdated: list[Quotation]) -> str:
        stated, line = figures.in_passages(self._db, self._scope, [passage.id]), ""
        for start, end in layout.sentences(
            passage.text, layout.after_front_matter(passage.text), self._languages
        ):
            words = Quotation.within(passage, start, end)
            if words.text.startswith(("```", "~~~")) or (line and len(line + words.text) > LONGEST_LINE // 2):
                break
            is_prose = len(words.text) <= LONGEST_LINE and words.text[0] not in "#|" and words.text[-1] != ":"
            is_revised = any(timelines.revisions(one) for one in stated if start <= one.figure.start < end)
            if is_prose and not is_revised and not any(map(words.overlaps, outdated)):
                line += f"{';' if line[-1:].isalnum() else ''} {layout.without_markup(words.text)}"
        return line.lstrip()


def _ended_fact(change: relevant_facts.Change) -> Line:
    ended, successor = change
    day = facts.local_day(ended.valid_to or "")
    if successor:
        return Line(day, f"{successor.sentence}, no longer {ended.object}.")
    return Line(day, f"no longer true that {ended.sentence}.")


def _without(outdated: list[Quotation], languages: Languages, line: str) -> str:
    """For a line that is put together from sentences whose places are no longer known."""
    for words in outdated:
        for start, end in layout.sentences(words.text, layout.after_speaker(words.text), languages):
            line = line.replace(words.text[start:end], "[…]")
    return line
