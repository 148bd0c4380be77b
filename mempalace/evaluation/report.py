"""Trials, summed up."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from mempalace.evaluation import measures
from mempalace.evaluation.trials import Trial
from mempalace.records import Json


def report(trials: Sequence[Trial], cutoff: int) -> Json:
    categories = defaultdict(list)
    for trial in trials:
        if trial.question.category:
            categories[trial.question.category].append(trial)
    misses = [_miss(trial, cutoff) for trial in trials if trial.lost]
    return _summary(trials) | {
        "categories": {name: _summary(categories[name]) for name in sorted(categories)},
        "cutoff": cutoff,
        "lost": dict(Counter(miss["lost"] for miss in misses).most_common()),
        "misses": misses,
    }


def difference(ablated: Sequence[Trial], whole: Sequence[Trial]) -> Json:
    """Paired by question, which takes the questions' own difficulty out of the interval."""
    return _estimates(
        {name: score - before.scores[name] for name, score in after.scores.items()}
        for after, before in zip(ablated, whole, strict=True)
    )


def _summary(trials: Sequence[Trial]) -> Json:
    estimates = _estimates(trial.scores for trial in trials)
    return {"questions": len(trials), "measures": estimates} | measures.latency([t.seconds for t in trials])


def _estimates(rows: Iterable[dict[str, float]]) -> Json:
    columns = defaultdict(list)
    for row in rows:
        for name, score in row.items():
            columns[name].append(score)
    return {name: measures.estimate(column) for name, column in columns.items()}


def _miss(trial: Trial, cutoff: int) -> Json:
    question = trial.question
    miss: Json = {"id": question.id, "question": question.text, "lost": trial.lost}
    miss |= {"rank": trial.rank} if trial.rank <= measures.DEPTH else {}
    return miss | {"wanted": [label.value for label in question.labels], "got": trial.hits[:cutoff]}
