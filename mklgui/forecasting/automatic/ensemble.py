"""Several machines in one free run, with a Kalman filter on the window that they share."""

from typing import Literal

import numpy as np

from mklgui.core.arrays import Floats, StoredFloats
from mklgui.core.monitor import Monitor
from mklgui.core.spec import Spec
from mklgui.forecasting.automatic.landmarks import Landmarks
from mklgui.forecasting.automatic.members import Member
from mklgui.forecasting.automatic.window import Window
from mklgui.forecasting.predictor import counted

Combination = Literal["mean", "median", "fused"]

WARM_UP = 64
"""How many noisy rows the filter reads, beyond the window, before a run starts."""

_GRADIENT_ERROR = 1e-2
"""How far members' gradients differ on the attractor itself."""
_LARGEST_VARIANCE = 1e-4


class Ensemble(Spec):
    members: tuple[Member, ...]
    combination: Combination
    """A mean is fed back to every member at each step. For a median, each member runs alone.

    Fused members are weighted by their local errors, and their disagreement corrects the window.

    On the attractor they agree, so disagreement measures how far the run has left it. That steadies machines
    which are very precise on the attractor but, run alone, fly off it.
    """
    bounds: StoredFloats
    """The lowest and highest values of a run, shaped (2, channels)."""
    landmarks: Landmarks
    noise: StoredFloats | None = None
    """Each channel's measurement variance, where the history is filtered before the run."""

    @property
    def lags(self) -> int:
        return max(member.lags for member in self.members)

    @property
    def window(self) -> int:
        return self.lags + WARM_UP * (self.noise is not None)

    def run(self, histories: Floats, steps: int, monitor: Monitor | None = None) -> Floats:
        if (known := histories.shape[1]) < self.lags:
            fitting = tuple(member for member in self.members if member.lags <= known)
            return self.replace(members=fitting).run(histories, steps, monitor)
        if self.combination == "median":
            alone = (self.replace(members=(member,), combination="mean") for member in self.members)
            return np.asarray(np.median([each.run(histories, steps, monitor) for each in alone], axis=0))
        histories = histories[:, -self.window :]
        runs, _, channels = histories.shape
        window = Window(histories[:, : self.lags], self.noise)
        for row in range(self.lags, histories.shape[1]):
            assert self.noise is not None
            self._advance(window, tracking=True)
            window.observe(histories[:, row], self.noise)
            window.restart_if_adrift(histories[:, row + 1 - self.lags : row + 1], self.noise)
        path = np.empty((runs, steps, channels))
        leash = self.landmarks.leash(window.state)
        for step in counted(steps, monitor):
            self._advance(window, tracking=self.combination == "fused")
            strays, homes = self.landmarks.recall(window.state, leash)
            if len(strays):
                window.state[strays], window.covariance[strays] = homes, 0.0
            path[:, step] = window.state[:, :channels]
        return path

    def shares(self, inputs: Floats) -> Floats:
        """Each member's mean weight over some windows."""
        return np.asarray(self._weights(self._guesses(inputs, False)[1]).mean(axis=(0, 2)))

    def _guesses(self, inputs: Floats, with_gradients: bool) -> tuple[Floats, Floats, Floats]:
        shape = (len(inputs), len(self.members), self.bounds.shape[1])
        values, variances, gradients = np.empty(shape), np.empty(shape), np.zeros((*shape, inputs.shape[1]))
        for index, member in enumerate(self.members):
            size = member.lags * shape[2]
            guess = member.guess(inputs[:, :size], with_gradients)
            values[:, index], variances[:, index], gradients[:, index, :, :size] = guess
        return values, variances, gradients

    def _weights(self, variances: Floats) -> Floats:
        weights = 1 / variances if self.combination == "fused" else np.ones_like(variances)
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))

    def _advance(self, window: Window, tracking: bool) -> None:
        values, variances, gradients = self._guesses(window.state, tracking)
        if not tracking:
            window.push(values.mean(axis=1).clip(self.bounds[0], self.bounds[1]))
            return
        fused = self.combination == "fused"
        if fused:
            # Members' gradients differ a little along the attractor too. Without this, the filter would take
            # that for news of an error which no member can see.
            variances += _GRADIENT_ERROR**2 * window.covariance[:, :1, :1]
        weights = self._weights(variances)
        value = values[:, 0] + (weights * (values - values[:, :1])).sum(axis=1)
        gradient = (weights[..., None] * gradients).sum(axis=1)
        variance = (weights * variances).sum(axis=1)
        if fused:
            runs, size = window.state.shape
            shift = window.correct(
                (gradients - gradient[:, None]).reshape(runs, -1, size),
                (value[:, None] - values).reshape(runs, -1),
                variances.reshape(runs, -1),
            )
            value += (gradient @ shift[..., None])[..., 0]
            variance /= len(self.members)
        window.push(value.clip(self.bounds[0], self.bounds[1]))
        window.spread(gradient, variance, _LARGEST_VARIANCE if fused else 1.0)
