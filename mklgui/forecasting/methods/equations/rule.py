"""A fitted field as a forecaster. An extended Kalman filter finds the state, and the field carries it on."""

from typing import Literal

import numpy as np

from mklgui.core.arrays import Floats, StoredFloats
from mklgui.core.memory import cached_property
from mklgui.forecasting.methods.ensemble.rule import noise_findings
from mklgui.forecasting.methods.equations.field import Field, factors, features
from mklgui.forecasting.methods.equations.terms import formulas
from mklgui.forecasting.methods.equations.tracks import Tracks
from mklgui.forecasting.report import Report, Shares, Units, counted
from mklgui.forecasting.rule import USUAL_HISTORY, Rule
from mklgui.forecasting.start import Runs, Start, draws
from mklgui.kernels.distances import nearest

_GUESS_VARIANCE = 0.1**2
_DOUBT = 1e-3
"""The variance that the coefficients' errors add to a path in a row, as a share of the noise's. With this,
the 90% band held 85% to 93% on three flows."""
_LOYALTY = 20.0
"""How much lower a fresh guess's cost must be before the filter gives up its own track."""
_RANGES_BEYOND = 1.0
"""How many training ranges a run may go beyond the training states."""


class FlowRule(Rule):
    type: Literal["flow"] = "flow"
    coefficients: StoredFloats
    """Shaped (folds, dimension, features). The first coordinates are the channels."""
    substeps: int
    noise: StoredFloats
    """Each channel's variance about the fitted path."""
    stretches: StoredFloats
    """Short stretches of the training values, shaped (stretches, rows, channels)."""
    states: StoredFloats
    """The state in the first row of each, shaped (stretches, dimension)."""

    @property
    def label(self) -> str:
        return "Equations of motion" + f", {counted(self.hidden, 'hidden coordinate')}" * bool(self.hidden)

    @property
    def hidden(self) -> int:
        return int(self.states.shape[1]) - len(self.noise)

    @property
    def shortest_window(self) -> int:
        return int(self.stretches.shape[1])

    @property
    def window(self) -> int:
        return self.shortest_window * max(USUAL_HISTORY // self.shortest_window, 1)

    @property
    def direct_window(self) -> int:
        return min(3 * self.shortest_window, self.window)

    @property
    def cost(self) -> int:
        return 100 * self.substeps

    def launch(self, start: Start) -> Runs:
        states, covariances = self.locate(start.histories)
        if start.samples:
            states = draws(states, covariances, start.samples, start.random)
        middle, half_range = self.states.mean(axis=0), (0.5 + _RANGES_BEYOND) * np.ptp(self.states, axis=0)
        paths = np.empty((len(states), start.steps, len(self.noise)))
        astray, slip = np.zeros(paths.shape[:2], bool), np.sqrt(_DOUBT * self.noise.mean())
        for step in start.each_step():
            states = self._field.advance_runs(states)
            if start.samples:
                states += slip * start.random.standard_normal(states.shape)
            astray[:, step] = strays = (np.abs(states - middle) > half_range).any(axis=1)
            if strays.any():
                states[strays] = self.states[nearest(states[strays], self.states)]
            paths[:, step] = states[:, : len(self.noise)]
        if not start.samples:
            return Runs(paths, astray)
        return Runs(paths + np.sqrt(self.noise) * start.random.standard_normal(paths.shape))

    def report(self, units: Units) -> Report:
        inputs, quadratic = features(self.states.T), factors(self.states.shape[1])[0] > 0
        parts = (self.coefficients[0][:, own] @ inputs[own] for own in (~quadratic, quadratic))
        sizes = np.array([np.linalg.norm(part.std(axis=1)) for part in parts])
        summary = "A linear plus a quadratic velocity, fitted by multiple shooting."
        if self.hidden:
            summary += (
                " The hidden coordinates h are some mixture of the system's own, and mean nothing alone."
            )
        facts, notes = noise_findings(self.noise)
        return Report(
            self.label,
            summary,
            formulas(self.coefficients[0], self.states, units),
            (("Unit of time", units.time_unit), ("Runge-Kutta steps a row", str(self.substeps)), *facts),
            Shares(
                "Term's share", ("Linear terms", "Quadratic terms"), tuple((sizes / sizes.sum()).tolist())
            ),
            notes=notes,
        )

    def locate(self, histories: Floats) -> tuple[Floats, Floats]:
        """Each history's last state, and its covariance.

        A filter can lose its way, so every stretch brings a rival track.
        """
        (runs, rows, _), length = histories.shape, self.shortest_window
        first, *later = np.split(histories[:, rows % length :], rows // length, axis=1)
        kept, _ = self._guess(first).through(first, self._field, self.noise)
        for stretch in later:
            rivals = zip(kept.predicted(self._field, self.noise), self._guess(stretch), strict=True)
            both, costs = Tracks(*map(np.hstack, rivals)).through(stretch, self._field, self.noise)
            winners = (costs[:, 1] < costs[:, 0] - _LOYALTY).astype(int)
            kept = Tracks(*(part[np.arange(runs), winners, None] for part in both))
        return kept.states[:, 0], kept.covariances[:, 0]

    @cached_property
    def _field(self) -> Field:
        return Field(self.coefficients, self.substeps)

    def _guess(self, stretch: Floats) -> Tracks:
        """The state that began the most similar training stretch."""
        library = self.stretches.reshape(len(self.stretches), -1)
        states = self.states[nearest(stretch.reshape(len(stretch), -1), library), None]
        return Tracks(states, np.tile(_GUESS_VARIANCE * np.eye(states.shape[2]), (len(states), 1, 1, 1)))
