"""What a run produced. A result holds all that plots and tables need, so nothing is refitted to show it."""

from abc import abstractmethod
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from mklgui.core.arrays import Floats, Integers, StoredFloats, StoredIntegers
from mklgui.core.spec import Spec
from mklgui.data import Dataset
from mklgui.experiments.experiment import Experiment, SeriesTask, TableTask
from mklgui.experiments.scores import Scores
from mklgui.forecasting import HorizonErrors, Model, Predictor, Record, Report, Skill
from mklgui.forecasting.arguments import record_of, units_of
from mklgui.forecasting.methods.kernel_set import machine_report
from mklgui.models.design import design_matrix
from mklgui.models.machine import Machine
from mklgui.models.tuning import Tuned
from mklgui.models.validation import CrossValidation

FAN = (0.1, 0.25, 0.5, 0.75, 0.9)
"""The quantiles that a prediction keeps, inside its band."""


class Score(Spec):
    """Errors on the test part. With several columns, RMSE is the first one's and NRMSE covers them all."""

    rmse: float | None = None
    nrmse: float | None = None


class Prediction(Spec):
    """Predicted rows of a series, from row `start`, shaped (rows, columns), in the series' units."""

    label: str
    start: int
    values: StoredFloats
    lower: StoredFloats | None = None
    upper: StoredFloats | None = None
    fan: StoredFloats | None = None
    """The cloud's quantiles at `FAN`, shaped (levels, rows, columns)."""
    paths: StoredFloats | None = None
    """Some of its sampled paths, shaped (paths, rows, columns), for up to 2,000 rows."""
    reliable_steps: int | None = None
    at_least: bool = False
    """Whether it was still reliable where it, or the test of it, ended."""
    astray_from: int | None = None
    """The first step, from 0, at which it is outside the states seen in training."""
    score: Score = Score()
    persistence: Score = Score()
    """What repeating the last value that this prediction was given would have scored."""

    @property
    def rows(self) -> Integers:
        return np.arange(self.start, self.start + len(self.values))


class _Result(Spec):
    experiment: Experiment
    summary: str = ""
    """One sentence on what the result means."""
    notes: tuple[str, ...] = ()
    seconds: float = 0.0
    draft: bool = False
    """A quick or unfinished result, which lacks the slower parts."""
    stopped_early: bool = False
    validation: CrossValidation | None = None
    tuned: Tuned | None = None

    @property
    @abstractmethod
    def machines(self) -> tuple[Machine, ...]:
        """The solved kernel machines, one for each predicted column. Auto and the baselines have none."""

    @abstractmethod
    def report(self) -> Report:
        """What was learned."""

    @property
    def kernel_weights(self) -> list[tuple[str, float]]:
        """Each kernel's description and learned weight, averaged over the columns."""
        if not self.machines:
            return []
        labels = [kernel.describe() for kernel in self.machines[0].settings.active_kernels]
        weights = np.mean([machine.weights for machine in self.machines], axis=0)
        return list(zip(labels, weights.tolist(), strict=True))


class SeriesResult(_Result):
    type: Literal["series"] = "series"
    model: Model
    """The forecast's. It has learned from every row."""
    tested: Predictor | None = None
    """The fit that did not see the test part, where that is another."""
    direct: Prediction
    """One-step or direct v-step predictions from true values. Rows before `split` are the training fit."""
    free_run: Prediction | None = None
    """From the start of the test part, fed on its own output."""
    forecast: Prediction | None = None
    """Past the last row."""
    scores: Scores | None = None
    test_skill: Skill | None = None
    """Both come from many free runs in the test part."""
    held_out: HorizonErrors | None = None
    """Of free runs that were held out inside the training part."""
    states: StoredFloats | None = None
    """A system's x, y and z along `first_run`, where some had to be reconstructed from those forecast."""

    @property
    def predictor(self) -> Predictor:
        """The one that the test scores are of."""
        return self.tested or self.model.predictor

    @property
    def skill(self) -> Skill | None:
        """From the test part or, where that is too short, from inside the training part."""
        return self.test_skill or self.model.skill

    @property
    def errors(self) -> HorizonErrors | None:
        return self.skill.errors if self.skill else None

    @property
    def persistence_errors(self) -> HorizonErrors | None:
        return self.skill.persistence if self.skill else None

    def report(self, of_forecast: bool = False) -> Report:
        """Of the model that was tested, or of the forecast's."""
        model = self.model if of_forecast else self.model.replace(predictor=self.predictor)
        return model.report(units_of(self.series, self.task.columns, self.task.inputs))

    @property
    def first_run(self) -> Prediction | None:
        """The free run, or the forecast if there is no test part."""
        return self.free_run or self.forecast

    @property
    def task(self) -> SeriesTask:
        return self.experiment.series_task

    @property
    def series(self) -> Dataset:
        """The data after cropping and downsampling. Every row number in a result counts in this."""
        return self.task.series(self.experiment.data)

    @property
    def actual(self) -> Floats:
        return self.series.matrix(self.task.columns)

    @property
    def record(self) -> Record:
        return record_of(self.series, self.task.columns, self.task.inputs)

    @property
    def split(self) -> int:
        return self.task.split(len(self.series))

    @property
    def machines(self) -> tuple[Machine, ...]:
        return self.predictor.machines

    def rows_missing_before(self, row: int) -> int:
        """The length of the gap that a free run has to cross before it reaches `row`."""
        return int(np.isfinite(self.actual[:row][::-1]).all(axis=1).argmax())

    def support_rows(self, channel: int = 0) -> Integers:
        """The rows whose values are the targets of support vectors."""
        problem = self.predictor.kernel_problem(self.record, 0, 0)
        return (
            np.empty(0, np.int64)
            if problem is None
            else problem.training_rows[self.machines[channel].support]
        )


class TableResult(_Result):
    type: Literal["table"] = "table"
    machine: Machine
    """Fitted on every row. The scores, and the predictions to judge it by, are in `validation`."""
    rows: StoredIntegers
    """The table's complete rows. `actual`, `fitted` and the validation's predictions follow these."""
    fitted: StoredFloats
    curve: StoredFloats | None = None
    """With one numeric input: points (input, prediction) along the fitted curve."""

    @property
    def task(self) -> TableTask:
        assert isinstance(self.experiment.task, TableTask)
        return self.experiment.task

    @property
    def actual(self) -> Floats:
        return self.experiment.data.column(self.task.target).values[self.rows]

    @property
    def machines(self) -> tuple[Machine, ...]:
        return (self.machine,)

    def report(self) -> Report:
        return machine_report(self.machine, list(design_matrix(self.experiment.data, self.task.inputs)[1]))


Result = SeriesResult | TableResult
StoredResult = Annotated[Result, Field(discriminator="type")]
