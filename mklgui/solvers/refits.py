"""What can be kept from one fit to the next while a setting is being dragged."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.kernels import FittedKernel, PointPairs
from mklgui.solvers.grams import TrueGrams
from mklgui.solvers.problem import Point, Problem

MAX_BYTES = 2**25
_MAX_TARGETS = 8
_NEAR = 0.2
"""Where kernel values move by more, as when σ changes by over 30%, a fresh solve is quicker than pivots."""

_Solved = dict[bytes, tuple[float, Point]]
"""For each set of targets, the last C and its solution."""

active_refits: ContextVar["Refits | None"] = ContextVar("active_refits", default=None)


@dataclass
class _Kept:
    X: Floats
    pairs: PointPairs
    kernels: tuple[FittedKernel, ...] = ()
    matrices: dict[FittedKernel, Floats] = field(default_factory=dict)
    solutions: _Solved = field(default_factory=dict)
    guesses: _Solved = field(default_factory=dict)
    """The solutions from before the kernels were nudged."""


class Refits:
    """Fits made inside `with refits.active():` reuse distances, Gram matrices and the last solution.

    Their results carry the same certificate, but may differ within it from those of a fresh fit. Only the
    newest inputs and kernels are kept, and their matrices only up to `MAX_BYTES`.
    """

    def __init__(self) -> None:
        self._kept: _Kept | None = None

    @contextmanager
    def active(self) -> Iterator[None]:
        token = active_refits.set(self)
        try:
            yield
        finally:
            active_refits.reset(token)

    def with_matrices(self, grams: TrueGrams) -> TrueGrams:
        kept = self._for(grams.X)
        known, kept.matrices = kept.matrices, {}
        solved: _Solved = {}
        if kept.kernels != tuple(grams.kernels):
            solved = kept.solutions
            kept.kernels, kept.solutions, kept.guesses = tuple(grams.kernels), {}, {}
        # Distances and inner products take two more matrices.
        if 8 * len(grams.X) ** 2 * (len(grams.kernels) + 2) > MAX_BYTES:
            return grams
        matrices = [known[kernel] if kernel in known else _matrix(kernel, kept) for kernel in grams.kernels]
        kept.matrices = dict(zip(grams.kernels, matrices, strict=True))
        if solved and len(known) == len(matrices) and all(map(_is_near, known.values(), matrices)):
            kept.guesses = solved
        return replace(grams, stored=matrices)

    def start(self, problem: Problem, grams: TrueGrams) -> Point | None:
        """The last solution for these inputs, kernels and targets, made feasible for this problem."""
        return _carried_over(self._for(grams.X).solutions, problem, grams)

    def guess(self, problem: Problem, grams: TrueGrams) -> Point | None:
        """The same, from kernels that were slightly different. It shows which rows matter, and is no start.

        Large coefficients cancel only under the kernels they were solved for: under others they mislead.
        """
        return _carried_over(self._for(grams.X).guesses, problem, grams)

    def remember(self, problem: Problem, grams: TrueGrams, point: Point) -> None:
        solutions = self._for(grams.X).solutions
        solutions[problem.y.tobytes()] = problem.C, point
        if len(solutions) > _MAX_TARGETS:
            del solutions[next(iter(solutions))]

    def _for(self, X: Floats) -> _Kept:
        kept = self._kept
        if kept is None or not np.array_equal(kept.X, X):
            X = X.copy()
            kept = self._kept = _Kept(X, PointPairs(X, X))
        return kept


def _carried_over(solved: _Solved, problem: Problem, grams: TrueGrams) -> Point | None:
    C, last = solved.get(problem.y.tobytes(), (0.0, None))
    if last is None or len(last.weights) != grams.count or problem.loss == "squared":
        return None
    largest = float(np.abs(last.dual).max())
    if not largest or (problem.p > 1 and not last.weights.all()):
        return None
    # Coefficients at the bound follow it, and the rest keep in proportion.
    dual = last.dual / largest * problem.C if largest >= min(C, problem.C) else last.dual
    return problem.point_at(grams, problem.feasible_dual(dual), problem.feasible_weights(last.weights))


def _is_near(before: Floats, now: Floats) -> bool:
    return before is now or bool(np.abs(now - before).max() < _NEAR)


def _matrix(kernel: FittedKernel, kept: _Kept) -> Floats:
    if kernel.kernel.view is not None:
        return kernel(kept.X)
    matrix = np.empty((len(kept.X), len(kept.X)))
    kernel.write(kept.pairs, matrix)
    return matrix
