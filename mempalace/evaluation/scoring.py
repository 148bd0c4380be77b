"""One run of `eval`: filing a corpus, and asking all of its questions."""

from collections.abc import Sequence

from mempalace.context import Context
from mempalace.drawers import filing
from mempalace.errors import PalaceError, UsageError
from mempalace.evaluation import changes
from mempalace.evaluation.corpora import Corpus
from mempalace.evaluation.report import difference, report
from mempalace.evaluation.results import Evaluation
from mempalace.evaluation.trials import Trial, try_question
from mempalace.evaluation.worlds import World
from mempalace.recall.search.ranking import SIGNALS
from mempalace.recall.search.steps import STEPS
from mempalace.records import Draft
from mempalace.store import drawers, vectors
from mempalace.store.scope import Scope

_FILING_BATCH = 25
_FETCH_SECONDS = 300


def signals_named(names: Sequence[str]) -> list[str]:
    known = [*SIGNALS, *STEPS]
    asked = [part for name in names for part in name.lower().replace(",", " ").split()]
    if unknown := set(asked) - {*known, "each"}:
        raise UsageError(
            f"There is no signal {min(unknown)[:40]!r}.", f"The signals are: {', '.join(known)}."
        )
    return [signal for signal in known if signal in asked or "each" in asked]


def file_corpus(ctx: Context, drafts: Sequence[Draft]) -> None:
    filed = set()
    for start in range(0, len(drafts), _FILING_BATCH):
        ctx.progress(start, len(drafts), "Filing")
        filed |= {one.drawer.drawer_id for one in filing.file_all(ctx, drafts[start : start + _FILING_BATCH])}
    if others := set(drawers.ids(ctx.db, Scope().within({one.wing for one in drafts}))) - filed:
        raise PalaceError(
            f"{ctx.settings.palace} holds {len(others)} drawers that the corpus does not, or no longer does.",
            "They would change the scores. Keep the corpus in a new folder.",
        )


def of_corpus(ctx: Context, corpus: Corpus, signals: Sequence[str], cutoff: int, budget: int) -> Evaluation:
    """The scores, and how they change without each of `signals`."""

    def run(*without: str) -> list[Trial]:
        trials = []
        for done, question in enumerate(corpus.questions):
            ctx.progress(done, len(corpus.questions), " without ".join(["Searching", *without]))
            trials.append(try_question(ctx, question, budget, cutoff, frozenset(without)))
        return trials

    # Untimed, since the first search loads the model.
    try_question(ctx, corpus.questions[0], budget, cutoff, frozenset())
    whole = run()
    without = {name: difference(run(name), whole) for name in signals}
    return _with_warning({**report(whole, cutoff, corpus.unlabelled), "without": without}, [_caveat(ctx)])


def of_worlds(ctx: Context, worlds: Sequence[World], call: changes.Call) -> Evaluation:
    caveats = [_caveat(ctx)]
    if claimed := next((world for world in worlds if world.verify), None):
        # The first claim starts fetching the model that reads them, and its hint says if that failed.
        trial = {"text": claimed.verify[0].claim, "wing": claimed.wing}
        call("verify", trial)
        call("reconnect", {"timeout": _FETCH_SECONDS})
        caveats.append(call("verify", trial).get("hint"))
    marked = []
    for done, world in enumerate(worlds):
        ctx.progress(done, len(worlds), "Asking")
        marked.append((world, changes.Examination(world, call).marks()))
    return _with_warning(changes.report(marked), caveats)


def _with_warning(scores: Evaluation, caveats: list[str | None]) -> Evaluation:
    warning = " ".join(filter(None, caveats))
    return {**scores, "warning": warning} if warning else scores


def _caveat(ctx: Context) -> str | None:
    """Figures from keywords alone must not pass for those of the whole search."""
    try:
        ctx.indexer.check_model()
        ctx.indexer.embedder.query("A trial.")
    except PalaceError as error:
        return f"Only keywords were searched. {error}"
    if pending := vectors.pending_count(ctx.db, ctx.scope):
        return f"{pending} passages had no vector. Run `mempalace reindex`, and score again."
    return None
