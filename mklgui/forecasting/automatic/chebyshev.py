"""Fits Chebyshev members by QR. One factorisation holds every degree, and every fold."""

from itertools import combinations_with_replacement

import numpy as np

from mklgui.core import cholesky
from mklgui.core.arrays import Floats, Integers
from mklgui.forecasting.automatic.design import windows
from mklgui.forecasting.automatic.fitting import Candidate, targets_by_fold
from mklgui.forecasting.automatic.folds import Folds
from mklgui.forecasting.automatic.members import ChebyshevFeatures, ChebyshevMember

_HIGHEST_DEGREE = 24
_DAMPING = 1e-14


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
    """A `ratio`, for one channel only, is linear too: step = above − step · below."""

    def __init__(
        self, values: Floats, rows: Integers, lags: int, most: int, ratio: bool, mirror: Floats | None
    ) -> None:
        self.lags, self._rows = lags, rows
        inputs = windows(values, rows, lags)
        middle = (inputs.max(axis=0) + inputs.min(axis=0)) / 2 if mirror is None else np.tile(mirror, lags)
        self._middle, self._half_range = middle, np.maximum(np.abs(inputs - middle).max(axis=0), 1e-6)
        self._steps = values[rows] - values[rows - 1]
        orders, divides, sizes = _terms(
            inputs.shape[1], min(most, 4 * len(rows) // 5), ratio, mirror is not None
        )
        features = ChebyshevFeatures(orders)((inputs - middle) / self._half_range)
        table = np.where(divides, -self._steps[:, :1] * features, features)
        basis, triangle = np.linalg.qr(np.vstack([table, _DAMPING * np.eye(len(orders))]))
        fitted = basis[: len(rows)]
        projected, leverages = fitted.T @ self._steps, np.cumsum(fitted**2, axis=1)

        def cost(size: int) -> float:
            """The log of the error that nine in ten leave-one-out predictions stay under."""
            solution = cholesky.solve_triangular(
                triangle[:size, :size].T.copy(), projected[:size], transposed=True
            )
            divisors = 1 + features[:, :size] @ (divides[:size, None] * solution)
            misfits = np.abs(self._steps - fitted[:, :size] @ projected[:size]) + 1e-16
            errors = misfits / np.maximum(np.abs(divisors * (1 - leverages[:, [size - 1]])), 1e-30)
            return float(np.log(np.quantile(errors, 0.9) + 1e-15))

        # A higher degree has to earn its place: once errors are down to rounding, it only adds instability.
        costs = [cost(size) for size in sizes]
        best = int(np.argmin(costs + 0.02 * np.arange(len(costs))))
        self.cost, size = costs[best], sizes[best]
        self._orders, self._divides = orders[:size], divides[:size]
        self._basis, self._factor = basis[: len(rows) + size, :size], triangle[:size, :size].T.copy()

    def candidate(self, folds: Folds, seed: int) -> Candidate:
        fitted = self._basis[: len(self._rows)]
        unexplained = np.eye(len(self._basis), len(fitted)) - self._basis @ fitted.T

        def held_out_errors(block: slice, residuals: Floats) -> Floats:
            size = block.stop - block.start
            triangle = np.asarray(np.linalg.qr(np.hstack([unexplained[:, block], residuals]), mode="r"))[
                :size
            ]
            return np.linalg.solve(triangle[:, :size] + 1e-18 * np.eye(size), triangle[:, size:])

        blocks = folds.held_out(self._rows)
        moved = targets_by_fold(self._steps, blocks, unexplained.__matmul__, held_out_errors, seed)
        solution = cholesky.solve_triangular(
            self._factor, fitted.T @ moved.reshape(len(moved), -1), transposed=True
        )
        order = np.argsort(self._divides, kind="stable")
        coefficients = solution[order].reshape(-1, *moved.shape[1:]).swapaxes(0, 1)
        member = ChebyshevMember(
            middle=self._middle,
            half_range=self._half_range,
            orders=self._orders[order],
            dividing=int(self._divides.sum()),
            coefficients=coefficients[:1],
            least_variance=np.mean((unexplained @ self._steps) ** 2, axis=0) + 1e-32,
        )
        return Candidate(member, member.replace(coefficients=coefficients[1:]))
