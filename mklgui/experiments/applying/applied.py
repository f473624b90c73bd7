"""A fitted run on any data. What depends only on the data is done once, and each forecast is then quick."""

from dataclasses import dataclass, field, replace
from typing import Literal

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.core.threads import one_blas_thread
from mklgui.data import Dataset
from mklgui.experiments.applying.judging import Judgement, track_record
from mklgui.experiments.applying.matching import Match, outside_note
from mklgui.experiments.applying.models import as_run
from mklgui.experiments.applying.what_if import edited
from mklgui.experiments.evaluation import prediction_of
from mklgui.experiments.experiment import SeriesTask
from mklgui.experiments.future import MissingFuture, future_inputs, on_condition, rows_given
from mklgui.experiments.result import Prediction, Score, SeriesResult
from mklgui.experiments.use import Use
from mklgui.forecasting import Model, Record, reliability_sentence
from mklgui.forecasting.arguments import record_of
from mklgui.forecasting.report import counted
from mklgui.models.metrics import rmse

Start = Literal["unseen", "tested", "learned"]
"""The rows ahead are new, were the run's test part, or were learned from."""

_HISTORY = 10_000
_SKETCH_STEPS, _SKETCH_SAMPLES = 100, 19
"""A sketch keeps up with a drag. 19 samples are the fewest whose extremes mark out a 90% band."""
_STARTS: dict[Start, str] = {
    "unseen": "",
    "tested": "It starts in the test part, and comes from the fit that did not see that part.",
    "learned": "It starts inside the training part, so the model has seen what follows.",
}


@dataclass(frozen=True)
class Outlook:
    """The forecast from one row, and the other futures that were tried."""

    applied: "Applied"
    use: Use
    summary: str
    notes: tuple[str, ...]
    forecast: Prediction | None = None
    """None where the known inputs lack a future."""
    inputs: Floats | None = None
    """The known inputs beside the forecast."""
    what_ifs: tuple[tuple[Prediction, Floats], ...] = ()
    """Each with its own inputs."""
    start: Start = "unseen"

    @property
    def series(self) -> Dataset:
        return self.applied.match.series

    @property
    def task(self) -> SeriesTask:
        return self.applied.match.task.replace(level=self.use.level or self.applied.result.task.level)


@dataclass(frozen=True)
class Applied:
    result: SeriesResult
    data: Dataset
    match: Match
    judgement: Judgement
    updated: tuple[Model, Dataset] | None = field(default=None, repr=False)
    """The model that has learned from the new rows too, and all its rows."""

    @classmethod
    @one_blas_thread()
    def of(cls, result: SeriesResult, use: Use, monitor: Monitor) -> "Applied":
        """Of `use`, only `data` and `learning` count. New rows are always judged by the run's own model."""
        data = use.data or result.experiment.data
        match = Match.of(result, data)
        applied = cls(result, data, match, Judgement.of(result, match, monitor))
        if not use.learning or match.learned == len(match.record):
            return applied
        monitor.report("Learning from the new rows")
        rows = match.joined_to(result)
        model = result.model.updated(record_of(rows, result.task.columns, rows.inputs), monitor.child())
        return replace(applied, updated=(model, rows))

    def as_run(self, monitor: Monitor | None = None) -> SeriesResult:
        """The run or, once it has learned from new rows, a run of the updated model."""
        if self.updated is None:
            return self.result
        model, rows = self.updated
        task = self.result.task.replace(steps=None)
        return as_run(model.replace(skill=self.judgement.skill), rows, task, monitor or Monitor())

    def steps(self, use: Use) -> int:
        task, ran = self.result.task, self.result.forecast
        given = (
            rows_given(self.match.record, self.match.later) if (use.future or task.future) == "given" else 0
        )
        return (
            use.steps or given or (len(ran.values) if ran else task.forecast_steps(len(self.result.series)))
        )

    @one_blas_thread()
    def outlook(self, use: Use, monitor: Monitor | None = None, *, sketch: bool = False) -> Outlook:
        """A `sketch` is shorter, and has a smaller cloud."""
        record, task = self.match.record, self.match.task
        origin = len(record) if use.origin is None else min(max(use.origin, 1), len(record))
        model, start = self._model_at(origin)
        history, steps = self._history(origin, model), self.steps(use)
        end, how = int(record.ends(np.array(origin - 1))), use.future or task.future
        later = np.concatenate([record.inputs[origin:end], self.match.later[: steps * (end == len(record))]])
        if origin < len(record) and how == "given":
            steps = min(steps, rows_given(history, later) or steps)
        if end < len(record):
            steps = min(steps, max(end - origin, 1))
        steps = min(steps, _SKETCH_STEPS) if sketch else steps
        try:
            inputs = future_inputs(history, later, steps, how, task.inputs)
        except MissingFuture as missing:
            summary = " ".join([*self._warning, str(missing)])
            return Outlook(self, use, summary, (*self.match.notes, *self._findings(use)))
        futures = {"Forecast": inputs} | {text: edited(inputs, task.inputs, text) for text in use.what_ifs}
        forecasts = [
            model.forecast(history, steps, each, use.level or task.level, monitor)
            for each in futures.values()
        ]
        if sketch:
            for each in forecasts:
                each.most_samples = _SKETCH_SAMPLES
        first, *others = (
            prediction_of(f, label, origin) for f, label in zip(forecasts, futures, strict=True)
        )
        first = _scored(first, record.values[origin:end])
        trust = reliability_sentence(model.skill, forecasts[0], self.match.series.time)
        trust = on_condition(trust, history, later, steps, how)
        notes = [*self.match.notes, *forecasts[0].notes]
        for text in use.what_ifs:
            for name, values, known in zip(task.inputs, futures[text].T, model.input_extent.T, strict=True):
                notes += (f"If {text}: {note}" for note in outside_note(name, values, known))
        if first.score.rmse is not None:
            notes.append(f"This forecast's RMSE is {first.score.rmse:.3g}.")
        summary = " ".join(filter(None, [_STARTS[start], *self._warning, trust]))
        what_ifs = tuple(zip(others, list(futures.values())[1:], strict=True))
        return Outlook(self, use, summary, (*notes, *self._findings(use)), first, inputs, what_ifs, start)

    def _model_at(self, origin: int) -> tuple[Model, Start]:
        """Only a forecast past the last row draws on the new rows, for its model or for its band."""
        result, match = self.result, self.match
        if origin == len(match.record):
            model = self.updated[0] if self.updated else result.model
            is_known = match.shift is not None and match.learned == origin < len(result.series) - match.shift
            return model.replace(skill=self.judgement.skill), "learned" if is_known else "unseen"
        if origin >= match.learned:
            return result.model, "unseen"
        if result.tested is None or origin + (match.shift or 0) < result.split:
            return result.model, "learned"
        return result.model.replace(predictor=result.tested), "tested"

    def _history(self, origin: int, model: Model) -> Record:
        record = self.match.record
        first = max(int(record.firsts(np.array(origin - 1))), origin - model.window - _HISTORY)
        position = int(record.positions(np.array(first)))
        return Record(record.values[first:origin], record.inputs[first:origin], skipped=position)

    @property
    def _warning(self) -> list[str]:
        return self.judgement.warning(self.match.series.time)

    def _findings(self, use: Use) -> list[str]:
        match = self.match
        notes = self.judgement.notes(match.series.time)
        notes += track_record(use.earlier, match.record.values, (use.future or match.task.future) != "given")
        if self.updated:
            notes.append(
                f"The model has learned from {counted(len(match.record) - match.learned, 'new row')}."
            )
        return notes


def apply(result: SeriesResult, use: Use | Dataset | None = None, monitor: Monitor | None = None) -> Outlook:
    """Forecast with a run's model. Nothing is fitted, unless `use` asks for learning."""
    if not isinstance(result, SeriesResult):
        raise Refusal("Only a run on a series can forecast.")
    use = use if isinstance(use, Use) else Use(data=use)
    return Applied.of(result, use, monitor or Monitor()).outlook(use, monitor)


def _scored(forecast: Prediction, actual: Floats) -> Prediction:
    truth = actual[: len(forecast.values), 0]
    if not np.isfinite(truth).any():
        return forecast
    error = rmse(truth, forecast.values[: len(truth), 0])
    return forecast.replace(score=Score(rmse=error)) if np.isfinite(error) else forecast
