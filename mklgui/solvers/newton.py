"""The iterate of the primal-dual interior-point method, and its predictor-corrector step.

Every inequality is a pair of positive numbers whose product the method drives to zero:

    multipliers    α              α*             C − α − α*    μ
    slacks         ε + ξ − r      ε + ξ + r      ξ             level − q

Here r is a residual, ξ how far it may leave the tube, and q a kernel's energy. The squared loss has
only the last pair, and a single kernel only the first three. Eliminating the pairs leaves one
factorisation of K_μ + diagonal, bordered by a row for each kernel and one for the intercept.
"""

from dataclasses import dataclass, field

import numpy as np
from scipy.linalg import lapack

from mklgui.core.arrays import Floats, Integers
from mklgui.solvers.cholesky import Solve
from mklgui.solvers.grams import Grams
from mklgui.solvers.problem import Point, Problem, power_mean

# Takes the three multiplier/slack ratios of a point to how its slacks move with its residual.
_SLOPES = np.array([[0.0, -2.0, -1.0], [2.0, 0.0, 1.0], [1.0, -1.0, 0.0]])
_ROUNDING = float(np.finfo(float).eps)


@dataclass(slots=True)
class Direction:
    dual: Floats
    intercept: float
    levels: Floats
    multipliers: Floats
    slacks: Floats


@dataclass(slots=True)
class Iterate:
    problem: Problem
    grams: Grams
    dual: Floats
    intercept: float
    multipliers: Floats
    slacks: Floats
    levels: Floats
    """The energy at which each kernel would deserve its weight. Empty when there is none to learn."""
    lasting: Floats = field(default_factory=lambda: np.zeros(0))
    """The share of each slack that the last predictor kept. Near 1, its multiplier is bound for zero."""

    @classmethod
    def start(cls, problem: Problem, grams: Grams, point: Point) -> "Iterate":
        """Far from every bound, but linearised at `point`."""
        size, count = len(problem.y), len(point.weights)
        if problem.loss == "squared":
            multipliers, slacks = np.zeros(0), np.zeros(0)
            point = _least_squares(problem, grams, point.weights)
            slack = float(point.energies.max())
        else:
            spread = float(np.sqrt(point.residuals @ point.residuals / size)) + problem.epsilon
            spread += 1e-3 * float(np.abs(problem.y).max())
            slack = problem.C * spread / 3 * count + float(point.energies.max())
            multipliers, slacks = np.full(3 * size, problem.C / 3), np.full(3 * size, spread)
            slacks[: 2 * size] += problem.epsilon
        levels = np.zeros(0)
        if count > 1:
            multipliers = np.append(multipliers, np.full(count, 1 / count))
            slacks = np.append(slacks, np.full(count, slack))
            levels = np.full(count, slack + point.energies.max())
        return cls(problem, grams, point.dual, point.intercept, multipliers, slacks, levels)

    @property
    def split(self) -> int:
        """Where the points' pairs end and the kernels' begin."""
        return len(self.slacks) - len(self.levels)

    @property
    def weights(self) -> Floats:
        return self.multipliers[self.split :].copy() if len(self.levels) else np.ones(1)

    def part(self, point: Point, rows: Integers, kernels: Integers) -> "Iterate":
        """The same iterate in fewer rows and kernels, with the other coefficients held as at `point`."""
        learned = kernels if len(kernels) > 1 else kernels[:0]
        of_points = np.arange(self.split).reshape(3, -1)[:, rows].ravel() if self.split else rows[:0]
        pairs = np.concatenate((of_points, self.split + learned))
        multipliers = self.multipliers[pairs]
        if len(learned):
            multipliers[len(of_points) :] = self.problem.feasible_weights(point.weights[learned])
        return Iterate(
            self.problem.part(point, rows, kernels),
            self.grams.part(rows, kernels),
            point.dual[rows],
            self.intercept,
            multipliers,
            self.slacks[pairs],
            self.levels[learned],
            self.lasting[pairs],
        )

    def point_at(self, dual: Floats, weights: Floats) -> Point:
        anchor = self.problem.anchor
        if anchor is None:
            return self.problem.certify(dual, weights, self.grams.times(dual))
        return self.problem.certify(dual, weights, anchor.products + self.grams.times(dual - anchor.dual))

    def step(self, point: Point) -> None:
        """Mehrotra's step from this iterate, whose certificate is `point`."""
        system = _NewtonSystem(self, point)
        x, z = self.multipliers, self.slacks
        direction = system.direction(-x)
        length = 1.0
        if len(x):
            self.lasting = 1 + direction.slacks / z
            reach = min(self._reach(direction), 1.0)
            total = float(x @ z)
            left = float((x + reach * direction.multipliers) @ (z + reach * direction.slacks)) / total
            target = left**3 * total / len(x)
            direction = system.direction((target - direction.multipliers * direction.slacks) / z - x)
            length = min(max(0.99, 1 - left) * self._reach(direction), 1.0)
        self._advance(direction, length)

    def _reach(self, direction: Direction) -> float:
        """The step length at which something positive reaches zero."""
        fall = min((direction.multipliers / self.multipliers).min(), (direction.slacks / self.slacks).min())
        if self.problem.p > 1 and len(self.levels):
            fall = min(fall, (direction.levels / self.levels).min())
        return -1 / min(float(fall), -1e-3) * (1 - 1e-6)

    def _advance(self, direction: Direction, length: float) -> None:
        self.dual = self.dual + length * direction.dual
        self.intercept += length * direction.intercept
        self.multipliers += length * direction.multipliers
        self.slacks += length * direction.slacks
        if not len(self.levels):
            return
        self.levels = self.levels + length * direction.levels
        p, weights = self.problem.p, self.multipliers[self.split :]
        # ℓp ties levels ∝ weights^(p − 1). Restore that from whichever side the power is below one.
        if p > 2:
            weights[:] = (self.levels / self.levels.max()) ** (1 / (p - 1))
        weights[:] = self.problem.feasible_weights(weights)
        if 1 < p <= 2:
            self.levels = power_mean(self.levels, p / (p - 1)) * (len(weights) * weights) ** (p - 1)


class _NewtonSystem:
    """The linearised optimality conditions at one iterate, factorised once for both directions."""

    def __init__(self, iterate: Iterate, point: Point) -> None:
        self.iterate = iterate
        problem, split, learned = iterate.problem, iterate.split, len(iterate.levels)
        self.ratios = iterate.multipliers / iterate.slacks
        self.misfit = point.residuals + (point.intercept - iterate.intercept)
        if split:
            x, z, ratios = (
                v[:split].reshape(3, -1) for v in (iterate.multipliers, iterate.slacks, self.ratios)
            )
            self.share = 1 / (ratios[0] + ratios[1] + ratios[2])
            self.slopes = _SLOPES @ ratios * self.share
            self.stiffness = 1 / (ratios[1] * self.slopes[1] - ratios[0] * self.slopes[0])
            self.drift = x[0] - x[1] - iterate.dual
            self.misfit -= (z[1] - z[0]) / 2
        else:
            self.stiffness = np.full(len(point.dual), 1 / problem.C)
            self.misfit -= iterate.dual / problem.C
        self.solve = _factorise(iterate.grams, point.weights, self.stiffness)
        self.border = np.ones((learned + 1, len(point.dual)))
        self.border[:learned] = point.products[:learned]
        self.solved_border = self.solve(self.border) if learned else self.solve(self.border[0])[None]
        self.shortfall = problem.total - iterate.dual.sum()
        self.corner = self.solved_border @ self.border.T
        if learned:
            self._border_with_weights(point)

    def _border_with_weights(self, point: Point) -> None:
        iterate, learned = self.iterate, len(self.iterate.levels)
        slacks = iterate.slacks[iterate.split :]
        self.bend = (iterate.problem.p - 1) * iterate.levels / point.weights
        self.normal = (learned * point.weights) ** (iterate.problem.p - 1)
        self.overshoot = point.energies + slacks - iterate.levels
        corner = np.zeros((learned + 2, learned + 2))
        corner[:-1, :-1] = self.corner
        corner.reshape(-1)[:: learned + 3][:learned] += slacks / point.weights + self.bend
        corner[-1, :learned] = corner[:learned, -1] = self.normal
        self.corner, self.pivots, _ = lapack.dgetrf(corner)

    def direction(self, pull: Floats) -> Direction:
        """The step in which each pair obeys Δmultiplier + (multiplier / slack) Δslack = pull."""
        split, learned = self.iterate.split, len(self.iterate.levels)
        right = self.misfit
        if split:
            pulls = pull[:split].reshape(3, -1)
            wish = self.drift - np.einsum("ij,ij->j", self.slopes, pulls)
            right = right + wish * self.stiffness
        sums = self.solved_border @ right
        sums[-1] -= self.shortfall
        slacks = np.empty(len(pull))
        if learned:
            sums[:learned] += self.overshoot + pull[split:] / self.ratios[split:]
            small = lapack.dgetrs(self.corner, self.pivots, np.concatenate((sums, (0.0,))))[0]
            weights, outer = small[:learned], small[:-1]
            levels = self.bend * weights + self.normal * small[-1]
            slacks[split:] = (pull[split:] - weights) / self.ratios[split:]
        else:
            outer, levels = sums / self.corner[0], self.iterate.levels
        dual = self.solve(right - outer @ self.border)
        if split:
            residuals = (dual - wish) * self.stiffness
            slacks[:split] = ((pulls[0] + pulls[1] + pulls[2]) * self.share + self.slopes * residuals).ravel()
        multipliers = pull - self.ratios * slacks
        return Direction(dual, float(outer[-1]), levels, multipliers, slacks)


def _least_squares(problem: Problem, grams: Grams, weights: Floats) -> Point:
    solve = _factorise(grams, weights, np.full(len(problem.y), 1 / problem.C))
    fit, level = solve(problem.y), solve(np.ones(len(problem.y)))
    dual = fit - level * (fit.sum() / level.sum())
    return problem.certify(dual, weights, grams.times(dual))


def _factorise(grams: Grams, weights: Floats, diagonal: Floats) -> Solve:
    # Rounding can leave the matrix indefinite. A ridge only damps the step; the next one makes it up.
    ridge = _ROUNDING * (weights @ grams.diagonals)
    for _ in range(8):
        try:
            return grams.inverse(weights, diagonal + ridge)
        except np.linalg.LinAlgError:
            ridge *= 100
    raise np.linalg.LinAlgError
