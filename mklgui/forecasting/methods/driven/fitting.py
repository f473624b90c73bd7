"""Least squares on the errors of free runs (simulation-error fitting), by Levenberg-Marquardt steps.

One-step errors hide slow faults, and noise in the regressors biases them. Runs of one step give that fit too.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.core.memory import cached_property
from mklgui.core.monitor import Monitor
from mklgui.forecasting.methods.driven.recursion import Course, Recursion
from mklgui.forecasting.record import Record
from mklgui.forecasting.start import Start
from mklgui.kernels.inspection import spread_rows

_PARTS = 8
_ONE_STEP_VALUES, _RUN_VALUES = 30_000, 8000
_OVERLAP = 2
"""How many runs pass through each row, where there is room for that."""
_RIDGES = 10.0 ** np.arange(0, 5.6, 0.5)
"""In mean squared errors. Errors along a run are much alike, so they may need far more than the first."""
_FIRST_STEPS = 16
_SMALL_GAIN = 0.995
_WILD = 1e6
"""A run that is this sensitive to the weights is chaotic, and can teach them nothing."""


@dataclass(frozen=True)
class Fit:
    recursion: Recursion
    start: Start
    rows: Integers
    """The row of each value of the runs, flattened like `targets`, which is NaN where there is none."""
    targets: Floats
    weights: Floats
    course: Course
    ridge: float = 0.0

    @classmethod
    def of(cls, recursion: Recursion, record: Record, steps: int, weights: Floats) -> Self:
        origins, channels = recursion.lags.rows(record), record.channels
        room = record.ends(origins) - origins
        steps = min(steps, int(room.max()))
        values = min(_RUN_VALUES, _OVERLAP * len(origins) * channels) if steps > 1 else _ONE_STEP_VALUES
        origins = origins[room >= min(steps, np.median(room))]
        origins = spread_rows(origins, max(values // (steps * channels), 2))
        start = record.start(origins, recursion.lags.window, steps)
        rows = np.repeat(origins[:, None] + np.arange(steps), channels)
        targets = np.where(
            record.lengths[rows % len(record)] > 0, record.after(origins, steps).ravel(), np.nan
        )
        return cls(recursion, start, rows, targets, weights, recursion.run(start, weights[None]))

    @cached_property
    def errors(self) -> Floats:
        return np.asarray(np.nan_to_num(self.targets - self.course.paths.ravel()))

    @cached_property
    def jacobian(self) -> Floats:
        jacobian = self.recursion.jacobian(self.course, self.weights)
        jacobian[np.isnan(self.targets) | ~(np.abs(jacobian).max(axis=1) < _WILD)] = 0
        return jacobian

    @cached_property
    def _normal(self) -> tuple[Floats, Floats]:
        return self.jacobian.T @ self.jacobian, self.jacobian.T @ self.errors

    @cached_property
    def _penalty(self) -> Floats:
        return np.asarray(np.kron(self.recursion.features.penalty, np.eye(self.weights.shape[1])), float)

    @property
    def _cost(self) -> float:
        flat = self.weights.ravel()
        return float(self.errors @ self.errors + self.ridge * flat @ self._penalty @ flat)

    def parts(self) -> list[slice]:
        """Stretches that share out the rows."""
        edges = np.quantile(self.rows, np.linspace(0, 1, _PARTS + 1)).astype(int) + (
            np.arange(_PARTS + 1) > 0
        )
        return list(map(slice, edges.tolist(), edges[1:].tolist()))

    def without(self, blocks: Iterable[slice]) -> Floats:
        """The weights with each block left out, by one Gauss-Newton step from the whole fit."""
        moves = [self._move(*self._normal_without(self._inside(block)), self.ridge) for block in blocks]
        return np.asarray(self.weights + np.reshape(moves, (-1, *self.weights.shape)))

    def cross_validated(self) -> Self:
        """With the ridge under which the linearised runs through each part are best predicted by the rest."""
        variance = self.errors @ self.errors / np.count_nonzero(np.isfinite(self.targets))
        ridges, losses = variance * _RIDGES, np.zeros(len(_RIDGES))
        for inside in map(self._inside, self.parts()):
            normal = self._normal_without(inside)
            moves = np.column_stack([self._move(*normal, ridge) for ridge in ridges])
            losses += np.sum((self.errors[inside, None] - self.jacobian[inside] @ moves) ** 2, axis=0)
        chosen = replace(self, ridge=float(ridges[np.argmin(losses)]))
        vars(chosen).update(jacobian=self.jacobian, _normal=self._normal)
        return chosen

    def improved(self, iterations: int, monitor: Monitor) -> "Fit":
        fit, damping = self, 1e-3
        for _ in range(iterations):
            for _ in range(7):
                monitor.check()
                weights = fit.weights + fit._move(*fit._normal, fit.ridge, damping).reshape(fit.weights.shape)
                moved = replace(fit, weights=weights, course=fit.recursion.run(fit.start, weights[None]))
                if moved._cost < fit._cost:
                    break
                damping = max(10 * damping, 0.3)
            else:
                break
            fit, settled, damping = (
                moved,
                moved._cost > _SMALL_GAIN * fit._cost and damping < 0.1,
                damping / 8,
            )
            if settled:
                break
        return fit

    def _inside(self, block: slice) -> Integers:
        return np.flatnonzero((block.start <= self.rows) & (self.rows < block.stop))

    def _normal_without(self, inside: Integers) -> tuple[Floats, Floats]:
        own = self.jacobian[inside]
        return self._normal[0] - own.T @ own, self._normal[1] - own.T @ self.errors[inside]

    def _move(self, normal: Floats, gradient: Floats, ridge: float, damping: float = 0.0) -> Floats:
        # The least ridge on the diagonal keeps regressors that repeat each other solvable.
        sizes = (1e-13 + 1e-6 * damping * (self.start.steps > 1)) * (self._normal[0].diagonal() + 1)
        system = normal + (1 + damping) * ridge * self._penalty + np.diag(sizes)
        return np.asarray(np.linalg.solve(system, gradient - ridge * self._penalty @ self.weights.ravel()))


def fit_runs(recursion: Recursion, record: Record, steps: int, monitor: Monitor) -> Fit:
    """From the one-step fit, through short runs, to runs of `steps`. Each gives the next its start."""
    unheld = recursion.replace(limits=np.array([[-np.inf], [np.inf]]).repeat(record.channels, axis=1))
    fit = Fit.of(unheld, record, 1, np.zeros((recursion.features.count, record.channels)))
    # A value at a limit only shows that the next would have been beyond it.
    held = (fit.targets.reshape(-1, 1, record.channels) == recursion.limits).any(axis=1).ravel()
    fit = replace(fit, targets=np.where(held, np.nan, fit.targets))
    fit = replace(fit, ridge=1e-9).improved(1, monitor).cross_validated().improved(2, monitor)
    for length, rounds in (_FIRST_STEPS, (4,)), (steps, (5, 8)):
        if 1 < length <= steps:
            fit = Fit.of(recursion, record, length, fit.weights)
            for iterations in rounds:
                fit = fit.cross_validated().improved(iterations, monitor)
    return fit
