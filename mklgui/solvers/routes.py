"""The routes to a solution. Each starts in its own way, and finishes on a working set of true kernels."""

from dataclasses import replace

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.solvers import memory
from mklgui.solvers.active_set import settle
from mklgui.solvers.clarabel_route import through_clarabel
from mklgui.solvers.grams import TrueGrams
from mklgui.solvers.interior_point import rough_solution
from mklgui.solvers.low_rank import accuracy_for, factorise
from mklgui.solvers.problem import Point, Problem
from mklgui.solvers.selection import first_rows, largest
from mklgui.solvers.solution import Hint, Route
from mklgui.solvers.working_set import Watcher, WorkingSet, missed_kernels

# Numbers of rows.
_SMALL = 320  # Quickest solved all at once.
_MODEST = 3000  # Quick enough to solve all at once on a guess.
_PILOT = 100
_CROWD = 200  # Too many to gather one working set at a time.
_SPARE = 30  # Added to those that are likely to be needed.
# At this gap, nearly every row shows which side of the tube's edge it belongs on.
_ROUGH = 1e-3
# Factors this much coarser have two thirds of the rank. The few rows that they misplace are cheap to mend.
_COARSER = 30
# Beyond this share of the rows, a step on factors costs more than a dense one.
_USEFUL_RANK = 0.5
# Finding the factors and mending their errors costs about as much as this much more rank.
_RANK_OVERHEAD = 100
_CHEAP_RANK = 600
_MAX_RANK = 4000
# Half as much again as a fresh solve costs, since pivots that have come so far are usually about to end.
_GUESS_PIVOTS = 400


def _with_spares(rows: int) -> int:
    return 3 * rows // 2 + _SPARE


def _useful_rank(rows: int) -> int:
    return max(int(_USEFUL_RANK * rows) - _RANK_OVERHEAD, 0)


class Routes:
    """One solve in progress. Each public method is a way to finish it."""

    def __init__(self, problem: Problem, grams: TrueGrams, aim: float, watch: Watcher) -> None:
        self.problem, self.grams, self.aim = problem, grams, aim
        self.working = WorkingSet(problem, grams, aim, watch)
        self.rows, self.kernels = np.arange(len(problem.y)), np.arange(grams.count)
        self.origin = problem.origin(grams.count)
        self.route: Route = "interior-point"
        self._pilot_error = 0.0

    def automatic(self, start: Point | None) -> Point:
        """`start`, or a pilot on a few rows, shows how many support vectors and which kernels to expect."""
        size, warm = len(self.rows), start is not None
        if size <= _SMALL:
            return self.dense(start)
        self.route = "working-set"
        point = start or self._pilot()
        self._pilot_error = float(np.abs(point.residuals).mean())
        if self.problem.loss == "epsilon":
            point = self.working.improve(point, self._is_crowded, nearly_right=warm)
            if not self._is_crowded(point):
                return point
        rank = _useful_rank(size)
        dense_pays = size <= _MODEST and self._likely_support(point) > 0.3 * size
        or_dense = dense_pays or self.problem.loss == "squared"
        return self._all_rows(point, rank, or_dense) or self._without_factors(point)

    def hinted(self, hint: Hint) -> Point:
        """The hint takes the pilot's place, and spares the routes that led nowhere for it."""
        size, squared = len(self.rows), self.problem.loss == "squared"
        kernels, start = np.flatnonzero(hint.weights), replace(self.origin, weights=hint.weights)
        if hint.route == "low-rank":
            return self._all_rows(start, _useful_rank(size), False) or self.automatic(None)
        if squared or size <= _SMALL or hint.route != "working-set":
            return self._densely(hint.weights, kernels)
        if hint.support_vectors > _CROWD:
            return self.automatic(None)
        self.route = "working-set"
        likely = largest(hint.errors, _with_spares(hint.support_vectors))
        return self.working.improve(self.working.solve_part(start, likely, kernels))

    def pivoted(self, guess: Point) -> Point | None:
        """The solution of a small problem, if pivots alone lead there from `guess`."""
        if len(self.rows) > _SMALL:
            return None
        point = settle(self.problem, self.grams.dense(self.rows), guess, self.aim / 2, _GUESS_PIVOTS)
        return point if point.gap <= self.aim else None

    def dense(self, start: Point | None = None) -> Point:
        self.route = "interior-point"
        return self.working.solve_part(start or self.origin, self.rows, self.kernels, start is not None)

    def working_set(self) -> Point:
        # With the squared loss every row is a support vector, so the working set is all of them.
        return self.dense() if self.problem.loss == "squared" else self.working.improve(self._pilot())

    def low_rank(self) -> Point:
        return self._all_rows(self.origin, max(len(self.rows), _CHEAP_RANK), False) or self.dense()

    def clarabel(self, watched: bool) -> Point:
        self.route = "clarabel"
        watch = self.working.watcher(self.origin.dual, self.rows, self.kernels)
        point, self.working.out_of_rounds = through_clarabel(
            self.problem, self.grams, self.origin, watch, watched
        )
        return point

    def _pilot(self) -> Point:
        self.route = "working-set"
        rows = first_rows(self.grams.X, self.problem.y, _PILOT)
        return self.working.solve_part(self.origin, rows, self.kernels)

    def _without_factors(self, point: Point) -> Point:
        """A dense solve would be long or impossible, so the working set goes on unless that is hopeless."""
        self.route = "working-set"
        point = self.working.improve(point, self._is_noise)
        if not self._is_noise(point):
            return point
        return self._densely(point.weights, np.flatnonzero(point.weights))

    def _is_finished(self, point: Point) -> bool:
        return self.problem.is_finished(point, self.aim)

    def _is_noise(self, point: Point) -> bool:
        """Whether most rows stay as far outside the tube as after the pilot, despite many support vectors."""
        # A mistake costs little when the dense route is modest, so less evidence will do.
        many = 1.4 * _PILOT if len(self.rows) <= _MODEST else 2 * _CROWD
        return bool(
            not self._is_finished(point)
            and np.count_nonzero(point.dual) > many
            and self._likely_support(point) > 0.4 * len(self.rows)
            and np.abs(point.residuals).mean() > self._pilot_error / 2
        )

    def _likely_support(self, point: Point) -> int:
        if self.problem.loss == "squared":
            return len(self.rows)
        return int(np.count_nonzero((point.dual != 0) | (np.abs(point.residuals) > self.problem.epsilon)))

    def _is_crowded(self, point: Point) -> bool:
        """Whether a working set would be slow to gather all the support vectors."""
        free = int(np.count_nonzero(self.problem.is_free(point.dual)))
        bound, likely = int(np.count_nonzero(point.dual)) - free, self._likely_support(point)
        if self._is_finished(point) or likely < max(_CROWD, 2 * (free + bound)):
            return False
        # Coefficients at their bound are the mark of noise, which no larger working set will fit.
        size = len(self.rows)
        many = bound > max(free, _CROWD) or (likely > 0.4 * size and (bound > free / 8 or free > size / 8))
        return many or self._is_noise(point)

    def _densely(self, weights: Floats, kernels: Integers) -> Point:
        """With the squared loss, the weights decide every coefficient, so a guess of them is a near start."""
        self.route = "interior-point"
        start, squared = replace(self.origin, weights=weights), self.problem.loss == "squared"
        point = self.working.solve_part(start, self.rows, kernels, squared)
        # With every row and kernel in place, a working set would only fit the rounding errors.
        in_place = self.problem.may_be_rounding(point) and not len(missed_kernels(point, kernels))
        return point if in_place else self.working.improve(point)

    def _all_rows(self, start: Point, max_rank: int, or_dense: bool) -> Point | None:
        """Sort every row roughly, on factors if they are small, taking in kernels that prove useful."""
        problem, squared = self.problem, self.problem.loss == "squared"
        max_rank = memory.affordable_rank(min(max_rank, _MAX_RANK), len(self.rows), memory.FACTOR_ENTRY)
        accuracy = accuracy_for(problem) * (1 if squared else _COARSER)
        kernels = np.flatnonzero(start.weights)
        while True:
            factors = factorise(self.grams.only(kernels), accuracy, max_rank)
            if factors is None:
                return self._densely(start.weights, kernels) if or_dense else None
            self.route = "low-rank"
            working, origin = self.working.only(kernels), problem.origin(len(kernels))
            watch = self.working.watcher(origin.dual, self.rows, kernels)
            rough = rough_solution(problem, factors, origin, self.aim / 10 if squared else _ROUGH, watch)
            del factors
            point = working.certified(rough.dual, rough.weights, origin)
            if not squared:
                free = problem.is_free(point.dual)
                doubt = np.where(free, np.inf, -np.abs(np.abs(rough.residuals) - problem.epsilon))
                rows = largest(doubt, _with_spares(int(np.count_nonzero(free))))
                point = working.improve(working.solve_part(point, rows, np.arange(len(kernels)), True))
            point = self.working.widened(point, kernels)
            missed = missed_kernels(point, kernels, 0.0 if squared else 0.05)
            if self._is_finished(point) or not len(missed):
                return point if squared else self.working.improve(point)
            kernels = np.union1d(kernels, missed)
