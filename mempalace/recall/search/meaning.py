"""Nearness in meaning: compared exactly, once the index or the signs have narrowed a wide scope."""

import numpy as np

from mempalace.context import Context
from mempalace.recall.keywords import best_rows
from mempalace.store.catalogue import Rows, Scores, View

# Past this many, fetching from the index is slower than comparing exactly.
_MOST_FETCHED = 2500
# Of a scope with more passages than the first, only about the second are compared exactly.
_ALL_COMPARED, _SHORTLIST = 20_000, 4000
# The shortlist's bar is set from a sample, of which this many clear it.
_SAMPLED = 125


def nearest_rows(ctx: Context, view: View, query: Scores, count: int) -> Rows:
    likely = _from_index(ctx, view, query, count) if len(view.rows) > ctx.settings.exact_limit else None
    if likely := likely or _by_signs(view, query):
        rows, reached = likely
        # What has come since is compared exactly.
        fresh = np.flatnonzero(view.serial > reached) if view.state.added > reached else rows[:0]
        rows = np.union1d(rows, fresh[view.visible[fresh]])
    else:
        rows = view.rows
    return rows[best_rows((view.cosines(query, rows) + 1) * (view.serial[rows] > 0), count)]


def _by_signs(view: View, query: Scores) -> tuple[Rows, int] | None:
    if len(view.rows) <= _ALL_COMPARED or not view.signs or not view.signs.added:
        return None
    differences = view.signs.differences(query)
    signed = view.rows[: view.rows.searchsorted(len(differences))]
    sample = np.sort(differences[signed[:: _SHORTLIST // _SAMPLED]])[:_SAMPLED]
    is_near = (differences <= sample.max(initial=0)) & view.visible[: len(differences)]
    return np.flatnonzero(is_near), view.signs.added


def _from_index(ctx: Context, view: View, query: Scores, count: int) -> tuple[Rows, int] | None:
    """Chroma's own filter is slow, so this asks for more than it needs until enough are in scope."""
    wanted = int(1.3 * count * len(view.id) / len(view.rows))
    while wanted <= _MOST_FETCHED and (answer := ctx.indexer.index.nearest(query.tolist(), wanted)):
        passages, position = answer
        if position.epoch != view.state.epoch:
            break
        rows = view.rows_of(passages)
        if len(rows) >= count // 2 or len(passages) < wanted:
            return rows, position.added
        wanted *= 3
    return None
