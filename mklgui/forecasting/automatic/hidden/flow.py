"""A fitted field as a forecaster. A Kalman filter finds the state, and the field carries it on."""

from functools import cached_property

import numpy as np

from mklgui.core.arrays import Floats, StoredFloats
from mklgui.core.monitor import Monitor
from mklgui.core.spec import Spec
from mklgui.forecasting.automatic.geometry import nearest
from mklgui.forecasting.automatic.hidden.field import Field, factors, features
from mklgui.forecasting.automatic.hidden.tracks import Tracks
from mklgui.forecasting.predictor import USUAL_HISTORY, counted

_GUESS_VARIANCE = 0.1**2
_LOYALTY = 20.0
"""How much lower a fresh guess's cost must be before the filter gives up its own track."""
_RANGES_BEYOND = 1.0
"""How many training ranges a run may go beyond the training states."""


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
        return self.lags * (USUAL_HISTORY // self.lags)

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
        middle, half_range = self.states.mean(axis=0), (0.5 + _RANGES_BEYOND) * np.ptp(self.states, axis=0)
        path = np.empty((len(states), steps, len(self.noise)))
        for step in counted(steps, monitor):
            states = self._field.advance_runs(states)
            strays = (np.abs(states - middle) > half_range).any(axis=1)
            if strays.any():
                states[strays] = self.states[nearest(states[strays], self.states)]
            path[:, step] = states[:, : len(self.noise)]
        return path

    @cached_property
    def _field(self) -> Field:
        return Field(self.coefficients, self.substeps)

    def _locate(self, histories: Floats) -> Floats:
        """Each history's last state. A filter can lose its way, so every stretch brings a rival track."""
        runs, rows, _ = histories.shape
        first, *later = np.split(histories[:, rows % self.lags :], rows // self.lags, axis=1)
        kept, _ = self._guess(first).through(first, self._field, self.noise)
        for stretch in later:
            rivals = zip(kept.predicted(self._field, self.noise), self._guess(stretch), strict=True)
            both, costs = Tracks(*map(np.hstack, rivals)).through(stretch, self._field, self.noise)
            winners = (costs[:, 1] < costs[:, 0] - _LOYALTY).astype(int)
            kept = Tracks(*(part[np.arange(runs), winners, None] for part in both))
        return kept.states[:, 0]

    def _guess(self, stretch: Floats) -> Tracks:
        """The state that began the most similar training stretch."""
        library = self.stretches.reshape(len(self.stretches), -1)
        states = self.states[nearest(stretch.reshape(len(stretch), -1), library), None]
        return Tracks(states, np.tile(_GUESS_VARIANCE * np.eye(states.shape[2]), (len(states), 1, 1, 1)))
