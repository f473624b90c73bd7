"""A Chebyshev kernel written out as features and fitted by QR, which keeps twice a Gram matrix's digits."""

from collections.abc import Sequence
from itertools import combinations_with_replacement
from typing import Literal

import numpy as np

from mklgui.core import cholesky
from mklgui.core.arrays import Floats, Integers, StoredFloats, StoredIntegers
from mklgui.core.memory import cached_property
from mklgui.core.qr import factors_of, triangle_of
from mklgui.core.spec import Spec
from mklgui.models.gaussian_process.fits import targets_by_fold
from mklgui.models.gaussian_process.posterior import Estimate, FoldFits, by_fold, mean_square

_HIGHEST_DEGREE = 24
_DAMPING = 1e-14
_LARGEST = 1e3
"""Near a pole of the ratio, values are held here."""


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


class ChebyshevRegression(Spec):
    """One sum of features, over 1 plus another.

    Eliminating a flow's hidden variables usually leaves a ratio, which no polynomial follows to many digits.
    """

    type: Literal["chebyshev"] = "chebyshev"
    middle: StoredFloats
    half_range: StoredFloats
    orders: StoredIntegers
    """Shaped (features, inputs)."""
    dividing: int
    """How many of the features, at the end, belong to the divisor."""
    coefficients: StoredFloats
    """Shaped (folds, features, outputs, columns), with the columns of a `Posterior`."""
    least_variance: StoredFloats

    @property
    def degree(self) -> int:
        return int(self.orders.sum(axis=1).max())

    @property
    def cost(self) -> int:
        """About as much work as this many kernel values, for each estimate."""
        return len(self.orders) * len(self.middle)

    @cached_property
    def _series(self) -> tuple[ChebyshevFeatures, Floats]:
        """Features, and their coefficients for `by_fold`: the sums above the line, and then those below.

        Each has the columns of `coefficients`, and then its derivative along each input.
        """
        (folds, count, outputs, columns), inputs = self.coefficients.shape, len(self.middle)
        sources, along, lowered, factors = _derivatives(self.orders)
        orders, places = np.unique(np.vstack([self.orders, lowered]), axis=0, return_inverse=True)
        below = (np.arange(count) >= count - self.dividing).astype(int)
        series = np.zeros((1 + bool(self.dividing), columns + inputs, len(orders), folds, outputs))
        series[below, :columns, places[:count]] = self.coefficients.transpose(1, 3, 0, 2)
        slopes = self.coefficients[..., 0].swapaxes(0, 1)[sources]
        slopes *= (factors / self.half_range[along])[:, None, None]
        np.add.at(series, (below[sources], columns + along, places[count:]), slopes)
        by_sum = series.transpose(3, 0, 4, 1, 2).reshape(folds, -1, columns + inputs, len(orders))
        return ChebyshevFeatures(orders), np.ascontiguousarray(by_sum)

    def estimate(self, X: Floats, with_gradient: bool = False) -> Estimate:
        (features, series), (outputs, columns) = self._series, self.coefficients.shape[2:]
        sums = by_fold(np.ascontiguousarray(features((X - self.middle) / self.half_range)), series)
        parts = sums[:, :outputs]
        if self.dividing:
            below = sums[:, outputs:]
            divisor = 1 + below[..., :1]
            divisor[divisor == 0] = 1e-16
            value = np.minimum(np.maximum(parts[..., :1] / divisor, -_LARGEST), _LARGEST)
            # The quotient rule, for the probes as for the derivatives.
            parts = (parts - value * below) / divisor
        else:
            value = np.minimum(np.maximum(parts[..., :1], -_LARGEST), _LARGEST)
        variance = mean_square(parts[..., 1:columns]) + self.least_variance
        return Estimate(value[..., 0], variance, parts[..., columns:] * (np.abs(value) < _LARGEST))


def _derivatives(orders: Integers) -> tuple[Integers, Integers, Integers, Integers]:
    """The terms of every feature's derivatives: the feature, the input, and the term's orders and factor.

    Tₙ′ = 2n (Tₙ₋₁ + Tₙ₋₃ + …), where T₀ counts for half.
    """
    drops = np.arange(1, orders.max() + 1, 2)
    sources, along, which = np.nonzero(orders[..., None] >= drops)
    lowered, own = orders[sources], orders[sources, along]
    lowered[np.arange(len(sources)), along] -= drops[which]
    return sources, along, lowered, own * (1 + (own > drops[which]))


def _terms(inputs: int, most: int, ratio: bool, mirrored: bool) -> tuple[Integers, Integers, list[int]]:
    """Each feature's orders, whether it divides, and the sizes at which a degree is complete.

    A mirrored rule is odd, so it has only odd degrees above the line and even ones below.
    """
    orders: list[Integers] = []
    divides: list[int] = []
    sizes: list[int] = []
    for degree in range(_HIGHEST_DEGREE + 1):
        sides = [0, 1] if ratio and degree else [0]
        for side in (side for side in sides if not mirrored or degree % 2 != side):
            terms = list(combinations_with_replacement(range(inputs), degree))
            if sizes and len(orders) + len(terms) > most:
                return np.array(orders), np.array(divides), sizes
            orders += [np.bincount(np.array(term, np.int64), minlength=inputs) for term in terms]
            divides += [side] * len(terms)
            sizes.append(len(orders))
    return np.array(orders), np.array(divides), sizes


class ChebyshevFit:
    """One factorisation holds every degree up to `most` features, and every fold. It keeps the best degree.

    A `ratio`, for one output only, is linear too: y = above − y · below.
    """

    def __init__(self, X: Floats, Y: Floats, most: int, ratio: bool = False, mirrored: bool = False) -> None:
        middle = np.zeros(X.shape[1]) if mirrored else (X.max(axis=0) + X.min(axis=0)) / 2
        self._middle, self._half_range = middle, np.maximum(np.abs(X - middle).max(axis=0), 1e-6)
        self._targets = Y
        orders, divides, sizes = _terms(X.shape[1], min(most, 4 * len(X) // 5), ratio, mirrored)
        features = ChebyshevFeatures(orders)((X - middle) / self._half_range)
        table = np.where(divides, -self._targets[:, :1] * features, features)
        basis, triangle = factors_of(np.vstack([table, _DAMPING * np.eye(len(orders))]))
        fitted = basis[: len(X)]
        projected, leverages = fitted.T @ self._targets, np.cumsum(fitted**2, axis=1)

        def cost(size: int) -> float:
            """The log of the error that nine in ten leave-one-out predictions stay under."""
            solution = cholesky.solve_triangular(
                triangle[:size, :size].T.copy(), projected[:size], transposed=True
            )
            divisors = 1 + features[:, :size] @ (divides[:size, None] * solution)
            misfits = np.abs(self._targets - fitted[:, :size] @ projected[:size]) + 1e-16
            errors = misfits / np.maximum(np.abs(divisors * (1 - leverages[:, [size - 1]])), 1e-30)
            return float(np.log(np.quantile(errors, 0.9) + 1e-15))

        # A higher degree has to earn its place: once errors are down to rounding, it only adds instability.
        costs = [cost(size) for size in sizes]
        best = int(np.argmin(costs + 0.02 * np.arange(len(costs))))
        self.cost, size = costs[best], sizes[best]
        self._orders, self._divides = orders[:size], divides[:size]
        self._basis, self._factor = basis[: len(X) + size, :size], triangle[:size, :size].T.copy()

    def fits(self, blocks: Sequence[slice] = (), seed: int = 0) -> FoldFits[ChebyshevRegression]:
        fitted = self._basis[: len(self._targets)]
        # I − Q Qᵀ, in two parts, since numpy makes a symmetric product in half the time.
        unexplained = -np.vstack([fitted @ fitted.T, self._basis[len(fitted) :] @ fitted.T])
        np.einsum("ii->i", unexplained[: len(fitted)])[:] += 1

        def held_out_errors(block: slice, residuals: Floats) -> Floats:
            size = block.stop - block.start
            triangle = triangle_of(np.hstack([unexplained[:, block], residuals]))[:size]
            return np.asarray(np.linalg.solve(triangle[:, :size] + 1e-18 * np.eye(size), triangle[:, size:]))

        moved, errors = targets_by_fold(self._targets, blocks, unexplained.__matmul__, held_out_errors, seed)
        solution = cholesky.solve_triangular(
            self._factor, fitted.T @ moved.reshape(len(moved), -1), transposed=True
        )
        order = np.argsort(self._divides, kind="stable")
        coefficients = solution[order].reshape(-1, *moved.shape[1:]).swapaxes(0, 1)
        whole = ChebyshevRegression(
            middle=self._middle,
            half_range=self._half_range,
            orders=self._orders[order],
            dividing=int(self._divides.sum()),
            coefficients=coefficients[:1],
            least_variance=np.mean((unexplained @ self._targets) ** 2, axis=0) + 1e-32,
        )
        return FoldFits(whole, whole.replace(coefficients=coefficients[1:]), errors)
