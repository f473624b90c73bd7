"""A velocity that is a linear plus a quadratic kernel, written out as features, and its paths."""

from functools import cache

import numpy as np

from mklgui.core.arrays import Floats, Integers

NUDGE = 1e-7
"""The step for slopes by finite differences: about the root of the rounding error."""

_FARTHEST = 30.0
"""Coordinates have unit spread, so a path that gets this far has blown up. It is held there."""
_STAGE_WEIGHTS = np.array([1, 2, 2, 1]) / 3


@cache
def factors(dimension: int) -> Integers:
    """Each feature's two factors, shaped (2, features). Factor 0 is a constant, and i is coordinate i."""
    return np.array(np.triu_indices(dimension + 1))


def features(states: Floats) -> Floats:
    """From states shaped (dimension, runs) to (features, runs)."""
    padded, (left, right) = np.vstack([np.ones(states.shape[1]), states]), factors(len(states))
    return np.asarray(padded[left] * padded[right])


class Field:
    """Moves groups of states, shaped (groups, dimension, runs), each by equations of its own."""

    def __init__(self, coefficients: Floats, substeps: int) -> None:
        """`coefficients` are shaped (groups, dimension, features), and give the change per row."""
        self._half_step, self._substeps = coefficients / (2 * substeps), substeps

    def advance_runs(self, states: Floats) -> Floats:
        """One row later, for states shaped (runs, ..., dimension), with as many runs in each group."""
        grouped = states.reshape(len(self._half_step), -1, states.shape[-1]).swapaxes(1, 2)
        return self.follow(grouped, 2)[:, 1].swapaxes(1, 2).reshape(states.shape)

    def follow(self, states: Floats, rows: int) -> Floats:
        """Paths that begin with `states`, shaped (groups, rows, dimension, runs), by classical Runge-Kutta.

        Every stage writes to the same table of features, which is four times as quick as making new ones.
        """
        groups, size, runs = states.shape
        path, changes = np.empty((rows, size, groups, runs)), np.empty((4, size, groups, runs))
        table = np.empty((self._half_step.shape[2], groups, runs))
        table[0], at, by_group = 1.0, table[1 : size + 1], table.swapaxes(0, 1)
        products = [(at[i], at[i:], table[where]) for i, where in enumerate(_product_rows(size))]
        path[0] = now = states.swapaxes(0, 1)
        for row in range(1, rows):
            for _ in range(self._substeps):
                at[:] = now
                for stage, change in enumerate(changes):
                    for left, right, product in products:
                        np.multiply(left, right, product)
                    np.matmul(self._half_step, by_group, change.swapaxes(0, 1))
                    if stage < 3:
                        np.add(now, change + change if stage == 2 else change, at)
                moved = now + (_STAGE_WEIGHTS @ changes.reshape(4, -1)).reshape(now.shape)
                now = np.fmin(np.fmax(moved, -_FARTHEST, moved), _FARTHEST, path[row])
        return path.transpose(2, 0, 1, 3)


@cache
def _product_rows(dimension: int) -> list[slice]:
    """For each coordinate, the features that are its products with itself and the later ones."""
    edges = np.searchsorted(factors(dimension)[0], np.arange(1, dimension + 2)).tolist()
    return list(map(slice, edges, edges[1:]))
