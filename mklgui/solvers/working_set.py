"""Solves for a few rows and kernels at a time, and certifies each answer against all of them."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.solvers.active_set import settle
from mklgui.solvers.grams import TILE, DenseGrams, TrueGrams
from mklgui.solvers.interior_point import interior_point
from mklgui.solvers.low_rank import energy_bound
from mklgui.solvers.problem import Mask, Point, Problem, better
from mklgui.solvers.selection import next_rows

Watcher = Callable[[Point, Floats, Callable[[], Floats]], None]
"""Sees each iterate of a part, its weights among all kernels, and a way to get all the coefficients."""

MAX_ROUNDS = 60
# Fewer mean more rounds. With more, neighbours keep taking each other's place.
_FEWEST_ADDED = 100
_MOST_ADDED = 600
# A row that is let in takes about two pivots, and a fresh interior-point solve costs about as much as these.
_PIVOTS = 200
# Newton's method raises a weight from zero only slowly, so pivots lose if a kernel has this much more energy.
_FAR_AHEAD = 1.0
# Among fewer support vectors, a kernel's energy is quicker to sum than to bound.
_WORTH_BOUNDING = 800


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
            expected = _expected_rows(wrong, free, point.dual != 0)
            few = 2 * min(expected, int(np.count_nonzero(wrong))) <= _PIVOTS
            nearly_right |= few and not len(missed_kernels(point, kernels, _FAR_AHEAD))
            # Kernels stay, and so does a row that keeps coming back, which rules out cycles.
            kernels = np.union1d(kernels, missed)
            kept = free | (entries >= 3)
            if len(missed) and point.gap == 1:
                # Under the new kernels, held coefficients could cost more than the part can ever gain.
                kept |= point.dual != 0
            rows = next_rows(self.grams.X, wrongness, kept, max(expected, _FEWEST_ADDED))
            entries[rows] += ~solved[rows]
            solved[:], solved[rows] = False, True
            point = self.solve_part(point, rows, kernels, nearly_right)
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
            solved = settle(part, grams, solved, aim, _PIVOTS)
        if not part.is_finished(solved, aim):
            solved = interior_point(part, grams, solved, aim, self.watcher(point.dual, rows, kernels))
        if len(rows) == len(point.dual):
            return self.widened(solved, kernels)
        weights = placed(solved.weights, kernels, np.zeros(self.grams.count))
        return self.certified(placed(solved.dual, rows, point.dual), weights, point)

    def widened(self, solved: Point, kernels: Integers) -> Point:
        """The certificate on all kernels, for a point that has one on all rows and these kernels."""
        count = self.grams.count
        if len(kernels) == count:
            return solved
        products = placed(solved.products, kernels, np.zeros((count, len(solved.dual))))
        energies = placed(solved.energies, kernels, np.zeros(count))
        others = np.delete(np.arange(count), kernels)
        energies[others] = self._idle_energies(solved, others)
        weights = placed(solved.weights, kernels, np.zeros(count))
        return self.problem.certify(solved.dual, weights, products, energies, solved.intercept)

    def _idle_energies(self, point: Point, kernels: Integers) -> Floats:
        """Where the solve ends if these kernels stay below the others, an upper bound serves as well."""
        support, level = point.dual.nonzero()[0], float(point.energies.max())
        grams, dual = self.grams.only(kernels), point.dual[support]

        def summed(chosen: Mask) -> Floats:
            return grams.only(chosen.nonzero()[0]).times_on_support(point.dual) @ dual / 2

        energies = np.full(len(kernels), np.inf)
        if len(support) > _WORTH_BOUNDING and self.problem.is_finished(point, self.aim):
            among = replace(grams, X=grams.X[support], stored=None)
            energies[:] = [energy_bound(among.only([index]), dual, level) for index in range(len(kernels))]
        if not (bounded := energies < level).all():
            energies[~bounded] = summed(~bounded)
        if bounded.any() and energies.max() > level:
            energies[bounded] = summed(bounded)
        return energies

    def certified(self, dual: Floats, weights: Floats, before: Point) -> Point:
        """The certificate on all rows and kernels.

        A kernel without weight enters it only through its energy, which needs no row but the support vectors.
        """
        products, energies = np.zeros_like(before.products), before.energies.copy()
        fresh, idle, change = np.ones(len(weights), bool), weights == 0, dual - before.dual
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
        if np.count_nonzero(support) ** 2 <= TILE and (used := fresh & ~idle).any():
            # So few pairs are not worth a call of their own, in which they would be shared.
            products[used], fresh = self._only(used).times(dual), fresh & idle
        if fresh.any():
            products[np.ix_(fresh, support)] = self._only(fresh).times_on_support(dual)
        if (used := fresh & ~idle).any():
            products[np.ix_(used, ~support)] = self._only(used).times_on(~support, dual)
        return self.problem.certify(dual, weights, products, np.where(shifted, energies, products @ dual / 2))

    def only(self, kernels: Integers) -> "WorkingSet":
        """The same solve, as if there were no other kernels."""
        none = np.zeros(self.grams.count)
        return WorkingSet(
            self.problem,
            self.grams.only(kernels),
            self.aim,
            lambda point, weights, dual: self.watch(point, placed(weights, kernels, none), dual),
        )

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


def _expected_rows(wrong: Mask, free: Mask, support: Mask) -> int:
    """Enough to double the free rows or treble those at the bound, but never a set that is slow to solve."""
    wrongs, frees, bound = (int(np.count_nonzero(rows)) for rows in (wrong, free, support & ~free))
    return min(2 * wrongs, frees + 3 * bound, max(_MOST_ADDED, frees))


def missed_kernels(point: Point, kernels: Integers, margin: float = 0.0) -> Integers:
    """Those left out whose energy says that they deserve weight."""
    return np.flatnonzero(point.energies > (1 + margin) * max(point.energies[kernels].max(), 0))


def placed(values: Floats, places: Integers, among: Floats) -> Floats:
    whole = among.copy()
    whole[places] = values
    return whole
