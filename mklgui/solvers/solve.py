"""The one entrance to the solvers: kernels and targets in, a certified solution out."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.kernels import FittedKernel
from mklgui.solvers.grams import TrueGrams
from mklgui.solvers.problem import Point, Problem
from mklgui.solvers.refits import active_refits
from mklgui.solvers.routes import Routes
from mklgui.solvers.solution import TOLERANCE, Hint, Route, Solution, Status

Solver = Literal["auto", Route]
Preview = Callable[[int, float, Floats, Callable[[], Solution]], None]
"""Called with each iteration's number, gap and weights, and a function that gives the solution so far."""

# The objective multiplies up to four such numbers.
_LARGEST = 1e60


def solve(
    problem: Problem,
    kernels: Sequence[FittedKernel],
    X: Floats,
    *,
    equal_weights: bool = False,
    solver: Solver = "auto",
    tolerance: float = TOLERANCE,
    monitor: Monitor | None = None,
    preview: Preview | None = None,
    hint: Hint | None = None,
) -> Solution:
    watched, monitor = monitor is not None, monitor or Monitor()
    if max(float(np.abs(problem.y).max()), problem.C, 1 / problem.C) > _LARGEST:
        raise Refusal("C or the targets are too extreme to compute with. Scale them to be nearer 1.", "C")
    # Centred targets keep the digits of a series that varies little about a large level.
    centre = float(problem.y.min() / 2 + problem.y.max() / 2)
    problem = replace(problem, y=problem.y - centre)
    grams = TrueGrams(kernels, X, monitor.check, averaged=equal_weights)
    if refits := active_refits.get():
        grams = refits.with_matrices(grams)
    if hint and equal_weights:
        hint = replace(hint, weights=np.ones(1))
    gaps: list[float] = []
    history: list[Floats] = []

    def record(gap: float, weights: Floats) -> None:
        gaps.append(gap)
        history.append(np.full(len(kernels), 1 / len(kernels)) if equal_weights else weights)

    def solution(point: Point, dual: Floats, status: Status, steps: int) -> Solution:
        return Solution(
            dual,
            history[steps - 1],
            point.intercept + centre,
            point.objective,
            point.gap,
            status,
            routes.route,
            np.array(gaps[:steps]),
            np.array(history[:steps]),
        )

    def watch(point: Point, weights: Floats, dual: Callable[[], Floats]) -> None:
        record(point.gap, weights)
        steps = len(gaps)
        if preview is not None:
            preview(steps, point.gap, history[-1], lambda: solution(point, dual(), Status.UNFINISHED, steps))
        monitor.check()

    # Aiming lower leaves room for the rounding of whoever checks the gap.
    routes = Routes(problem, grams, tolerance / 10, watch)
    with np.errstate(all="ignore"):
        start = refits.start(problem, grams) if refits else None
        guess = refits.guess(problem, grams) if refits and not start and solver == "auto" else None
        point = (guess and routes.pivoted(guess)) or _follow(routes, solver, watched, start, hint)
        point = replace(point, gap=min(point.gap + problem.hidden_gap(point), 1.0))
    if refits:
        refits.remember(problem, grams, point)
    record(point.gap, point.weights)
    if point.gap <= tolerance:
        status = Status.CONVERGED
    else:
        status = Status.ITERATION_LIMIT if routes.working.out_of_rounds else Status.STALLED
    return solution(point, point.dual, status, len(gaps))


def _follow(routes: Routes, solver: Solver, watched: bool, start: Point | None, hint: Hint | None) -> Point:
    if routes.origin.gap == 0:
        return routes.origin
    match solver:
        case "auto":
            return routes.hinted(hint) if hint else routes.automatic(start)
        case "interior-point":
            return routes.dense()
        case "working-set":
            return routes.working_set()
        case "low-rank":
            return routes.low_rank()
        case "clarabel":
            return routes.clarabel(watched)
