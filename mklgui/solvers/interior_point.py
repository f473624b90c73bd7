"""The interior-point method: step until it is clear which points are support vectors, then land on them.

Iterates never reach a bound, so every point would count as a support vector. Near the end, therefore,
the coefficients and weights that are bound for a limit are put there, and the active-set method solves
for the rest. That also saves the last few steps.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.solvers.active_set import settle
from mklgui.solvers.grams import DenseGrams, Grams
from mklgui.solvers.newton import Iterate
from mklgui.solvers.problem import Point, Problem, better

Watch = Callable[[Point], None]

MAX_STEPS = 100
_PATIENCE = 12
_FIRST_LANDING = 1e-3
# About the cost of five steps. Later landings get more, since the steps may be about to fail.
_LANDING_PIVOTS, _LATER_PIVOTS = 60, 240
# A multiplier is taken to vanish when its slack keeps this share; for a rough solution, the surer share.
_LASTING = 0.5
_SURE = 0.8


def interior_point(problem: Problem, grams: DenseGrams, start: Point, aim: float, watch: Watch) -> Point:
    """The first sparse solution with a gap of at most `aim`, or else the best one found."""
    point = _land(Iterate.start(problem, grams, start), grams, start, aim, watch)
    if point.gap > _FIRST_LANDING and start.dual.any():
        # Coefficients far smaller or larger than the answer's lead the method astray, where none would not.
        blank = problem.point_at(grams, np.zeros_like(start.dual), start.weights)
        point = _land(Iterate.start(problem, grams, blank), grams, point, aim, watch)
    return point


def _land(iterate: Iterate, grams: DenseGrams, known: Point, aim: float, watch: Watch) -> Point:
    problem, landed, inside = iterate.problem, known, known
    next_landing, pivots = _FIRST_LANDING, _LANDING_PIVOTS
    for point, remaining in _steps(iterate):
        watch(point)
        inside = better(inside, point)
        if remaining <= next_landing:
            guess = problem.point_at(grams, *_at_limits(iterate, _LASTING))
            settled = settle(problem, grams, guess, aim, pivots)
            # A second landing that gains nothing shows that only rounding is left.
            repeated = (
                landed is not known and settled.gap > landed.gap / 2 and problem.may_be_rounding(settled)
            )
            landed = better(landed, settled)
            if repeated or problem.is_finished(landed, aim):
                return landed
            next_landing, pivots = remaining / 10, _LATER_PIVOTS
    inside = problem.point_at(grams, problem.feasible_dual(inside.dual), inside.weights)
    return inside if inside.gap * 3 < landed.gap else landed


class Rough(NamedTuple):
    dual: Floats
    weights: Floats
    residuals: Floats
    """From before coefficients were put at their limits, which upsets the fit until the others follow."""


def rough_solution(problem: Problem, grams: Grams, start: Point, aim: float, watch: Watch) -> Rough:
    """A solution in which only the rows near the tube's edge are in doubt."""
    iterate = Iterate.start(problem, grams, start)
    point = best = start
    for point, remaining in _steps(iterate):
        watch(point)
        best = better(best, point)
        if (point.gap if problem.loss == "squared" else remaining) <= aim:
            break
    dual, weights = _at_limits(iterate, _SURE)
    # Nothing follows to mend a least-squares solution, so its weights go to zero only if that does no harm.
    if problem.loss == "squared" and problem.point_at(grams, dual, weights).gap > max(10 * aim, best.gap):
        return Rough(problem.feasible_dual(best.dual), best.weights, best.residuals)
    return Rough(dual, weights, point.residuals)


def _steps(iterate: Iterate) -> Iterator[tuple[Point, float]]:
    """Each iterate's certificate, and the gap that it would have if the problem were linear."""
    point = iterate.problem.point_at(iterate.grams, iterate.dual, iterate.weights)
    if not iterate.pairs.size:
        yield point, 0.0
        return
    barriers = [np.inf] * _PATIENCE
    for _ in range(MAX_STEPS):
        try:
            iterate.step(point)
        except np.linalg.LinAlgError:
            return
        point = iterate.problem.point_at(iterate.grams, iterate.dual, iterate.weights, iterate.intercept)
        barrier = iterate.barrier
        lower_bound = point.objective * (1 - point.gap)
        remaining = barrier / lower_bound if lower_bound > 0 else 1.0
        yield point, remaining
        if remaining < 1e-14 or not 1e-30 * point.objective < barrier < 0.9 * max(barriers[-_PATIENCE:]):
            return
        barriers.append(barrier)


def _at_limits(iterate: Iterate, lasting: float) -> tuple[Floats, Floats]:
    """Feasible coefficients and weights, with those that are bound for a limit put there."""
    problem, dual, weights = iterate.problem, iterate.dual, iterate.weights
    vanishing = iterate.lasting > lasting
    if iterate.split:
        no_push, no_pull, no_room = vanishing[: iterate.split].reshape(3, -1)
        dual = np.where(no_room & (no_push | no_pull), np.copysign(problem.C, dual), dual)
        dual[no_push & no_pull] = 0
    if problem.p == 1 and len(weights) > 1:
        weights[vanishing[iterate.split :] & (weights < weights.max())] = 0
    return problem.feasible_dual(dual), problem.feasible_weights(weights)
