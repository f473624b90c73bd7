"""Exact solutions from nearly right ones, by Newton's method on the free support vectors alone.

Free support vectors lie on the tube's edge, and kernels with weight have equal energy. Those are
equations. A coefficient or weight that reaches a limit on the way stays there, and rows and kernels
found on the wrong side are let in. Each pivot is cheap, but only a good guess needs few of them.
"""

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.solvers.bordered import BorderedSystem, WeightRows
from mklgui.solvers.grams import DenseGrams
from mklgui.solvers.problem import ROUNDING, Mask, Point, Problem, better

_MOST_ENTERING = 6
_WORTH_ENTERING = 0.1
_SETTLED_WEIGHTS = 1e-3
# A stiffness so great that nothing moves.
_HELD = 1e100
_SMALLEST_WEIGHT = 1e-40
_PASSES_WITHOUT_CHANGE = 3


def settle(problem: Problem, grams: DenseGrams, start: Point, aim: float, pivots: int) -> Point:
    """The best point met within about this many pivots. It stops at a gap of `aim`."""
    point = best = start
    unchanged = 0
    rows, kernels = np.flatnonzero(problem.is_free(start.dual)), np.flatnonzero(start.weights)
    if not len(rows):
        rows = np.argsort(-problem.wrongness(start))[:2]
    while pivots > 0 and best.gap > aim and unchanged < _PASSES_WITHOUT_CHANGE:
        face = _Face(problem, grams.part(rows, kernels), point, rows, kernels)
        try:
            pivots -= face.solve(pivots)
        except np.linalg.LinAlgError:
            break
        dual, weights = point.dual.copy(), np.zeros(len(point.weights))
        dual[rows], weights[kernels] = face.dual, face.weights
        point = problem.point_at(grams, problem.feasible_dual(dual), weights)
        best = better(best, point)
        free = problem.is_free(point.dual)
        entering = _entering_rows(problem, point, free)
        free[entering] = True
        rows, kernels = np.flatnonzero(free), np.flatnonzero(weights)
        if not len(entering) or not len(rows):
            strongest = point.energies.argmax()
            unchanged += bool(weights[strongest])
            kernels = np.union1d(kernels, [strongest])
            rows = rows if len(rows) else np.argsort(-problem.wrongness(point))[:2]
    return best


def _entering_rows(problem: Problem, point: Point, free: Mask) -> Integers:
    wrongness = np.where(free, 0, problem.wrongness(point))
    wrong = np.flatnonzero(wrongness > max(wrongness.max() * _WORTH_ENTERING, 0))
    return wrong[np.argsort(-wrongness[wrong])[:_MOST_ENTERING]]


class _Face:
    """Some rows, each kept to its own side of zero, and some kernels."""

    def __init__(
        self, problem: Problem, grams: DenseGrams, point: Point, rows: Integers, kernels: Integers
    ) -> None:
        self.problem, self.grams = problem, grams
        self.dual, self.weights = point.dual[rows], point.weights[kernels]
        self.products, self.energies = point.products[kernels][:, rows], point.energies[kernels]
        self.learned = np.ones(len(kernels), bool)
        self.targets = problem.y[rows] - point.intercept
        if problem.loss == "squared":
            self.stiffness = np.full(len(rows), 1 / problem.C)
            self.low, self.high = np.full(len(rows), -np.inf), np.full(len(rows), np.inf)
        else:
            self.stiffness = np.zeros(len(rows))
            signs = np.sign(np.where(self.dual == 0, point.residuals[rows], self.dual))
            self.low = np.where(signs < 0, -problem.C, 0.0)
            self.high = self.low + problem.C
            # Outside the tube an error costs C − |a|, and inside it |a|: so lean to the cheaper side.
            rounding = 2 * ROUNDING * (np.sqrt(point.dual @ point.dual) + np.abs(self.targets).max())
            lean = rounding * (1 - 2 / problem.C * np.abs(self.dual))
            self.targets -= signs * np.maximum(problem.epsilon - lean, 0)

    def solve(self, pivots: int) -> int:
        """Returns the number of pivots used."""
        for used in range(1, pivots + 1):
            if self._pivot():
                return used
        return pivots

    def _pivot(self) -> bool:
        """One Newton step, cut short at the first limit. Returns whether that solved the face."""
        problem, learning = self.problem, np.count_nonzero(self.learned) > 1
        misfit = self.targets - self.weights @ self.products
        if problem.loss == "squared":
            misfit -= self.dual / problem.C
        rows, overshoot = self._weight_rows() if learning else (None, self.energies)
        dual, _, weights, _ = BorderedSystem(self.grams, self.weights, self.stiffness, rows).solve(
            misfit, 0, overshoot
        )
        if not np.isfinite(dual @ dual):
            raise np.linalg.LinAlgError
        held = self.stiffness == _HELD
        dual[held] = 0
        limits = np.where(dual > 0, self.high, self.low)
        reach = np.where(dual == 0, np.inf, (limits - self.dual) / dual)
        length = min(float(reach.min()), 1.0)
        change = 0.0
        if learning:
            length, change = self._move_weights(weights, length)
        dual *= length
        products = self.grams.times(dual)
        self.energies = self.energies + (self.products + products / 2) @ dual
        self.products, self.dual = self.products + products, self.dual + dual
        if length < 1:
            stopped = reach <= length
            self.dual[stopped], self.stiffness[stopped] = limits[stopped], _HELD
            return np.count_nonzero(self.stiffness < _HELD) == 0
        return change < _SETTLED_WEIGHTS

    def _weight_rows(self) -> tuple[WeightRows, Floats]:
        p, weights = self.problem.p, self.weights
        if p == 1:
            ones = self.learned.astype(float)
            return WeightRows(self.products, _HELD * (1 - ones), ones, ones), self.energies - self.energies[0]
        # With ℓp weights, log(energy) − (p − 1) log(weight) is the same for every kernel.
        energies = np.maximum(self.energies, _SMALLEST_WEIGHT * self.energies.max())
        levels = np.log(energies) - (p - 1) * np.log(weights)
        rows = WeightRows(
            self.products, (p - 1) * energies / weights, energies, (weights / weights.max()) ** (p - 1)
        )
        return rows, energies * (levels - levels[weights.argmax()])

    def _move_weights(self, step: Floats, length: float) -> tuple[float, float]:
        """Returns the length that the weights allow, and how far they moved."""
        if self.problem.p > 1:
            weights = np.maximum(
                self.weights * np.exp((length * step / self.weights).clip(max=2)), _SMALLEST_WEIGHT
            )
        else:
            step[~self.learned] = 0
            reach = np.where(step < 0, -self.weights / step, np.inf)
            length = min(length, float(reach.min()))
            self.learned &= reach > length
            weights = (self.weights + length * step) * self.learned
        before, self.weights = self.weights, self.problem.feasible_weights(weights)
        return length, float(np.abs(self.weights - before).max())
