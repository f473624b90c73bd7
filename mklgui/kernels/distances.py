"""Distances between many points at once."""

import numpy as np

from mklgui.core.arrays import Floats, Integers

# Up to this many coordinate differences, subtracting directly beats a matrix product.
_FEW_DIFFERENCES = 8192
# Below this share of a point's squared length, the product form has lost four digits to cancellation.
_CANCELLATION = 1e-4
_RECOMPUTED_AT_ONCE = 16_384
_SHORTLIST = 1000
# So many distances stay in the processor's cache.
_CACHED = 50_000


def squared_lengths(X: Floats) -> Floats:
    lengths: Floats = np.einsum("...k,...k->...", X, X)
    return lengths


def as_left(points: Floats) -> Floats:
    """`as_left(x) @ as_right(z).T` is every ‖x‖² − 2⟨x, z⟩ + ‖z‖², with z's part made only once."""
    left = np.empty((len(points), points.shape[1] + 2))
    left[:, :-2], left[:, -2], left[:, -1] = -2 * points, squared_lengths(points), 1.0
    return left


def as_right(points: Floats) -> Floats:
    right = np.empty((len(points), points.shape[1] + 2))
    right[:, :-2], right[:, -2], right[:, -1] = points, 1.0, squared_lengths(points)
    return right


def squared_distances(X: Floats, Z: Floats) -> Floats:
    """‖x − z‖² for every pair, to full relative accuracy even for points that nearly coincide."""
    if X.size * len(Z) <= _FEW_DIFFERENCES:
        return squared_lengths(X[:, None] - Z)
    # Measuring from one of the points keeps the terms of the product small.
    left = as_left(X - Z[0])
    distances: Floats = left @ as_right(Z - Z[0]).T
    close = (distances <= _CANCELLATION * left[:, -2:-1]).ravel().nonzero()[0]
    for first in range(0, len(close), _RECOMPUTED_AT_ONCE):
        rows, columns = np.divmod(close[first : first + _RECOMPUTED_AT_ONCE], len(Z))
        distances[rows, columns] = squared_lengths(X[rows] - Z[columns])
    return distances


def nearest(points: Floats, library: Floats) -> Integers:
    """For each of `points`, the index of the nearest in `library`."""
    return np.asarray((as_left(points) @ as_right(library).T).argmin(axis=1))


def farthest_points(points: Floats, count: int) -> Integers:
    """Indices of `count` points, each the furthest from those before, so that rare states are kept.

    Distances only fall. So picks come from a shortlist for as long as its best beats the best left off it.
    """
    if len(points) <= count:
        return np.arange(len(points))
    left, right = as_left(points), as_right(points)
    distances = np.full(len(points), np.inf)
    chosen = [len(points) - 1]
    fresh = chosen.copy()
    while len(chosen) < count:
        picks, rows = left[fresh], _CACHED // len(fresh)
        for first in range(0, len(points), rows):
            some = distances[first : first + rows]
            np.minimum(some, (picks @ right[first : first + rows].T).min(axis=0), out=some)
        distances[fresh], fresh = -np.inf, []
        order = np.argpartition(-distances, size := min(_SHORTLIST, len(points) - len(chosen)))
        listed, bar = np.sort(order[:size]), distances[order[size]]
        own, rights = distances[listed], right[listed]
        for _ in range(min(size, count - len(chosen))):
            if own[best := own.argmax()] < bar:
                break
            fresh.append(int(listed[best]))
            np.minimum(own, rights @ left[fresh[-1]], out=own)
            own[best] = -np.inf
        chosen += fresh
    return np.sort(chosen)
