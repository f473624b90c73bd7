"""Which rows go into a working set.

The worst rows tend to be neighbours, and one of them would mend them all. So the input space is cut into
cells, and each cell sends its worst.
"""

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.kernels.distances import nearest, squared_lengths
from mklgui.solvers.grams import TILE, slices
from mklgui.solvers.problem import Mask

_MOST_CELLS = 1000
_PILOT_CANDIDATES = 20_000


def first_rows(X: Floats, y: Floats, count: int) -> Integers:
    """Rows from all over the data, with its outskirts, where support vectors gather."""
    candidates = _evenly(np.arange(len(y)), _PILOT_CANDIDATES)
    centres = _evenly(candidates, count // 2)
    cells, distances = _cells(X[candidates], X[centres])
    outskirts = candidates[_best_of_each(cells, distances)]
    return np.unique(np.concatenate((centres, outskirts, [y.argmin(), y.argmax()])))


def next_rows(X: Floats, wrongness: Floats, kept: Mask, added: int) -> Integers:
    """The kept rows, and `added` more that are misplaced or nearest to being so."""
    urgency = np.where(kept, np.inf, wrongness)
    wrong = np.flatnonzero((wrongness > 0) & ~kept)
    if len(wrong) > added:
        pool = largest(np.where(kept, -np.inf, wrongness), max(len(wrong), 4 * added))
        cells, _ = _cells(X[pool], X[_evenly(pool, min(added, _MOST_CELLS))])
        urgency[pool[_best_of_each(cells, wrongness[pool])]] = np.inf
    return largest(urgency, int(np.count_nonzero(kept)) + added)


def largest(values: Floats, count: int) -> Integers:
    count = min(count, len(values))
    return np.sort(np.argpartition(-values, count - 1)[:count])


def _evenly(rows: Integers, count: int) -> Integers:
    return rows if len(rows) <= count else rows[np.arange(count) * len(rows) // count]


def _cells(points: Floats, centres: Floats) -> tuple[Integers, Floats]:
    """Each point's nearest centre, and its squared distance from there."""
    middle = centres.mean(axis=0)
    points, centres = points - middle, centres - middle
    tiles = slices(len(points), 2 * TILE // len(centres))
    cells = np.concatenate([nearest(points[tile], centres) for tile in tiles])
    return cells, squared_lengths(points - centres.take(cells, axis=0))


def _best_of_each(cells: Integers, scores: Floats) -> Integers:
    order = np.argsort(-scores)
    return order[np.unique(cells[order], return_index=True)[1]]
