"""Running a model to tidy the palace: what that will cost, and the run itself."""

from contextlib import nullcontext
from functools import partial
from typing import Annotated, NotRequired

from pydantic import Field

from mempalace.background import turn
from mempalace.context import Context
from mempalace.drawers.finding import Hinted, place_hint
from mempalace.errors import PalaceError
from mempalace.masking import mask
from mempalace.ops import route
from mempalace.ops.registry import operation
from mempalace.pins.tidying import batches, by_endpoint, ways
from mempalace.pins.tidying.errand import BYTES_A_TOKEN, PROMPT_TOKENS, Errand
from mempalace.store import tidying

LEAST_CAP = 2000
Cap = Annotated[int, Field(ge=LEAST_CAP)]
_LAST_WORDS = 300


class TidyEstimate(Hinted):
    drawers: int
    tokens: int


@operation(tool=False, command="tidy estimate")
def estimate_tidy(ctx: Context, wing: str | None = None) -> TidyEstimate:
    """How many drawers wait to be tidied, and about how many tokens a model would be sent. It sends nothing."""
    scope = ctx.narrowed(wing)
    with ctx.db.snapshot():
        drawers, size = tidying.waiting_count(ctx.db, scope), batches.estimate(ctx, scope)
    tokens = size // BYTES_A_TOKEN + PROMPT_TOKENS * -(-size // by_endpoint.BUDGET)
    return {"drawers": drawers, "tokens": tokens, **place_hint(ctx, wing)}


class TidyOutcome(Hinted):
    ok: bool
    using: ways.Way
    run: NotRequired[str]
    drawers: int
    pinned: int
    refused: int
    tokens: int
    remaining: int


@operation(writes=True, local=True, runs_here=True, tool=False)
def run_tidy(
    ctx: Context, wing: str | None = None, using: ways.Way | None = None, max_tokens: Cap | None = None
) -> TidyOutcome:
    """Have a model tidy the palace. The drawers are sent to it. Stopped at any point, it goes on the next time.

    Args:
        using: The endpoint in the settings, or a host run headless. Default: the first of them that is there.
        max_tokens: Stop before sending more than about this many.
    """
    way = ways.chosen(ctx.settings, using)
    waiting = route.call(ctx, "list_tidy_runs", {"wing": wing, "limit": 1})["waiting"]
    budget = by_endpoint.BUDGET if way == "endpoint" else batches.DEFAULT_BUDGET
    errand = Errand(wing, budget, max_tokens, waiting, is_finished=not waiting)
    last_words = _run(ctx, way, errand) if waiting else ""
    outcome = TidyOutcome(
        ok=errand.is_over,
        using=way,
        drawers=max(0, waiting - errand.remaining),
        pinned=errand.pinned,
        refused=errand.refused,
        tokens=errand.tokens,
        remaining=errand.remaining,
    )
    if errand.run:
        outcome["run"] = errand.run
    if errand.is_capped:
        outcome["hint"] = "The cap was reached. The next run goes on from here."
    elif not errand.is_over:
        said = mask(" ".join(last_words.split()))[0][-_LAST_WORDS:]
        outcome["hint"] = (
            f"The model stopped early, and the next run goes on from here. Its last words: {said or 'none'}"
        )
    return outcome


def _run(ctx: Context, way: ways.Way, errand: Errand) -> str:
    from mempalace.pins.tidying import by_host

    total = errand.remaining

    def on_step() -> None:
        ctx.progress(max(0, total - errand.remaining), total, f"Tidying: {errand.pinned:,} pins")

    with nullcontext(True) if ctx.url else turn(ctx.db.folder, "tidy") as is_ours:
        if not is_ours:
            raise PalaceError("This palace is being tidied already.", "`mempalace tidy runs` shows how far.")
        on_step()
        if way == "endpoint":
            return by_endpoint.run(ctx.settings.llm, errand, partial(route.call, ctx, "tidy"), on_step)
        return by_host.run(ctx, way, errand, on_step)
