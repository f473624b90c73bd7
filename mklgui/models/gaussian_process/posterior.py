"""A fitted Gaussian process: its mean, that mean's gradient, and an estimate of its error.

Coefficients have a leading axis of folds. A finished fit has one. While validating there is one for each
held-out block, and inputs come in that many equal groups, so that all blocks run together.
"""

from typing import Generic, Literal, NamedTuple, TypeVar

import numpy as np

from mklgui.core.arrays import Floats, StoredFloats
from mklgui.core.memory import cached_property
from mklgui.core.spec import Spec
from mklgui.kernels.distances import as_left, as_right
from mklgui.models.gaussian_process.prior import Prior

Regression = TypeVar("Regression", covariant=True)

_FEW_POINTS = 6
"""For so few in each fold, a matrix product spends longer copying the coefficients than using them."""


class Estimate(NamedTuple):
    value: Floats
    """Shaped (points, outputs), like `variance`."""
    variance: Floats
    gradient: Floats
    """Shaped (points, outputs, inputs). It may be zero unless it was asked for."""


class FoldFits(NamedTuple, Generic[Regression]):
    whole: Regression
    by_fold: Regression
    """Each fold left out one block of rows."""
    errors: Floats
    """Each row's error. Where the fit follows the noise, it was made without the row and its neighbours."""


def features_last(coefficients: Floats) -> Floats:
    """From (folds, features, outputs, columns) to the order that `by_fold` reads most quickly."""
    return np.ascontiguousarray(np.moveaxis(coefficients, 1, -1))


def by_fold(features: Floats, rows: Floats) -> Floats:
    """Features (points, n) times coefficients (folds, outputs, columns, n)."""
    folds, outputs, columns, count = rows.shape
    groups, rows = features.reshape(folds, -1, count), rows.reshape(folds, -1, count)
    if groups.shape[1] <= _FEW_POINTS:
        return (rows[:, None] @ groups[..., None]).reshape(-1, outputs, columns)
    return (groups @ rows.swapaxes(1, 2)).reshape(-1, outputs, columns)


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
        return features_last(np.concatenate([sign * self.dual for sign in self.prior.signs], axis=1))

    @cached_property
    def _primal(self) -> Floats:
        return features_last(self.primal)

    @cached_property
    def _linear_gradient(self) -> Floats:
        """Shaped (folds, 1, outputs, inputs)."""
        weight = np.sqrt(self.prior.linear / len(self.prior.metric))
        return np.asarray(self.primal[:, None, :-1, :, 0].swapaxes(2, 3) * weight)

    def estimate(self, X: Floats, with_gradient: bool = False) -> Estimate:
        prior, (folds, outputs, _, count) = self.prior, self._dual.shape
        places = X @ prior.metric
        squared = as_left(places) @ self._right.T
        values = prior.values_at(squared)
        columns = by_fold(prior.linear_features(X), self._primal) + by_fold(values, self._dual)
        if with_gradient:
            weighted = (
                prior.kernel.slope(squared, values).reshape(folds, -1, 1, count) * self._dual[:, None, :, 0]
            )
            sums = (weighted.reshape(-1, count) @ self._right).reshape(folds, -1, outputs, X.shape[1] + 2)
            pull = sums[..., :-2] - sums[..., -2:-1] * places.reshape(folds, -1, 1, X.shape[1])
            gradient = (2 * pull @ prior.metric.T + self._linear_gradient).reshape(len(X), outputs, -1)
        else:
            gradient = np.zeros((len(X), outputs, X.shape[1]))
        return Estimate(columns[..., 0], mean_square(columns[..., 1:]) + self.least_variance, gradient)
