"""The passages nearest in meaning: from the index for a wide scope, and by exact comparison otherwise."""

import numpy as np

from mempalace.context import Context
from mempalace.recall.keywords import best_rows
from mempalace.store.catalogue import Rows, Scores, View

# Past this many, fetching from the index is slower than comparing exactly.
_MOST_FETCHED = 2000


def nearest_rows(ctx: Context, view: View, query: Scores, count: int) -> Rows:
    comparable = view.visible & (view.serial > 0)
    in_scope = int(np.count_nonzero(comparable))
    if in_scope > ctx.settings.exact_limit and (indexed := _from_index(ctx, view, query, count, in_scope)):
        rows, reached = indexed
        # What the index has not been given yet is compared exactly.
        comparable &= view.serial > reached
        comparable[rows] = True
    rows = np.flatnonzero(comparable)
    return rows[best_rows(view.cosines(query, rows) + 1, count)]


def _from_index(
    ctx: Context, view: View, query: Scores, count: int, in_scope: int
) -> tuple[Rows, int] | None:
    """Chroma's own filter is slow, so this asks for more than it needs until enough are in scope."""
    wanted = int(1.5 * count * len(view.id) / in_scope)
    while wanted <= _MOST_FETCHED and (answer := ctx.indexer.index.nearest(query.tolist(), wanted)):
        passages, position = answer
        if position.epoch != view.position.epoch:
            break
        rows = view.rows_of(passages)
        if len(rows) >= count or len(passages) < wanted:
            return rows, position.added
        wanted *= 4
    return None
