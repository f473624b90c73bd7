"""A sketch of the states seen in training, which tells when a free run has left them."""

from typing import Self

import numpy as np
from numpy.typing import NDArray

from mklgui.core.arrays import Floats, StoredFloats
from mklgui.core.memory import cached_property
from mklgui.core.spec import Spec
from mklgui.kernels.distances import as_left, as_right, farthest_points

_COUNT = 128
_LAGS = 8
_LEAST_REACH = 0.25
_STRANGE = 2.0
"""A state this many times as far from the landmarks as any in training is outside what was learned."""
_LOST = 2.5
"""One this far out will seldom find its way back."""


class Landmarks(Spec):
    windows: StoredFloats
    """Delay vectors, in standard deviations."""
    compared: int
    """How many of a window's newest values are compared."""
    reach: float
    """No training window is further than this from a landmark, as a mean square over those values."""

    @classmethod
    def of(cls, windows: Floats, channels: int) -> Self:
        compared = _LAGS * channels
        sketch = cls(
            windows=windows[farthest_points(windows[:, :compared], _COUNT)], compared=compared, reach=0
        )
        # In a short series most windows are landmarks, and their distance from themselves says nothing.
        rank = int(1 < len(windows) < 4 * _COUNT)
        nearest = np.partition(sketch.distances(windows), rank, axis=1)[:, rank]
        return sketch.replace(reach=max(float(nearest.max()), _LEAST_REACH**2))

    def distances(self, states: Floats) -> Floats:
        """From each state to each landmark."""
        size = min(self.compared, states.shape[1], self.windows.shape[1])
        return np.asarray(as_left(states[:, :size]) @ self._right[size].T / size)

    def are_strange(self, distances: Floats) -> NDArray[np.bool_]:
        """From each state's least distance."""
        return ~(distances <= _STRANGE**2 * self.reach)

    def recall_distances(self, states: Floats) -> Floats:
        """How far each run may stray before it is put back. One that starts somewhere new has more room."""
        return np.asarray(_LOST**2 * np.maximum(self.reach, self.distances(states).min(axis=1)))

    @cached_property
    def _right(self) -> list[Floats]:
        most = min(self.compared, self.windows.shape[1])
        return [as_right(self.windows[:, :size]) for size in range(most + 1)]
