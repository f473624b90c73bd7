"""How a stepper stretches small displacements: Benettin's method, with finite differences."""

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.monitor import Monitor
from mklgui.dynamics.stepping.stepper import Stepper

STRETCHES, WARM_UP = 8, 150
FEWEST_E_FOLDS = 5
"""Over a whole run. A displacement that grows less may do so only by shear, as on a cycle."""
ROUNDING = 1e-12
"""A displacement that shrinks to less than this share of itself is lost in rounding."""


class Tangents:
    """Some states, each with an orthonormal frame of `count` displacements that is carried along."""

    def __init__(self, stepper: Stepper, states: Floats, count: int = 1) -> None:
        self._stepper, self.states = stepper, states
        draws = np.random.default_rng(0).standard_normal((len(stepper.scales), count))
        self.frames = np.tile(np.linalg.qr(draws)[0].T, (len(states), 1, 1))

    def advance(self, steps: int) -> tuple[Floats, Floats]:
        """The states' paths, and the logarithm of each displacement's growth; NaN where a run escaped."""
        stepper, size = self._stepper, self.frames.shape[2]
        together = stepper.displaced(
            self.states, stepper.nudge * np.pad(self.frames, ((0, 0), (1, 0), (0, 0)))
        )
        paths, ends = stepper.run(together.reshape(-1, together.shape[2]), steps)
        ends = ends.reshape(together.shape)
        self.states = ends[:, 0]
        apart = (ends[:, 1:, :size] - ends[:, :1, :size]) / (stepper.nudge * stepper.scales)
        lost = ~np.isfinite(apart).all(axis=(1, 2))
        apart[lost] = self.frames[lost]
        # A trace of the old frame revives a displacement that has shrunk to nothing.
        frames, triangle = np.linalg.qr((apart + ROUNDING * self.frames).transpose(0, 2, 1))
        self.frames = frames.transpose(0, 2, 1)
        growth = np.log(np.maximum(np.abs(np.diagonal(triangle, axis1=1, axis2=2)), ROUNDING))
        growth[lost] = np.nan
        return paths[:: together.shape[1]], growth


def kaplan_yorke(exponents: Floats) -> float | None:
    """The dimension at which volumes neither grow nor shrink. None if these exponents do not reach it."""
    sums = np.cumsum([0.0, *exponents])
    shrinking = np.flatnonzero(sums < 0)
    if not shrinking.size:
        return None
    whole = int(shrinking[0]) - 1
    return float(whole - sums[whole] / exponents[whole])


def growth_along(stepper: Stepper, orbit: Floats, count: int, monitor: Monitor) -> Floats:
    """The logarithmic growth of `count` displacements at each state of an orbit, one step apart.

    The orbit is cut into stretches that run side by side. A first pass lines the frames up, and each stretch
    then takes over the frame of the one before. The first stretch has none, so its start is left out.
    """
    length = len(orbit) // STRETCHES
    stretches = orbit[-length * STRETCHES :].reshape(STRETCHES, length, -1)
    tangents, growth = Tangents(stepper, stretches[:, 0], count), np.empty((STRETCHES, length, count))
    for first in (max(0, length - WARM_UP), 0):
        for step in range(first, length):
            monitor.check()
            tangents.states = stretches[:, step]
            growth[:, step] = tangents.advance(1)[1]
        tangents.frames = np.roll(tangents.frames, 1, axis=0)
    return growth.reshape(-1, count)[min(length, WARM_UP) // 3 :]


def growth_in_free_runs(stepper: Stepper, runs: int, steps: int, block: int, monitor: Monitor) -> Floats:
    """The largest exponent of each run, after its first fifth. NaN where it escaped."""
    tangents, growth = Tangents(stepper, stepper.visited(runs)), []
    for _ in range(steps // block):
        monitor.check()
        growth.append(tangents.advance(block)[1][:, 0])
    return np.asarray(np.mean(growth[len(growth) // 5 :], axis=0) / block)
