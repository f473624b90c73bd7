"""A fitted Gaussian process: its mean, that mean's gradient, and an estimate of its error.

Coefficients have a leading axis of folds. A finished fit has one. While validating there is one for each
held-out block, and inputs come in that many equal groups, so that all blocks run together.
"""

from functools import cached_property
from typing import Generic, Literal, NamedTuple, TypeVar

import numpy as np

from mklgui.core.arrays import Floats, StoredFloats
from mklgui.core.spec import Spec
from mklgui.kernels.distances import as_left, as_right
from mklgui.models.gaussian_process.prior import Prior

Regression = TypeVar("Regression", covariant=True)


class Estimate(NamedTuple):
    value: Floats
    """Shaped (points, outputs), like `variance`."""
    variance: Floats
    gradient: Floats
    """Shaped (points, outputs, inputs). It is zero unless it was asked for."""


class FoldFits(NamedTuple, Generic[Regression]):
    whole: Regression
    by_fold: Regression
    """Each fold left out one block of rows."""
    errors: Floats
    """Each row's error. Where the fit follows the noise, it was made without the row and its neighbours."""


def by_fold(features: Floats, coefficients: Floats) -> Floats:
    """Features (points, n) times coefficients (folds, n, outputs, columns)."""
    folds, count, outputs, columns = coefficients.shape
    groups = features.reshape(folds, len(features) // folds, count)
    product = groups @ coefficients.reshape(folds, count, outputs * columns)
    return product.reshape(len(features), outputs, columns)


def mean_square(probes: Floats) -> Floats:
    if not probes.shape[2]:
        return np.zeros(probes.shape[:2])
    return np.asarray(np.vecdot(probes, probes) / probes.shape[2])


class Posterior(Spec):
    type: Literal["gaussian-process"] = "gaussian-process"
    prior: Prior
    points: StoredFloats
    """The training or inducing points, after the metric."""
    dual: StoredFloats
    """Shaped (folds, points, outputs, columns). Column 0 is α of equation 2.27. Any others are the same fit
    to held-out errors with random signs (a wild bootstrap), so their mean square is the local error."""
    primal: StoredFloats
    """Likewise for the prior's linear features."""
    least_variance: StoredFloats

    @property
    def cost(self) -> int:
        """Kernel values for each estimate."""
        return len(self._right)

    @cached_property
    def _right(self) -> Floats:
        """The points and their reflections, if they have any."""
        return as_right(np.concatenate([sign * self.points for sign in self.prior.signs]))

    @cached_property
    def _dual(self) -> Floats:
        return np.concatenate([sign * self.dual for sign in self.prior.signs], axis=1)

    @cached_property
    def _weights(self) -> Floats:
        """Column 0 of `_dual`, shaped (folds, 1, outputs, points)."""
        return np.ascontiguousarray(self._dual[:, None, :, :, 0].transpose(0, 1, 3, 2))

    @cached_property
    def _linear_gradient(self) -> Floats:
        """Shaped (folds, 1, outputs, inputs)."""
        weight = np.sqrt(self.prior.linear / len(self.prior.metric))
        return np.asarray(self.primal[:, None, :-1, :, 0].swapaxes(2, 3) * weight)

    def estimate(self, X: Floats, with_gradient: bool = False) -> Estimate:
        prior, (folds, count, outputs, _) = self.prior, self._dual.shape
        places = X @ prior.metric
        squared = as_left(places) @ self._right.T
        values = prior.values_at(squared)
        columns = by_fold(prior.linear_features(X), self.primal) + by_fold(values, self._dual)
        if with_gradient:
            weighted = prior.kernel.slope(squared, values).reshape(folds, -1, 1, count) * self._weights
            sums = (weighted.reshape(-1, count) @ self._right).reshape(folds, -1, outputs, X.shape[1] + 2)
            pull = sums[..., :-2] - sums[..., -2:-1] * places.reshape(folds, -1, 1, X.shape[1])
            gradient = (2 * pull @ prior.metric.T + self._linear_gradient).reshape(len(X), outputs, -1)
        else:
            gradient = np.zeros((len(X), outputs, X.shape[1]))
        return Estimate(columns[..., 0], mean_square(columns[..., 1:]) + self.least_variance, gradient)
