"""What a sentence does, by a logistic regression on its vector and its cues. `training/` makes the weights."""

from collections.abc import Collection, Sequence
from functools import cache
from pathlib import Path
from typing import Literal, get_args

import numpy as np

from mempalace.models.embedder import Vectors
from mempalace.pins.proposing import cues

Label = Literal["none", "rule", "fact", "todo", "event", "moved", "finished", "dropped"]
Chances = dict[Label, float]

LABELS: tuple[Label, ...] = get_args(Label)
# Beside cues of 0 or 1, so that the same decay suits both.
_VECTOR_LENGTH = 1.8


def chances(model: str, vector: bytes, found: Collection[str]) -> Chances:
    return dict(zip(LABELS, softmax(inputs(vector, found) @ _weights(model)).tolist(), strict=True))


def promises(model: str, vectors: Sequence[bytes]) -> list[float]:
    """For each passage, the chance that it does anything at all."""
    shares = softmax(np.array([inputs(vector, ()) for vector in vectors]) @ _weights(model))
    return [1 - share for share in shares[:, LABELS.index("none")].tolist()]


def inputs(vector: bytes, found: Collection[str]) -> Vectors:
    marks = np.array([1, *(name in found for name in cues.NAMES)], np.float32)
    return np.concatenate([unit(vector) * _VECTOR_LENGTH, marks])


def unit(vector: bytes) -> Vectors:
    values = np.frombuffer(vector, np.int8).astype(np.float32)
    return values / max(float(np.linalg.norm(values)), 1e-12)


def softmax(scores: Vectors) -> Vectors:
    raised = np.exp(scores - scores.max(axis=-1, keepdims=True))
    shares: Vectors = raised / raised.sum(axis=-1, keepdims=True)
    return shares


def weights_path(model: str) -> Path:
    return Path(__file__).with_name("weights") / f"{model.rpartition('/')[2]}.npy"


@cache
def _weights(model: str) -> Vectors:
    weights: Vectors = np.load(weights_path(model)).astype(np.float32)
    return weights
