"""Cross-validated errors of many candidates on a tiny table, from one stack of problems."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.monitor import Monitor
from mklgui.kernels import Kernel, Normalization, fit_kernel, gram_matrices
from mklgui.models.settings import MachineSettings
from mklgui.solvers.batch import solve_batch

MOST_ROWS = 64
USABLE_GAP = 1e-3
"""A search passes over settings that cannot be solved this well, since their score would be an accident."""

_Key = tuple[Kernel, Normalization]


class ScaledFold(NamedTuple):
    """Training rows, then held-out rows."""

    X: Floats
    y: Floats
    training: int
    unit: float = 1.0
    """One scaled unit, in the target's own."""


def can_batch(settings: MachineSettings, rows: int) -> bool:
    kernels = len(settings.active_kernels)
    sparse = kernels == 1 or (kernels > 1 and settings.weighting == "sparse")
    return rows <= MOST_ROWS and settings.loss == "epsilon" and sparse


class BatchedScorer:
    def __init__(self, folds: Sequence[ScaledFold]) -> None:
        # Folds differ in size by a row or so, and only those of one size can share a stack.
        sizes = dict.fromkeys((fold.training, len(fold.y)) for fold in folds)
        self._groups = [[fold for fold in folds if (fold.training, len(fold.y)) == size] for size in sizes]
        self._held_out = sum(len(fold.y) - fold.training for fold in folds)
        self._grams: dict[_Key, tuple[Floats, ...]] = {}

    def __call__(self, candidates: Sequence[MachineSettings], monitor: Monitor) -> Floats:
        """Each candidate's mean squared error. All must have the same number of kernels."""
        wanted = [[(kernel, c.normalization) for kernel in c.active_kernels] for c in candidates]
        # Keeping the last batch's matrices spares kernels that the search does not change.
        needed = dict.fromkeys(key for keys in wanted for key in keys)
        known = self._grams | self._new_grams([key for key in needed if key not in self._grams])
        self._grams = {key: known[key] for key in needed}
        chosen = [[known[key] for key in keys] for keys in wanted]
        squares = np.zeros(len(candidates))
        for index, folds in enumerate(self._groups):
            monitor.check()
            grams = np.array([[stacks[index] for stacks in kernels] for kernels in chosen])
            squares += _squared_errors(candidates, folds, grams.swapaxes(1, 2))
        return squares / self._held_out

    def _new_grams(self, keys: list[_Key]) -> dict[_Key, tuple[Floats, ...]]:
        """For each kernel, a stack of matrices for each group of folds."""

        def grams(fold: ScaledFold) -> Floats:
            training = fold.X[: fold.training]
            return gram_matrices(
                [fit_kernel(kernel, training, way) for kernel, way in keys], fold.X, training
            )

        stacks = [np.stack([grams(fold) for fold in folds], axis=1) for folds in self._groups]
        return dict(zip(keys, zip(*stacks, strict=True), strict=True))


def _squared_errors(candidates: Sequence[MachineSettings], folds: list[ScaledFold], grams: Floats) -> Floats:
    """`grams` is shaped (candidates, folds, kernels, all rows, training rows)."""
    n = folds[0].training
    grams = grams.reshape(-1, *grams.shape[2:])
    y = np.tile([fold.y for fold in folds], (len(candidates), 1))
    C, epsilon = np.repeat([(c.C, c.epsilon) for c in candidates], len(folds), axis=0).T
    solved = solve_batch(grams[:, :, :n], y[:, :n], C, epsilon)
    predicted = np.einsum("pm,pmhn,pn->ph", solved.weights, grams[:, :, n:], solved.coefficients)
    squares = ((y[:, n:] - predicted - solved.intercepts[:, None]) ** 2).sum(axis=1)
    squares[solved.gaps > USABLE_GAP] = np.inf
    totals: Floats = squares.reshape(len(candidates), -1) @ [fold.unit**2 for fold in folds]
    return totals
