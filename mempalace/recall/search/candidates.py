"""Gathering candidates. Each source has a list of its own, so that none crowds out another."""

import datetime as dt

import numpy as np

from mempalace.context import Context
from mempalace.language.terms import day_marker, month_marker
from mempalace.recall import nearness
from mempalace.recall.keywords import Keywords, best_rows
from mempalace.recall.later import Asked
from mempalace.recall.question import ASKING_TERMS, Question
from mempalace.recall.search.meaning import nearest_rows
from mempalace.store.catalogue import Rows, Scores, View

PAGE = 80
"""How many passages are read and put in order at a time."""
_FROM_EACH_LIST = 120
_FROM_A_WHOLE_PLACE = 1200
# An event is often written down a day or two after it happens, and seldom just before.
_DAYS_LATE, _DAYS_EARLY = 2.5, 1.2
_NO_ROWS = np.zeros(0, np.intp)


class Candidates:
    """`rows` are the passages worth ranking. The rest is what gathering them found out."""

    def __init__(self, ctx: Context, view: View, question: Question, vector: Scores | None) -> None:
        self.view, self.question, self._vector = view, question, vector
        telling = [term for term in question.terms if term not in ASKING_TERMS or len(view.rows_with(term))]
        self.keywords = Keywords(view, telling, question.forms)
        self.closeness = self._closeness()
        """Of each shelf to a date in the query, from 0 to 1."""
        self.mentions = self._mentions()
        """The rows that speak of such a date."""
        if question.wants_the_latest:
            self.rows = self._latest()
        else:
            self.rows = self._whole_days() if question.wants_whole_days else self._gather(ctx)

    @property
    def asked(self) -> Asked:
        return Asked(self.view, self.keywords, self._vector, self.rows)

    def cosines(self, rows: Rows) -> Scores:
        return (
            np.zeros(len(rows), np.float32) if self._vector is None else self.view.cosines(self._vector, rows)
        )

    def beside(self, rows: Rows, step: int) -> Rows:
        """The passage `step` places on in the same drawer, or else the row itself."""
        view, other = self.view, np.minimum(np.maximum(rows + step, 0), len(self.view.id) - 1)
        return np.where((view.drawer[other] == view.drawer[rows]) & view.visible[other], other, rows)

    def _gather(self, ctx: Context) -> Rows:
        view, scores = self.view, self.keywords.scores
        lists = [best_rows(scores, _FROM_EACH_LIST)]
        if self._vector is not None:
            nearest = nearest_rows(ctx, view, self._vector, _FROM_EACH_LIST)
            lists.append(nearest[self.cosines(nearest) >= nearness.of(view).least_candidate])
        # The answer to a matching question is often the next turn.
        leaders = np.concatenate([rows[:20] for rows in lists])
        lists += [self.beside(leaders, step) for step in (-1, 1, 2)]
        if self.question.periods:
            near = view.rows[(self.closeness > 0.1)[view.shelf[view.rows]]]
            promise = self.closeness[view.shelf[near]] * (scores[near] + 0.2)
            lists.append(near[best_rows(promise, 2 * _FROM_EACH_LIST)])
            lists.append(self.mentions[best_rows(scores[self.mentions] + 0.01, _FROM_EACH_LIST)])
        if view.scope.room:
            lists.append(view.rows[best_rows(scores[view.rows] + 1, _FROM_A_WHOLE_PLACE)])
        lists += [rows for rows in self.keywords.rows.values() if len(rows) <= 10]
        return np.unique(np.concatenate(lists))

    def _latest(self) -> Rows:
        rows = self.view.rows
        by_day = np.argsort(self.view.shelf_day[self.view.shelf[rows]], kind="stable")
        return np.sort(rows[by_day[-PAGE:]])

    def _whole_days(self) -> Rows:
        """Their own passages, or failing that those that speak of them."""
        own = self.view.rows[(self.closeness >= 1)[self.view.shelf[self.view.rows]]]
        rows = own if len(own) else self.mentions
        return rows[:: len(rows) // _FROM_A_WHOLE_PLACE + 1]

    def _closeness(self) -> Scores:
        days, closeness = self.view.shelf_day, np.zeros(len(self.view.shelf_day), np.float32)
        for period in self.question.periods:
            late = np.maximum(days - period.span.last.toordinal(), 0) / _DAYS_LATE
            early = np.maximum(period.span.first.toordinal() - days, 0) / _DAYS_EARLY
            own = np.where(late + early > 0, 0.85, 1) / (1 + (late + early) ** 2)
            is_vague = period.is_open and not self.question.wants_whole_days
            closeness = np.maximum(closeness, own / 2 if is_vague else own).astype(np.float32)
        return closeness

    def _mentions(self) -> Rows:
        markers = set()
        for span in (period.span for period in self.question.periods if not period.is_open):
            days = (span.first + dt.timedelta(n) for n in range(min(span.days, 366)))
            markers |= set(map(day_marker if span.days <= 14 else month_marker, days))
        return np.unique(np.concatenate([_NO_ROWS, *map(self.view.rows_with, markers)]))
