"""Solves for a few rows and kernels at a time, and certifies each answer against all of them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.solvers.active_set import settle
from mklgui.solvers.grams import DenseGrams, TrueGrams
from mklgui.solvers.interior_point import interior_point
from mklgui.solvers.newton import least_squares
from mklgui.solvers.problem import Mask, Point, Problem, better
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
        products = self._products_on(rows, kernels, point, grams)
        part = self.problem.part(point, rows, kernels, products)
        solved = part.certify(point.dual[rows], point.weights[kernels], products)
        if nearly_right:
            if part.loss == "squared":
                # Only the weights can be nearly right, since they decide every coefficient.
                with suppress(np.linalg.LinAlgError):
                    solved = least_squares(part, grams, solved.weights)
            solved = settle(part, grams, solved, aim, _PIVOTS)
        if not part.is_finished(solved, aim):
            solved = interior_point(part, grams, solved, aim, self.watcher(point.dual, rows, kernels))
        dual = placed(solved.dual, rows, point.dual)
        weights = placed(solved.weights, kernels, np.zeros(self.grams.count))
        whole = len(rows) == len(dual)
        return self.certified(dual, weights, point, (kernels, solved.products) if whole else None)

    def certified(
        self, dual: Floats, weights: Floats, before: Point, known: tuple[Integers, Floats] | None = None
    ) -> Point:
        """The certificate on all rows and kernels. `known` has some kernels, with their products.

        A kernel without weight enters it only through its energy, which needs no row but the support vectors.
        """
        products, energies = np.zeros_like(before.products), before.energies.copy()
        fresh, idle, change = np.ones(len(weights), bool), weights == 0, dual - before.dual
        if known:
            products[known[0]], fresh[known[0]] = known[1], False
        changed, support, shifted = np.flatnonzero(change), dual != 0, np.zeros_like(idle)
        if 2 * len(changed) < np.count_nonzero(support):
            updated, shifted = fresh & ~idle & (before.weights > 0), fresh & idle
            fresh &= ~(updated | shifted)
            if updated.any():
                products[updated] = before.products[updated] + self._only(updated).times(change)
            if shifted.any():
                energies[shifted] += (
                    self._only(shifted).times_on(changed, dual - change / 2) @ change[changed]
                )
        if fresh.any():
            products[np.ix_(fresh, support)] = self._only(fresh).times_on_support(dual)
        if (used := fresh & ~idle).any():
            products[np.ix_(used, ~support)] = self._only(used).times_on(~support, dual)
        return self.problem.certify(dual, weights, products, np.where(shifted, energies, products @ dual / 2))

    def _only(self, kernels: Mask) -> TrueGrams:
        return self.grams.only(kernels.nonzero()[0])

    def _products_on(self, rows: Integers, kernels: Integers, point: Point, grams: DenseGrams) -> Floats:
        if np.count_nonzero(point.dual[rows]) == np.count_nonzero(point.dual):
            return grams.times(point.dual[rows])
        products, idle = point.products[kernels][:, rows], point.weights[kernels] == 0
        if idle.any():
            products[idle] = self.grams.only(kernels[idle]).times_on(rows, point.dual)
        return products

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
