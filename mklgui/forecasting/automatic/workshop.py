"""What the stages of the search share: the series, its folds, the threads, and the judging of candidates."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor, Future
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.core.monitor import Monitor
from mklgui.forecasting.automatic.design import Design, Shape, fading_metric, windows
from mklgui.forecasting.automatic.ensemble import Combination, Ensemble
from mklgui.forecasting.automatic.fitting import Candidate, fit_exactly
from mklgui.forecasting.automatic.folds import Folds
from mklgui.forecasting.automatic.geometry import spread_out
from mklgui.forecasting.automatic.hidden.flow import HiddenFlow
from mklgui.forecasting.automatic.landmarks import Landmarks
from mklgui.forecasting.automatic.learning import Learned
from mklgui.forecasting.runs import run_losses, stretches
from mklgui.forecasting.series import complete, complete_lengths

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

LEARNING_ROWS = 1000
FITTING_ROWS = 2000
_MOST_INPUTS = 64


@dataclass(frozen=True)
class Trial:
    model: Ensemble | HiddenFlow
    by_fold: Ensemble | HiddenFlow
    paths: Floats
    """The held-out free runs."""
    candidates: tuple[Candidate, ...] = ()
    """An ensemble's members."""
    optimism: float = 0.0
    """How much lower their loss is likely to be than that of runs on new values."""


class Workshop:
    def __init__(self, values: Floats, longest: int, seed: int, threads: Executor, monitor: Monitor) -> None:
        """No window will be longer than `longest`, nor so long that gaps leave few rows to learn from."""
        self.values, self.seed, self.monitor, self._threads = values, seed, monitor, threads
        self._lengths = complete_lengths(complete(values))
        present = int(np.count_nonzero(self._lengths))
        usual = int(np.median(self._lengths[self._lengths > 0])) - 1
        self.most_lags = max(1, min(longest, _MOST_INPUTS // values.shape[1], present // 8, usual))
        self.folds = Folds.of(values, self.most_lags)
        self.steps = self.folds.steps
        self._actual = stretches(values, self.folds.origins, 0, self.steps)
        self.filled = fill_gaps(values)
        seen = windows(values, self.rows(self.most_lags), self.most_lags)
        self._landmarks = Landmarks.of(seen, values.shape[1])
        low, high = np.nanmin(values, axis=0), np.nanmax(values, axis=0)
        self._bounds = np.array([low - 0.2 * (high - low), high + 0.2 * (high - low)])

    def map(self, function: Callable[[Item], Outcome], items: Iterable[Item]) -> list[Outcome]:
        """Each item is worked out alone, so the outcomes do not depend on the number of threads."""

        def work(item: Item) -> Outcome:
            self.monitor.check()
            return function(item)

        return list(self._threads.map(work, items))

    def start(self, work: Callable[[], Outcome]) -> Future[Outcome]:
        """Begin something beside the stages that follow."""
        return self._threads.submit(work)

    def rows(self, lags: int) -> Integers:
        """The targets whose windows touch no gap."""
        return np.flatnonzero(self._lengths > lags)

    def ladder(self, lags: int, factors: Iterable[float]) -> list[int]:
        """Windows that are these multiples of `lags`, as far as the series allows."""
        return [int(np.clip(np.ceil(lags * factor), 1, self.most_lags)) for factor in factors]

    def design(self, lags: int, shape: Shape, reach: float = 1.4) -> Design:
        channels = self.values.shape[1]
        return Design(shape=shape, metric=fading_metric(lags, channels, reach), centre=np.zeros(channels))

    def varied_rows(self, design: Design, count: int) -> Integers:
        rows = self.rows(design.lags)
        return rows[spread_out(windows(self.values, rows, design.lags) @ design.metric, count)]

    def fit(self, design: Design, count: int = FITTING_ROWS) -> Candidate:
        return fit_exactly(self.values, self.varied_rows(design, count), design, self.folds, self.seed)

    def judge(
        self,
        candidates: Sequence[Candidate],
        combination: Combination = "mean",
        cleaning: Learned | None = None,
    ) -> Trial:
        noise = cleaning.noise if cleaning else None
        # Cleaning used every row, so machines glimpse their held-out blocks: the freer it was, the more.
        # And the best of many single machines owes more of its lead to luck than an ensemble does.
        optimism = (1.5 * cleaning.freedom if cleaning else 0.0) - 0.03 * float(np.log(len(candidates)))
        members = tuple(candidate.member for candidate in candidates)
        ensemble = Ensemble(
            members=members,
            combination=combination,
            bounds=self._bounds,
            landmarks=self._landmarks,
            noise=noise,
        )
        by_fold = ensemble.replace(members=tuple(candidate.by_fold for candidate in candidates))
        return replace(self.run(ensemble, by_fold), candidates=tuple(candidates), optimism=optimism)

    def run(self, model: Ensemble | HiddenFlow, by_fold: Ensemble | HiddenFlow) -> Trial:
        histories = before(self.filled, self.folds.origins, model.window)
        return Trial(model, by_fold, by_fold.run(histories, self.steps))

    def loss(self, trial: Trial) -> float:
        losses = run_losses(trial.paths[:, : self.steps], self._actual[:, : self.steps])
        return float(losses.mean()) + trial.optimism

    def shorten_runs(self, trial: Trial) -> None:
        """Judge only half as far again as `trial` lasts: lost runs tell candidates apart by luck."""
        errors = np.nan_to_num(np.abs(trial.paths - self._actual[:, : trial.paths.shape[1]]).mean(axis=2))
        lost = np.median(np.maximum.accumulate(errors, axis=1), axis=0) > 0.8
        if lost.any():
            self.steps = min(self.steps, max(8, round(1.5 * np.argmax(lost))))


def fill_gaps(values: Floats) -> Floats:
    """Straight lines across gaps. These only start validation runs, and nothing is fitted to them."""
    rows = np.arange(len(values))
    return np.column_stack([np.interp(rows, rows[np.isfinite(c)], c[np.isfinite(c)]) for c in values.T])


def before(filled: Floats, origins: Integers, count: int) -> Floats:
    """The `count` rows before each origin. The first row stands in for any before it."""
    return np.asarray(filled[np.maximum(origins[:, None] + np.arange(-count, 0), 0)])
