"""Nearness in meaning: found by the index for a wide scope, and by exact comparison otherwise."""

import numpy as np

from mempalace.context import Context
from mempalace.recall.keywords import best_rows
from mempalace.store.catalogue import Rows, Scores, View

# Past this many, fetching from the index is slower than comparing exactly.
_MOST_FETCHED = 2500


def nearest_rows(ctx: Context, view: View, query: Scores, count: int) -> Rows:
    if len(view.rows) > ctx.settings.exact_limit and (indexed := _from_index(ctx, view, query, count)):
        rows, reached = indexed
        # What the index has not been given yet is compared exactly.
        fresh = np.flatnonzero(view.serial > reached)
        rows = np.union1d(rows, fresh[view.visible[fresh]])
    else:
        rows = view.rows
    return rows[best_rows((view.cosines(query, rows) + 1) * (view.serial[rows] > 0), count)]


def _from_index(ctx: Context, view: View, query: Scores, count: int) -> tuple[Rows, int] | None:
    """Chroma's own filter is slow, so this asks for more than it needs until enough are in scope."""
    wanted = int(1.3 * count * len(view.id) / len(view.rows))
    while wanted <= _MOST_FETCHED and (answer := ctx.indexer.index.nearest(query.tolist(), wanted)):
        passages, position = answer
        if position.epoch != view.position.epoch:
            break
        rows = view.rows_of(passages)
        if len(rows) >= count // 2 or len(passages) < wanted:
            return rows, position.added
        wanted *= 3
    return None
