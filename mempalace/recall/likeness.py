"""Drawers that say nearly what a given text says."""

from contextlib import suppress
from difflib import SequenceMatcher

import numpy as np

from mempalace.context import Context
from mempalace.errors import PalaceError
from mempalace.ingest.passages import first_passage
from mempalace.language.terms import terms
from mempalace.recall.keywords import Keywords, best_rows
from mempalace.recall.meaning import nearest_rows
from mempalace.store import passages
from mempalace.store.passages import Found
from mempalace.store.scope import Scope

_CANDIDATES = 12


def look_alikes(ctx: Context, scope: Scope, text: str, *, by_meaning: bool) -> list[tuple[Found, float]]:
    """By the text's first passage, most alike first: in meaning or letter for letter, whichever is more."""
    opening = first_passage(text)
    with ctx.db.snapshot():
        view = ctx.resources.catalogue.view(ctx.db, scope, with_vectors=by_meaning)
        rows = best_rows(Keywords(view, set(terms(opening))).scores, _CANDIDATES)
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
    return sorted(best.values(), key=lambda pair: -pair[1])


def _spelled_alike(a: str, b: str) -> float:
    return SequenceMatcher(None, a.casefold(), b.casefold()).ratio()
