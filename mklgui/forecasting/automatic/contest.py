"""Puts the kernel ensemble and the baselines through the same held-out free runs, in the series' own rows."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.forecasting.automatic.folds import Folds
from mklgui.forecasting.automatic.frame import EnsemblePredictor, Frame
from mklgui.forecasting.automatic.workshop import Trial, before, fill_gaps
from mklgui.forecasting.baselines import Baseline, Recipe
from mklgui.forecasting.horizon import HorizonErrors, run_losses, stretches
from mklgui.forecasting.predictor import complete
from mklgui.forecasting.series import resolution, spread_of

_LONGEST_RUN = 750
_KERNELS_HANDICAP = 0.06
"""The kernels' widths were learned from every block, and their best trial was picked from many."""


@dataclass(frozen=True)
class Entry:
    predictor: EnsemblePredictor | Baseline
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

    def kernels(self, trial: Trial) -> Entry:
        by_fold = EnsemblePredictor(frame=self._frame, ensemble=trial.by_fold)

        def run(origins: Integers, steps: int) -> Floats:
            return by_fold.run(before(self._filled, origins, by_fold.window), steps)

        return Entry(by_fold.replace(ensemble=trial.ensemble), run, run(self._origins, self._steps))

    def _losses(self, entry: Entry, steps: int) -> Floats:
        """For each block, over `steps` of the kernels' rows."""
        paths = entry.paths[:, : steps * self._frame.stride]
        actual = stretches(self._values, self._origins, 0, paths.shape[1])
        losses = run_losses(paths / self._scale, actual / self._scale, self._floor)
        if isinstance(entry.predictor, EnsemblePredictor):
            # A block has training rows on both sides, which flatters kernels most where the level drifts.
            losses += _KERNELS_HANDICAP * (3 if self._frame.differenced else 1)
        return np.asarray(losses.reshape(len(self._starts), -1).mean(axis=1))

    def winner(self, entries: list[Entry], steps: int) -> Entry:
        """The first of `entries`, which go from simple to complex, that the best does not clearly beat."""
        losses = np.array([self._losses(entry, steps) for entry in entries])
        deficits = losses - losses[np.argmin(losses.mean(axis=1))]
        chance = 1.5 * deficits.std(axis=1) / np.sqrt(deficits.shape[1])
        return entries[int(np.argmax(deficits.mean(axis=1) <= np.maximum(chance, self._least_gain)))]

    def errors(self, entry: Entry) -> HorizonErrors:
        return self._measure(entry.paths, self._origins)

    def full_errors(self, entry: Entry, persistence: Entry) -> tuple[HorizonErrors, HorizonErrors]:
        """Runs go on past their blocks until their errors have grown. If that is soon, more are made."""
        near = self.errors(entry)
        digits_left = max(-np.log10(near.nrmse.max() + 1e-300), 0)
        wanted = round(self._steps * (2 + 1.6 * digits_left))
        steps = max(min(wanted, _LONGEST_RUN * self._frame.stride, 3 * len(self._values) // 4), self._steps)
        copies = int(np.clip(500 * self._frame.stride // steps, 1, 4))
        shifts = np.arange(copies) * max(1, self._steps // (3 * copies))
        origins = np.minimum(self._origins[:, None] + shifts, len(self._values) - 1).ravel()
        own, repeated = (self._measure(each.run(origins, steps), origins) for each in (entry, persistence))
        return own, repeated

    def _measure(self, paths: Floats, origins: Integers) -> HorizonErrors:
        return HorizonErrors.from_runs(
            paths, stretches(self._values, origins, 0, paths.shape[1]), self._scale
        )
