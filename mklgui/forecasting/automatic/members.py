"""The fitted machines of an ensemble. Each predicts the next row, with its gradient and its uncertainty.

Coefficients have a leading axis of folds. A finished machine has one. While validating there is one for each
held-out block, and inputs come in that many equal groups, so that all blocks run together.
"""

from functools import cached_property
from typing import Annotated, Literal, NamedTuple

import numpy as np
from pydantic import Field

from mklgui.core.arrays import Floats, Integers, StoredFloats, StoredIntegers
from mklgui.core.spec import Spec
from mklgui.forecasting.automatic.design import Design, slope
from mklgui.forecasting.automatic.geometry import as_left, as_right

_NUDGE = 1e-8


class Guess(NamedTuple):
    value: Floats
    """Shaped (runs, channels), like `variance`."""
    variance: Floats
    gradient: Floats
    """Shaped (runs, channels, inputs). It is zero unless it was asked for."""


def _by_fold(features: Floats, coefficients: Floats) -> Floats:
    """Features (runs, n) times coefficients (folds, n, channels, columns)."""
    folds, count, channels, columns = coefficients.shape
    groups = features.reshape(folds, len(features) // folds, count)
    product = groups @ coefficients.reshape(folds, count, channels * columns)
    return product.reshape(len(features), channels, columns)


def _mean_square(probes: Floats) -> Floats:
    if not probes.shape[2]:
        return np.zeros(probes.shape[:2])
    return np.asarray(np.vecdot(probes, probes) / probes.shape[2])


class KernelMember(Spec):
    type: Literal["kernel"] = "kernel"
    design: Design
    points: StoredFloats
    """The support vectors, after the metric."""
    dual: StoredFloats
    """Shaped (folds, points, channels, columns). Column 0 predicts. Any others are the same machine fitted
    to held-out errors with random signs, so their mean square estimates the error near an input."""
    primal: StoredFloats
    """Likewise for the design's linear features."""
    least_variance: StoredFloats

    @property
    def lags(self) -> int:
        return self.design.lags

    @property
    def label(self) -> str:
        return f"{self.design.shape.label} + linear, {self.lags} lag{'s' * (self.lags > 1)}"

    @cached_property
    def _right(self) -> Floats:
        """The support vectors and their reflections, if they have any."""
        return as_right(np.concatenate([sign * self.points for sign in self.design.signs]))

    @cached_property
    def _dual(self) -> Floats:
        return np.concatenate([sign * self.dual for sign in self.design.signs], axis=1)

    @cached_property
    def _weights(self) -> Floats:
        """Column 0 of `_dual`, shaped (folds, 1, channels, points)."""
        return np.ascontiguousarray(self._dual[:, None, :, :, 0].transpose(0, 1, 3, 2))

    @cached_property
    def _linear_gradient(self) -> Floats:
        """Shaped (folds, 1, channels, inputs)."""
        weight = np.sqrt(self.design.linear / len(self.design.metric))
        return np.asarray(self.primal[:, None, :-1, :, 0].swapaxes(2, 3) * weight)

    def guess(self, inputs: Floats, with_gradient: bool) -> Guess:
        design, (folds, count, channels, _) = self.design, self._dual.shape
        centred = design.centred(inputs)
        places = centred @ design.metric
        squared = as_left(places) @ self._right.T
        values = design.values_at(squared)
        columns = _by_fold(design.linear_features(centred), self.primal) + _by_fold(values, self._dual)
        if with_gradient:
            weighted = slope(design.shape, squared, values).reshape(folds, -1, 1, count) * self._weights
            sums = (weighted.reshape(-1, count) @ self._right).reshape(
                folds, -1, channels, places.shape[1] + 2
            )
            pull = sums[..., :-2] - sums[..., -2:-1] * places.reshape(folds, -1, 1, places.shape[1])
            gradient = (2 * pull @ design.metric.T + self._linear_gradient).reshape(len(inputs), channels, -1)
        else:
            gradient = np.zeros((len(inputs), channels, inputs.shape[1]))
        variance = _mean_square(columns[..., 1:]) + self.least_variance
        return Guess(columns[..., 0] + design.centre, variance, gradient)


class ChebyshevFeatures:
    """For each row of `orders`, the product over the inputs of the Chebyshev polynomials of those orders."""

    def __init__(self, orders: Integers) -> None:
        self._highest = max(int(orders.max()), 1)
        self._factors = np.ascontiguousarray((orders * orders.shape[1] + np.arange(orders.shape[1])).T)

    def __call__(self, points: Floats) -> Floats:
        # numpy's chebvander spends longer arranging axes than a step of a free run spends on the arithmetic.
        polynomials = [np.ones(points.T.shape), np.ascontiguousarray(points.T)]
        doubled = 2 * polynomials[1]
        for _ in range(1, self._highest):
            polynomials.append(polynomials[-1] * doubled - polynomials[-2])
        table = np.concatenate(polynomials)
        features: Floats = table.take(self._factors[0], axis=0)
        for factors in self._factors[1:]:
            features *= table.take(factors, axis=0)
        return features.T


class ChebyshevMember(Spec):
    """A Chebyshev kernel written out as features, which keeps twice the digits that its Gram matrix would.

    The step from the newest row is one sum of features, over 1 plus another. Eliminating a flow's hidden
    variables usually leaves a ratio, which no polynomial alone can follow to many digits.
    """

    type: Literal["chebyshev"] = "chebyshev"
    middle: StoredFloats
    half_range: StoredFloats
    orders: StoredIntegers
    """Shaped (features, inputs)."""
    dividing: int
    """How many of the features, at the end, belong to the divisor."""
    coefficients: StoredFloats
    """Shaped (folds, features, channels, columns), with the columns of a `KernelMember`."""
    least_variance: StoredFloats

    @property
    def lags(self) -> int:
        return len(self.middle) // len(self.least_variance)

    @property
    def degree(self) -> int:
        return int(self.orders.sum(axis=1).max())

    @property
    def label(self) -> str:
        kind = "Chebyshev ratio" if self.dividing else "Chebyshev"
        return f"{kind}, degree {self.degree}, {self.lags} lag{'s' * (self.lags > 1)}"

    @cached_property
    def _features(self) -> ChebyshevFeatures:
        return ChebyshevFeatures(self.orders)

    @cached_property
    def _nudges(self) -> Floats:
        """None, and then one along each input."""
        return _NUDGE * np.eye(1 + len(self.middle), len(self.middle), -1)

    def guess(self, inputs: Floats, with_gradient: bool) -> Guess:
        runs, size = inputs.shape
        nudges = self._nudges if with_gradient else self._nudges[:1]
        nudged = (inputs[:, None] + nudges).reshape(-1, size)
        features = self._features((nudged - self.middle) / self.half_range)
        split = len(self.orders) - self.dividing
        above = _by_fold(features[:, :split], self.coefficients[:, :split])
        below = _by_fold(features[:, split:], self.coefficients[:, split:])
        divisor = 1 + below[..., :1]
        divisor[divisor == 0] = 1e-16
        step = np.minimum(np.maximum(above[..., :1] / divisor, -1e3), 1e3)
        values = (nudged[:, : step.shape[1]] + step[..., 0]).reshape(runs, len(nudges), -1)
        probes = ((above - step * below) / divisor)[:: len(nudges), :, 1:]
        if with_gradient:
            gradient = (values[:, 1:] - values[:, :1]).transpose(0, 2, 1) / _NUDGE
        else:
            gradient = np.zeros((runs, values.shape[2], size))
        return Guess(values[:, 0], _mean_square(probes) + self.least_variance, gradient)


Member = Annotated[KernelMember | ChebyshevMember, Field(discriminator="type")]
