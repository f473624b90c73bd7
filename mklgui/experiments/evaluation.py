"""Puts a fitted predictor to work on a series, and brings what it says back to the series' units."""

import math
from dataclasses import dataclass, replace

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.data import Dataset, Transform
from mklgui.experiments.experiment import Experiment, SeriesTask
from mklgui.experiments.result import Prediction, Score
from mklgui.experiments.selection import TrainingProblem
from mklgui.forecasting import HorizonErrors, Predictor, stretches
from mklgui.forecasting.runs import held_out_runs
from mklgui.forecasting.series import check_series, complete, complete_lengths
from mklgui.models.metrics import nrmse, rmse

_FIRST_LOOK = 160
"""Held-out runs go this far first, and no further if their error in deviations has reached `_LOST`."""
_LOST = 0.8
_ROWS_AT_ONCE = 2000
_RUNAWAY = 1e150
"""Undoing a logarithm can make a run's errors too large to square, so it is held under this."""


@dataclass(frozen=True)
class HeldOutErrors:
    """A predictor's errors, and those of repeating the last value from the same origins."""

    own: HorizonErrors
    persistence: HorizonErrors
    of_logarithm: HorizonErrors | None = None
    """Where the logarithm is modelled, errors grow with the level, so the band is made on that scale."""

    def band(self, path: Floats, level: float) -> tuple[Floats, Floats]:
        if self.of_logarithm is None:
            return self.own.band(path, level)
        lower, upper = self.of_logarithm.band(_logarithm(path), level)
        return np.exp(lower), np.exp(np.minimum(upper, math.log(_RUNAWAY)))


@dataclass(frozen=True)
class SplitSeries:
    data: Dataset
    task: SeriesTask
    observed: Floats
    prepared: Floats
    """The series as models see it."""
    transform: Transform
    split: int

    @classmethod
    def of(cls, experiment: Experiment) -> "SplitSeries":
        task = experiment.series_task
        data = task.preparation.select(experiment.data)
        for name in task.columns:
            if data.column(name).categories:
                raise Refusal(
                    f"{name} holds text, which cannot be forecast. Choose another column.", "columns"
                )
        observed, split = data.matrix(task.columns), task.split(len(data))
        _check_columns(task.columns, observed)
        try:
            check_series(observed[:split])
        except Refusal as refusal:
            raise Refusal(
                f"Without its test part: {refusal} Lower the test share.", "test_fraction"
            ) from None
        transform = task.preparation.learn(observed[:split])
        return cls(data, task, observed, transform.apply(observed), transform, split)

    def __len__(self) -> int:
        return len(self.observed)

    @property
    def training(self) -> Floats:
        """All that fitting, scaling and selection may see."""
        return self.prepared[: self.split]

    def training_split_at(self, row: int) -> "SplitSeries":
        """The training part alone, split again, with a preparation that has seen nothing from `row` on."""
        observed, transform = self.observed[: self.split], self.task.preparation.learn(self.observed[:row])
        return replace(
            self, observed=observed, prepared=transform.apply(observed), transform=transform, split=row
        )

    def training_problem(self, experiment: Experiment) -> TrainingProblem:
        """With several columns, the first is the target."""
        rows = experiment.pairs.rows(self.training, experiment.embedding)
        overlapping = np.searchsorted(rows, rows + experiment.embedding.span, "right") - np.arange(len(rows))
        gap = max(1, int(overlapping.max()) - 1)
        return TrainingProblem(experiment.embedding.inputs(self.training, rows), self.training[rows, 0], gap)

    def direct(self, predictor: Predictor, start: int, stop: int, monitor: Monitor) -> Prediction:
        """Predict each of these rows from true values. Only those in the test part are scored."""
        rows, ahead = np.arange(start, stop), predictor.steps_ahead
        pieces = []
        for piece in np.array_split(rows, math.ceil(len(rows) / _ROWS_AT_ONCE)):
            monitor.check()
            pieces.append(predictor.direct(self.prepared, piece))
        values = self.transform.restore_each(np.concatenate(pieces), self.observed, rows)
        last_known = stretches(self.observed, rows, -ahead, 1 - ahead)[:, 0]
        tested = np.where(rows[:, None] >= self.split, self.observed[rows], np.nan)
        label = "One-step" if ahead == 1 else f"Direct {ahead}-step"
        return _scored(Prediction(label=label, start=start, values=values), tested, last_known)

    def free_run(
        self, predictor: Predictor, start: int, steps: int, errors: HeldOutErrors | None, monitor: Monitor
    ) -> Prediction:
        """Continue the rows before `start`, seeing none from it on."""
        history = self.observed[:start]
        whole = complete(_logarithm(history) if self.transform.log else history)
        # If the history ends in a gap, the run has to begin before the gap and cross it.
        ready = np.flatnonzero(complete_lengths(whole) >= max(self.transform.difference, 1))
        if not len(ready):
            raise Refusal("Undoing the difference needs that many rows in a row without a gap.", "difference")
        origin = int(ready[-1]) + 1
        unseen = start - origin
        path = predictor.continue_from(self.prepared[:origin], unseen + steps, monitor)
        path = self._restore(path, origin)
        label = "Free run" if start < len(self) else "Forecast"
        prediction = Prediction(label=label, start=start, values=path[unseen:])
        if errors is not None:
            lower, upper = errors.band(path, self.task.level)
            prediction = prediction.replace(lower=lower[unseen:], upper=upper[unseen:])
        actual = stretches(self.observed, np.array([start]), 0, steps)[0]
        return _scored(prediction, actual, np.broadcast_to(self.observed[origin - 1], actual.shape))

    def held_out_errors(
        self, predictor: Predictor, start: int, steps: int, monitor: Monitor
    ) -> HeldOutErrors:
        """Free runs from many origins from `start` on: rows that the predictor has not seen."""
        steps = min(steps, len(self) - start)
        if steps > 2 * _FIRST_LOOK:
            errors = self._errors_over(predictor, start, _FIRST_LOOK, monitor)
            # Once runs have lost the series altogether, longer ones would add nothing.
            if errors.own.extent is not None and errors.own.nrmse[-_FIRST_LOOK // 4 :].mean() > _LOST:
                return errors
        return self._errors_over(predictor, start, steps, monitor)

    def _errors_over(self, predictor: Predictor, start: int, steps: int, monitor: Monitor) -> HeldOutErrors:
        origins, paths = held_out_runs(predictor, self.prepared, start, steps, monitor.child())
        predicted = np.array([self._restore(*each) for each in zip(paths, origins.tolist(), strict=True)])
        runs = predicted, stretches(self.observed, origins, 0, steps), self.observed
        return HeldOutErrors(
            HorizonErrors.from_runs(*runs),
            HorizonErrors.from_runs(self.observed[origins - 1, None], *runs[1:]),
            HorizonErrors.from_runs(*map(_logarithm, runs)) if self.transform.log else None,
        )

    def _restore(self, path: Floats, origin: int) -> Floats:
        return self.transform.restore(path, self.observed, origin).clip(
            1 / _RUNAWAY if self.transform.log else -_RUNAWAY, _RUNAWAY
        )


def _check_columns(names: tuple[str, ...], observed: Floats) -> None:
    """Each alone first, so that a refusal can name the one at fault."""
    if len(names) > 1:
        for name, column in zip(names, observed.T, strict=True):
            try:
                check_series(column[:, None])
            except Refusal as refusal:
                raise Refusal(f"{name}: {refusal}", "columns") from None
    check_series(observed)


def _logarithm(values: Floats) -> Floats:
    return Transform(log=True).apply(values)


def _scored(prediction: Prediction, actual: Floats, persistence: Floats) -> Prediction:
    """Both are scored on the same rows, so that they can be compared."""
    actual = np.where(np.isnan(prediction.values + persistence), np.nan, actual)
    return prediction.replace(
        score=_score(actual, prediction.values), persistence=_score(actual, persistence)
    )


def _score(actual: Floats, predicted: Floats) -> Score:
    absolute, relative = rmse(actual[:, 0], predicted[:, 0]), nrmse(actual, predicted)
    return Score(
        rmse=absolute if math.isfinite(absolute) else None,
        nrmse=relative if math.isfinite(relative) else None,
    )
