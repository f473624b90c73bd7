"""A prior's Gram matrix on the training points, and the evidence's gradient with respect to its metric."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from mklgui.core import cholesky
from mklgui.core.arrays import Floats
from mklgui.kernels.distances import as_left, as_right
from mklgui.models.gaussian_process.prior import Prior

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_ROUNDING = 2e-14
"""The smallest ridge, as a share of the diagonal, that usually outweighs rounding in the factorisation."""
_BAND = 64


def bands(count: int) -> Iterator[slice]:
    """Rows are taken a few at a time, so that the temporary arrays stay in the processor's cache."""
    return (slice(start, min(start + _BAND, count)) for start in range(0, count, _BAND))


class Gram:
    """Holds the large arrays, so that each step of learning reuses them. Only lower triangles are kept."""

    def __init__(self, count: int, reflections: int = 0) -> None:
        self._matrix = np.zeros((count, count))
        self._slopes = np.zeros((reflections, count, count))

    def __len__(self) -> int:
        return len(self._matrix)

    def factorise(self, prior: Prior, inputs: Floats, noise: "csr_array | None" = None) -> Prior:
        """Set `factor`, and return the prior with the ridge that this took.

        `noise` is a covariance to add, with a row for each output of each point.
        """
        ridge = prior.ridge
        while True:
            self._fill(prior, inputs)
            ridge = max(ridge, _ROUNDING * (1 + float((self.features**2).sum(axis=1).mean())))
            self.factor: Floats = self._matrix
            if noise is not None:
                if (outputs := noise.shape[0] // len(inputs)) > 1:
                    self.factor = np.asarray(np.kron(self._matrix, np.eye(outputs)), float)
                entries = noise.tocoo()
                self.factor[entries.row, entries.col] += entries.data
            np.einsum("ii->i", self.factor)[:] += ridge
            try:
                cholesky.factorise(self.factor)
                return prior.replace(ridge=ridge)
            except np.linalg.LinAlgError:
                ridge *= 4

    def _fill(self, prior: Prior, inputs: Floats) -> None:
        self.points = inputs @ prior.metric
        self.features = prior.linear_features(inputs)
        left, right = as_left(self.points), as_right(self.points)
        for band in bands(len(inputs)):
            block = self.features[band] @ self.features[: band.stop].T
            for index, (sign, squared, values) in enumerate(prior.radial(left[band], right[: band.stop])):
                (np.add if sign > 0 else np.subtract)(block, values, out=block)
                if len(self._slopes):
                    self._slopes[index, band, : band.stop] = prior.kernel.slope(squared, values)
            self._matrix[band, : band.stop] = block

    def metric_gradient(self, prior: Prior, inverse: Floats, duals: Floats) -> Floats:
        """The gradient of ½ tr((inverse − duals dualsᵀ) K) as the points are stretched by I + E, at E = 0.

        That is equation 5.9.
        """
        points, right = self.points, as_right(self.points)[:, :-1]
        gradient = np.zeros((points.shape[1],) * 2)
        own = np.zeros(len(points))
        for band in bands(len(points)):
            sensitivity = inverse[band, : band.stop] - duals[band] @ duals[: band.stop].T
            corner = sensitivity[:, band]
            corner[:] = np.tril(corner, -1) + np.diag(np.diag(corner) / 2)
            for sign, slopes in zip(prior.signs, self._slopes, strict=True):
                weights = sensitivity * slopes[band, : band.stop]
                if sign > 0:
                    np.fill_diagonal(weights[:, band], 0.0)
                sums = weights @ right[: band.stop]
                own[band] += sign * sums[:, -1]
                own[: band.stop] += sign * weights.sum(axis=0)
                gradient += points[band].T @ sums[:, :-1]
        return np.asarray(2 * (gradient + gradient.T - (points.T * own) @ points))
