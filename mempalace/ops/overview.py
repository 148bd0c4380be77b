"""What the palace holds, and how it is doing."""

from typing import NotRequired, TypedDict

from mempalace import __version__
from mempalace.archive.old_palace import not_yet_imported
from mempalace.capture.reports import InboxSummary, inbox_summary
from mempalace.context import Context
from mempalace.drawers import deriving
from mempalace.drawers.finding import Hinted, place_hint
from mempalace.errors import PalaceError
from mempalace.instructions import PROTOCOL
from mempalace.language.plurals import counted
from mempalace.ops.arguments import Limit
from mempalace.ops.bounds import fitting_entries, left_out
from mempalace.ops.registry import operation
from mempalace.store import shelves, tidying, vectors, write_log
from mempalace.upkeep import languages

# A room a day would otherwise outgrow what hosts let a tool return.
_ROOMS_IN_STATUS = 200
_MUCH_TO_TIDY = 25


class DaysCovered(TypedDict):
    first: str
    last: str
    days: int


class Backlog(TypedDict):
    pending: int


class VectorState(Backlog):
    model: str
    problem: NotRequired[str]


class TidyState(TypedDict):
    waiting: int
    """Drawers that no model has read for pins."""
    hint: NotRequired[str]


class Status(TypedDict):
    total_drawers: int
    wings: dict[str, int]
    rooms: dict[str, int]
    rooms_note: NotRequired[str]
    dates: NotRequired[DaysCovered]
    vectors: VectorState
    languages: list[str]
    language_hint: NotRequired[str]
    deriving: Backlog
    tidy: TidyState
    read_only: bool
    backend: str
    version: str
    palace: NotRequired[str]
    url: NotRequired[str]
    capture: NotRequired[InboxSummary]
    hint: NotRequired[str]
    protocol: str


@operation(core=True, runs_here=True, command="status")
def status(ctx: Context) -> Status:
    """Counts by wing and room, the days covered, and any backlog or failure."""
    if ctx.url:
        return _of_server(ctx, ctx.url)
    with ctx.db.snapshot():
        wings = shelves.wing_counts(ctx.db, ctx.scope)
        rooms = shelves.room_counts(ctx.db, ctx.scope, _ROOMS_IN_STATUS)
        days = shelves.filled_days(ctx.db, ctx.scope)
        pending = vectors.pending_count(ctx.db, ctx.scope)
    report: Status = {
        "total_drawers": sum(wings.values()),
        "wings": fitting_entries(wings),
        "rooms": rooms,
        "vectors": {"pending": pending, "model": ctx.indexer.model.model},
        "languages": list(ctx.languages.codes),
        "deriving": {"pending": deriving.left(ctx)},
        "tidy": _tidy_state(ctx),
        "read_only": ctx.read_only,
        "backend": ctx.settings.index,
        "version": __version__,
        "protocol": PROTOCOL,
    }
    if sum(rooms.values()) < report["total_drawers"]:
        report["rooms_note"] = f"Only the latest {_ROOMS_IN_STATUS} rooms. list_rooms gives them all."
    if len(report["wings"]) < len(wings):
        report["hint"] = f"Only {len(report['wings']):,} of {len(wings):,} wings are shown."
    if days:
        report["dates"] = {"first": str(days[0]), "last": str(days[-1]), "days": len(days)}
    if problem := _vector_problem(ctx):
        report["vectors"]["problem"] = problem
    if not ctx.is_remote and (finding := languages.examine(ctx)).remedy:
        report["language_hint"] = f"{finding.message} {finding.remedy}"
    return report if ctx.is_remote else _with_this_machine(ctx, report)


class Wings(Hinted):
    wings: dict[str, int]


@operation(command="wings")
def list_wings(ctx: Context) -> Wings:
    """Each wing, with its number of drawers."""
    wings = shelves.wing_counts(ctx.db, ctx.scope)
    shown = fitting_entries(wings)
    return {"wings": shown, **left_out(wings, shown, "Search names each hit's wing.")}


class Rooms(TypedDict):
    wing: str
    rooms: dict[str, int]
    hint: NotRequired[str]


@operation(command="rooms")
def list_rooms(ctx: Context, wing: str | None = None) -> Rooms:
    """Each room, with its number of drawers."""
    rooms = shelves.room_counts(ctx.db, ctx.narrowed(wing))
    shown = fitting_entries(rooms)
    hint = left_out(rooms, shown, "Give a wing.") if rooms else place_hint(ctx, wing)
    return {"wing": wing or "all", "rooms": shown, **hint}


class Taxonomy(Hinted):
    taxonomy: dict[str, dict[str, int]]


@operation()
def get_taxonomy(ctx: Context) -> Taxonomy:
    """Each wing's rooms, with their numbers of drawers."""
    wings = {wing: dict(rooms) for wing, rooms in shelves.taxonomy(ctx.db, ctx.scope).items()}
    shown = fitting_entries(wings)
    return {"taxonomy": shown, **left_out(wings, shown, "list_rooms gives one wing's.")}


class Writes(TypedDict):
    writes: list[write_log.Write]


@operation(tool=False, command="log")
def list_writes(ctx: Context, wing: str | None = None, limit: Limit = 20) -> Writes:
    """Who changed what and when, newest first."""
    return {"writes": write_log.latest(ctx.db, ctx.narrowed(wing), limit)}


def _of_server(ctx: Context, url: str) -> Status:
    """Turns wait on this machine, above all while the server is away."""
    capture = inbox_summary(ctx)
    try:
        report: Status = ctx.server().call("status", {})
    except PalaceError as error:
        waiting = f"{counted(capture['waiting'], 'turn')} waiting in this machine's inbox."
        raise PalaceError(error.message, f"{error.hint} {waiting}") from error
    return {**report, "url": url, "capture": capture}


def _tidy_state(ctx: Context) -> TidyState:
    state = TidyState(waiting=tidying.waiting_count(ctx.db, ctx.scope))
    if state["waiting"] >= _MUCH_TO_TIDY and not ctx.read_only:
        state["hint"] = "Much is waiting, so answers may be out of date. Offer to tidy, with mempalace_tidy."
    return state


def _vector_problem(ctx: Context) -> str | None:
    try:
        ctx.indexer.check_model()
    except PalaceError as error:
        return str(error)
    return ctx.indexer.problem


def _with_this_machine(ctx: Context, report: Status) -> Status:
    report |= {"palace": str(ctx.settings.palace), "capture": inbox_summary(ctx)}
    if ctx.scope.wings is None and (old := not_yet_imported(ctx)):
        report["hint"] = (
            f"A MemPalace 3.x palace is at {old}. `mempalace import` on that folder brings it in."
        )
    return report
