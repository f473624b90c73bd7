"""The iterate of the primal-dual interior-point method, and its predictor-corrector step.

Every inequality is a pair of positive numbers whose product the method drives to zero:

    multipliers    α              α*             C − α − α*    μ
    slacks         ε + ξ − r      ε + ξ + r      ξ             level − q

Here r is a residual, ξ how far it may leave the tube, and q a kernel's energy. The squared loss has
only the last pair, and a single kernel only the first three. Eliminating the pairs leaves one
factorisation of K_μ + diagonal, bordered by a row for each kernel and one for the intercept.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.solvers.bordered import BorderedSystem, WeightRows, border_of, damped_inverse
from mklgui.solvers.grams import Grams, Solve
from mklgui.solvers.problem import Point, Problem, power_mean

# Takes the three multiplier/slack ratios of a point to how its slacks move with its residual.
_SLOPES = np.array([[0.0, -2.0, -1.0], [2.0, 0.0, 1.0], [1.0, -1.0, 0.0]])
_ONES = np.ones(3)
_DIFFERENCE = np.array([-1.0, 1.0, 0.0])
_HALF_DIFFERENCE = _DIFFERENCE / 2
# Correctors save a fifth of the steps, which on fewer rows than this is less than they cost.
_WORTH_CORRECTING = 200
_CORRECTORS = 2
_FAR_ENOUGH = 0.95
_HOPED_GAIN = 0.3


class Direction(NamedTuple):
    dual: Floats
    small: Floats
    """The changes of the weights, the intercept and the level."""
    pairs: Floats


@dataclass(slots=True)
class Iterate:
    problem: Problem
    grams: Grams
    dual: Floats
    intercept: float
    pairs: Floats
    """The multipliers, and below them their slacks."""
    split: int
    """Where the points' pairs end and the kernels' begin."""
    levels: Floats
    """The energy at which each kernel would deserve its weight. Empty when there is none to learn."""
    lasting: Floats
    """The share of each slack that the last predictor kept. Near 1, its multiplier is bound for zero."""

    @classmethod
    def start(cls, problem: Problem, grams: Grams, point: Point) -> "Iterate":
        """Far from every bound, but linearised at `point`."""
        count = len(point.weights)
        if problem.loss == "squared":
            multipliers, slacks = np.zeros(0), np.zeros(0)
            equal = np.full(count, 1 / count)
            point = least_squares(problem, grams, equal, damped_inverse(grams, equal, 1 / problem.C))
            slack = max(float(point.energies.max()), 1e-9 * point.objective)
        else:
            multipliers, slacks = _centred_rows(problem, point)
            slack = float(multipliers[0] * slacks[0] * count + point.energies.max())
        learned = count if count > 1 else 0
        pairs = np.empty((2, len(slacks) + learned))
        pairs[:, : len(slacks)], pairs[:, len(slacks) :] = (multipliers, slacks), ((1 / count,), (slack,))
        levels, lasting = np.full(learned, slack + point.energies.max()), np.zeros(pairs.shape[1])
        return cls(problem, grams, point.dual, point.intercept, pairs, len(slacks), levels, lasting)

    @property
    def weights(self) -> Floats:
        return self.pairs[0, self.split :].copy() if len(self.levels) else np.ones(1)

    @property
    def barrier(self) -> float:
        return float(self.pairs[0].dot(self.pairs[1]))

    def step(self, point: Point) -> None:
        """Mehrotra's step from this iterate, whose certificate is `point`."""
        if len(self.levels):
            self._keep_up(point)
        system = _Linearisation(self, point)
        x, z = self.pairs[0], self.pairs[1]
        change = system.direction(-x).pairs
        self.lasting = 1 + change[1] / z
        reach, total = min(self._reach(change), 1.0), self.barrier
        left = max(1 - reach + reach**2 * float(change[0].dot(change[1])) / total, 0)
        target = left**3 * total / len(x)
        direction, reach = self._centred(system, (target - change[0] * change[1]) / z - x, target)
        self._advance(direction, min(max(0.99, 1 - left) * reach, 1.0), point)

    def _centred(self, system: "_Linearisation", pull: Floats, target: float) -> tuple[Direction, float]:
        """The direction and its reach, after Gondzio's correctors for the pairs that cut it short."""
        direction = system.direction(pull)
        reach = self._reach(direction.pairs)
        for _ in range(_CORRECTORS if self.split >= 3 * _WORTH_CORRECTING else 0):
            if reach > _FAR_ENOUGH:
                break
            products = np.multiply(*(self.pairs + min(reach + _HOPED_GAIN, 1.0) * direction.pairs))
            middle = max(target, float(products.sum()) / len(products))
            nudge = np.maximum(products.clip(middle / 10, 10 * middle) - products, -10 * middle)
            pull = pull + nudge / self.pairs[1]
            corrected = system.direction(pull)
            if (further := self._reach(corrected.pairs)) <= reach:
                break
            direction, reach = corrected, further
        return direction, reach

    def _keep_up(self, point: Point) -> None:
        """Quadratic energies can outrun their level, which then lets the weights swing wildly."""
        behind = float(point.weights.dot(point.energies) / 2 - point.weights.dot(self.levels))
        if behind > 0 and self.problem.p == 1:
            self.levels = self.levels + behind
            self.pairs[1, self.split :] += behind

    def _reach(self, change: Floats) -> float:
        """The step length at which something positive reaches zero."""
        rates = change / self.pairs
        fall = rates.item(rates.argmin())
        if not math.isfinite(fall):
            raise np.linalg.LinAlgError
        return -1 / min(fall, -1e-3) * (1 - 1e-6)

    def _advance(self, direction: Direction, length: float, point: Point) -> None:
        self.dual = self.dual + length * direction.dual
        self.intercept += length * direction.small.item(-2)
        self.pairs += length * direction.pairs
        if not len(self.levels):
            return
        p, weights, level = self.problem.p, self.pairs[0, self.split :], direction.small.item(-1)
        if p == 1:
            self.levels = self.levels + length * level
            weights[:] = self.problem.feasible_weights(weights)
            return
        bend, normal = _sphere(p, self.levels, point.weights)
        levels = self.levels + length * (bend * direction.small[:-2] + normal * level)
        # A linearised energy can fall below zero, where ℓp weights have no meaning.
        kept = min(max(point.energies.max() / self.levels.max(), 1e-9), 1.0) / 20
        self.levels = np.maximum(levels, kept * self.levels)
        # ℓp ties levels ∝ weights^(p − 1). Restore that from whichever side the power is below one.
        if p > 2:
            weights[:] = (self.levels / self.levels.max()) ** (1 / (p - 1))
        weights[:] = self.problem.feasible_weights(weights)
        if p <= 2:
            self.levels = power_mean(self.levels, p / (p - 1)) * (len(weights) * weights) ** (p - 1)


def _sphere(p: float, levels: Floats, weights: Floats) -> tuple[Floats | float, Floats | float]:
    """How each level moves with its weight, and the normal of the allowed weights."""
    return (0.0, 1.0) if p == 1 else ((p - 1) * levels / weights, (len(weights) * weights) ** (p - 1))


class _Linearisation:
    """The optimality conditions near one iterate, factorised once for every direction."""

    def __init__(self, iterate: Iterate, point: Point) -> None:
        problem, split, learned = iterate.problem, iterate.split, len(iterate.levels)
        x, z, size = iterate.pairs[0], iterate.pairs[1], len(point.dual)
        self.split, self.ratios = split, x / z
        self.misfit = point.residuals + (point.intercept - iterate.intercept)
        self.stiffness: Floats | float = 1 / problem.C
        if split:
            ratios = self.ratios[:split].reshape(3, size)
            self.share = np.reciprocal(_ONES.dot(ratios))
            self.slopes = _SLOPES.dot(ratios) * self.share
            self.stiffness = np.reciprocal(_DIFFERENCE.dot(ratios * self.slopes))
            self.drift = x[:size] - x[size : 2 * size] - iterate.dual
            self.misfit -= _HALF_DIFFERENCE.dot(z[:split].reshape(3, size))
        else:
            self.misfit -= iterate.dual / problem.C
        rows, self.errors = None, np.zeros(learned + 2)
        self.errors[-2] = iterate.dual.sum() - problem.total
        if learned:
            self.softness, self.overshoot = z[split:] / x[split:], point.energies + z[split:] - iterate.levels
            bend, normal = _sphere(problem.p, iterate.levels, point.weights)
            rows = WeightRows(self.softness + bend, normal, normal)
        inverse = damped_inverse(iterate.grams, point.weights, self.stiffness)
        self.system = BorderedSystem(inverse, border_of(point.products[:learned]), rows)

    def direction(self, pull: Floats) -> Direction:
        """The step in which each pair obeys Δmultiplier + (multiplier / slack) Δslack = pull."""
        split, misfit, learning = self.split, self.misfit, len(pull) > self.split
        if split:
            pulls = pull[:split].reshape(3, -1)
            wish = self.drift - _ONES.dot(self.slopes * pulls)
            misfit = misfit + wish * self.stiffness
        if learning:
            self.errors[:-2] = self.overshoot + pull[split:] * self.softness
        dual, small = self.system.solve(misfit, self.errors)
        pairs = np.empty((2, len(pull)))
        slacks = pairs[1]
        if split:
            residuals = (dual - wish) * self.stiffness
            np.add(self.slopes * residuals, _ONES.dot(pulls) * self.share, slacks[:split].reshape(3, -1))
        if learning:
            slacks[split:] = (pull[split:] - small[:-2]) * self.softness
        np.subtract(pull, self.ratios * slacks, pairs[0])
        return Direction(dual, small, pairs)


def _centred_rows(problem: Problem, point: Point) -> tuple[Floats, Floats]:
    """Multipliers and slacks in the middle of the box, or of as much of it as an earlier solution used."""
    size, epsilon = len(problem.y), problem.epsilon
    spread = float(np.sqrt(point.residuals @ point.residuals / size)) + epsilon
    spread += 1e-3 * float(np.abs(problem.y).max())
    push = problem.C / 3
    # With a narrower tube, the slacks would start far smaller than the residuals.
    if point.dual.any() and epsilon > spread / 10:
        push = min(push, float(np.abs(point.dual).max()))
    room = problem.C - 2 * push
    beyond = spread * push / room
    return np.repeat([push, push, room], size), np.repeat([epsilon + beyond, epsilon + beyond, beyond], size)


def least_squares(problem: Problem, grams: Grams, weights: Floats, inverse: Solve) -> Point:
    """The optimum of the squared loss while the weights stay as given. `inverse` is that of K_μ + I/C."""
    system = BorderedSystem(inverse, border_of(np.empty((0, len(problem.y)))))
    point = problem.point_at(grams, system.solve(problem.y, np.zeros(2))[0], weights)
    # A second solve, for what the first left, recovers the digits that a large C costs.
    change = system.solve(point.residuals - point.dual / problem.C, np.array([point.dual.sum(), 0]))[0]
    return problem.point_at(grams, point.dual + change, weights)
