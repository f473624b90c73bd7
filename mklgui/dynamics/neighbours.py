"""Each delay vector's nearest neighbour from another time."""

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.core.gaps import complete
from mklgui.core.monitor import Monitor
from mklgui.dynamics.embedding import delay_vectors

QUERIES_BETWEEN_CHECKS = 500


def unfolded(values: Floats, dimension: int, delay: int, rows: Integers | None = None) -> Floats:
    """For each of `rows`, or else every row, [x(t), x(t + delay), …]. NaN where it leaves the series."""
    count = max(len(values) - (dimension - 1) * delay, 0)
    rows = np.arange(count) if rows is None else rows
    vectors = delay_vectors(values, rows.clip(0, count - 1), -delay * np.arange(dimension))
    vectors[(rows < 0) | (rows >= count)] = np.nan
    return vectors


def complete_rows(vectors: Floats) -> Integers:
    return np.flatnonzero(complete(vectors))


def sample(rows: Integers, most: int, random: np.random.Generator) -> Integers:
    """Drawn at random, because an even stride can lock on to a cycle of the series."""
    return rows if len(rows) <= most else np.sort(random.choice(rows, most, replace=False))


def nearest_pairs(
    vectors: Floats, rows: Integers, queries: Integers, apart: int, monitor: Monitor
) -> tuple[Integers, Integers]:
    """The queries, and for each the nearest of `rows` that is more than `apart` rows away in time.

    Without that Theiler window, the nearest point is merely the next one on the same stretch of orbit.
    A query with no such neighbour is left out.
    """
    from scipy.spatial import KDTree

    tree = KDTree(vectors[rows], balanced_tree=False)
    partners = np.full(len(queries), -1)
    # A few candidates settle most queries; the second count is sure to reach past the window.
    for count in (4, 2 * apart + 2):
        unsettled = np.flatnonzero(partners < 0)
        for first in range(0, len(unsettled), QUERIES_BETWEEN_CHECKS):
            monitor.check()
            batch = unsettled[first : first + QUERIES_BETWEEN_CHECKS]
            ranks = list(range(1, min(count, len(rows)) + 1))
            found = rows[tree.query(vectors[queries[batch]], ranks, eps=0.25)[1]]
            allowed = np.abs(found - queries[batch, None]) > apart
            nearest = found[np.arange(len(batch)), allowed.argmax(axis=1)]
            partners[batch] = np.where(allowed.any(axis=1), nearest, -1)
    return queries[partners >= 0], partners[partners >= 0]
