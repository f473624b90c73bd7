"""A fitted field as a forecaster. A Kalman filter finds the state, and the field carries it on."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from mklgui.core.arrays import Floats, StoredFloats
from mklgui.core.monitor import Monitor
from mklgui.core.spec import Spec
from mklgui.forecasting.automatic.design import nearest
from mklgui.forecasting.automatic.hidden.field import Field, factors, features
from mklgui.forecasting.predictor import counted

_HISTORY = 100
_NUDGE = 1e-7
_GUESS_VARIANCE = 0.1**2
_LOYALTY = 20.0
"""How much lower a fresh guess's cost must be before the filter gives up its own track."""
_CURVATURE = 0.4
_SLIP = 1e-5
"""The variance that the field's own error adds in a row, as a share of the noise's."""
_REACH = 1.0
"""How many training ranges a run may go beyond the training states."""


class _Tracks(NamedTuple):
    states: Floats
    """Shaped (runs, tracks, dimension)."""
    covariances: Floats


class HiddenFlow(Spec):
    coefficients: StoredFloats
    """Shaped (folds, dimension, features), with a member's folds. The first coordinates are the channels."""
    substeps: int
    noise: StoredFloats
    """Each channel's variance about the fitted path."""
    stretches: StoredFloats
    """Short stretches of the training values, shaped (stretches, rows, channels)."""
    states: StoredFloats
    """The state in the first row of each, shaped (stretches, dimension)."""

    @property
    def lags(self) -> int:
        return int(self.stretches.shape[1])

    @property
    def window(self) -> int:
        return self.lags * (_HISTORY // self.lags)

    @property
    def hidden(self) -> int:
        return int(self.states.shape[1]) - len(self.noise)

    def shares(self) -> Floats:
        """The linear and the quadratic kernel's parts in the velocity, over the training states."""
        inputs, quadratic = features(self.states.T), factors(self.states.shape[1])[0] > 0
        parts = (self.coefficients[0][:, own] @ inputs[own] for own in (~quadratic, quadratic))
        sizes = np.array([np.linalg.norm(part.std(axis=1)) for part in parts])
        return np.asarray(sizes / sizes.sum())

    def run(self, histories: Floats, steps: int, monitor: Monitor | None = None) -> Floats:
        states = self._locate(histories[:, -self.window :])
        middle, half_range = self.states.mean(axis=0), (0.5 + _REACH) * np.ptp(self.states, axis=0)
        path = np.empty((len(states), steps, len(self.noise)))
        for step in counted(steps, monitor):
            states = self._advance(states)
            strays = (np.abs(states - middle) > half_range).any(axis=1)
            if strays.any():
                states[strays] = self.states[nearest(states[strays], self.states)]
            path[:, step] = states[:, : len(self.noise)]
        return path

    @cached_property
    def _field(self) -> Field:
        return Field(self.coefficients, self.substeps)

    def _advance(self, states: Floats) -> Floats:
        """For states shaped (runs, ..., dimension), with the runs in equal groups for the folds."""
        grouped = states.reshape(len(self.coefficients), -1, states.shape[-1]).swapaxes(1, 2)
        return self._field.advance(grouped).swapaxes(1, 2).reshape(states.shape)

    def _locate(self, histories: Floats) -> Floats:
        """Each history's last state. A filter can lose its way, so every stretch brings a rival track."""
        runs, rows, _ = histories.shape
        first, *later = np.split(histories[:, rows % self.lags :], rows // self.lags, axis=1)
        kept, _ = self._filter(self._guess(first), first)
        for stretch in later:
            rivals = zip(self._predict(kept), self._guess(stretch), strict=True)
            both, costs = self._filter(_Tracks(*map(np.hstack, rivals)), stretch)
            winners = (costs[:, 1] < costs[:, 0] - _LOYALTY).astype(int)
            kept = _Tracks(*(part[np.arange(runs), winners, None] for part in both))
        return kept.states[:, 0]

    def _guess(self, stretch: Floats) -> _Tracks:
        """The state that began the most similar training stretch."""
        library = self.stretches.reshape(len(self.stretches), -1)
        states = self.states[nearest(stretch.reshape(len(stretch), -1), library), None]
        return _Tracks(states, np.tile(_GUESS_VARIANCE * np.eye(states.shape[2]), (len(states), 1, 1, 1)))

    def _filter(self, tracks: _Tracks, stretch: Floats) -> tuple[_Tracks, Floats]:
        """From the stretch's first row to its last. Each track's cost is −2 log of its likelihood."""
        costs = np.zeros(tracks.states.shape[:2])
        for row in range(stretch.shape[1]):
            states, covariances = self._predict(tracks) if row else tracks
            for channel, noise in enumerate(self.noise):
                surprise = stretch[:, row, channel, None] - states[..., channel]
                variance = np.abs(covariances[..., channel, channel]) + noise
                gain = covariances[..., channel] / variance[..., None]
                states = states + gain * surprise[..., None]
                covariances = covariances - gain[..., None] * covariances[..., None, channel, :]
                costs += surprise**2 / variance + np.log(variance)
            tracks = _Tracks(states, covariances)
        return tracks, costs

    def _predict(self, tracks: _Tracks) -> _Tracks:
        size = tracks.states.shape[-1]
        moved = self._advance(tracks.states[..., None, :] + _NUDGE * np.eye(size + 1, size, -1))
        slopes = (moved[..., 1:, :] - moved[..., :1, :]) / _NUDGE
        spread = np.trace(tracks.covariances, axis1=-2, axis2=-1)[..., None, None]
        # A filter that ignored the field's curvature would grow sure of a rough guess, and keep its error.
        unforeseen = (_CURVATURE * spread) ** 2 + _SLIP * self.noise.mean()
        covariances = slopes.swapaxes(-1, -2) @ tracks.covariances @ slopes + unforeseen * np.eye(size)
        covariances /= np.maximum(np.abs(covariances).max(axis=(-2, -1), keepdims=True), 1.0)
        return _Tracks(moved[..., 0, :], (covariances + covariances.swapaxes(-1, -2)) / 2)
