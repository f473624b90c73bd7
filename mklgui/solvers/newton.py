"""The iterate of the primal-dual interior-point method, and its predictor-corrector step.

Every inequality is a pair of positive numbers whose product the method drives to zero:

    multipliers    α              α*             C − α − α*    μ
    slacks         ε + ξ − r      ε + ξ + r      ξ             level − q

Here r is a residual, ξ how far it may leave the tube, and q a kernel's energy. The squared loss has
only the last pair, and a single kernel only the first three. Eliminating the pairs leaves one
factorisation of K_μ + diagonal, bordered by a row for each kernel and one for the intercept.
"""

from dataclasses import dataclass

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.solvers.bordered import BorderedSystem, WeightRows
from mklgui.solvers.grams import Grams
from mklgui.solvers.problem import Point, Problem, power_mean

# Takes the three multiplier/slack ratios of a point to how its slacks move with its residual.
_SLOPES = np.array([[0.0, -2.0, -1.0], [2.0, 0.0, 1.0], [1.0, -1.0, 0.0]])
_ONES = np.ones(3)
_DIFFERENCE = np.array([-1.0, 1.0, 0.0])
# Correctors save a fifth of the steps, which on fewer rows than this is less than they cost.
_WORTH_CORRECTING = 200
_CORRECTORS = 2
_FAR_ENOUGH = 0.95
_HOPED_GAIN = 0.3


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
    lasting: Floats
    """The share of each slack that the last predictor kept. Near 1, its multiplier is bound for zero."""

    @classmethod
    def start(cls, problem: Problem, grams: Grams, point: Point) -> "Iterate":
        """Far from every bound, but linearised at `point`."""
        count = len(point.weights)
        if problem.loss == "squared":
            multipliers, slacks = np.zeros(0), np.zeros(0)
            point = least_squares(problem, grams, np.full(count, 1 / count))
            slack = max(float(point.energies.max()), 1e-9 * point.objective)
        else:
            multipliers, slacks = _centred_rows(problem, point)
            slack = float(multipliers[0] * slacks[0] * count + point.energies.max())
        levels = np.zeros(0)
        if count > 1:
            multipliers = np.append(multipliers, np.full(count, 1 / count))
            slacks = np.append(slacks, np.full(count, slack))
            levels = np.full(count, slack + point.energies.max())
        return cls(
            problem, grams, point.dual, point.intercept, multipliers, slacks, levels, np.zeros(len(slacks))
        )

    @property
    def split(self) -> int:
        """Where the points' pairs end and the kernels' begin."""
        return len(self.slacks) - len(self.levels)

    @property
    def weights(self) -> Floats:
        return self.multipliers[self.split :].copy() if len(self.levels) else np.ones(1)

    def step(self, point: Point) -> None:
        """Mehrotra's step from this iterate, whose certificate is `point`."""
        if len(self.levels):
            self._keep_up(point)
        system = _Linearisation(self, point)
        x, z = self.multipliers, self.slacks
        direction = system.direction(-x)
        self.lasting = 1 + direction.slacks / z
        reach = min(self._reach(direction), 1.0)
        total, curve = float(x.dot(z)), direction.multipliers * direction.slacks
        left = max(1 - reach + reach**2 * float(curve.sum()) / total, 0)
        target = left**3 * total / len(x)
        direction, reach = self._centred(system, (target - curve) / z - x, target)
        self._advance(direction, min(max(0.99, 1 - left) * reach, 1.0), point.energies)

    def _centred(self, system: "_Linearisation", pull: Floats, target: float) -> tuple[Direction, float]:
        """The direction and its reach, after Gondzio's correctors for the pairs that cut it short."""
        direction = system.direction(pull)
        reach = self._reach(direction)
        for _ in range(_CORRECTORS if self.split >= 3 * _WORTH_CORRECTING else 0):
            if reach > _FAR_ENOUGH:
                break
            hope = min(reach + _HOPED_GAIN, 1.0)
            pairs = (self.multipliers + hope * direction.multipliers) * (
                self.slacks + hope * direction.slacks
            )
            middle = max(target, float(pairs.mean()))
            pull = pull + np.maximum(pairs.clip(middle / 10, 10 * middle) - pairs, -10 * middle) / self.slacks
            corrected = system.direction(pull)
            if (further := self._reach(corrected)) <= reach:
                break
            direction, reach = corrected, further
        return direction, reach

    def _keep_up(self, point: Point) -> None:
        """Quadratic energies can outrun their level, which then lets the weights swing wildly."""
        behind = float(point.weights @ (point.energies / 2 - self.levels))
        if behind > 0 and self.problem.p == 1:
            self.levels = self.levels + behind
            self.slacks[self.split :] += behind

    def _reach(self, direction: Direction) -> float:
        """The step length at which something positive reaches zero."""
        fall = min((direction.multipliers / self.multipliers).min(), (direction.slacks / self.slacks).min())
        if not np.isfinite(fall):
            raise np.linalg.LinAlgError
        return -1 / min(float(fall), -1e-3) * (1 - 1e-6)

    def _advance(self, direction: Direction, length: float, energies: Floats) -> None:
        self.dual = self.dual + length * direction.dual
        self.intercept += length * direction.intercept
        self.multipliers += length * direction.multipliers
        self.slacks += length * direction.slacks
        if not len(self.levels):
            return
        p, weights = self.problem.p, self.multipliers[self.split :]
        levels = self.levels + length * direction.levels
        if p > 1:
            # A linearised energy can fall below zero, where ℓp weights have no meaning.
            kept = min(max(energies.max() / self.levels.max(), 1e-9), 1.0) / 20
            levels = np.maximum(levels, kept * self.levels)
        self.levels = levels
        # ℓp ties levels ∝ weights^(p − 1). Restore that from whichever side the power is below one.
        if p > 2:
            weights[:] = (self.levels / self.levels.max()) ** (1 / (p - 1))
        weights[:] = self.problem.feasible_weights(weights)
        if 1 < p <= 2:
            self.levels = power_mean(self.levels, p / (p - 1)) * (len(weights) * weights) ** (p - 1)


class _Linearisation:
    """The optimality conditions near one iterate, factorised once for both directions."""

    def __init__(self, iterate: Iterate, point: Point) -> None:
        problem, split = iterate.problem, iterate.split
        self.split, self.ratios = split, iterate.multipliers / iterate.slacks
        self.shortfall = problem.total - float(iterate.dual.sum())
        self.misfit = point.residuals + (point.intercept - iterate.intercept)
        if split:
            x, z, size = iterate.multipliers, iterate.slacks, len(point.dual)
            ratios = self.ratios[:split].reshape(3, size)
            self.share = 1 / (_ONES.dot(ratios))
            self.slopes = _SLOPES.dot(ratios) * self.share
            self.stiffness = 1 / (_DIFFERENCE.dot(ratios * self.slopes))
            self.drift = x[:size] - x[size : 2 * size] - iterate.dual
            self.misfit -= (z[size : 2 * size] - z[:size]) / 2
        else:
            self.stiffness = np.full(len(point.dual), 1 / problem.C)
            self.misfit -= iterate.dual / problem.C
        self.rows, self.overshoot = None, iterate.levels
        if len(iterate.levels):
            weights, slacks = point.weights, iterate.slacks[split:]
            self.bend = (problem.p - 1) * iterate.levels / weights
            self.overshoot = point.energies + slacks - iterate.levels
            normal = (len(weights) * weights) ** (problem.p - 1)
            self.rows = WeightRows(point.products, slacks / weights + self.bend, normal, normal)
        self.system = BorderedSystem(iterate.grams, point.weights, self.stiffness, self.rows)

    def direction(self, pull: Floats) -> Direction:
        """The step in which each pair obeys Δmultiplier + (multiplier / slack) Δslack = pull."""
        split, misfit, overshoot = self.split, self.misfit, self.overshoot
        if split:
            pulls = pull[:split].reshape(3, -1)
            wish = self.drift - _ONES.dot(self.slopes * pulls)
            misfit = misfit + wish * self.stiffness
        if self.rows is not None:
            overshoot = overshoot + pull[split:] / self.ratios[split:]
        dual, intercept, weights, level = self.system.solve(misfit, self.shortfall, overshoot)
        slacks, levels = np.empty(len(pull)), weights
        if split:
            residuals = (dual - wish) * self.stiffness
            np.add(self.slopes * residuals, _ONES.dot(pulls) * self.share, out=slacks[:split].reshape(3, -1))
        if self.rows is not None:
            slacks[split:] = (pull[split:] - weights) / self.ratios[split:]
            levels = self.bend * weights + self.rows.rise * level
        return Direction(dual, intercept, levels, pull - self.ratios * slacks, slacks)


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


def least_squares(problem: Problem, grams: Grams, weights: Floats) -> Point:
    """The optimum of the squared loss while the weights stay as given."""
    system = BorderedSystem(grams, weights, np.full(len(problem.y), 1 / problem.C), None)
    point = problem.point_at(grams, system.solve(problem.y, 0, weights)[0], weights)
    # A second solve, for what the first left, recovers the digits that a large C costs.
    change = system.solve(point.residuals - point.dual / problem.C, -point.dual.sum(), weights)[0]
    return problem.point_at(grams, point.dual + change, weights)
