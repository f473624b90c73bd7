"""Held-out free runs and their scores, for Auto, tuning, bands and tables alike."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self, TypeVar

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.core.monitor import Monitor
from mklgui.core.thread_pool import thread_map
from mklgui.forecasting.folds import Folds, choose_origins
from mklgui.forecasting.horizon import HorizonErrors
from mklgui.forecasting.method import Method
from mklgui.forecasting.record import Record
from mklgui.forecasting.rule import Rule
from mklgui.forecasting.series import as_rows, resolution, spread_of

Candidate = TypeVar("Candidate", bound=Method)

_TUNING_ROWS = 4000
_TUNING_RUNS = 24
_TUNING_STEPS = 40


@dataclass(frozen=True)
class Backtest:
    record: Record
    rule: Rule
    """It has not learned from the rows that its runs are scored on."""
    origins: Integers
    central: Floats
    """The unperturbed runs, shaped (runs, steps, channels), like `actual`, which is NaN where unobserved."""
    actual: Floats
    cloud: Floats | None = None
    """Sampled paths, shaped (runs, samples, steps, channels). They may be shorter."""

    @classmethod
    def of(
        cls, rule: Rule, record: Record, origins: Integers, steps: int, monitor: Monitor | None = None
    ) -> Self:
        start = replace(record.start(origins, rule.window, steps), monitor=monitor and monitor.child())
        return cls(record, rule, origins, rule.launch(start).paths, record.after(origins, steps))

    def sampled(self, samples: int, steps: int | None = None, monitor: Monitor | None = None) -> Self:
        """With a cloud."""
        steps = min(steps or self.steps, self.steps)
        return replace(self, cloud=cloud_of(self.rule, self.record, self.origins, samples, steps, monitor))

    @property
    def steps(self) -> int:
        return int(self.central.shape[1])

    @property
    def scale(self) -> Floats:
        return self.record.remember("spread", lambda: spread_of(self.record.values))

    @property
    def resolution(self) -> float:
        return self.record.remember("resolution", lambda: resolution(self.record.values))

    @property
    def fair(self) -> np.typing.NDArray[np.bool_]:
        """The runs with all the history that the rule needs, such as last year's, but at least half."""
        known = self.origins - self.record.firsts(self.origins)
        return np.asarray(known >= min(self.rule.shortest_window, np.sort(known)[len(known) // 2]))

    def squared_errors(self, steps: int | None = None) -> Floats:
        """In variances, shaped (runs, steps), with NaN where unobserved."""
        return np.asarray(np.mean(((self.central - self.actual)[:, :steps] / self.scale) ** 2, axis=2))

    def log_errors(self, steps: int | None = None) -> Floats:
        """Each run's mean log of its running error.

        The log counts digits, and in chaos each digit buys the same extra time. Unlike the time to a
        threshold, it also ranks forecasts that never fail, and those of series too noisy ever to pass.
        Errors under the series' resolution earn nothing more.
        """
        squared = self.squared_errors(steps)
        seen = np.isfinite(self.actual[:, :steps]).all(axis=2)
        running = np.cumsum(np.where(seen, squared, 0.0), axis=1) / np.maximum(np.cumsum(seen, axis=1), 1)
        logs = np.where(seen, 0.5 * np.log(running + self.resolution**2), 0.0)
        return np.asarray(logs.sum(axis=1) / np.maximum(seen.sum(axis=1), 1))

    def crps(self) -> Floats:
        """The cloud's score, in standard deviations, shaped (runs, steps), with NaN where unobserved."""
        assert self.cloud is not None
        scores = crps(self.cloud, self.actual[:, : self.cloud.shape[2]])
        return np.asarray(np.mean(scores / self.scale, axis=2))

    def errors(self, predicted: Floats | None = None) -> HorizonErrors:
        """Of the unperturbed runs, or of other predictions from the same origins."""
        predicted = np.broadcast_to(self.central if predicted is None else predicted, self.actual.shape)
        return HorizonErrors.from_runs(predicted[self.fair], self.actual[self.fair], self.record)

    @property
    def last_values(self) -> Floats:
        """What persistence predicts, shaped (runs, 1, channels)."""
        return self.record.start(self.origins, 1, 0).histories


def cloud_of(
    rule: Rule, record: Record, origins: Integers, samples: int, steps: int, monitor: Monitor | None
) -> Floats:
    start = record.start(origins, rule.window, steps)
    paths = rule.launch(replace(start, samples=samples, monitor=monitor and monitor.child())).paths
    return paths.reshape(len(origins), samples, *paths.shape[1:])


def crps(cloud: Floats, actual: Floats) -> Floats:
    """The continuous ranked probability score, with samples on axis 1.

    This is its fair form (Ferro, 2014), whose mean does not depend on the number of samples.
    """
    samples = cloud.shape[1]
    ranks = (2 * np.arange(samples) - samples + 1) / (samples * (samples - 1))
    errors = np.sort(cloud - actual[:, None], axis=1)
    return np.asarray(np.abs(errors).mean(axis=1) - np.moveaxis(errors, 1, -1) @ ranks)


def backtest(
    method: Method,
    record: Record,
    folds: Folds | None = None,
    steps: int | None = None,
    monitor: Monitor | None = None,
) -> Backtest:
    """Fit `method` as it is without each block, and run free inside that block."""
    folds = folds or method.folds(record)
    rule = method.hold_out(record, folds, monitor or Monitor())
    return Backtest.of(rule, record, folds.origins, steps or folds.steps, monitor)


def ranked(candidates: Sequence[Candidate], record: Record, monitor: Monitor) -> list[Candidate]:
    """First the one whose free runs over the last quarter keep the most digits."""
    if len(candidates) == 1:
        return [*candidates]
    recent = record.tail(_TUNING_ROWS)
    folds, stage = Folds.forward(recent, runs=_TUNING_RUNS), f"Tuning: {candidates[0].label.lower()}"

    def loss(candidate: Candidate) -> float:
        monitor.check()
        return float(backtest(candidate, recent, folds, _TUNING_STEPS, monitor).log_errors().mean())

    monitor.report(stage, 0.0)
    losses = thread_map(loss, candidates, partial(monitor.report, stage))
    return [candidates[index] for index in np.argsort(losses, kind="stable")]


def best_of(candidates: Sequence[Candidate], record: Record, monitor: Monitor) -> Candidate:
    return ranked(candidates, record, monitor)[0]


def held_out_errors(
    predictor: Rule, values: Floats, start: int, steps: int, stop: int | None = None
) -> HorizonErrors:
    """The errors of free runs from many origins in `values[start:stop]`, which the fit must not have seen."""
    record = Record.of(as_rows(values)[:stop])
    steps = max(1, min(steps, len(record) - start))
    origins = choose_origins(record, predictor.window, start, steps, 60)
    return Backtest.of(predictor, record, origins, steps).errors()


def dimensions_to_try(record: Record, dimensions: Sequence[int]) -> list[int]:
    """The windows that leave `best_of` enough rows to learn from."""
    recent = record.tail(_TUNING_ROWS)
    lengths = recent.lengths[: Folds.forward(recent).starts[0]]
    enough = np.count_nonzero(lengths) / 3
    return [d for d in dimensions if np.count_nonzero(lengths > d) >= max(enough, 2 * d)] or [1]
