"""The kernel ensemble's settings, and how they are fitted."""

from dataclasses import replace
from functools import partial
from typing import Literal, Self

import numpy as np
from pydantic import Field, PositiveFloat

from mklgui.core.arrays import Floats
from mklgui.core.monitor import Monitor
from mklgui.core.spec import Spec, setting
from mklgui.core.thread_pool import thread_map
from mklgui.forecasting.folds import Folds, longest_window
from mklgui.forecasting.framing import Frame
from mklgui.forecasting.landmarks import Landmarks
from mklgui.forecasting.method import BlockMethod
from mklgui.forecasting.methods.ensemble.cleaning import Cleaner
from mklgui.forecasting.methods.ensemble.members import AnyMachine, GaussianMachine, MemberFits
from mklgui.forecasting.methods.ensemble.rule import Combination, EnsembleRule
from mklgui.forecasting.record import Record
from mklgui.forecasting.residuals import Residuals
from mklgui.forecasting.rule import Rule

JITTER = 0.1
"""Cleaned windows are moved by this share of the noise, to teach a machine to return to the attractor."""
_RANGES_BEYOND = 0.2


class NoiseFilter(Spec):
    noise: tuple[PositiveFloat, ...] = setting(
        (0.01,), "Noise", "Each column's measurement noise, in its standard deviations."
    )
    cleaners: tuple[Cleaner, ...] = ()
    """The machines are fitted to the mean of the series that these clean. With none, to the series itself."""

    def cleaned(self, record: Record, monitor: Monitor) -> Record:
        def mean() -> Record:
            series = thread_map(lambda cleaner: cleaner.clean(record, monitor), self.cleaners)
            return replace(record, values=np.mean(series, axis=0))

        return record.remember(self.cleaners, mean) if self.cleaners else record

    def deviations(self, channels: int) -> Floats:
        return np.resize(self.noise, channels).astype(float)


class KernelEnsemble(BlockMethod):
    label = "Kernel ensemble"
    type: Literal["ensemble"] = "ensemble"
    members: tuple[AnyMachine, ...] = Field(default=(GaussianMachine(),), min_length=1)
    combination: Combination = setting(
        "mean",
        "Combination",
        "The mean is fed back to every member. For the median each runs alone. Fusion weights them by their "
        "local errors, and suits data with no noise.",
        labels=("Mean", "Median", "Kalman fusion"),
    )
    filter: NoiseFilter | None = None
    """With this, an extended Kalman filter reads the history before each run."""
    seed: int = Field(default=0, ge=0)

    def with_windows(self, count: int) -> Self:
        """With this many for each Gaussian process, those that clean the series included."""

        def resized(machine: AnyMachine) -> AnyMachine:
            return machine.replace(windows=count) if isinstance(machine, GaussianMachine) else machine

        method = self.replace(members=tuple(map(resized, self.members)))
        if self.filter is None:
            return method
        cleaners = tuple(each.replace(machine=resized(each.machine)) for each in self.filter.cleaners)
        return method.replace(filter=self.filter.replace(cleaners=cleaners))

    def learn_by_fold(
        self, record: Record, frame: Frame, folds: Folds, monitor: Monitor
    ) -> tuple[Rule, Rule]:
        noise = self.filter.deviations(record.channels) if self.filter else None
        source, jitter = record, None
        if self.filter is not None and noise is not None and self.filter.cleaners:
            source, jitter = self.filter.cleaned(record, monitor), JITTER * noise

        def fit(machine: AnyMachine) -> MemberFits:
            monitor.check()
            key = machine, folds, self.seed, self.filter
            return source.remember(key, partial(machine.fit, source, folds, self.seed, jitter))

        fits = thread_map(fit, self.members)
        lags = max(longest_window(record, self.framing), *(each.whole.span for each in fits))
        low, high = np.nanmin(record.values, axis=0), np.nanmax(record.values, axis=0)
        rule = EnsembleRule(
            members=tuple(each.whole for each in fits),
            combination=self.combination,
            bounds=np.array([low - _RANGES_BEYOND * (high - low), high + _RANGES_BEYOND * (high - low)]),
            landmarks=record.remember(("landmarks", lags), partial(_landmarks, record, lags)),
            noise=None if noise is None else noise**2,
            residuals=_residuals(record, fits[0]) if noise is None and self.combination != "fused" else None,
        )
        return rule, rule.replace(members=tuple(each.by_fold for each in fits))


def _landmarks(record: Record, lags: int) -> Landmarks:
    return Landmarks.of(record.regressors(record.rows_after(lags), np.arange(1, lags + 1)), record.channels)


def _residuals(record: Record, fits: MemberFits) -> Residuals:
    windows = record.regressors(fits.rows, np.arange(1, fits.whole.lags + 1))
    return Residuals.of(record.values[fits.rows] - fits.errors, windows, fits.errors)
