"""Delay coordinates: which past values predict which later one."""

import numpy as np
from numpy.typing import ArrayLike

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

    def inputs(self, values: Floats, rows: ArrayLike) -> Floats:
        """The inputs that predict `values[rows]`: newest lag first and, within a lag, channel by channel.

        Rows up to `horizon` past the end are allowed, since their inputs are known.
        """
        targets = np.asarray(rows, dtype=np.int64)
        if targets.size and targets.min() < self.span:
            raise IndexError(f"Row {targets.min()} has fewer than {self.span} rows before it.")
        return delay_vectors(values, targets, self.lags)

    def usable_rows(self, values: Floats, start: int = 0, stop: int | None = None) -> Integers:
        """The target rows from `start` to before `stop` whose inputs and target are all present."""
        present = np.asarray(np.isfinite(values[:stop]).all(axis=tuple(range(1, values.ndim))))
        first, end = max(start, self.span), len(present)
        usable = present[first:].copy()
        if usable.size and not present.all():
            for lag in self.lags:
                usable &= present[first - lag : end - lag]
        return first + np.flatnonzero(usable)
