"""Several machines in one free run, with an extended Kalman filter on the window that they share."""

from collections.abc import Callable
from typing import Literal

import numpy as np

from mklgui.core.arrays import Floats, StoredFloats
from mklgui.core.memory import cached_property
from mklgui.forecasting.landmarks import Landmarks
from mklgui.forecasting.methods.ensemble.kalman import WindowFilter
from mklgui.forecasting.methods.ensemble.members import Member
from mklgui.forecasting.methods.pool import mixed_cloud
from mklgui.forecasting.report import Report, Shares, Units, numbers
from mklgui.forecasting.residuals import Residuals
from mklgui.forecasting.rule import Rule
from mklgui.forecasting.start import Runs, Start

Combination = Literal["mean", "median", "fused"]

_GRADIENT_ERROR = 1e-2
"""How far members' gradients differ on the attractor itself."""
_LARGEST_VARIANCE = 1e-4
_DOUBT_AFTER_CLEANING = 10.0
"""A cleaned series has been bent to fit its machines, so their true errors have this much more variance."""
_LEAST_NOISE = 1e-4
"""A smaller misfit is as likely to be the model's error as the instrument's."""
_SUMMARIES = {
    "mean": "The members' mean is fed back to each of them at every step.",
    "median": "Each member runs alone, and the forecast is their median.",
    "fused": "At each step the members are weighted by their local errors, and an extended Kalman filter "
    "uses their disagreement to correct the window.",
}


class EnsembleRule(Rule):
    type: Literal["ensemble"] = "ensemble"
    members: tuple[Member, ...]
    combination: Combination
    """On the attractor fused members agree, so disagreement measures how far the run has left it. That
    steadies machines which are very precise on the attractor but, run alone, fly off it."""
    bounds: StoredFloats
    """The lowest and highest values of a run, shaped (2, channels)."""
    landmarks: Landmarks
    noise: StoredFloats | None = None
    """Each channel's measurement variance, where the history is filtered before the run."""
    warm_up: int = 64
    """How many noisy rows the filter reads, beyond the window, before a run starts."""
    residuals: Residuals | None = None
    """Without these, shocks are normal, with the members' local variance."""

    @property
    def label(self) -> str:
        if len(self.members) == 1:
            return self.members[0].label
        joined = {"fused": "Kalman fusion", "mean": "Mean", "median": "Median"}[self.combination]
        return f"{joined} of {len(self.members)} kernel machines"

    @cached_property
    def _lags(self) -> int:
        return max(member.span for member in self.members)

    @cached_property
    def _input_lags(self) -> int:
        return max(member.input_lags for member in self.members)

    @property
    def direct_window(self) -> int:
        return max(self._lags, self._input_lags - 1)

    @property
    def window(self) -> int:
        return self.direct_window + self.warm_up * (self.noise is not None)

    @property
    def shortest_window(self) -> int:
        return min(member.span for member in self.members)

    @property
    def cost(self) -> int:
        total = sum(member.regression.cost for member in self.members)
        return 200 + int(total * {"fused": 1.5, "mean": 1, "median": 1 / len(self.members)}[self.combination])

    def launch(self, start: Start) -> Runs:
        if (known := start.histories.shape[1]) < self._lags:
            return self.replace(members=[each for each in self.members if each.span <= known]).launch(start)
        if self.combination == "median":
            return self._median(start)
        window = self._filtered(start)
        paths, shocks, blend = (
            np.empty((len(start.histories) * start.copies, start.steps, len(self.bounds.T))),
            None,
            None,
        )
        if start.samples:
            window.scatter(start.samples, start.random)
            shocks = self._shocks(len(paths), start.random)
            # The doubt in the model: each path believes its own blend of the members.
            blend = start.random.dirichlet(np.ones(len(self.members)), len(paths))[..., None]
        astray = np.empty(paths.shape[:2], bool)
        limits = self.landmarks.recall_distances(window.state)
        for step in start.each_step():
            inputs = start.copied(self._inputs(start, known + step)) if self._input_lags else None
            self._advance(window, inputs, self.combination == "fused", shocks, blend)
            distances = self.landmarks.distances(window.state)
            least = distances.min(axis=1)
            astray[:, step] = self.landmarks.are_strange(least)
            if (lost := np.flatnonzero(~(least <= limits))).size:
                window.restart(lost, self.landmarks.windows[distances[lost].argmin(axis=1)])
            paths[:, step] = window.state[:, : paths.shape[2]]
        if not start.samples:
            return Runs(paths, astray | ((paths <= self.bounds[0]) | (paths >= self.bounds[1])).any(axis=2))
        if self.noise is not None:
            paths += np.sqrt(self.noise) * start.random.standard_normal(paths.shape)
        return Runs(paths)

    def report(self, units: Units) -> Report:
        inputs = np.zeros((len(self.landmarks.windows), self._input_lags, len(units.inputs)))
        weights = self._weights(self._estimates(self.landmarks.windows, inputs, False)[1]).mean(axis=(0, 2))
        parts = tuple(member.report(units) for member in self.members)
        summary = _SUMMARIES[self.combination] if len(parts) > 1 else ""
        if self.noise is not None:
            summary += " The series was cleaned of noise first, and a Kalman filter reads the history."
        facts, notes = noise_findings(self.noise)
        shares = Shares("Member's share", tuple(part.title for part in parts), tuple(weights.tolist()))
        return Report(self.label, summary.strip(), (), facts, shares, notes=notes, parts=parts)

    def _median(self, start: Start) -> Runs:
        alone = [self.replace(members=(member,), combination="mean") for member in self.members]
        if start.samples:
            return mixed_cloud(alone, np.full(len(alone), 1 / len(alone)), start)
        paths, astray = zip(*(each.launch(start) for each in alone), strict=True)
        return Runs(np.median(paths, axis=0), np.mean(astray, axis=0) >= 0.5)

    def _inputs(self, start: Start, row: int) -> Floats:
        return start.inputs[:, np.maximum(row - np.arange(self._input_lags), 0)]

    def _filtered(self, start: Start) -> WindowFilter:
        histories, lags = start.histories, self._lags
        known = histories.shape[1]
        first = known if self.noise is None else max(lags, known - self.warm_up)
        window = WindowFilter(histories[:, first - lags : first], self.noise)
        for row in range(first, known):
            assert self.noise is not None
            self._advance(window, self._inputs(start, row), tracking=True)
            window.observe(histories[:, row], self.noise)
            window.restart_if_adrift(histories[:, row + 1 - lags : row + 1], self.noise)
        return window

    def _shocks(self, paths: int, random: np.random.Generator) -> Callable[[Floats, Floats, Floats], Floats]:
        """From each path's prediction, its variance and its window."""
        if self.residuals is None:
            doubt = 1.0 if self.noise is None else _DOUBT_AFTER_CLEANING
            return lambda value, variance, _: np.sqrt(doubt * variance) * random.standard_normal(value.shape)
        draw = self.residuals.sampler(paths, random)
        return lambda value, _, state: draw(value, state)

    def _estimates(
        self, windows: Floats, inputs: Floats | None, with_gradients: bool
    ) -> tuple[Floats, Floats, Floats]:
        shape = (len(windows), len(self.members), self.bounds.shape[1])
        values, variances = np.empty(shape), np.empty(shape)
        gradients = np.zeros((*shape, windows.shape[1] * with_gradients))
        for index, member in enumerate(self.members):
            values[:, index], variances[:, index], gradient = member.estimate(windows, inputs, with_gradients)
            if with_gradients:
                gradients[:, index][..., member.columns] = gradient
        return values, variances, gradients

    def _weights(self, variances: Floats) -> Floats:
        weights = 1 / variances if self.combination == "fused" else np.ones_like(variances)
        return np.asarray(weights / weights.sum(axis=1, keepdims=True))

    def _advance(
        self,
        window: WindowFilter,
        inputs: Floats | None,
        tracking: bool,
        shocks: Callable[[Floats, Floats, Floats], Floats] | None = None,
        blend: Floats | None = None,
    ) -> None:
        values, variances, gradients = self._estimates(window.state, inputs, tracking)
        fused = self.combination == "fused"
        if not tracking:
            value = values.mean(axis=1) if blend is None else (blend * values).sum(axis=1)
            if shocks is not None:
                value += shocks(value, variances.mean(axis=1), window.state)
            window.push(value.clip(self.bounds[0], self.bounds[1]))
            return
        if fused:
            # Members' gradients differ a little along the attractor too. Without this, the filter would take
            # that for news of an error which no member can see.
            own, variances = variances, variances + _GRADIENT_ERROR**2 * window.covariance[:, :1, :1]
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
            if shocks is not None:
                value += shocks(value, 1 / (1 / own).sum(axis=1), window.state)
        window.push(value.clip(self.bounds[0], self.bounds[1]))
        window.propagate(gradient, variance, _LARGEST_VARIANCE if fused else 1.0)


def noise_findings(variances: Floats | None) -> tuple[tuple[tuple[str, str], ...], tuple[str, ...]]:
    """The fact and the note, for a rule that filters measurement noise."""
    if variances is None:
        return (), ()
    fact = "Measurement noise", f"{numbers(np.sqrt(variances), 3)} standard deviations"
    share = float(np.sqrt(variances.mean()))
    note = f"The model finds measurement noise of about {100 * share:.2g}% of the spread, and filters it out."
    return (fact,), (note,) * (share > _LEAST_NOISE)
