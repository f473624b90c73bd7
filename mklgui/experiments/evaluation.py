"""A series split into its training and test parts, and a model put to work on them."""

import math
from dataclasses import dataclass

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.data import Dataset
from mklgui.experiments.experiment import Experiment, SeriesTask
from mklgui.experiments.future import future_inputs, rows_given
from mklgui.experiments.result import FAN, Prediction, Score
from mklgui.experiments.selection import TrainingProblem
from mklgui.forecasting import Backtest, Forecast, Model, Predictor, Record
from mklgui.forecasting.arguments import record_of
from mklgui.forecasting.folds import Folds
from mklgui.forecasting.series import check_series
from mklgui.forecasting.skill import in_full
from mklgui.forecasting.spikes import without_spikes
from mklgui.models.metrics import nrmse, rmse

MOST_MEASURED_STEPS = 2_000
_MOST_SCORED_STEPS = 100
_KEPT_PATHS = 20


@dataclass(frozen=True)
class SplitSeries:
    data: Dataset
    task: SeriesTask
    record: Record
    split: int
    given_future: Floats
    """The known inputs in the rows after the last observed one."""

    @classmethod
    def of(cls, experiment: Experiment) -> "SplitSeries":
        task = experiment.series_task
        whole, data = task.preparation.select(experiment.data), task.series(experiment.data)
        for name in task.columns + task.inputs:
            if data.column(name).categories:
                setting = "columns" if name in task.columns else "inputs"
                raise Refusal(f"{name} holds text, which cannot be forecast. Choose another column.", setting)
        for name in task.inputs:
            if name in task.columns:
                raise Refusal(f"{name} is being forecast, so it cannot be a known input too.", "inputs")
            if not np.isfinite(data.column(name).values).any():
                raise Refusal(f"The known input {name} has no values.", "inputs")
        record, split = record_of(data, task.columns, task.inputs), task.split(len(data))
        _check_columns(task.columns, record.values)
        try:
            check_series(record.values[:split])
        except Refusal as refusal:
            raise Refusal(
                f"Without its test part: {refusal} Lower the test share.", "test_fraction"
            ) from None
        task.preparation.check(record.values[:split])
        return cls(data, task, record, split, record_of(whole, task.columns, task.inputs).inputs[len(data) :])

    def __len__(self) -> int:
        return len(self.record)

    @property
    def training(self) -> Record:
        """All that fitting, scaling and selection may see."""
        return self.record.remember(("head", self.split), lambda: self.record.head(self.split))

    @property
    def prepared(self) -> Floats:
        """Every row after the preparation's steps, which are learned from the training part."""
        return self.task.framing.frame(self.training)[0].apply(self.record).values

    @property
    def steps(self) -> int:
        """Those of the forecast. With known inputs, it goes by default as far as they do."""
        given = rows_given(self.record, self.given_future) if self.task.future == "given" else 0
        return self.task.steps or given or self.task.forecast_steps(len(self))

    def future_inputs(self, steps: int) -> Floats:
        return future_inputs(self.record, self.given_future, steps, self.task.future, self.task.inputs)

    def training_problem(self, experiment: Experiment) -> TrainingProblem:
        """What the kernel set learns from. With several columns, the first is the target."""
        prepared = self.task.framing.frame(self.training)[1]
        chosen = experiment.kernel_set.choose(prepared, Monitor()).method
        framed = chosen.framing.frame(prepared)[1]
        rows, X, _ = experiment.kernel_set.problem(framed)
        overlapping = np.searchsorted(rows, rows + experiment.embedding.span, "right") - np.arange(len(rows))
        return TrainingProblem(X, framed.values[rows, 0], max(1, int(overlapping.max()) - 1))

    def direct(self, predictor: Predictor, start: int, stop: int, monitor: Monitor) -> Prediction:
        """Predict each of these rows from true values. Only those in the test part are scored."""
        rows, ahead, observed = np.arange(start, stop), predictor.steps_ahead, self.record.values
        values = predictor.direct(self.record, start, stop, monitor)
        tested = np.where(rows[:, None] >= self.split, observed[rows], np.nan)
        label = "One-step" if ahead == 1 else f"Direct {ahead}-step"
        prediction = Prediction(label=label, start=start, values=values)
        return _scored(prediction, tested, observed[np.maximum(rows - ahead, 0)])

    def free_run(self, model: Model, steps: int, monitor: Monitor) -> Prediction | None:
        """From the start of the test part, or as soon after as its recording has a history."""
        record, origin = self.record, self.split
        if len(record.starts) > 1:
            ready = record.rows_after(model.shortest_window)
            origin = int(ready[ready >= origin].min(initial=len(self)))
        if origin >= len(self):
            return None
        steps = min(steps, int(record.ends(np.array(origin))) - origin)
        history, inputs = record.head(origin), record.start(np.array([origin]), 0, steps).inputs[0]
        forecast = model.forecast(history, steps, inputs, self.task.level, monitor)
        actual = record.values[origin : origin + steps]
        last = history.values[np.flatnonzero(history.lengths)[-1]]
        return _scored(
            prediction_of(forecast, "Free run", origin), actual, np.broadcast_to(last, actual.shape)
        )

    def test_runs(self, model: Model, monitor: Monitor) -> tuple[Backtest, int]:
        """Free runs from many origins in the test part, and how many of their steps are scored.

        Those origins and steps are the same for every method, so that runs can be compared.
        """
        record = without_spikes(self.record, model.fences)[0]
        usual = self.task.replace(steps=None).forecast_steps(len(self))
        folds = Folds.forward(record, self.split)
        room = int((record.ends(folds.origins) - folds.origins).max())
        scored = max(
            1, min(self.task.steps or usual, _MOST_SCORED_STEPS, (len(self) - self.split) // 2, room)
        )
        # Even a short forecast comes with a sentence on how far a longer one would hold.
        longest = min(max(usual, self.steps), MOST_MEASURED_STEPS)
        first = Backtest.of(model.predictor, record, folds.origins, max(folds.steps, scored), monitor)
        return in_full(first, folds, longest, monitor, scored), scored


def prediction_of(forecast: Forecast, label: str, start: int) -> Prediction:
    """A model that has not been measured has no band."""
    prediction = Prediction(label=label, start=start, values=forecast.mean)
    if forecast.skill is None:
        return prediction
    return prediction.replace(
        lower=forecast.lower,
        upper=forecast.upper,
        fan=np.array([forecast.quantile(level) for level in FAN]),
        paths=forecast.some_paths(_KEPT_PATHS)[:, :MOST_MEASURED_STEPS],
        reliable_steps=forecast.reliable_steps,
        at_least=forecast.at_least,
        astray_from=forecast.astray_from,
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
