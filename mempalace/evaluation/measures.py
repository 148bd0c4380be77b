"""The arithmetic of retrieval measures and their intervals."""

import math
from collections.abc import Sequence, Set

import numpy as np

from mempalace.evaluation.results import Estimate

CUTOFFS = (3, 5, 10, 20)
DEPTH = CUTOFFS[-1]
_RESAMPLES = 1000


def ranks(hits: Sequence[str], items: Sequence[Set[str]]) -> list[float]:
    """Where each relevant item is first found, from 1. Every hit takes a place, as it does for a reader."""
    return [next((rank for rank, hit in enumerate(hits, 1) if hit in item), math.inf) for item in items]


def scores(found_at: Sequence[float]) -> dict[str, float]:
    """One question's measures, from the rank of each of its relevant items."""
    best, worst = min(found_at), max(found_at)
    return {
        **{f"recall_any@{k}": float(best <= k) for k in CUTOFFS},
        **{f"recall_all@{k}": float(worst <= k) for k in CUTOFFS},
        f"mrr@{DEPTH}": 1 / best if best <= DEPTH else 0.0,
        **{f"ndcg@{k}": _ndcg(found_at, k) for k in (10, DEPTH)},
    }


def estimate(values: Sequence[float]) -> Estimate:
    """The mean, with its 95% percentile bootstrap interval (Efron, 1979). Seeded, so runs can be compared."""
    sample = np.array(values, float)
    # Scores take few values, so drawing how often each occurs is the same as resampling, and far quicker.
    distinct, counts = np.unique(sample, return_counts=True)
    drawn = np.random.default_rng(0).multinomial(len(sample), counts / len(sample), _RESAMPLES)
    means = drawn @ distinct / len(sample)
    low, high = np.percentile(means, [2.5, 97.5])
    return {
        "mean": round(float(sample.mean()), 4),
        "low": round(float(low), 4),
        "high": round(float(high), 4),
    }


def latency_ms(seconds: Sequence[float], percentile: int) -> float:
    return round(float(np.percentile(seconds, percentile)) * 1000, 1)


def _ndcg(found_at: Sequence[float], k: int) -> float:
    """The ideal holds every relevant item, found or not (Järvelin and Kekäläinen, 2002)."""
    gained: list[float] = []
    for rank in sorted(found_at):
        # One hit may find two labels, such as a drawer and its day. They take two places, as in the ideal.
        gained.append(max(rank, gained[-1] + 1) if gained else rank)
    return _gain(gained, k) / _gain(range(1, len(found_at) + 1), k)


def _gain(found_at: Sequence[float], k: int) -> float:
    return sum(1 / math.log2(rank + 1) for rank in found_at if rank <= k)
