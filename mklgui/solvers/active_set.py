"""Exact solutions from nearly right ones, by Newton's method on the free support vectors alone.

Free support vectors lie on the tube's edge, and kernels with weight have equal energy. Those are
equations. A coefficient or weight that reaches a limit on the way stays there, and rows and kernels
found on the wrong side are let in. Each pivot is cheap, but only a good guess needs few of them.
"""

from collections.abc import Callable

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.solvers.bordered import BorderedSystem, WeightRows
from mklgui.solvers.grams import DenseGrams
from mklgui.solvers.problem import ROUNDING, Mask, Point, Problem, better

_MOST_HELD = 30
_MOST_ENTERING = 6
_WORTH_ENTERING = 0.1
_SETTLED_WEIGHTS = 1e-3
# A stiffness so great that nothing moves.
_HELD = 1e100
_SMALLEST_WEIGHT = 1e-40
_PASSES_WITHOUT_CHANGE = 3


def settle(problem: Problem, grams: DenseGrams, start: Point, aim: float, pivots: int) -> Point:
    """The best point met within this many Newton steps. It stops at a gap of `aim`."""
    point = best = start
    unchanged = 0
    rows, kernels = np.flatnonzero(problem.is_free(start.dual)), np.flatnonzero(start.weights)
    if not len(rows):
        rows = np.argsort(-problem.wrongness(start))[:2]
    while pivots > 0 and unchanged < _PASSES_WITHOUT_CHANGE and not problem.is_finished(best, aim):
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
        # The weights' limits follow the rows'. ℓp weights move by factors, so they never reach zero.
        self.low = np.concatenate((self.low, np.full(len(kernels), 0.0 if problem.p == 1 else -np.inf)))
        self.high = np.concatenate((self.high, np.full(len(kernels), np.inf)))

    def solve(self, budget: int) -> int:
        """Returns the number of Newton steps used."""
        for used in range(1, budget + 1):
            if self._pivot():
                return used
        return budget

    def _pivot(self) -> bool:
        """One Newton step, bent by the limits that it meets. Returns whether that solved the face."""
        problem, size = self.problem, len(self.dual)
        misfit = self.targets - self.weights @ self.products
        if problem.loss == "squared":
            misfit -= self.dual / problem.C
        learning = np.count_nonzero(self.learned) > 1
        rows, overshoot = self._weight_rows() if learning else (None, self.energies)
        system = BorderedSystem(self.grams, self.weights, self.stiffness, rows)
        held = self.stiffness == _HELD
        if learning:
            held = np.concatenate((held, ~self.learned))

        def response(misfit: Floats, overshoot: Floats) -> Floats:
            dual, _, weights, _ = system.solve(misfit, 0, overshoot)
            return np.where(held, 0, np.concatenate((dual, weights)))

        def pushed(row: int) -> Floats:
            push = np.zeros(size)
            push[row] = 1
            return response(push, 0 * overshoot)

        start = np.concatenate((self.dual, self.weights))[: len(held)]
        end, stopped, arrived = _walk(
            start, response(misfit, overshoot), self.low[: len(held)], self.high[: len(held)], size, pushed
        )
        if not np.isfinite(end @ end):
            raise np.linalg.LinAlgError
        self.stiffness[stopped] = _HELD
        moved = end[:size] - self.dual
        products = self.grams.times(moved)
        self.energies = self.energies + (self.products + products / 2) @ moved
        self.products, self.dual = self.products + products, end[:size]
        change = self._move_weights(end[size:]) if learning else 0.0
        return (arrived and change < _SETTLED_WEIGHTS) or bool((self.stiffness == _HELD).all())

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

    def _move_weights(self, weights: Floats) -> float:
        """Returns how far they moved."""
        if self.problem.p > 1:
            # The step is linear in the logarithms, and can be trusted only so far.
            weights = np.maximum(
                self.weights * np.exp((weights / self.weights - 1).clip(max=2)), _SMALLEST_WEIGHT
            )
        self.learned &= weights > 0
        before, self.weights = self.weights, self.problem.feasible_weights(weights)
        return float(np.abs(self.weights - before).max())


def _walk(
    start: Floats, step: Floats, low: Floats, high: Floats, rows: int, pushed: Callable[[int], Floats]
) -> tuple[Floats, list[int], bool]:
    """Follow `step`, holding each row that meets a limit and sharing its part out among the others.

    `pushed` gives the response to a push on one row, so holding a row needs no new factorisation. Returns
    where the walk ended, the rows held, and whether it arrived rather than being stopped by a weight.
    """
    position, held = start, dict[int, Floats]()
    while len(held) < _MOST_HELD:
        limits = np.where(step > 0, high, low)
        reach = np.where(step == 0, np.inf, (limits - position) / step)
        first = int(reach.argmin())
        if not reach[first] < 1:
            return position + step, list(held), True
        length = max(float(reach[first]), 0.0)
        position, step = position + length * step, (1 - length) * step
        position[first] = limits[first]
        if first >= rows:
            break
        response = pushed(first)
        for row, earlier in held.items():
            response -= response[row] * earlier
        held[first] = response / response[first]
        if not response[first] > 0:
            break
        step -= step[first] * held[first]
    return position, list(held), False
