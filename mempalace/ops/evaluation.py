"""Scoring search on a palace or a corpus."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import replace
from typing import Annotated

from pydantic import Field

from mempalace.context import Context
from mempalace.errors import UsageError
from mempalace.evaluation.results import Evaluation
from mempalace.files import absolute
from mempalace.ops import route
from mempalace.ops.arguments import Budget
from mempalace.ops.registry import operation, operations
from mempalace.records import Draft
from mempalace.upkeep import chores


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
    from mempalace.evaluation import scoring
    from mempalace.evaluation.corpora import read_corpus
    from mempalace.evaluation.trials import unmet_labels
    from mempalace.evaluation.worlds import read_worlds

    source = absolute(path)
    if worlds := read_worlds(source):
        if without or sample:
            raise UsageError("without and sample are not for worlds.", "Name a file of fewer worlds.")
        if dry_run:
            problems = [problem for world in worlds for problem in world.unmet_needles()]
            return _checked(problems, sum(world.questions for world in worlds))
        with _palace_of(ctx, [draft for world in worlds for draft in world.drafts], keep) as palace:
            return scoring.of_worlds(palace, worlds, lambda name, given: operations()[name](palace, given))
    signals = scoring.signals_named(without or [])
    corpus = read_corpus(source, ctx.settings.date_order)
    corpus = corpus.sampled(sample) if sample else corpus
    if keep and corpus.drafts is None:
        raise UsageError(
            "keep is for a corpus, and these are labels alone.", "Name their palace with --palace."
        )
    if ctx.url and corpus.drafts is None:
        raise route.not_through_server(ctx, "Scoring a palace")
    if dry_run:
        return _checked(unmet_labels(ctx, corpus), len(corpus.questions), corpus.unlabelled)
    with _palace_of(ctx, corpus.drafts, keep) as palace:
        return scoring.of_corpus(palace, corpus, signals, cutoff, budget)


def _checked(problems: list[str], questions: int, unlabelled: int = 0) -> Evaluation:
    return {"ok": not problems, "questions": questions, "unlabelled": unlabelled, "problems": problems}


@contextmanager
def _palace_of(ctx: Context, drafts: Sequence[Draft] | None, keep: str | None) -> Iterator[Context]:
    """A corpus gets a palace of its own, which shares nothing with the user's but the settings."""
    from mempalace.evaluation.scoring import file_corpus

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
        file_corpus(palace, drafts)
        chores.catch_up(palace)
        yield palace
