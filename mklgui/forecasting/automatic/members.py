"""The fitted machines of an ensemble. Each predicts the next row, with its gradient and its uncertainty.

Coefficients have a leading axis of folds. A finished machine has one. While validating there is one for each
held-out block, and inputs come in that many equal groups, so that all blocks run together.
"""

from functools import cache, cached_property
from itertools import combinations_with_replacement
from typing import Annotated, Literal, NamedTuple

import numpy as np
from numpy.polynomial.chebyshev import chebvander
from pydantic import Field

from mklgui.core.arrays import Floats, Integers, StoredFloats
from mklgui.core.spec import Spec
from mklgui.forecasting.automatic.design import Design, as_left, as_right


class Guess(NamedTuple):
    value: Floats
    """Shaped (runs, channels), like `variance`."""
    variance: Floats
    gradient: Floats
    """Shaped (runs, channels, inputs). It is zero unless it was asked for."""


def _by_fold(features: Floats, coefficients: Floats) -> Floats:
    """Features (runs, n) times coefficients (folds, n, channels, columns)."""
    folds, count, channels, columns = coefficients.shape
    product = features.reshape(folds, -1, count) @ coefficients.reshape(folds, count, -1)
    return product.reshape(len(features), channels, columns)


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
            straight = self.primal[:, :-1, :, 0].transpose(0, 2, 1) * np.sqrt(design.linear / inputs.shape[1])
            pull = 2 * pull @ design.metric.T + np.repeat(straight, len(inputs) // folds, axis=0)
        probes = columns[..., 1:]
        variance = np.einsum("rcp,rcp->rc", probes, probes) / max(probes.shape[2], 1) + self.least_variance
        return Guess(columns[..., 0] + design.centre, variance, pull)


@cache
def chebyshev_orders(inputs: int, degree: int) -> Integers:
    """The order in each input of every product up to a total degree, lowest degrees first."""
    terms = (c for total in range(degree + 1) for c in combinations_with_replacement(range(inputs), total))
    return np.array([np.bincount(np.array(term, int), minlength=inputs) for term in terms])


def chebyshev_features(points: Floats, degree: int) -> Floats:
    polynomials = chebvander(points, degree)
    orders = chebyshev_orders(points.shape[1], degree)
    features: Floats = polynomials[:, 0, orders[:, 0]]
    for index in range(1, points.shape[1]):
        features *= polynomials[:, index, orders[:, index]]
    return features


class PolynomialMember(Spec):
    """A Chebyshev kernel written out as features, which keeps twice the digits that its Gram matrix would."""

    type: Literal["polynomial"] = "polynomial"
    lags: int
    degree: int
    middle: StoredFloats
    half_range: StoredFloats
    coefficients: StoredFloats
    """Shaped (folds, features, channels, 1). They give the step from the newest row."""
    variance: StoredFloats

    @property
    def label(self) -> str:
        return f"Chebyshev, degree {self.degree}, {self.lags} lag{'s' * (self.lags > 1)}"

    def guess(self, inputs: Floats, with_gradient: bool) -> Guess:
        value = self._value(inputs)
        gradient = np.zeros((*value.shape, inputs.shape[1]))
        if with_gradient:
            for index, nudge in enumerate(1e-7 * np.eye(inputs.shape[1])):
                gradient[..., index] = (self._value(inputs + nudge) - value) / 1e-7
        return Guess(value, np.broadcast_to(self.variance, value.shape), gradient)

    def _value(self, inputs: Floats) -> Floats:
        features = chebyshev_features((inputs - self.middle) / self.half_range, self.degree)
        return inputs[:, : len(self.variance)] + _by_fold(features, self.coefficients)[..., 0]


Member = Annotated[KernelMember | PolynomialMember, Field(discriminator="type")]
