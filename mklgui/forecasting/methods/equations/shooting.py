"""Improves a field and the states of its segments together, by Levenberg-Marquardt steps."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from mklgui.core import cholesky
from mklgui.core.arrays import Floats
from mklgui.core.monitor import Monitor
from mklgui.forecasting.folds import Folds
from mklgui.forecasting.methods.equations.field import NUDGE, Field
from mklgui.forecasting.methods.equations.shots import Shots

_ATTEMPTS = 6


def improve(shots: Shots, steps: int, least_gain: float, monitor: Monitor) -> Shots:
    """Until the steps run out, or two in a row take less than this share off the cost."""
    damping, slow = min(0.3, 100 * shots.error**2), 0
    for _ in range(steps):
        monitor.check()
        shots, damping, gain = _Problem(shots, _slopes(shots)).descend(damping)
        slow = slow + 1 if gain < least_gain else 0
        if slow == 2 or not gain:
            break
    return shots


def without_blocks(shots: Shots, folds: Folds, monitor: Monitor) -> Floats:
    """For each block of rows, the coefficients that fit the rest. One step finds them, as they are near."""
    slopes, coefficients = _slopes(shots), []
    for start, stop in zip(folds.starts, folds.stops, strict=True):
        monitor.check()
        kept = np.where((shots.rows[-1] < start) | (shots.rows[0] >= stop), 1.0, 0.0)
        coefficients.append(_Problem(shots, slopes, kept).descend(shots.error**2)[0].coefficients)
    return np.array(coefficients)


def precision(shots: Shots) -> Floats:
    """The inverse of the flattened coefficients' covariance, by Laplace's approximation."""
    count = shots.coefficients.size
    return _Problem(shots, _slopes(shots)).eliminated(0.0)[2][:count, :count] / shots.error**2


def _slopes(shots: Shots) -> Floats:
    """How each segment's misfits answer to its start, the next one's start and the coefficients.

    Shaped (segments, unknowns, misfits).
    """
    size, count = len(shots.starts), len(shots.misfits)
    nudges = NUDGE * np.eye(size + shots.coefficients.size)
    coefficients = shots.coefficients + nudges[:, size:].reshape(len(nudges), size, -1)
    field = Field(coefficients, shots.substeps)
    paths = field.follow(shots.starts + nudges[:, :size, None], len(shots.paths))
    own, shared = np.split(shots.compared(paths - shots.paths) / NUDGE, [size])
    following = -shots.ties * np.eye(size, count, count - size)[..., None]
    return np.ascontiguousarray(np.concatenate([own, following, shared]).transpose(2, 0, 1))


class _Problem:
    """The normal equations. A start meets only its neighbours, so the starts are eliminated as a band."""

    def __init__(self, shots: Shots, slopes: Floats, kept: Floats | float = 1.0) -> None:
        self._shots, self._slopes, self._kept = shots, slopes, kept
        self._weights = (kept / (1 + shots.squares / shots.outlying))[:, None, None]
        size, segments = shots.starts.shape
        products = self._weights * (slopes @ slopes.transpose(0, 2, 1))
        self._band = np.zeros((2 * size, size * (segments + 1)))
        for row, column in zip(*np.tril_indices(2 * size), strict=True):
            self._band[row - column, column::size][:segments] += products[:, row, column]
        across, shared = self._gathered(products[..., 2 * size :])
        # Shrinking the hidden coordinates would shrink the jumps for nothing. So their changes are held at
        # right angles to every coordinate and to a constant, each by a Lagrange multiplier.
        coordinates = np.pad(np.vstack([np.ones(segments), shots.starts]), ((0, 0), (0, 1)))
        held = np.kron(coordinates.T, np.eye(size)[:, shots.targets.shape[1] :])
        self._across, self._shared = np.hstack([across, held]), np.pad(shared, (0, held.shape[1]))

    def descend(self, damping: float) -> tuple[Shots, float, float]:
        """Better shots if any are found, the damping to go on with, and the gain."""
        for _ in range(_ATTEMPTS):
            step = self._stepper(damping)
            # The valleys are narrow and curved. A second step with the same slopes returns to the floor.
            first = step(self._shots)
            best = min(first, step(first), key=self._cost)
            if (gain := self._cost(self._shots) - self._cost(best)) > 0:
                return best, damping / 4, gain
            damping *= 6
        return self._shots, damping, 0.0

    def _cost(self, shots: Shots) -> float:
        return float(np.mean(self._kept * np.log(shots.squares + self._shots.outlying)))

    def _gathered(self, sums: Floats) -> tuple[Floats, Floats]:
        """Adds up the segments' rows for each unknown: first the starts, then the coefficients."""
        size = len(self._shots.starts)
        by_start = np.zeros((len(sums) + 1, size, sums.shape[2]))
        by_start[:-1] += sums[:, :size]
        by_start[1:] += sums[:, size : 2 * size]
        return by_start.reshape(-1, sums.shape[2]), sums[:, 2 * size :].sum(axis=0)

    def eliminated(self, damping: float) -> tuple[Floats, Floats, Floats]:
        """The band's factor L, then L⁻¹ times what ties starts to coefficients, and the Schur complement."""
        (size, segments), count = self._shots.starts.shape, self._shots.coefficients.size
        factor = self._band.T.copy()
        factor[:, 0] += damping + 1e-13 * (1 + factor[:, 0].reshape(-1, size).sum(axis=1).repeat(size))
        cholesky.factorise_band(factor)
        coupling = cholesky.solve_band(factor, self._across)
        reduced = self._shared - coupling.T @ coupling
        reduced[:count, :count] += (damping * segments + 1e-14 * np.trace(self._shared)) * np.eye(count)
        return factor, coupling, reduced

    def _stepper(self, damping: float) -> Callable[[Shots], Shots]:
        size, count = len(self._shots.starts), self._shots.coefficients.size
        factor, coupling, reduced = self.eliminated(damping)

        def step(shots: Shots) -> Shots:
            own, shared = self._gathered(self._weights * (self._slopes @ shots.misfits.T[..., None]))
            own = cholesky.solve_band(factor, own)
            wanted = -(coupling.T @ own)
            wanted[:count] += shared
            change = np.linalg.solve(reduced, wanted)
            moves = cholesky.solve_band(factor, own - coupling @ change, transposed=True)
            return replace(
                shots,
                coefficients=shots.coefficients + change[:count].reshape(size, -1),
                starts=shots.starts + moves.reshape(-1, size)[:-1].T,
            )

        return step
