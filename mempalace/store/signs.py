"""One bit for each number of a vector, by which a million vectors are narrowed to a few thousand at a glance.

Two vectors that are near have mostly the same signs (Charikar, 2002). The signs are taken around the palace's mean
vector, since some models put all texts in one corner.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float32]
Bits = NDArray[np.uint64]

# This many rows of bits still fit the processor's cache.
_BLOCK = 16384
# A query's smallest numbers are mostly noise. Leaving this share out loses half as many near vectors.
_FAINT = 1 / 3
_FOR_THE_MEAN = 5000


class Signs(NamedTuple):
    bits: Bits
    """A column for each passage."""
    centre: Floats
    added: int
    """Vectors with a higher serial number came later, and have no signs."""

    def differences(self, query: Floats) -> NDArray[np.uint16]:
        """For each passage, how many of its signs are not the query's."""
        around = query - self.centre
        wanted, heeded = _packed(np.array([around > 0, abs(around) >= np.quantile(abs(around), _FAINT)])).T
        counts = np.empty(self.bits.shape[1], np.uint16)
        for start in range(0, len(counts), _BLOCK):
            differing = self.bits[:, start : start + _BLOCK] ^ wanted[:, np.newaxis]
            differing &= heeded[:, np.newaxis]
            np.bitwise_count(differing).sum(axis=0, dtype=np.uint16, out=counts[start : start + _BLOCK])
        return counts


def of(vectors: NDArray[np.int8], scales: Floats) -> tuple[Bits, Floats]:
    """The bits and the centre. A scale makes its vector's length 1, and is 0 for a passage that has none."""
    made = np.flatnonzero(scales)
    sample = made[:: len(made) // _FOR_THE_MEAN + 1]
    centre = scales[sample] @ vectors[sample] / max(len(sample), 1)
    bits = np.zeros((-(-vectors.shape[1] // 64), len(vectors)), np.uint64)
    for block in (slice(start, start + _BLOCK) for start in range(0, len(vectors), _BLOCK)):
        bits[:, block] = _packed(vectors[block] * scales[block, np.newaxis] > centre)
    return bits, centre


def _packed(rows: NDArray[np.bool_]) -> Bits:
    whole_words = np.pad(rows, [(0, 0), (0, -rows.shape[1] % 64)])
    return np.packbits(whole_words, axis=1).view(np.uint64).T
