"""Erasing memories for good."""

from mempalace.capture.drain import Drain
from mempalace.context import Context
from mempalace.errors import PalaceError, UsageError
from mempalace.ops.arguments import Ids, Query
from mempalace.ops.registry import operation
from mempalace.upkeep.backups import copies
from mempalace.upkeep.forgetting import erasing, plan, reports
from mempalace.upkeep.forgetting.items import Request, Unit
from mempalace.upkeep.forgetting.reports import Forgotten
from mempalace.upkeep.forgetting.wording import Wording


@operation(writes=True, destroys=True, idempotent=True, core=True, command="forget", positional=("query",))
def forget(
    ctx: Context,
    query: Query | None = None,
    drawer_ids: Ids | None = None,
    source_file: str | None = None,
    wing: str | None = None,
    dry_run: bool = True,
    unit: Unit = "drawer",
    token: str | None = None,
    whole_ids: Ids | None = None,
    keep_ids: Ids | None = None,
) -> Forgotten:
    """Erase memories and every trace of them, for good. Previews unless dry_run is false.

    Args:
        query: Words that stand together in them. In quotes, an exact phrase.
        wing: Alone, the whole wing.
        token: The preview's, to erase exactly what it showed.
    """
    if not (query or drawer_ids or source_file or wing):
        raise UsageError("Nothing was named to forget.", "Give a query, drawer_ids, source_file or wing.")
    if unit == "sentence" and not query:
        raise UsageError("Sentences are found by their words.", "Give a query, or leave out unit.")
    ids, whole, keep = (frozenset(given or ()) for given in (drawer_ids, whole_ids, keep_ids))
    request = Request(Wording(query) if query else None, ids, source_file, wing, unit, whole, keep)
    if not (drawer_ids or ctx.is_remote or ctx.settings.url):
        Drain(ctx).run()  # A turn that waits would be filed between the preview and the erasure.
    if dry_run:
        return reports.preview(ctx, _as_shown(ctx, request, token))
    return _erase(ctx, request, token)


def _erase(ctx: Context, request: Request, token: str | None) -> Forgotten:
    if not ctx.db.path.exists() and not (empty := _as_shown(ctx, request, token)).items:
        return reports.account(ctx, empty, [], None, [])
    if request.wording:
        request.scan.drawer_ids(ctx, request.wording)  # the slow part, while others can still write
    # Planned under the writers' lock, so that nothing changes between the check and the erasure.
    with ctx.db.transaction():
        chosen = _as_shown(ctx, request, token)
        if chosen.items and reports.needs_person(ctx):
            raise PalaceError(
                "Nothing was erased: confirm_forget is on, and no person was asked.",
                "Have the user run `mempalace forget` at a terminal, or forget it in `mempalace ui`.",
            )
        # A local caller goes on with no match, since what was merely deleted leaves traces too.
        if not chosen.items and ctx.is_remote:
            return reports.account(ctx, chosen, [], None, [])
        held = copies.every(ctx)
        plan.stop_if_late(ctx)  # the last chance: an erasure that has begun is finished
        due = erasing.erase(ctx, chosen)
    return reports.account(ctx, chosen, held, due, erasing.remove_traces(ctx))


def _as_shown(ctx: Context, request: Request, token: str | None) -> plan.Plan:
    made = plan.make(ctx, request)
    if token and token != made.token:
        raise PalaceError(
            "Nothing was erased: what would go has changed since the preview that gave this token.",
            "Preview again without it, then pass the same arguments with the new token.",
        )
    return made
