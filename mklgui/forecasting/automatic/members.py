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
from mklgui.forecasting.automatic.design import Design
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
    return np.asarray(np.einsum("rcp,rcp->rc", probes, probes) / probes.shape[2])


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
        return as_right(self.points)

    @cached_property
    def _weights(self) -> Floats:
        """Column 0 of `dual`, shaped (folds, 1, channels, points)."""
        return np.ascontiguousarray(self.dual[:, None, :, :, 0].transpose(0, 1, 3, 2))

    @cached_property
    def _linear_gradient(self) -> Floats:
        """Shaped (folds, 1, channels, inputs)."""
        weight = np.sqrt(self.design.linear / len(self.design.metric))
        return np.asarray(self.primal[:, None, :-1, :, 0].swapaxes(2, 3) * weight)

    def guess(self, inputs: Floats, with_gradient: bool) -> Guess:
        design, (folds, count, channels, _) = self.design, self.dual.shape
        centred = design.centred(inputs)
        places = centred @ design.metric
        columns = _by_fold(design.linear_features(centred), self.primal)
        pull = np.zeros((len(inputs), channels, places.shape[1]))
        for sign, values, slopes in design.radial(as_left(places), self._right):
            columns += sign * _by_fold(values, self.dual)
            if with_gradient:
                weighted = (slopes.reshape(folds, -1, 1, count) * self._weights).reshape(-1, count)
                sums = (weighted @ self._right).reshape(len(inputs), channels, -1)
                pull += sums[..., :-2] - sign * sums[..., -2:-1] * places[:, None]
        if with_gradient:
            radial = (2 * pull @ design.metric.T).reshape(folds, -1, *pull.shape[1:])
            pull = (radial + self._linear_gradient).reshape(pull.shape)
        variance = _mean_square(columns[..., 1:]) + self.least_variance
        return Guess(columns[..., 0] + design.centre, variance, pull)


def chebyshev_features(points: Floats, orders: Integers) -> Floats:
    """For each row of `orders`, the product over the inputs of the Chebyshev polynomials of those orders."""
    # numpy's chebvander spends longer arranging axes than a step of one free run spends on the arithmetic.
    polynomials = np.ones((max(int(orders.max()), 1) + 1, *points.T.shape))
    polynomials[1] = points.T
    doubled = 2 * polynomials[1]
    for order in range(2, len(polynomials)):
        polynomials[order] = polynomials[order - 1] * doubled - polynomials[order - 2]
    features: Floats = polynomials[:, 0].take(orders[:, 0], axis=0)
    for index in range(1, points.shape[1]):
        features *= polynomials[:, index].take(orders[:, index], axis=0)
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

    def guess(self, inputs: Floats, with_gradient: bool) -> Guess:
        runs, size = inputs.shape
        nudges = _NUDGE * np.eye(1 + size * with_gradient, size, -1)
        nudged = (inputs[:, None] + nudges).reshape(-1, size)
        features = chebyshev_features((nudged - self.middle) / self.half_range, self.orders)
        split = len(self.orders) - self.dividing
        above = _by_fold(features[:, :split], self.coefficients[:, :split])
        below = _by_fold(features[:, split:], self.coefficients[:, split:])
        divisor = 1 + below[..., :1]
        divisor[divisor == 0] = 1e-16
        step = (above[..., :1] / divisor).clip(-1e3, 1e3)
        values = (nudged[:, : step.shape[1]] + step[..., 0]).reshape(runs, len(nudges), -1)
        probes = ((above - step * below) / divisor)[:: len(nudges), :, 1:]
        gradient = np.zeros((runs, values.shape[2], size))
        if with_gradient:
            gradient = (values[:, 1:] - values[:, :1]).transpose(0, 2, 1) / _NUDGE
        return Guess(values[:, 0], _mean_square(probes) + self.least_variance, gradient)


Member = Annotated[KernelMember | ChebyshevMember, Field(discriminator="type")]
