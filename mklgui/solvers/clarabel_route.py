"""The route through a general solver. It finds the weights and support vectors on its own, as a check."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from mklgui.solvers import memory
from mklgui.solvers.conic import ConicAnswer, solve_conic
from mklgui.solvers.grams import TrueGrams
from mklgui.solvers.isolation import run_isolated
from mklgui.solvers.low_rank import accuracy_for, factorise
from mklgui.solvers.problem import Point, Problem, better
from mklgui.solvers.solution import TOLERANCE

# Up to this many entries, neither building Clarabel nor one of its iterations takes long enough to notice.
_BRIEF = 60_000
_NEGLIGIBLE_WEIGHT = 1e-9
# No working set mends what the factors leave out, so finer ones are tried if the first fall just short.
_FINENESS = (4, 400)
_NEARLY = 1e-3


def through_clarabel(
    problem: Problem, grams: TrueGrams, origin: Point, watch: Callable[[Point], None], watched: bool
) -> tuple[Point, bool]:
    """The certified answer, and whether Clarabel ran out of iterations."""
    for fineness in _FINENESS:
        point, out_of_iterations = _attempt(
            problem, grams, origin, watch, watched, accuracy_for(problem) / fineness
        )
        if not TOLERANCE < point.gap < _NEARLY:
            break
    return point, out_of_iterations


def _attempt(
    problem: Problem,
    grams: TrueGrams,
    origin: Point,
    watch: Callable[[Point], None],
    watched: bool,
    accuracy: float,
) -> tuple[Point, bool]:
    size = len(problem.y)
    max_rank = memory.affordable_rank(size * grams.count, size, memory.CLARABEL_ENTRY)
    factors = factorise(grams, accuracy, max_rank)
    if factors is None:
        raise memory.refusal(f"Clarabel on {size:,} rows", "Choose the automatic solver, or use fewer rows.")

    def report(gap: float) -> None:
        # Clarabel shows its gap while it runs, but not its iterate.
        watch(replace(origin, gap=gap))

    work = partial(solve_conic, problem, factors.factors)
    isolated = watched and factors.features.size > _BRIEF
    answer = run_isolated(work, report, grams.check) if isolated else work(report)
    if answer is None:
        return origin, False
    dual = problem.feasible_dual(answer.dual)
    raw = problem.certify(dual, problem.feasible_weights(answer.weights), grams.times(dual))
    polished = _polish(problem, grams, answer)
    # The polished answer is sparse, so it is preferred unless it is much the worse.
    return raw if 10 * raw.gap < polished.gap > TOLERANCE / 2 else polished, answer.out_of_iterations


def _polish(problem: Problem, grams: TrueGrams, answer: ConicAnswer) -> Point:
    """Keep Clarabel's weights and its choice of support vectors, and put those exactly on the tube's edge.

    Its multipliers alone are neither sparse nor accurate enough: C multiplies their errors in the gap.
    """
    negligible = answer.weights < _NEGLIGIBLE_WEIGHT * answer.weights.max()
    weights = problem.feasible_weights(np.where(negligible & (problem.p == 1), 0, answer.weights))
    dual = answer.dual
    if problem.loss == "epsilon":
        beyond = (np.abs(answer.residuals) - problem.epsilon) * np.abs(dual).max() / problem.y.std()
        dual = np.where(-beyond > np.abs(dual), 0, dual)
        dual = np.where(beyond > problem.C - np.abs(dual), np.copysign(problem.C, dual), dual)
    dual = problem.feasible_dual(dual)
    point = problem.certify(dual, weights, grams.times(dual))
    free = np.flatnonzero((dual != 0) & (np.abs(dual) < problem.C))
    if problem.loss == "squared" or not len(free):
        return point
    block = grams.dense(free)
    solve = block.inverse(weights, 1e-12 * (1 + weights @ block.diagonals))
    change = solve(point.residuals[free] - problem.epsilon * np.sign(dual[free]))
    level = solve(np.ones(len(free)))
    dual = dual.copy()
    dual[free] += change - level * (change.sum() / level.sum())
    dual = problem.feasible_dual(dual)
    return better(point, problem.certify(dual, weights, grams.times(dual)))
