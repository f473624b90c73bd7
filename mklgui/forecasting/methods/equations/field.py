"""A velocity that is a linear plus a quadratic kernel, written out as features, and its paths."""

from functools import cache

import numpy as np

from mklgui.core.arrays import Floats, Integers

NUDGE = 1e-7
"""The step for slopes by finite differences: about the root of the rounding error."""

_FARTHEST = 30.0
"""Coordinates have unit spread, so a path that gets this far has blown up. It is held there."""


@cache
def factors(dimension: int) -> Integers:
    """Each feature's two factors, shaped (2, features). Factor 0 is a constant, and i is coordinate i."""
    return np.array(np.triu_indices(dimension + 1))


def features(states: Floats) -> Floats:
    """From states shaped (..., dimension, runs) to (..., features, runs)."""
    return _products(_with_constant(states, 1.0), *factors(states.shape[-2]))


class Field:
    """Moves groups of states, shaped (groups, dimension, runs), each by equations of its own."""

    def __init__(self, coefficients: Floats, substeps: int) -> None:
        """`coefficients` are shaped (groups, dimension, features), and give the change per row."""
        self._half_step = _with_constant(coefficients, 0.0) / (2 * substeps)
        self._factors, self._substeps = tuple(factors(coefficients.shape[1])), substeps

    def advance(self, states: Floats) -> Floats:
        """One row later, by the classical Runge-Kutta method."""
        now = _with_constant(states, 1.0)
        for _ in range(self._substeps):
            first = self._half_change(now)
            second = self._half_change(now + first)
            third = self._half_change(now + second)
            fourth = self._half_change(now + 2 * third)
            now += (first + fourth + 2 * (second + third)) / 3
            now = np.fmin(np.fmax(now, -_FARTHEST), _FARTHEST)
        return now[:, 1:]

    def advance_runs(self, states: Floats) -> Floats:
        """Likewise for states shaped (runs, ..., dimension), with the same number of runs in each group."""
        grouped = states.reshape(len(self._half_step), -1, states.shape[-1]).swapaxes(1, 2)
        return self.advance(grouped).swapaxes(1, 2).reshape(states.shape)

    def follow(self, states: Floats, rows: int) -> Floats:
        """Paths of this many rows that begin with `states`, shaped (groups, rows, dimension, runs)."""
        path = [states]
        while len(path) < rows:
            path.append(self.advance(path[-1]))
        return np.stack(path, axis=1)

    def _half_change(self, padded: Floats) -> Floats:
        return self._half_step @ _products(padded, *self._factors)


def _with_constant(array: Floats, constant: float) -> Floats:
    padded = np.empty((*array.shape[:-2], array.shape[-2] + 1, array.shape[-1]))
    padded[..., 0, :], padded[..., 1:, :] = constant, array
    return padded


def _products(padded: Floats, left: Integers, right: Integers) -> Floats:
    products = padded.take(left, axis=-2)
    products *= padded.take(right, axis=-2)
    return products
