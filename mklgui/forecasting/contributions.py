"""How much held-out skill each known input and each channel gives a model: its permutation importance."""

from dataclasses import replace
from typing import Self

import numpy as np

from mklgui.core.monitor import Monitor
from mklgui.core.spec import Spec
from mklgui.forecasting.backtest import Backtest
from mklgui.forecasting.report import Report, Units, counted

_INPUT_STEPS, _CHANNEL_STEPS = 100, 5
_MOST_CHANNELS = 8
_LOST = 0.8
_WORST = 1e3
"""In deviations. A run that is given values that do not belong together may fly off."""


class Contribution(Spec):
    """Root-mean-square errors, in standard deviations, over the first steps of held-out runs."""

    steps: int
    error: float
    scrambled: float
    """With this column's values taken from other times."""

    @property
    def is_used(self) -> bool:
        return self.scrambled != self.error

    @property
    def share(self) -> float:
        """Of the scrambled error, that the true values remove."""
        return max(1 - self.error / self.scrambled, 0) if self.scrambled else 0.0

    def text(self, whose: str) -> str:
        if not self.is_used:
            return "none, since the model does not use it"
        return (
            f"{min(self.share, 0.999):.1%} ({whose} over {counted(self.steps, 'step')} is {self.error:.2g}, "
            f"against {self.scrambled:.2g})"
        )


class Contributions(Spec):
    inputs: tuple[Contribution, ...] = ()
    channels: tuple[Contribution, ...] = ()
    """Each one's part in the forecasts of the others."""

    @classmethod
    def of(cls, runs: Backtest, monitor: Monitor) -> Self:
        record, channels = runs.record, np.arange(runs.record.channels)
        steps = max(int(np.argmax(np.append(runs.errors().nrmse > _LOST, True))), 1)
        rows = np.flatnonzero(record.lengths)
        roomy = np.minimum(rows - record.firsts(rows), record.ends(rows) - rows)
        rows = rows[roomy >= min(max(steps, runs.rule.window), np.median(roomy))]
        elsewhere = np.random.default_rng(0).choice(rows, len(runs.origins))

        def measure(part: str, column: int, scored: np.ndarray, steps: int) -> Contribution:
            monitor.check()
            start, other = (record.start(at, runs.rule.window, steps) for at in (runs.origins, elsewhere))
            mixed = getattr(start, part).copy()
            mixed[..., column] = getattr(other, part)[..., column]
            with np.errstate(all="ignore"):
                scrambled = runs.rule.launch(replace(start, **{part: mixed})).paths
            # Runs of another length may differ in their last digits.
            same = np.allclose(scrambled, runs.central[:, :steps], 0, 1e-11 * runs.scale.min())
            error, worse = (_error(runs, each, scored) for each in (runs.central[:, :steps], scrambled))
            return Contribution(steps=steps, error=error, scrambled=error if same else worse)

        inputs = (
            measure("inputs", i, channels, min(steps, _INPUT_STEPS)) for i in range(len(record.inputs.T))
        )
        others = (
            measure("histories", channel, np.delete(channels, channel), min(steps, _CHANNEL_STEPS))
            for channel in range(len(channels) * (1 < len(channels) <= _MOST_CHANNELS))
        )
        return cls(inputs=tuple(inputs), channels=tuple(others))

    def added_to(self, report: Report, units: Units) -> Report:
        named = (
            (units.inputs, self.inputs, "the error"),
            (units.names, self.channels, "the other columns' error"),
        )
        facts = tuple(
            (f"Skill from {name}", each.text(whose))
            for names, found, whose in named
            for name, each in zip(names, found, strict=False)
        )
        summary = (
            "The share of the held-out error that each column's true values remove, against its values from "
            "other times. Errors are in standard deviations."
        )
        part = Report("What each column adds", summary, facts=facts)
        return replace(report, parts=(part, *report.parts)) if facts else report


def _error(runs: Backtest, paths: np.ndarray, channels: np.ndarray) -> float:
    actual = runs.actual[:, : paths.shape[1]]
    misses = np.nan_to_num(np.abs(paths - actual) / runs.scale, nan=_WORST).clip(max=_WORST)
    seen = misses[..., channels][np.isfinite(actual[..., channels]) & runs.fair[:, None, None]]
    return float(np.sqrt(np.sum(seen**2) / max(len(seen), 1)))
