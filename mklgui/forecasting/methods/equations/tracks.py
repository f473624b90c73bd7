"""An extended Kalman filter, which follows a field's state through measurements of its first coordinates."""

from typing import NamedTuple

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.forecasting.methods.equations.field import NUDGE, Field

_CURVATURE = 0.4
"""About how far a row's step departs from its tangent, for each unit of the state's variance."""
_SLIP = 1e-5
"""The variance that the field's own error adds in a row, as a share of the noise's."""
_SPIKE = 25.0
"""A measurement more than this many variances from its prediction is trusted less."""


class Tracks(NamedTuple):
    states: Floats
    """Shaped (runs, tracks, dimension)."""
    covariances: Floats

    def through(self, stretch: Floats, field: Field, noise: Floats) -> tuple["Tracks", Floats]:
        """From the stretch's first row to its last. Each track's cost is −2 log of its likelihood."""
        tracks, costs = self, np.zeros(self.states.shape[:2])
        for row in range(stretch.shape[1]):
            states, covariances = tracks.predicted(field, noise) if row else tracks
            for channel, own_noise in enumerate(noise):
                surprise = stretch[:, row, channel, None] - states[..., channel]
                variance = np.abs(covariances[..., channel, channel]) + own_noise
                variance = np.maximum(variance, surprise**2 / _SPIKE)
                gain = covariances[..., channel] / variance[..., None]
                states = states + gain * surprise[..., None]
                covariances = covariances - gain[..., None] * covariances[..., None, channel, :]
                costs += surprise**2 / variance + np.log(variance)
            tracks = Tracks(states, covariances)
        return tracks, costs

    def predicted(self, field: Field, noise: Floats) -> "Tracks":
        size = self.states.shape[-1]
        moved = field.advance_runs(self.states[..., None, :] + NUDGE * np.eye(size + 1, size, -1))
        slopes = (moved[..., 1:, :] - moved[..., :1, :]) / NUDGE
        spread = np.trace(self.covariances, axis1=-2, axis2=-1)[..., None, None]
        # A filter that ignored the field's curvature would grow sure of a rough guess, and keep its error.
        unforeseen = (_CURVATURE * spread) ** 2 + _SLIP * noise.mean()
        covariances = slopes.swapaxes(-1, -2) @ self.covariances @ slopes + unforeseen * np.eye(size)
        covariances /= np.maximum(np.abs(covariances).max(axis=(-2, -1), keepdims=True), 1.0)
        return Tracks(moved[..., 0, :], (covariances + covariances.swapaxes(-1, -2)) / 2)
