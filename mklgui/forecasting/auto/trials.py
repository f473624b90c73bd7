"""What the stages of the search share: the series in its frame, its folds, and the judging of methods."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from mklgui.core.gaps import complete
from mklgui.core.monitor import Monitor
from mklgui.core.thread_pool import thread_map
from mklgui.forecasting.auto import constants
from mklgui.forecasting.backtest import Backtest, backtest
from mklgui.forecasting.folds import Folds, longest_window
from mklgui.forecasting.framing import Framing, block_means
from mklgui.forecasting.method import Method
from mklgui.forecasting.methods.driven.lags import steady_inputs
from mklgui.forecasting.methods.ensemble import GaussianMachine, KernelEnsemble, NoiseFilter
from mklgui.forecasting.methods.ensemble.members import USUAL_REACH, AnyMachine
from mklgui.forecasting.methods.ensemble.rule import Combination
from mklgui.forecasting.record import Record
from mklgui.forecasting.series import drifts, spread_of
from mklgui.kernels import RadialKernel

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")


@dataclass(frozen=True)
class Trial:
    method: Method
    runs: Backtest
    optimism: float = 0.0
    """How much lower their loss is likely to be than that of runs on new values."""
    machines: tuple[AnyMachine, ...] = ()
    """An ensemble's members."""


Stage = tuple[str, float, list[Trial]]
"""What comes next, the share of the work done, and the trials just made."""


class Search:
    def __init__(self, record: Record, seed: int, monitor: Monitor) -> None:
        self.seed, self.monitor = seed, monitor
        self.framing = _framing(record)
        self.record = record.tail(self.framing.recent)
        """The rows that methods are tried on."""
        self.frame, self.framed = self.framing.frame(self.record, standardised=True)
        self.most_lags = longest_window(self.framed, self.framing)
        self.folds = Folds.blocked(self.record, self.framing)
        self.steps = self.folds.steps
        """How far runs are judged."""

    def map(self, function: Callable[[Item], Outcome], items: Iterable[Item]) -> list[Outcome]:
        def work(item: Item) -> Outcome:
            self.monitor.check()
            return function(item)

        return thread_map(work, items)

    def windows(self, lags: int, factors: Iterable[float]) -> list[int]:
        """These multiples of `lags`, as far as the series allows."""
        return [int(np.clip(np.ceil(lags * factor), 1, self.most_lags)) for factor in factors]

    def machine(self, lags: int, kernel: RadialKernel, reach: float = USUAL_REACH) -> GaussianMachine:
        machine = GaussianMachine(lags=lags, input_lags=1 if all(steady_inputs(self.framed)) else lags)
        kernel = kernel.with_metric(machine.fading_metric(self.framed, reach))
        return machine.replace(kernel=kernel, windows=constants.RACING_WINDOWS)

    def judge(self, method: Method, optimism: float = 0.0, steps: int | None = None) -> Trial:
        return Trial(method, backtest(method, self.record, self.folds, steps, self.monitor), optimism)

    def judge_ensemble(
        self,
        machines: Sequence[AnyMachine],
        combination: Combination = "mean",
        noise_filter: NoiseFilter | None = None,
        optimism: float = 0.0,
    ) -> Trial:
        method = KernelEnsemble(
            framing=self.framing,
            members=tuple(machines),
            combination=combination,
            filter=noise_filter,
            seed=self.seed,
        )
        runs = backtest(method, self.record, self.folds, self.steps, self.monitor)
        return Trial(
            method, runs, optimism - constants.ENSEMBLE_CREDIT * np.log(len(machines)), method.members
        )

    def loss(self, trial: Trial) -> float:
        return float(trial.runs.log_errors(self.steps).mean() + trial.optimism)

    def ranked(self, singles: Sequence[Trial]) -> list[AnyMachine]:
        return [trial.machines[0] for trial in sorted(singles, key=self.loss)]

    def shorten_runs(self, trial: Trial) -> None:
        errors = np.nan_to_num(np.sqrt(trial.runs.squared_errors()))
        lost = np.median(np.maximum.accumulate(errors, axis=1), axis=0) > constants.LOST_ERROR
        if lost.any():
            shortest = 8 * self.framing.stride
            self.steps = min(self.steps, max(shortest, round(constants.BEYOND_LOST * np.argmax(lost))))


def _framing(record: Record) -> Framing:
    """Thinned if it is oversampled, and differenced if it drifts."""
    values = record.tail(25 * constants.MOST_ROWS).values
    stride = 1 if record.inputs.size else _stride(values)
    framing = Framing(stride=stride, difference=int(drifts(block_means(values, stride))))
    rows = framing.rows_for(constants.MOST_ROWS)
    return framing.replace(recent=rows) if rows < len(record) else framing


def _stride(values: np.ndarray) -> int:
    """The longest block, up to about 40 rows, over which the series still moves little, and smoothly."""
    values = values / spread_of(values)
    best = 1
    for stride in np.unique(np.round(1.3 ** np.arange(2, 15)).astype(int)).tolist():
        if len(values) < constants.FEWEST_THINNED * stride:
            break
        means = block_means(values, stride)
        # Blocks as long as a cycle average it away, and what is left can pass for slow movement.
        if not np.isfinite(means).any(axis=0).all() or np.nanvar(means, axis=0).min() < 0.5:
            break
        steps = np.diff(means, axis=0)
        bends = np.diff(steps, axis=0)
        whole = complete(bends)
        if whole.mean() < 0.7 * complete(values).mean():
            break
        moved, bent = np.mean(steps[1:][whole] ** 2, axis=0), np.mean(bends[whole] ** 2, axis=0)
        if moved.max() < constants.SMALL_STEP**2 and (bent < constants.SMALL_BEND * moved).all():
            best = stride
    return best
