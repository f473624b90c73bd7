"""The interior-point method: step until the gap is small, and land exactly on the bounds.

Iterates never reach a bound, so every point would count as a support vector. Near the end, therefore,
the coefficients and weights that are clearly bound for a limit are put there, and the rest are solved
on their own. That also saves the last and costliest steps.
"""

from collections.abc import Callable, Iterator

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.solvers.grams import Grams
from mklgui.solvers.newton import Iterate
from mklgui.solvers.problem import Point, Problem, better

MAX_STEPS = 100
_LANDING_STEPS = 12
_PATIENCE = 6
_FIRST_LANDING = 1e-3
_LASTING = 0.9


def interior_point(
    problem: Problem, grams: Grams, start: Point, aim: float, watch: Callable[[Point], None]
) -> Point:
    """The first sparse solution with a gap of at most `aim`, or else the best one found."""
    iterate = Iterate.start(problem, grams, start)
    best_landed = best_inside = start
    landing_gap = max(aim, _FIRST_LANDING)
    for point in _steps(iterate, MAX_STEPS):
        watch(point)
        best_inside = better(best_inside, point)
        if point.gap <= landing_gap:
            best_landed = better(best_landed, _land(iterate, point, aim))
            if best_landed.gap <= aim:
                return best_landed
            landing_gap = point.gap / 10
    best_inside = iterate.point_at(problem.feasible_dual(best_inside.dual), best_inside.weights)
    return best_inside if best_inside.gap * 3 < best_landed.gap else best_landed


def _steps(iterate: Iterate, limit: int) -> Iterator[Point]:
    """The certificate after each step, until rounding stops the progress."""
    point = iterate.point_at(iterate.dual, iterate.weights)
    lowest, idle = np.inf, 0
    for _ in range(limit):
        try:
            iterate.step(point)
        except np.linalg.LinAlgError:
            return
        point = iterate.point_at(iterate.dual, iterate.weights)
        excess = point.gap * point.objective
        if not np.isfinite(excess):
            return
        yield point
        spent = iterate.multipliers @ iterate.slacks < 1e-2 * excess or point.gap < 1e-13
        lowest, idle = (excess, 0) if excess < lowest / 2 else (lowest, idle + spent)
        if idle >= _PATIENCE:
            return


def _land(iterate: Iterate, point: Point, aim: float) -> Point:
    """Put at their limits the coefficients and weights that are bound for them, and solve for the rest."""
    problem = iterate.problem
    rows, dual = _unsettled_rows(iterate)
    kernels = _unsettled_kernels(iterate)
    weights = np.zeros(len(point.weights))
    weights[kernels] = problem.feasible_weights(point.weights[kernels])
    settled = iterate.point_at(dual, weights)
    if len(rows) == len(dual) and len(kernels) == len(weights):
        return settled
    if settled.gap <= aim or not len(rows):
        return settled
    part = iterate.part(settled, rows, kernels)
    for inner in _steps(part, _LANDING_STEPS):
        if inner.gap <= aim / 2:
            inner = _land(part, inner, aim / 2)
            if inner.gap <= aim / 2:
                break
    else:
        return settled
    dual, weights = dual.copy(), weights.copy()
    dual[rows], weights[kernels] = inner.dual, inner.weights
    return iterate.point_at(dual, weights)


def _unsettled_rows(iterate: Iterate) -> tuple[Integers, Floats]:
    """The rows that may still move, and feasible coefficients with all the others at their limits."""
    problem, dual = iterate.problem, iterate.dual
    if not iterate.split:
        return np.arange(len(dual)), problem.feasible_dual(dual)
    no_push, no_pull, no_room = iterate.lasting[: iterate.split].reshape(3, -1) > _LASTING
    dual = np.where(no_room & (no_push | no_pull), np.copysign(problem.C, dual), dual)
    dual[no_push & no_pull] = 0
    dual = problem.feasible_dual(dual)
    return np.flatnonzero((dual != 0) & (np.abs(dual) < problem.C)), dual


def _unsettled_kernels(iterate: Iterate) -> Integers:
    weights = iterate.weights
    if iterate.problem.p > 1 or len(weights) == 1:
        return np.arange(len(weights))
    return np.flatnonzero((iterate.lasting[iterate.split :] <= _LASTING) | (weights == weights.max()))
