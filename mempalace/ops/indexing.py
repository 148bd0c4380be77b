"""Waiting for vectors, and making them again."""

from dataclasses import replace
from typing import Annotated, NotRequired, TypedDict

from pydantic import Field

from mempalace.background import deadline_in
from mempalace.context import Context
from mempalace.drawers import deriving
from mempalace.errors import PalaceError
from mempalace.language.languages import Languages
from mempalace.ops import route
from mempalace.ops.registry import operation
from mempalace.store import proposals, shelves, vectors
from mempalace.store.scope import Scope
from mempalace.upkeep import chores, languages


class Reconnected(TypedDict):
    success: bool
    message: str
    drawers: int
    pending: int
    reason: NotRequired[str]


@operation(title="Wait for indexing", waits_for_values=False)
def reconnect(ctx: Context, timeout: Annotated[float, Field(ge=0, le=3600)] = 30) -> Reconnected:
    """Wait until everything filed can be found by meaning, and for a model that is being fetched.

    It is never needed to see a write.

    Args:
        timeout: Seconds to wait at most.
    """
    deadline = deadline_in(timeout)
    reason = "A read-only process makes no vectors."
    if not ctx.read_only:
        try:
            chores.catch_up(ctx, timeout, thorough=True)
            reason = ""
        except PalaceError as error:
            reason = str(error)
    pending = chores.pending(ctx)
    message = (
        f"{pending} passages or drawers are still to be indexed." if pending else "Everything is indexed."
    )
    is_fetching, of_the_model = _wait_for_model(ctx, deadline)
    report: Reconnected = {
        "success": True,
        "message": f"{message} {of_the_model}".rstrip(),
        "drawers": shelves.drawer_count(ctx.db, ctx.scope),
        "pending": pending + is_fetching,
    }
    return {**report, "reason": reason} if reason and pending else report


def _wait_for_model(ctx: Context, deadline: float) -> tuple[bool, str]:
    """Whether that of `verify` is still being fetched, and what to say. A palace that declines it never waits."""
    from mempalace.models.entailment import keeper

    if not ctx.settings.verify_model:
        return False, ""
    # A child process fetches it, so a read-only caller can wait for it too.
    if keeper().files.wait(lambda: ctx.resources.background.has_time(deadline)):
        return False, keeper().files.last_failure() or ""
    return True, "The model for `verify` is still being fetched."


class Reindexed(TypedDict):
    success: bool
    model: str
    languages: list[str]
    changed_model: bool
    vectors: int
    read_again: int


@operation(writes=True, local=True, runs_here=True, tool=False, command="reindex")
def reindex(ctx: Context, language: str | None = None) -> Reindexed:
    """Rebuild the vector index. If the settings name another model, make every vector again with it.

    It first reads again the drawers that an older version read. Search works meanwhile, and if it is stopped,
    any process that writes goes on with it.

    Args:
        language: The palace's languages from now on, such as de,en. Default: the setting, if there is one.
    """
    if ctx.url and not ctx.db.path.exists():
        raise route.not_through_server(ctx, "reindex")
    earlier_model, wanted = vectors.embedder(ctx.db), ctx.languages
    if named := language or ctx.settings.language:
        wanted = Languages.named(named)
    if set(wanted.codes) != set(ctx.languages.codes):
        _try_model(ctx, wanted)
        languages.change(ctx, wanted)
    read_again = deriving.left(ctx)
    while not deriving.redo(replace(ctx, scope=Scope()), float("inf")):
        pass
    width = _try_model(ctx, wanted)
    try:
        ctx.indexer.check_model()
        vectors.check_width(ctx.db, width)
    except PalaceError:
        vectors.change_model(ctx.db, ctx.indexer.identity)
        proposals.unread_all(ctx.db)
        changes_model = True
    else:
        vectors.schedule_compaction(ctx.db)
        changes_model = earlier_model not in (None, ctx.indexer.identity)
    chores.catch_up(ctx, thorough=True)
    return {
        "success": True,
        "model": ctx.indexer.model.model,
        "languages": list(ctx.languages.codes),
        "changed_model": changes_model,
        "vectors": vectors.count_after(ctx.db, ctx.scope, 0),
        "read_again": read_again,
    }


def _try_model(ctx: Context, wanted: Languages) -> int:
    """The width of its vectors. Call it first, so that a model that does not work leaves the old ones in place."""
    embedder = ctx.indexer.embedder_for(wanted)
    embedder.load(download=True)
    return len(embedder.passages(["A trial."])[0])
