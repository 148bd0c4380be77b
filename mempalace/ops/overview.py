"""What the palace holds, and how it is doing."""

from mempalace import __version__
from mempalace.archive.old_palace import not_yet_imported
from mempalace.context import Context
from mempalace.drawers import deriving
from mempalace.drawers.finding import place_hint
from mempalace.errors import PalaceError
from mempalace.inbox import Inbox
from mempalace.instructions import PROTOCOL
from mempalace.language.plurals import counted
from mempalace.ops.arguments import Limit
from mempalace.ops.registry import operation
from mempalace.records import Json
from mempalace.store import shelves, vectors, write_log

# A room a day would otherwise outgrow what hosts let a tool return.
_ROOMS_IN_STATUS = 200


@operation(core=True, runs_here=True, command="status")
def status(ctx: Context) -> Json:
    """Counts by wing and room, the days covered, and any backlog or failure."""
    if ctx.url:
        return _of_server(ctx)
    with ctx.db.snapshot():
        wings = shelves.wing_counts(ctx.db, ctx.scope)
        rooms = shelves.room_counts(ctx.db, ctx.scope, _ROOMS_IN_STATUS)
        days = shelves.filled_days(ctx.db, ctx.scope)
        pending = vectors.pending_count(ctx.db, ctx.scope)
    report: Json = {"total_drawers": sum(wings.values()), "wings": wings, "rooms": rooms}
    if sum(rooms.values()) < report["total_drawers"]:
        report["rooms_note"] = f"Only the latest {_ROOMS_IN_STATUS} rooms. list_rooms gives them all."
    if days:
        report["dates"] = {"first": str(days[0]), "last": str(days[-1]), "days": len(days)}
    report["vectors"] = {"pending": pending, "model": ctx.settings.embedder.model} | _vector_problem(ctx)
    report["deriving"] = {"pending": deriving.left(ctx)}
    report |= {"read_only": ctx.read_only, "backend": ctx.settings.index, "version": __version__}
    return report | ({} if ctx.is_remote else _this_machine(ctx)) | {"protocol": PROTOCOL}


@operation(command="wings")
def list_wings(ctx: Context) -> Json:
    """Each wing, with its number of drawers."""
    return {"wings": shelves.wing_counts(ctx.db, ctx.scope)}


@operation(command="rooms")
def list_rooms(ctx: Context, wing: str | None = None) -> Json:
    """Each room, with its number of drawers."""
    rooms = shelves.room_counts(ctx.db, ctx.narrowed(wing))
    return {"wing": wing or "all", "rooms": rooms} | ({} if rooms else place_hint(ctx, wing))


@operation()
def get_taxonomy(ctx: Context) -> Json:
    """Each wing's rooms, with their numbers of drawers."""
    return {"taxonomy": {wing: dict(rooms) for wing, rooms in shelves.taxonomy(ctx.db, ctx.scope).items()}}


@operation(tool=False, command="log")
def list_writes(ctx: Context, wing: str | None = None, limit: Limit = 20) -> Json:
    """Who changed what and when, newest first."""
    return {"writes": write_log.latest(ctx.db, ctx.narrowed(wing), limit)}


def _of_server(ctx: Context) -> Json:
    """Turns wait on this machine, above all while the server is away."""
    capture = Inbox(ctx.settings.palace).summary()
    try:
        report: Json = ctx.server().call("status", {})
    except PalaceError as error:
        waiting = f"{counted(capture['waiting'], 'turn')} waiting in this machine's inbox."
        raise PalaceError(error.message, f"{error.hint} {waiting}") from error
    return report | {"url": ctx.url, "capture": capture}


def _vector_problem(ctx: Context) -> Json:
    try:
        ctx.indexer.check_model()
    except PalaceError as error:
        return {"problem": str(error)}
    return {"problem": ctx.indexer.problem} if ctx.indexer.problem else {}


def _this_machine(ctx: Context) -> Json:
    report: Json = {"palace": str(ctx.settings.palace), "capture": Inbox(ctx.settings.palace).summary()}
    if old := not_yet_imported(ctx):
        report["hint"] = (
            f"A MemPalace 3.x palace is at {old}. `mempalace import` on that folder brings it in."
        )
    return report
