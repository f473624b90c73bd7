"""What the plots are of."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np

from mklgui.charts.axis import named
from mklgui.charts.marks import Mark
from mklgui.core.arrays import Floats, Integers
from mklgui.core.memory import cached_property
from mklgui.data import Dataset, TimeAxis
from mklgui.experiments import Experiment, Run, SeriesResult, SeriesTask, TableResult
from mklgui.experiments.insight import kernel_claims, kernel_shares
from mklgui.forecasting import Report
from mklgui.publishing.standing import foremost_last
from mklgui.publishing.text import distinct


@dataclass(frozen=True, eq=False)
class Insight:
    """What a run learned."""

    report: Report
    contributions: tuple[Integers, Floats] | None = None
    claims: Floats | None = None
    """Both are for a kernel set with several kernels."""


@dataclass(frozen=True, eq=False)
class Subject:
    experiment: Experiment
    """The data and task that set the axes: the last run's, or the editor's before any run."""
    runs: tuple[Run, ...] = ()
    """The foremost is the last."""
    chosen: str = ""
    """The column that the user asked to see."""
    insight: Insight | None = None
    """Into the last run. It takes a while, so it is there only once `looked_into`."""

    @classmethod
    def of(cls, runs: Sequence[Run], chosen: str = "") -> "Subject":
        """The best goes foremost."""
        runs = foremost_last(runs)
        names = distinct([run.name for run in runs])
        renamed = (run.model_copy(update={"name": name}) for run, name in zip(runs, names, strict=True))
        return cls(runs[-1].result.experiment, tuple(renamed), chosen)

    def looked_into(self) -> "Subject":
        """Slow: it predicts thousands of rows."""
        if not self.runs:
            return self
        result, channel = self.runs[-1].result, self.columns.index(self.column) if self.is_series else 0
        if len(result.kernel_weights) < 2:
            return replace(self, insight=Insight(result.report()))
        parts = kernel_shares(result, channel), kernel_claims(result.machines[channel])
        return replace(self, insight=Insight(result.report(), *parts))

    @property
    def is_series(self) -> bool:
        return isinstance(self.experiment.task, SeriesTask)

    @property
    def task(self) -> SeriesTask:
        return self.experiment.series_task

    @property
    def columns(self) -> tuple[str, ...]:
        """Those to choose from: a series' forecast columns, or a table's inputs."""
        task = self.experiment.task
        return task.columns if isinstance(task, SeriesTask) else task.inputs

    @property
    def column(self) -> str:
        return self.chosen if self.chosen in self.columns else self.columns[0]

    @property
    def predicted(self) -> str:
        task = self.experiment.task
        return self.column if isinstance(task, SeriesTask) else task.target

    @cached_property
    def data(self) -> Dataset:
        return self.task.preparation.select(self.experiment.data) if self.is_series else self.experiment.data

    def label(self, column: str, calling_it: str = "") -> str:
        return named(calling_it or column, self.data.column(column).unit)

    @cached_property
    def series_runs(self) -> list[tuple[Run, SeriesResult]]:
        """The runs that fit on this series' axes."""
        return [
            (run, result)
            for run in self.runs
            if isinstance(result := run.result, SeriesResult)
            and self.is_series
            and self.column in result.task.columns
            and _clock(result.experiment.data.time) == _clock(self.data.time)
        ]

    @cached_property
    def table_runs(self) -> list[tuple[Run, TableResult]]:
        return [
            (run, result)
            for run in self.runs
            if isinstance(result := run.result, TableResult)
            and not self.is_series
            and result.task.target == self.predicted
        ]

    @property
    def reliable_steps(self) -> int:
        """Of the run that sees furthest."""
        results = [result for _, result in self.series_runs]
        usual = [each.skill.usual_steps for each in results if each.skill]
        own = [free.reliable_steps for each in results for free in (each.free_run, each.forecast) if free]
        return max([0, *usual, *filter(None, own)])

    @property
    def left_out(self) -> tuple[Mark, ...]:
        """A word in the legend about runs that these axes cannot show."""
        count = len(self.runs) - len(self.series_runs) - len(self.table_runs)
        return (Mark(label=f"{count} on other data not shown"),) if count else ()

    def look(self, run: Run, alone: str = "") -> dict[str, Any]:
        """The label, colour and symbol of a run's marks."""
        symbol = run.colour if len(self.runs) > 1 else None
        return {"label": self.name(run, alone), "colour": run.colour, "symbol": symbol}

    def name(self, run: Run, alone: str = "") -> str:
        """Overlaid runs go by their names. A single run's marks say what they are instead."""
        return run.name if len(self.runs) > 1 else alone


def _clock(time: TimeAxis) -> tuple[str, str]:
    return ("", "date") if time.is_date else (time.name, time.unit)


@lru_cache(maxsize=2)
def times(time: TimeAxis, rows: int) -> Floats:
    """The position of every row. A million dates take too long to work out for each frame."""
    return time.positions(np.arange(rows))
