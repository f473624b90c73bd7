"""Puts the kernel ensemble and the baselines through the same held-out free runs, in the series' own rows."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.forecasting.automatic.folds import Folds
from mklgui.forecasting.automatic.frame import Frame
from mklgui.forecasting.automatic.predictors import EnsemblePredictor, FlowPredictor, framed
from mklgui.forecasting.automatic.workshop import Trial, before, fill_gaps
from mklgui.forecasting.baselines import Baseline, Recipe
from mklgui.forecasting.horizon import HorizonErrors
from mklgui.forecasting.runs import run_losses, stretches
from mklgui.forecasting.series import complete, resolution, spread_of

_LONGEST_RUN = 750
_SEARCH_HANDICAP = 0.06
"""The search learned its widths from every block, and its best trial was picked from many."""


@dataclass(frozen=True)
class Entry:
    predictor: EnsemblePredictor | FlowPredictor | Baseline
    run: Callable[[Integers, int], Floats]
    """Held-out free runs of any length, from the same number of origins in each block."""
    paths: Floats
    """Those that stay within the held-out blocks."""


class Contest:
    def __init__(self, values: Floats, frame: Frame, folds: Folds) -> None:
        self._values, self._filled, self._frame = values, fill_gaps(values), frame
        self._scale, self._floor = spread_of(values), resolution(values)
        self._least_gain = 0.02 + 10 / complete(values).sum()
        first = len(values) % frame.stride + frame.rows_for(0)
        self._origins, self._starts, self._stops = (
            first + frame.stride * rows for rows in (folds.origins, folds.starts, folds.stops)
        )
        self._steps = folds.steps * frame.stride

    def baseline(self, recipe: Recipe) -> Entry:
        predictors = []
        for start, stop in zip(self._starts, self._stops, strict=True):
            rest = self._values.copy()
            rest[max(start, 0) : stop] = np.nan
            predictors.append(recipe(rest))

        def run(origins: Integers, steps: int) -> Floats:
            groups = zip(predictors, origins.reshape(len(predictors), -1), strict=True)
            return np.concatenate(
                [p.run(before(self._filled, group, p.window), steps) for p, group in groups]
            )

        return Entry(recipe(self._values), run, run(self._origins, self._steps))

    def found(self, trial: Trial) -> Entry:
        by_fold = framed(trial.by_fold, self._frame)

        def run(origins: Integers, steps: int) -> Floats:
            return by_fold.run(before(self._filled, origins, by_fold.window), steps)

        return Entry(framed(trial.model, self._frame), run, run(self._origins, self._steps))

    def best_baseline(self, entries: list[Entry]) -> Entry:
        """The first of `entries`, which go from simple to complex, that the best does not clearly beat.

        Squared errors are pooled over the runs. Logs of single runs would favour persistence, which is
        very close whenever the series happens to pause.
        """
        actual = stretches(self._values, self._origins, 0, self._steps)
        squared = np.array(
            [np.mean(((entry.paths - actual) / self._scale) ** 2, axis=2) for entry in entries]
        )
        running = np.nancumsum(squared, axis=2) / np.arange(1, self._steps + 1) + self._floor**2
        blocks = running.reshape(len(entries), len(self._starts), -1, self._steps).mean(axis=2)
        blocks = blocks[:, self._fair_blocks(*entries)]
        pooled = blocks.mean(axis=1, keepdims=True)
        # Each block's part in the log of the pooled error, to first order, shows how much is down to chance.
        losses = 0.5 * (np.log(pooled) + blocks / pooled).mean(axis=2)
        best = losses[np.argmin(losses.mean(axis=1))]
        return next(e for e, own in zip(entries, losses, strict=True) if not self._clear(own - best, 1.0))

    def winner(self, baseline: Entry, found: Entry, steps: int) -> Entry:
        """`found`, if it is clearly better over `steps` of its own rows."""
        return found if self._clear(self.gains(baseline, found, steps), 1.5) else baseline

    def gains(self, baseline: Entry, found: Entry, steps: int) -> Floats:
        """How much lower the log of the search's error is in each block."""
        steps *= self._frame.stride
        actual = stretches(self._values, self._origins, 0, steps) / self._scale
        simple, learned = (
            run_losses(entry.paths[:, :steps] / self._scale, actual, self._floor)
            for entry in (baseline, found)
        )
        # A block has training rows on both sides, which flatters kernels most where the level drifts.
        gains = simple - learned - _SEARCH_HANDICAP * (3 if self._frame.differenced else 1)
        by_block = gains.reshape(len(self._starts), -1).mean(axis=1)
        return np.asarray(by_block[self._fair_blocks(baseline)])

    def _fair_blocks(self, *entries: Entry) -> slice:
        """Those late enough for every entry to have its history, such as last year's, but at least half."""
        needed = max(entry.predictor.shortest_window for entry in entries)
        firsts = self._origins.reshape(len(self._starts), -1)[:, 0]
        return slice(min(int(np.searchsorted(firsts, needed)), len(firsts) // 2), None)

    def _clear(self, gains: Floats, standard_errors: float) -> bool:
        chance = standard_errors * gains.std() / np.sqrt(len(gains))
        return bool(gains.mean() > max(chance, self._least_gain))

    def errors(self, entry: Entry) -> HorizonErrors:
        return self._measure(entry.paths, self._origins, entry)

    def full_errors(self, entry: Entry, persistence: Entry) -> tuple[HorizonErrors, HorizonErrors]:
        """Runs go on past their blocks until their errors have grown. If that is soon, more are made."""
        near = self.errors(entry)
        digits_left = max(-np.log10(near.nrmse.max() + 1e-300), 0)
        wanted = round(self._steps * (2 + 1.6 * digits_left))
        steps = max(min(wanted, _LONGEST_RUN * self._frame.stride, 3 * len(self._values) // 4), self._steps)
        copies = int(np.clip(500 * self._frame.stride // steps, 1, min(4, self._steps // 3)))
        shifts = np.arange(copies) * max(1, self._steps // (3 * copies))
        origins = np.minimum(self._origins[:, None] + shifts, len(self._values) - 1).ravel()
        own, repeated = (self._measure(e.run(origins, steps), origins, entry) for e in (entry, persistence))
        return own, repeated

    def _measure(self, paths: Floats, origins: Integers, entry: Entry) -> HorizonErrors:
        first = self._fair_blocks(entry).start * len(origins) // len(self._starts)
        paths, origins = paths[first:], origins[first:]
        return HorizonErrors.from_runs(
            paths, stretches(self._values, origins, 0, paths.shape[1]), self._values
        )
