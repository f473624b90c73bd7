"""A sketch of the attractor, which brings back a free run that has left it."""

from functools import cached_property
from typing import Self

import numpy as np

from mklgui.core.arrays import Floats, Integers, StoredFloats
from mklgui.core.spec import Spec
from mklgui.forecasting.automatic.geometry import as_left, as_right, spread_out

_COUNT = 128
_LAGS = 8
_SLACK = 2.5
_LEAST_REACH = 0.25


class Landmarks(Spec):
    """Machines know nothing away from the attractor, and a run that strays seldom finds its way back."""

    windows: StoredFloats
    compared: int
    """How many of a window's newest inputs are compared."""
    reach: float
    """No training window is further than this from a landmark, as a mean square over those inputs."""

    @classmethod
    def of(cls, windows: Floats, channels: int) -> Self:
        compared = _LAGS * channels
        sketch = cls(windows=windows[spread_out(windows[:, :compared], _COUNT)], compared=compared, reach=0)
        # In a short series most windows are landmarks, and their distance from themselves says nothing.
        rank = int(1 < len(windows) < 4 * _COUNT)
        nearest = np.partition(sketch._distances(windows), rank, axis=1)[:, rank]
        return sketch.replace(reach=max(float(nearest.max()), _LEAST_REACH**2))

    def leash(self, states: Floats) -> Floats:
        """How far each run may stray. One that starts somewhere new is given more room."""
        return np.asarray(_SLACK**2 * np.maximum(self.reach, self._distances(states).min(axis=1)))

    def recall(self, states: Floats, leash: Floats) -> tuple[Integers, Floats]:
        """The runs that have strayed too far, and the nearest landmark to each."""
        distances = self._distances(states)
        strays = np.flatnonzero(~(distances.min(axis=1) <= leash))
        return strays, self.windows[distances[strays].argmin(axis=1), : states.shape[1]]

    @cached_property
    def _right(self) -> list[Floats]:
        return [as_right(self.windows[:, :size]) for size in range(self.compared + 1)]

    def _distances(self, states: Floats) -> Floats:
        size = min(self.compared, states.shape[1])
        return np.asarray(as_left(states[:, :size]) @ self._right[size].T / size)
