"""Many tiny ε-insensitive problems at once, for searches.

On a few dozen rows the interior-point method spends nearly all its time calling numpy, so this version takes
each step for a whole stack of problems. It finds coefficients and gaps only: reported fits come from `solve`.
The step in `newton.py` cannot serve, since it factorises one matrix at a time and branches on each problem.
"""

from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from mklgui.core.arrays import Floats

_MOST_ITERATIONS = 50
_TO_BOUNDARY = 0.99
# Keeps the Newton system regular where rows repeat or a kernel has low rank.
_RIDGE = 1e-14


@dataclass
class BatchSolution:
    coefficients: Floats
    weights: Floats
    intercepts: Floats
    gaps: Floats


def solve_batch(
    grams: Floats, y: Floats, C: Floats, epsilon: Floats, tolerance: float = 1e-6
) -> BatchSolution:
    """Sparse MKL-SVR for grams (problems, kernels, n, n), y (problems, n), each with its C and ε."""
    count, kernels, n, _ = grams.shape
    best = BatchSolution(
        np.zeros((count, n)), np.zeros((count, kernels)), np.zeros(count), np.full(count, np.inf)
    )
    stack = _Stack.start(grams, y, C[:, None], epsilon[:, None])
    with np.errstate(all="ignore"):
        for _ in range(_MOST_ITERATIONS):
            a, weights = stack.coefficients, stack.weights
            products = (stack.grams @ a[:, None, :, None])[..., 0]
            gaps = stack.gaps(products)
            better = gaps < best.gaps[stack.index]
            places = stack.index[better]
            best.coefficients[places], best.weights[places] = a[better], weights[better]
            best.intercepts[places], best.gaps[places] = stack.intercept[better, 0], gaps[better]
            unfinished = gaps > tolerance
            if not unfinished.any():
                break
            if not unfinished.all():
                stack, products = stack.subset(unfinished), products[unfinished]
            stack.step(products)
    return best


@dataclass
class _Stack:
    """The unfinished problems, one to a row."""

    index: NDArray[np.intp]
    grams: Floats
    y: Floats
    C: Floats
    epsilon: Floats
    multipliers: Floats
    """α, α*, C − α, C − α* and the kernel weights, side by side."""
    slacks: Floats
    """The slack of each."""
    intercept: Floats
    level: Floats
    """The bound t on every kernel's ½ aᵀKa."""

    @classmethod
    def start(cls, grams: Floats, y: Floats, C: Floats, epsilon: Floats) -> "_Stack":
        count, m, n, _ = grams.shape
        slack = y.std(axis=1, keepdims=True) + epsilon + 1e-3
        level = m * slack * C / 2
        multipliers = np.hstack([np.repeat(C / 2, 4 * n, axis=1), np.full((count, m), 1 / m)])
        slacks = np.hstack([np.repeat(slack, 4 * n, axis=1), np.repeat(level, m, axis=1)])
        return cls(
            np.arange(count), grams, y, C, epsilon, multipliers, slacks, y.mean(axis=1, keepdims=True), level
        )

    def subset(self, kept: NDArray[np.bool_]) -> "_Stack":
        return _Stack(*(getattr(self, field.name)[kept] for field in fields(self)))

    @property
    def coefficients(self) -> Floats:
        n = self.y.shape[1]
        return self.multipliers[:, :n] - self.multipliers[:, n : 2 * n]

    @property
    def weights(self) -> Floats:
        return self.multipliers[:, 4 * self.y.shape[1] :]

    def residuals(self, products: Floats) -> Floats:
        fitted: Floats = np.einsum("pm,pmn->pn", self.weights, products)
        return self.y - fitted - self.intercept

    def energies(self, products: Floats) -> Floats:
        doubled: Floats = np.einsum("pn,pmn->pm", self.coefficients, products)
        return doubled / 2

    def gaps(self, products: Floats) -> Floats:
        a, energies = self.coefficients, self.energies(products)
        losses = self.C * np.maximum(np.abs(self.residuals(products)) - self.epsilon, 0)
        upper = (self.weights * energies).sum(axis=1) + losses.sum(axis=1)
        lower = (self.y * a - self.epsilon * np.abs(a)).sum(axis=1) - energies.max(axis=1)
        # Where every target fits in the tube the optimum is 0, and no relative gap exists.
        gaps: Floats = np.abs(upper - lower) / np.maximum(upper, 1e-9)
        return gaps

    def step(self, products: Floats) -> None:
        """Mehrotra's predictor and corrector."""
        newton = _Newton(self, products)
        multipliers, slacks, _ = newton.direction(np.zeros_like(self.multipliers))
        length = self._longest_step(multipliers, slacks)
        now = (self.multipliers * self.slacks).mean(axis=1, keepdims=True)
        reachable = ((self.multipliers + length * multipliers) * (self.slacks + length * slacks)).mean(
            axis=1, keepdims=True
        )
        multipliers, slacks, free = newton.direction(now * (reachable / now) ** 3 - multipliers * slacks)
        length = _TO_BOUNDARY * self._longest_step(multipliers, slacks)
        self.multipliers += length * multipliers
        self.slacks += length * slacks
        self.intercept += length * free[:, :1]
        self.level += length * free[:, 1:]

    def _longest_step(self, multipliers: Floats, slacks: Floats) -> Floats:
        shrinkage = -np.minimum(multipliers / self.multipliers, slacks / self.slacks).min(
            axis=1, keepdims=True
        )
        length: Floats = 1 / np.maximum(shrinkage, 1)
        return length


class _Newton:
    """The Newton system in the changes of a, the weights, the intercept and the level."""

    def __init__(self, stack: _Stack, products: Floats) -> None:
        count, m, n = products.shape
        self.stack, self.n = stack, n
        self.ratios = stack.slacks / stack.multipliers
        self.above = self.ratios[:, :n] + self.ratios[:, 2 * n : 3 * n]
        self.below = self.ratios[:, n : 2 * n] + self.ratios[:, 3 * n : 4 * n]
        self.total = self.above + self.below
        self.residuals, self.energies = stack.residuals(products), stack.energies(products)

        self.matrix = matrix = np.zeros((count, n + m + 2, n + m + 2))
        np.einsum("pm,pmij->pij", stack.weights, stack.grams, out=matrix[:, :n, :n])
        matrix[:, n:-2, :n], matrix[:, :n, n:-2] = products, products.transpose(0, 2, 1)
        matrix[:, :n, -2] = matrix[:, -2, :n] = 1
        matrix[:, n:-2, -1] = matrix[:, -1, n:-2] = -1
        diagonal = np.einsum("pii->pi", matrix)
        diagonal[:, :n] += self.above * self.below / self.total + _RIDGE
        diagonal[:, n:-2] = -self.ratios[:, 4 * n :]

    def direction(self, wanted: Floats) -> tuple[Floats, Floats, Floats]:
        """The changes that aim each multiplier times its slack at `wanted`."""
        stack, n = self.stack, self.n
        aims = wanted / stack.multipliers
        up = self.residuals - stack.epsilon + aims[:, :n] - aims[:, 2 * n : 3 * n]
        down = -self.residuals - stack.epsilon + aims[:, n : 2 * n] - aims[:, 3 * n : 4 * n]
        right_side = np.hstack(
            [
                (up * self.below - down * self.above) / self.total,
                stack.level - self.energies - aims[:, 4 * n :],
                -stack.coefficients.sum(axis=1, keepdims=True),
                stack.weights.sum(axis=1, keepdims=True) - 1,
            ]
        )
        change = _solve_each(self.matrix, right_side)
        alpha = (up + down + self.below * change[:, :n]) / self.total
        starred = (up + down - self.above * change[:, :n]) / self.total
        multipliers = np.hstack([alpha, starred, -alpha, -starred, change[:, n:-2]])
        return multipliers, aims - stack.slacks - self.ratios * multipliers, change[:, -2:]


def _solve_each(matrices: Floats, right_sides: Floats) -> Floats:
    """A singular matrix gives NaN, which ends its problem and spares the others."""
    changes = np.full_like(right_sides, np.nan)
    try:
        changes[:] = np.linalg.solve(matrices, right_sides[..., None])[..., 0]
    except np.linalg.LinAlgError:
        regular = np.linalg.slogdet(matrices).sign != 0
        changes[regular] = np.linalg.solve(matrices[regular], right_sides[regular, :, None])[..., 0]
    return changes
