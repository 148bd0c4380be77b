"""Scoring search on a palace or a corpus."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from pydantic import Field

from mempalace.context import Context
from mempalace.drawers import filing
from mempalace.errors import PalaceError, UsageError
from mempalace.evaluation.results import Evaluation
from mempalace.files import absolute
from mempalace.ops import route
from mempalace.ops.arguments import Budget
from mempalace.ops.registry import operation, operations
from mempalace.records import Draft, Json
from mempalace.store import drawers, vectors
from mempalace.store.scope import Scope
from mempalace.upkeep import chores

if TYPE_CHECKING:
    from mempalace.evaluation.corpora import Corpus
    from mempalace.evaluation.worlds import World

_FILING_BATCH = 25
_FETCH_SECONDS = 300


@operation(writes="keep", local=True, runs_here=True, tool=False, command="eval", positional=("path",))
def evaluate(
    ctx: Context,
    path: str,
    dry_run: bool = False,
    without: list[str] | None = None,
    sample: Annotated[int, Field(ge=1)] | None = None,
    keep: str | None = None,
    cutoff: Annotated[int, Field(ge=1, le=20)] = 5,
    budget: Budget = 16_000,
) -> Evaluation:
    """Score search against labelled questions. It measures retrieval, not answers.

    Args:
        path: JSON lines about your own palace, a corpus folder, worlds, or a LongMemEval or LoCoMo file.
        dry_run: Only check the labels.
        without: Ranking signals to leave out, one at a time, to see what each adds; or "each".
        sample: Ask only this many questions, the same ones on every run.
        keep: File the corpus in a palace here, to use again. Default: a temporary one.
        cutoff: A question is a miss if no relevant drawer is among this many hits.
        budget: Characters of text for each search's 20 hits.
    """
    from mempalace.evaluation.corpora import read_corpus
    from mempalace.evaluation.trials import unmet_labels
    from mempalace.evaluation.worlds import read_worlds

    source = absolute(path)
    if worlds := read_worlds(source):
        if without or sample:
            raise UsageError("without and sample are not for worlds.", "Name a file of fewer worlds.")
        return _checked(worlds) if dry_run else _score_worlds(ctx, worlds, keep)
    signals = _signals(without or [])
    corpus = read_corpus(source, ctx.settings.date_order)
    corpus = corpus.sampled(sample) if sample else corpus
    if keep and corpus.drafts is None:
        raise UsageError(
            "keep is for a corpus, and these are labels alone.", "Name their palace with --palace."
        )
    if ctx.url and corpus.drafts is None:
        raise route.not_through_server(ctx, "Scoring a palace")
    if dry_run:
        problems, asked = unmet_labels(ctx, corpus), len(corpus.questions)
        return {"ok": not problems, "questions": asked, "unlabelled": corpus.unlabelled, "problems": problems}
    with _palace_of(ctx, corpus.drafts, keep) as palace:
        scores, caveat = _score(palace, corpus, signals, cutoff, budget), _caveat(palace)
    return {**scores, "warning": caveat} if caveat else scores


def _signals(names: Sequence[str]) -> list[str]:
    from mempalace.recall.search.ranking import SIGNALS
    from mempalace.recall.search.steps import STEPS

    known = [*SIGNALS, *STEPS]
    asked = [part for name in names for part in name.lower().replace(",", " ").split()]
    if unknown := set(asked) - {*known, "each"}:
        raise UsageError(
            f"There is no signal {min(unknown)[:40]!r}.", f"The signals are: {', '.join(known)}."
        )
    return [signal for signal in known if signal in asked or "each" in asked]


def _score(ctx: Context, corpus: "Corpus", signals: Sequence[str], cutoff: int, budget: int) -> Evaluation:
    from mempalace.evaluation.report import difference, report
    from mempalace.evaluation.trials import Trial, try_question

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
    return {**report(whole, cutoff, corpus.unlabelled), "without": without}


def _checked(worlds: Sequence["World"]) -> Evaluation:
    problems = [problem for world in worlds for problem in world.unmet_needles()]
    asked = sum(world.questions for world in worlds)
    return {"ok": not problems, "questions": asked, "unlabelled": 0, "problems": problems}


def _score_worlds(ctx: Context, worlds: Sequence["World"], keep: str | None) -> Evaluation:
    from mempalace.evaluation.changes import Examination, report

    with _palace_of(ctx, [draft for world in worlds for draft in world.drafts], keep) as palace:

        def call(name: str, arguments: Json) -> Json:
            reply: Json = operations()[name](palace, arguments)
            return reply

        caveats = [_caveat(palace)]
        if claimed := next((world for world in worlds if world.verify), None):
            # The first claim starts fetching the model that reads them, and its hint says if that failed.
            trial = {"text": claimed.verify[0].claim, "wing": claimed.wing}
            call("verify", trial)
            call("reconnect", {"timeout": _FETCH_SECONDS})
            caveats.append(call("verify", trial).get("hint"))
        marked = []
        for done, world in enumerate(worlds):
            ctx.progress(done, len(worlds), "Asking")
            marked.append((world, Examination(world, call).marks()))
    scores, warning = report(marked), " ".join(filter(None, caveats))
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


@contextmanager
def _palace_of(ctx: Context, drafts: Sequence[Draft] | None, keep: str | None) -> Iterator[Context]:
    """A corpus gets a palace of its own, which shares nothing with the user's but the settings."""
    if drafts is None:
        yield ctx
        return
    with ExitStack() as stack:
        folder = absolute(keep or stack.enter_context(tempfile.TemporaryDirectory()))
        if folder == ctx.settings.palace.resolve():
            raise UsageError("That would file the corpus among your memories.", "Keep it in another folder.")
        apart = {"palace_path": str(folder), "read_only": False, "chroma_url": None, "telemetry": False}
        opened = stack.enter_context(closing(Context.open(ctx.settings.model_copy(update=apart), "eval")))
        palace = replace(opened, progress=ctx.progress)
        _file(palace, drafts)
        chores.catch_up(palace)
        yield palace


def _file(ctx: Context, drafts: Sequence[Draft]) -> None:
    filed = set()
    for start in range(0, len(drafts), _FILING_BATCH):
        ctx.progress(start, len(drafts), "Filing")
        filed |= {one.drawer.drawer_id for one in filing.file_all(ctx, drafts[start : start + _FILING_BATCH])}
    if others := set(drawers.ids(ctx.db, Scope().within({one.wing for one in drafts}))) - filed:
        raise PalaceError(
            f"{ctx.settings.palace} holds {len(others)} drawers that the corpus does not, or no longer does.",
            "They would change the scores. Keep the corpus in a new folder.",
        )
