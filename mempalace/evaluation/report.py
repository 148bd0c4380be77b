"""Trials, summed up."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from mempalace.evaluation import measures
from mempalace.evaluation.results import Estimate, Evaluation, Miss, Summary
from mempalace.evaluation.trials import Trial


def report(trials: Sequence[Trial], cutoff: int, unlabelled: int) -> Evaluation:
    categories = defaultdict(list)
    for trial in trials:
        if trial.question.category:
            categories[trial.question.category].append(trial)
    misses = [_miss(trial, trial.lost, cutoff) for trial in trials if trial.lost]
    scores: Evaluation = {"questions": len(trials), "unlabelled": unlabelled}
    return {
        **scores,
        **_summary(trials),
        "categories": {name: _summary(categories[name]) for name in sorted(categories)},
        "cutoff": cutoff,
        "lost": dict(Counter(miss["lost"] for miss in misses).most_common()),
        "misses": misses,
    }


def difference(ablated: Sequence[Trial], whole: Sequence[Trial]) -> dict[str, Estimate]:
    """Paired by question, which takes the questions' own difficulty out of the interval."""
    return _estimates(
        {name: score - before.scores[name] for name, score in after.scores.items()}
        for after, before in zip(ablated, whole, strict=True)
    )


def _summary(trials: Sequence[Trial]) -> Summary:
    estimates = _estimates(trial.scores for trial in trials)
    p50, p95 = (measures.latency_ms([trial.seconds for trial in trials], share) for share in (50, 95))
    return {"questions": len(trials), "measures": estimates, "p50_ms": p50, "p95_ms": p95}


def _estimates(rows: Iterable[dict[str, float]]) -> dict[str, Estimate]:
    columns = defaultdict(list)
    for row in rows:
        for name, score in row.items():
            columns[name].append(score)
    return {name: measures.estimate(column) for name, column in columns.items()}


def _miss(trial: Trial, lost: str, cutoff: int) -> Miss:
    question, wanted = trial.question, [label.value for label in trial.question.labels]
    miss = Miss(id=question.id, question=question.text, lost=lost, wanted=wanted, got=trial.hits[:cutoff])
    return {**miss, "rank": int(trial.rank)} if trial.rank <= measures.DEPTH else miss
