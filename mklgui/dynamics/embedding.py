"""Delay coordinates: which past values predict which later one."""

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.core.spec import Spec, setting


def delay_vectors(values: Floats, rows: Integers, lags: Integers) -> Floats:
    """For each of `rows`, the values that lie `lags` before it: lag by lag, then channel by channel."""
    channels = values.shape[1] if values.ndim == 2 else 1
    lagged: Floats = values[rows[:, None] - lags]
    return lagged.reshape(len(rows), len(lags) * channels)


class Embedding(Spec):
    """[x(t), x(t − delay), …, x(t − (dimension − 1) delay)] predicts x(t + horizon)."""

    dimension: int = setting(
        6,
        "Dimension",
        "How many past values make one input. Raise it for noisy or complex series; too many blur the fit.",
        ge=1,
        le=1000,
        usual=(1, 12),
    )
    delay: int = setting(
        1,
        "Delay",
        "Steps between those past values. Raise it when neighbouring values are nearly equal.",
        ge=1,
        le=100_000,
        usual=(1, 10),
    )
    horizon: int = setting(
        1,
        "Horizon",
        "How many steps past the newest input the model predicts. Keep it at 1 for the best free runs.",
        ge=1,
        le=100_000,
        usual=(1, 20),
    )

    @property
    def span(self) -> int:
        """Rows from the oldest input to the target, which is also the first row that can be predicted."""
        return (self.dimension - 1) * self.delay + self.horizon

    @property
    def lags(self) -> Integers:
        """How far before the target each input lies, newest first."""
        return self.horizon + self.delay * np.arange(self.dimension, dtype=np.int64)
