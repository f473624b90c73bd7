"""Puts the kernel ensemble and the baselines through the same held-out free runs, in the series' own rows."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.forecasting.automatic.folds import Folds
from mklgui.forecasting.automatic.frame import EnsemblePredictor, Frame
from mklgui.forecasting.automatic.workshop import Trial, before, fill_gaps
from mklgui.forecasting.baselines import Baseline, Recipe
from mklgui.forecasting.horizon import HorizonErrors, run_losses, stretches
from mklgui.forecasting.predictor import Predictor
from mklgui.forecasting.series import resolution, spread_of

_LONGEST_RUN = 750


@dataclass(frozen=True)
class Entry:
    predictor: EnsemblePredictor | Baseline
    run: Callable[[int], Floats]
    """Held-out free runs of any length, from the folds' origins."""
    paths: Floats
    """Those that stay within the held-out blocks."""


class Contest:
    def __init__(self, values: Floats, frame: Frame, folds: Folds) -> None:
        self._values, self._filled, self._frame = values, fill_gaps(values), frame
        self._scale, self._floor = spread_of(values), resolution(values)
        self._least_gain = 0.02 + 10 / np.isfinite(values).all(axis=1).sum()
        first = len(values) % frame.stride + frame.rows_for(0)
        self._origins, self._starts, self._stops = (
            first + frame.stride * rows for rows in (folds.origins, folds.starts, folds.stops)
        )
        self._steps = folds.steps * frame.stride

    def baseline(self, recipe: Recipe) -> Entry:
        runs = []
        groups = self._origins.reshape(len(self._starts), -1)
        for start, stop, origins in zip(self._starts, self._stops, groups, strict=True):
            rest = self._values.copy()
            rest[max(start, 0) : stop] = np.nan
            predictor = recipe(rest)
            runs.append(partial(predictor.run, before(self._filled, origins, predictor.window)))

        def run(steps: int) -> Floats:
            return np.concatenate([each(steps) for each in runs])

        return Entry(recipe(self._values), run, run(self._steps))

    def kernels(self, trial: Trial) -> Entry:
        by_fold: Predictor = EnsemblePredictor(frame=self._frame, ensemble=trial.by_fold)
        run = partial(by_fold.run, before(self._filled, self._origins, by_fold.window))
        return Entry(EnsemblePredictor(frame=self._frame, ensemble=trial.ensemble), run, run(self._steps))

    def _losses(self, entry: Entry, steps: int) -> Floats:
        """For each block, over `steps` of the kernels' rows."""
        paths = entry.paths[:, : steps * self._frame.stride]
        actual = stretches(self._values, self._origins, 0, paths.shape[1])
        losses = run_losses(paths / self._scale, actual / self._scale, self._floor)
        return np.asarray(losses.reshape(len(self._starts), -1).mean(axis=1))

    def winner(self, entries: list[Entry], steps: int) -> Entry:
        """The first of `entries`, which go from simple to complex, that the best does not clearly beat."""
        losses = np.array([self._losses(entry, steps) for entry in entries])
        deficits = losses - losses[np.argmin(losses.mean(axis=1))]
        chance = 1.5 * deficits.std(axis=1) / np.sqrt(deficits.shape[1])
        return entries[int(np.argmax(deficits.mean(axis=1) <= np.maximum(chance, self._least_gain)))]

    def errors(self, paths: Floats) -> HorizonErrors:
        actual = stretches(self._values, self._origins, 0, paths.shape[1])
        return HorizonErrors.from_runs(paths, actual, self._scale)

    def far_errors(self, entry: Entry) -> HorizonErrors:
        """Runs that outlast their blocks go on, over rows that were fitted, until their errors have grown."""
        near = self.errors(entry.paths)
        middle, last = np.log(np.maximum.accumulate(near.nrmse)[[near.steps // 2, -1]] + 1e-300)
        halves_to_go = 1.5 * max(-last, 0) / max(last - middle, 1e-3)
        steps = min(
            round(self._steps * max(2, 1 + halves_to_go / 2)),
            _LONGEST_RUN * self._frame.stride,
            3 * len(self._values) // 4,
        )
        return self.errors(entry.run(steps)) if steps > self._steps else near
