"""Solves for a few rows and kernels at a time, and certifies each answer against all of them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.solvers.active_set import settle
from mklgui.solvers.grams import TrueGrams
from mklgui.solvers.interior_point import interior_point
from mklgui.solvers.newton import least_squares
from mklgui.solvers.problem import Point, Problem, better
from mklgui.solvers.selection import next_rows

Watcher = Callable[[Point, Floats, Callable[[], Floats]], None]
"""Sees each iterate of a part, its weights among all kernels, and a way to get all the coefficients."""

MAX_ROUNDS = 60
_FEWEST_ADDED = 60
_MOST_ADDED = 600
_FEW_WRONG = 30
_PIVOTS = 15


@dataclass
class WorkingSet:
    problem: Problem
    grams: TrueGrams
    aim: float
    watch: Watcher
    out_of_rounds: bool = False

    def improve(
        self, point: Point, give_up: Callable[[Point], bool] = lambda point: False, nearly_right: bool = False
    ) -> Point:
        """Solve for the rows that are free or misplaced, with the rest held, until none is misplaced."""
        problem, best = self.problem, point
        entries, solved = np.zeros(len(problem.y), np.int64), np.zeros(len(problem.y), bool)
        kernels = np.flatnonzero(point.weights)
        for _ in range(MAX_ROUNDS):
            if problem.is_finished(point, self.aim) or (not nearly_right and give_up(point)):
                return point
            free, wrongness = problem.is_free(point.dual), problem.wrongness(point)
            wrong = (wrongness > 0) & ~free
            missed = missed_kernels(point, kernels)
            if solved.any() and not len(missed) and not (wrong & ~solved).any():
                return best
            # Kernels stay, and so does a row that keeps coming back, which rules out cycles.
            kernels, wrong_count = np.union1d(kernels, missed), int(np.count_nonzero(wrong))
            added = _rows_to_add(wrong_count, int(np.count_nonzero(free)), int(np.count_nonzero(point.dual)))
            kept = free | (entries >= 3)
            if len(missed) and point.gap == 1:
                # Under the new kernels, held coefficients could cost more than the part can ever gain.
                kept |= point.dual != 0
            rows = next_rows(self.grams.X, wrongness, kept, added)
            entries[rows] += ~solved[rows]
            solved[:], solved[rows] = False, True
            point = self.solve_part(point, rows, kernels, nearly_right or wrong_count <= _FEW_WRONG)
            best, nearly_right = better(best, point), False
        self.out_of_rounds = True
        return best

    def solve_part(
        self, point: Point, rows: Integers, kernels: Integers, nearly_right: bool = False
    ) -> Point:
        """`kernels` must include all that have weight at `point`. If that is `nearly_right`, pivot first."""
        grams, aim = self.grams.only(kernels).dense(rows), self.aim / 2
        part = self.problem.part(point, rows, kernels)
        solved = part.certify(point.dual[rows], point.weights[kernels], point.products[kernels][:, rows])
        if nearly_right:
            if part.loss == "squared":
                # Only the weights can be nearly right, since they decide every coefficient.
                with suppress(np.linalg.LinAlgError):
                    solved = least_squares(part, grams, solved.weights)
            solved = settle(part, grams, solved, aim, _PIVOTS)
        if not part.is_finished(solved, aim):
            solved = interior_point(part, grams, solved, aim, self.watcher(point.dual, rows, kernels))
        dual = placed(solved.dual, rows, point.dual)
        if len(rows) == len(dual) and len(kernels) == self.grams.count:
            products = grams.times(dual)
        elif np.count_nonzero(dual) <= np.count_nonzero(change := dual - point.dual):
            products = self.grams.times(dual)
        else:
            products = point.products + self.grams.times(change)
        return self.problem.certify(
            dual, placed(solved.weights, kernels, np.zeros(self.grams.count)), products
        )

    def watcher(self, held: Floats, rows: Integers, kernels: Integers) -> Callable[[Point], None]:
        """Passes on the iterates of a part, in their places in the whole."""
        none = np.zeros(self.grams.count)
        return lambda point: self.watch(
            point, placed(point.weights, kernels, none), lambda: placed(point.dual, rows, held)
        )


def _rows_to_add(wrong: int, free: int, support: int) -> int:
    """Enough to double the free rows or treble those at the bound, but never a set that is slow to solve."""
    wanted = min(2 * wrong, free + 3 * (support - free), max(_MOST_ADDED, free))
    return max(wanted, _FEWEST_ADDED)


def missed_kernels(point: Point, kernels: Integers, margin: float = 0.0) -> Integers:
    """Those left out whose energy says that they deserve weight."""
    return np.flatnonzero(point.energies > (1 + margin) * max(point.energies[kernels].max(), 0))


def placed(values: Floats, places: Integers, among: Floats) -> Floats:
    whole = among.copy()
    whole[places] = values
    return whole
