"""Distances between many points at once."""

import numpy as np

from mklgui.core.arrays import Floats, Integers


def as_left(points: Floats) -> Floats:
    """`as_left(x) @ as_right(z).T` is every squared distance in one product, with z's part made only once."""
    left = np.empty((len(points), points.shape[1] + 2))
    left[:, :-2], left[:, -2], left[:, -1] = -2 * points, np.vecdot(points, points), 1.0
    return left


def as_right(points: Floats) -> Floats:
    lengths = np.einsum("ij,ij->i", points, points)[:, None]
    return np.concatenate([points, np.ones_like(lengths), lengths], axis=1)


def nearest(points: Floats, library: Floats) -> Integers:
    """For each of `points`, the index of the nearest in `library`."""
    return np.asarray((as_left(points) @ as_right(library).T).argmin(axis=1))


def spread_out(points: Floats, count: int) -> Integers:
    """Indices of `count` points, each the furthest from those before, so that rare states are kept."""
    if len(points) <= count:
        return np.arange(len(points))
    left, right = as_left(points), as_right(points)
    distances = np.full(len(points), np.inf)
    chosen = [len(points) - 1]
    while len(chosen) < count:
        np.minimum(distances, right @ left[chosen[-1]], out=distances)
        distances[chosen[-1]] = -np.inf
        chosen.append(int(distances.argmax()))
    return np.sort(chosen)
