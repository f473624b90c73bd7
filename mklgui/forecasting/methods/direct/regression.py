"""Kernel ridge regression on Nyström features, with a ridge for each output chosen on held-out stretches."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from mklgui.core import cholesky
from mklgui.core.arrays import Floats, Integers
from mklgui.kernels.distances import as_left, as_right
from mklgui.kernels.inspection import spread_rows
from mklgui.models.gaussian_process import Prior
from mklgui.models.gaussian_process.gram import bands

INDUCING_POINTS = 256
_STRETCHES = 6
_RIDGES = np.array([0.5, 5.0, 50.0])
"""Times the prior's, which is often too small: the evidence takes overlapping windows for independent."""


@dataclass(frozen=True)
class Regression:
    prior: Prior
    points: Floats
    """The inducing points, as `as_right` gives them."""
    coefficients: Floats
    """Shaped (folds, features, outputs). Inputs come in that many equal groups."""
    held_out: Floats
    """Each training row's prediction by a fit that left out its stretch."""

    @classmethod
    def fit(
        cls, prior: Prior, X: Floats, Y: Floats, rows: Integers, ahead: int, blocks: Sequence[slice]
    ) -> Self:
        """Once without each of `blocks`, which count examples. Each covers `ahead` rows from its own."""
        points = spread_rows(X, INDUCING_POINTS) @ prior.metric
        right = as_right(points)
        features = np.concatenate([_features(prior, right, X[band]) for band in bands(len(X))])
        # Rasmussen and Williams' subset of regressors, equation 8.14.
        penalty = np.eye(features.shape[1])
        penalty[: len(points), : len(points)] *= 1e-7
        penalty[: len(points), : len(points)] += prior.values_at(as_left(points) @ right.T)
        normal, projected = features.T @ features, features.T @ Y
        floor = 1e-13 * np.trace(normal) * np.eye(len(normal))

        def solutions(out: slice, ridges: Floats) -> Floats:
            left = normal - features[out].T @ features[out] + floor
            right = projected - features[out].T @ Y[out]
            found = np.empty((len(ridges), *right.shape))
            for solution, ridge in zip(found, ridges, strict=True):
                cholesky.factorise(system := left + ridge * prior.ridge * penalty)
                solution[:] = cholesky.solve(system, right)
            return found

        predicted = np.empty((len(_RIDGES), *Y.shape))
        for own in np.array_split(np.arange(len(X)), min(_STRETCHES, len(X))):
            overlapping = slice(*np.searchsorted(rows, [rows[own[0]] - ahead + 1, rows[own[-1]] + ahead]))
            predicted[:, own] = features[own] @ solutions(overlapping, _RIDGES)
        shares = _shares(np.mean(np.abs(predicted - Y), axis=1), len(X) / ahead)
        used = shares.any(axis=1)
        coefficients = [np.sum(solutions(b, _RIDGES[used]) * shares[used, None], axis=0) for b in blocks]
        return cls(prior, right, np.array(coefficients), np.einsum("rno,ro->no", predicted, shares))

    def predict(self, X: Floats) -> Floats:
        features = np.concatenate([_features(self.prior, self.points, X[band]) for band in bands(len(X))])
        groups = features.reshape(len(self.coefficients), -1, features.shape[1])
        return np.asarray(groups @ self.coefficients).reshape(len(X), -1)


def _features(prior: Prior, points: Floats, X: Floats) -> Floats:
    return np.hstack([prior.values_at(as_left(X @ prior.metric) @ points.T), prior.linear_features(X)])


def _shares(errors: Floats, examples: float) -> Floats:
    """Of each ridge in each output. They change smoothly from one step to the next, and so do the paths."""
    losses = np.log(errors + 1e-300)
    weights = np.exp(-3 * np.sqrt(examples + 100) * (losses - losses.min(axis=0)))
    weights[weights.max(axis=1) < 0.1] = 0
    return np.asarray(weights / weights.sum(axis=0))
