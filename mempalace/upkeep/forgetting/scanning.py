"""Finding the drawers that may hold some words."""

from collections.abc import Iterator

from mempalace.context import Context
from mempalace.store import drawers, erasure
from mempalace.upkeep.forgetting.wording import Wording


class Scan:
    """The keyword index finds words in any form, but not inside others, nor in revisions or labels.

    So every text is read. Asked again, it passes over those that it has seen, which keeps the writers' lock short.
    """

    def __init__(self) -> None:
        self._clean: set[int] = set()

    def drawer_ids(self, ctx: Context, wording: Wording) -> list[str]:
        """In the order of filing. Give it the same words each time."""
        with ctx.db.snapshot():
            found = set(self._holders(ctx, wording))
            if terms := wording.sure_terms:
                found.update(erasure.drawers_with(ctx.db, ctx.scope, terms))
            return [one for one in drawers.ids(ctx.db, ctx.scope) if one in found]

    def _holders(self, ctx: Context, wording: Wording) -> Iterator[str]:
        for drawer_id, content, unindexed in erasure.texts(ctx.db, ctx.scope):
            if (key := hash((content, unindexed))) in self._clean:
                continue
            if wording.is_inside(content) or wording.is_anywhere_in(unindexed):
                yield drawer_id
            else:
                self._clean.add(key)
