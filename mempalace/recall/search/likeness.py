"""Drawers that say nearly what a given text says."""

from contextlib import suppress
from difflib import SequenceMatcher
from itertools import pairwise

import numpy as np

from mempalace.context import Context
from mempalace.drawers.cutting import PASSAGE_CHARACTERS, first_passage
from mempalace.errors import PalaceError
from mempalace.language.terms import terms
from mempalace.recall.keywords import Keywords, best_rows
from mempalace.recall.search.meaning import nearest_rows
from mempalace.store import drawers, passages
from mempalace.store.passages import Found
from mempalace.store.scope import Scope

_CANDIDATES = 12


def look_alikes(ctx: Context, scope: Scope, text: str, *, by_meaning: bool) -> list[tuple[Found, float]]:
    """Most alike first: in meaning or letter for letter, whichever is more. A long text is compared whole."""
    opening = first_passage(text)
    is_long = opening != text.strip()
    with ctx.db.snapshot():
        view = ctx.resources.catalogue.view(ctx.db, scope, with_vectors=by_meaning)
        rows = best_rows(Keywords(view, set(terms(opening))).scores, _CANDIDATES)
        if is_long:
            ending = set(terms(text.rstrip()[-PASSAGE_CHARACTERS:]))
            rows = np.union1d(rows, best_rows(Keywords(view, ending).scores, _CANDIDATES))
        cosines = np.zeros(len(rows), np.float32)
        with suppress(PalaceError):  # without the model, the letters decide
            ctx.indexer.check_model()
            if by_meaning and view.vector.shape[1]:
                vector = ctx.indexer.embedder.query(opening)
                rows = np.union1d(rows, nearest_rows(ctx, view, vector, _CANDIDATES))
                cosines = view.cosines(vector, rows)
        cosine_of = dict(zip(view.id[rows].tolist(), cosines.tolist(), strict=True))
        found = passages.fetch(ctx.db, scope, cosine_of).values()
    scored = [(one, min(max(cosine_of[one.id], _spelled_alike(opening, one.text)), 1)) for one in found]
    best = {one.drawer_id: (one, score) for one, score in sorted(scored, key=lambda pair: pair[1])}
    if is_long:
        # Daily logs open alike, so one passage proves nothing.
        pairs, whole = _word_pairs(text), drawers.get_many(ctx.db, scope, best)
        best = {
            drawer_id: (best[drawer_id][0], len(pairs & _word_pairs(drawer.content)) / len(pairs))
            for drawer_id, drawer in whole.items()
        }
    return sorted(best.values(), key=lambda pair: -pair[1])


def _word_pairs(text: str) -> set[tuple[str, str]]:
    return set(pairwise(["", *terms(text), ""]))


def _spelled_alike(a: str, b: str) -> float:
    return SequenceMatcher(None, a.casefold(), b.casefold()).ratio()
