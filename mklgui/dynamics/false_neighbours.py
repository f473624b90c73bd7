"""The dimension that unfolds the attractor: Kennel, Brown and Abarbanel's false nearest neighbours."""

import numpy as np

from mklgui.core.arrays import Floats, StoredFloats
from mklgui.core.monitor import Monitor
from mklgui.core.spec import Spec
from mklgui.dynamics.neighbours import complete_rows, nearest_pairs, sample, unfolded

HIGHEST_DIMENSION = 10
FALSE_RATIO = 10.0
FALSE_DISTANCE = 2.0
"""In standard deviations. Without this second test, sparse noise would seem to unfold."""


class FalseNeighbours(Spec):
    fractions: StoredFloats
    """The share of false neighbours in dimensions 1, 2, …"""

    @property
    def dimension(self) -> int | None:
        """The first dimension within a point and a half of the lowest share, if that share is under 5%."""
        if not self.fractions.size or self.fractions.min() > 0.05:
            return None
        return 1 + int(np.argmax(self.fractions <= self.fractions.min() + 0.015))


def false_neighbours(
    values: Floats, delay: int, resolution: float, random: np.random.Generator, monitor: Monitor
) -> FalseNeighbours:
    """Values that tie at this `resolution` were still some way apart, so they may part a little further."""
    fractions = []
    for dimension in range(1, HIGHEST_DIMENSION + 1):
        extended = unfolded(values, dimension + 1, delay)
        rows = complete_rows(extended)
        if len(rows) < max(30, 10 * delay):
            break
        queries = sample(rows, 1000, random)
        own, near = nearest_pairs(extended[:, :-1], sample(rows, 20_000, random), queries, 4 * delay, monitor)
        squares = (extended[own] - extended[near]) ** 2
        before = np.maximum(squares[:, :-1].sum(axis=1), resolution**2 / 8)
        torn_apart = squares[:, -1] > FALSE_RATIO**2 * before
        fractions.append(np.mean(torn_apart | (squares.sum(axis=1) > FALSE_DISTANCE**2)))
    return FalseNeighbours(fractions=np.array(fractions))
