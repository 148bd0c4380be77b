"""Tidying: batches for a model to read, its runs, and undoing one."""

from typing import Annotated, NotRequired, TypedDict

from pydantic import Field, SkipValidation

from mempalace.context import Context
from mempalace.drawers.finding import Hinted, place_hint
from mempalace.errors import UsageError
from mempalace.instructions import TIDYING
from mempalace.ops.arguments import Limit, clamped
from mempalace.ops.registry import operation, operations
from mempalace.pins.checking import Request
from mempalace.pins.tidying import batches, recording
from mempalace.pins.tidying.batches import DEFAULT_BUDGET, Reading, ShownDrawer
from mempalace.pins.tidying.recording import Refusal
from mempalace.records import Json
from mempalace.store import drawers, tidying
from mempalace.store.scope import Scope
from mempalace.store.tidying import Batch, TidyRun

BatchBudget = Annotated[int, clamped(600, 200_000)]
# Each is read by itself, so that a malformed one costs no other.
Pins = Annotated[list[SkipValidation[Json]], Field(max_length=500)]


class TidyBatch(Hinted):
    batch: str | None
    """None when there is nothing more to read."""
    wing: NotRequired[str]
    drawers: list[ShownDrawer]
    remaining: int
    """The drawers that no model has read, these among them."""
    instructions: NotRequired[str]
    run: NotRequired[str]
    pinned: NotRequired[int]
    refused: NotRequired[list[Refusal]]


@operation(writes=True, core=True)
def tidy(
    ctx: Context,
    wing: str | None = None,
    budget: BatchBudget = DEFAULT_BUDGET,
    batch: str | None = None,
    pins: Pins | None = None,
) -> TidyBatch:
    """Read the next untidied drawers. Pass `batch` back with their `pins` (as pin takes them) for more."""
    if pins and not batch:
        raise UsageError("The argument batch is missing.", "Give the batch that these pins are for.")
    reply = TidyBatch(batch=None, drawers=[], remaining=0)
    if last := recording.find_batch(ctx, batch) if batch else None:
        reply["run"] = recording.run_of(last.batch)
        reply["pinned"], refused = recording.record(ctx, last, pins or (), _request)
        if refused:
            reply["refused"] = refused
        wing = wing or _wing_kept_to(ctx, last)
    scope, following = ctx.narrowed(wing), recording.new_batch_id(last)
    readings, reply["drawers"] = _next(ctx, scope, budget, following)
    reply["remaining"] = tidying.waiting_count(ctx.db, scope)
    if not readings:
        advice = f" Send any corrected pins with the batch {batch}." if "refused" in reply else ""
        reply["hint"] = place_hint(ctx, wing).get("hint", f"Nothing more is waiting.{advice}")
        return reply
    tidying.save_batch(ctx.db, Batch(following, bool(wing), [reading.part for reading in readings]))
    reply["batch"], reply["wing"] = following, readings[0].drawer.wing
    return reply if last else {"instructions": TIDYING, **reply}


class TidyRuns(TypedDict):
    runs: list[TidyRun]
    waiting: int


@operation(command="tidy runs")
def list_tidy_runs(ctx: Context, wing: str | None = None, limit: Limit = 20) -> TidyRuns:
    """The runs of tidy, newest first, and how many drawers no model has read."""
    scope = ctx.narrowed(wing)
    with ctx.db.snapshot():
        return {"runs": tidying.runs(ctx.db, scope, limit), "waiting": tidying.waiting_count(ctx.db, scope)}


class UndoneRun(TypedDict):
    success: bool
    run: str
    pins: int
    drawers: int


@operation(writes=True, destroys=True, idempotent=True, command="tidy undo", positional=("run",))
def undo_tidy(ctx: Context, run: str) -> UndoneRun:
    """Take back a run of tidy. Its pins go, unless they were confirmed, and its drawers wait to be read again.

    Args:
        run: As the list of runs gives it.
    """
    pins, unread = recording.undo(ctx, run)
    return {"success": True, "run": run, "pins": pins, "drawers": unread}


def _request(given: object) -> Request:
    if not isinstance(given, dict):
        raise UsageError("A pin is a JSON object.", "Give its drawer_id, quote and kind.")
    return Request(**operations()["pin"].arguments.read(given))


def _wing_kept_to(ctx: Context, batch: Batch) -> str | None:
    found = (drawers.get(ctx.db, ctx.scope, part.drawer_id) for part in batch.parts if batch.keeps_to_wing)
    return next((drawer.wing for drawer in found if drawer), None)


def _next(ctx: Context, scope: Scope, budget: int, batch: str) -> tuple[list[Reading], list[ShownDrawer]]:
    from mempalace.pins.tidying.bearings import with_bearings

    while True:
        with ctx.db.snapshot():
            readings, room = batches.next_readings(ctx, scope, budget)
            if worth_reading := [reading for reading in readings if reading.spans]:
                return readings, with_bearings(ctx, worth_reading, room)
        if not readings:
            return [], []
        # Code and checkpoints need no model.
        recording.record(ctx, Batch(batch, False, [reading.part for reading in readings]), (), _request)
