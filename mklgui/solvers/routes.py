"""The routes to a solution. Each starts in its own way, and all finish on a working set of true kernels."""

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.solvers import memory
from mklgui.solvers.general import through_clarabel
from mklgui.solvers.grams import Grams, TrueGrams
from mklgui.solvers.interior_point import interior_point
from mklgui.solvers.low_rank import accuracy_for, factorise
from mklgui.solvers.problem import Point, Problem, better
from mklgui.solvers.solution import Route, Watcher

MAX_ROUNDS = 60
_SMALL = 200
_FIRST_SET = 80
_FEWEST_ADDED = 40


class Search:
    """One solve in progress."""

    def __init__(self, problem: Problem, grams: TrueGrams, aim: float, watch: Watcher) -> None:
        self.problem, self.grams, self.aim, self.watch = problem, grams, aim, watch
        self.size = len(problem.y)
        self.route: Route = "interior-point"
        self.rounds = 0
        self.out_of_iterations = False
        count = grams.count
        self.origin = problem.certify(
            np.zeros(self.size), np.full(count, 1 / count), np.zeros((count, self.size))
        )

    def automatic(self) -> Point:
        if self.size <= _SMALL:
            return self.dense()
        if self.problem.loss == "epsilon":
            point = self.working_set(give_up=True)
            if point is not None:
                return point
        return self.low_rank(self.size // 2) or self.dense()

    def dense(self) -> Point:
        self.route = "interior-point"
        return self._solve_rows(self.origin, np.arange(self.size))

    def working_set(self, give_up: bool = False) -> Point | None:
        self.route = "working-set"
        rows = np.linspace(0, self.size - 1, min(self.size, _FIRST_SET)).astype(np.int64)
        rows = np.union1d(rows, [self.problem.y.argmin(), self.problem.y.argmax()])
        return self.finish(self._solve_rows(self.origin, rows), give_up)

    def low_rank(self, max_rank: int) -> Point | None:
        self.route = "low-rank"
        problem = self.problem
        factors = factorise(self.grams, accuracy_for(problem), min(max_rank, 3000))
        if factors is None:
            return None
        rough = interior_point(
            problem, factors, self.origin, self.aim, lambda point: self.watch(point, np.copy)
        )
        point = problem.certify(rough.dual, rough.weights, self.grams.times(rough.dual))
        return point if problem.loss == "squared" else self.finish(point)

    def clarabel(self, watched: bool) -> Point:
        self.route = "clarabel"
        point, self.out_of_iterations = through_clarabel(
            self.problem, self.grams, self.origin, lambda point: self.watch(point, np.copy), watched
        )
        return point

    def finish(self, point: Point, give_up: bool = False) -> Point | None:
        """Solve for the rows that are free or misplaced, with the rest held, until none is misplaced."""
        problem, best = self.problem, point
        visits = np.zeros(self.size, np.int64)
        rows = visits[:0]
        while point.gap > self.aim and self.rounds < MAX_ROUNDS:
            sizes = np.abs(point.dual)
            bound = sizes == problem.C
            free = (sizes > 0) & ~bound
            # How far each residual is on the wrong side of the tube's edge, for its coefficient.
            wrongness = np.where(
                bound,
                problem.epsilon - np.sign(point.dual) * point.residuals,
                np.abs(point.residuals) - problem.epsilon,
            )
            kept = free | (visits >= 3)
            wrong = (wrongness > 0) & ~kept
            if give_up and (
                (bound.sum() > free.sum() and wrong.sum() + bound.sum() > _SMALL)
                or free.sum() > self.size / 3
            ):
                return None
            if not wrong.any() and np.isin(np.flatnonzero(free), rows).all() and point is not best:
                break
            wrongness[kept] = np.inf
            count = min(
                kept.sum()
                + max(_FEWEST_ADDED, int((sizes > 0).sum() if wrong.sum() > free.sum() else free.sum())),
                self.size,
            )
            previous, rows = rows, np.sort(np.argpartition(-wrongness, count - 1)[:count])
            visits[np.setdiff1d(rows, previous, assume_unique=True)] += 1
            point = self._solve_rows(point, rows)
            best = better(best, point)
        return best

    def _solve_rows(self, point: Point, rows: Integers) -> Point:
        self.rounds += 1
        memory.require(
            memory.dense_bytes(len(rows), self.grams.count),
            f"Solving for {len(rows):,} rows at once",
            "Use fewer training pairs or kernels, a wider ε or smoother kernels.",
        )
        grams: Grams = self.grams.dense(rows)

        def placed(dual: Floats) -> Floats:
            whole = point.dual.copy()
            whole[rows] = dual
            return whole

        part = self.problem.part(point, rows)
        start = part.certify(point.dual[rows], point.weights, point.products[:, rows])
        solved = interior_point(part, grams, start, self.aim / 2, lambda inner: self.watch(inner, placed))
        dual = placed(solved.dual)
        if len(rows) == self.size:
            products = grams.times(dual)
        elif np.count_nonzero(dual) <= np.count_nonzero(change := dual - point.dual):
            products = self.grams.times(dual)
        else:
            products = point.products + self.grams.times(change)
        return self.problem.certify(dual, solved.weights, products)
