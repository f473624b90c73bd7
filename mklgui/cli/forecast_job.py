"""What `mklgui forecast` does to one file. It can be sent to another process."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, timezone
from pathlib import Path

import numpy as np

from mklgui.cli.reading import naming_options
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.data import CalendarAxis, Dataset, ReadOptions, read_dataset
from mklgui.experiments import Experiment, SeriesResult, SeriesTask, Use, run, starting_point
from mklgui.experiments.applying import Applied, Outlook, read_for
from mklgui.experiments.applying.what_if import edited
from mklgui.experiments.evaluation import SplitSeries
from mklgui.kernels import Gaussian


@dataclass(frozen=True)
class Job:
    options: ReadOptions
    use: Use
    inputs: Sequence[str]
    start: str | None
    fitted: SeriesResult | None
    """Without one, a model is fitted by the settings below."""
    method: str
    also: Sequence[str]
    test_share: float
    seed: int
    growing: bool
    needs_forecast: bool
    """Otherwise the fit is worth making for its own sake."""

    def __call__(self, path: Path) -> SeriesResult | Outlook:
        return self.forecast(self.read(path, Monitor()), Monitor())

    def read(self, source: Path | Sequence[Path], monitor: Monitor) -> Dataset:
        with naming_options():
            if self.fitted is None:
                return read_dataset(source, self.options, monitor, inputs=self.inputs, growing=self.growing)
            return read_for(
                self.fitted.task, source, self.options, monitor, inputs=self.inputs, growing=self.growing
            )

    def forecast(self, data: Dataset, monitor: Monitor) -> SeriesResult | Outlook:
        result = self.fitted or self._fit(data, monitor)
        if not (self.fitted or self.start or self.use.what_ifs or self.growing):
            return result
        use = self.use.replace(data=data if self.fitted else None)
        with naming_options():
            applied = Applied.of(result, use, monitor)
            origin = _row_at(self.start, applied.match.series) if self.start else None
            return applied.outlook(use.replace(origin=origin), monitor)

    def _fit(self, data: Dataset, monitor: Monitor) -> SeriesResult:
        columns = tuple(dict.fromkeys([data.preferred, *self.also]))
        given = {name: value for name, value in self.use if name in ("steps", "level", "future") and value}
        task = SeriesTask(columns=columns, inputs=data.inputs).replace(test_fraction=self.test_share, **given)
        experiment = _with_method(starting_point(data, task), self.method).replace(seed=self.seed)
        if self.start and task.inputs:
            # That forecast finds its inputs in the file, whatever follows the last row.
            experiment = experiment.replace(task=task.replace(steps=None))
        self._check_future(SplitSeries.of(experiment))
        result = run(experiment, monitor)
        assert isinstance(result, SeriesResult)
        return result.replace(notes=(*result.notes, *_unused_futures(data, task)))

    def _check_future(self, series: SplitSeries) -> None:
        """Before the fit, so that a refusal costs no time."""
        with naming_options():
            for text in self.use.what_ifs:
                edited(np.ones((series.steps, len(series.task.inputs))), series.task.inputs, text)
            if series.task.steps or (self.needs_forecast and not self.start and not self.growing):
                series.future_inputs(series.steps)


def _with_method(experiment: Experiment, method: str) -> Experiment:
    if method == "svr":
        return experiment.replace(machine=experiment.machine.replace(kernels=(Gaussian(),)))
    return experiment if method == "mkl-svr" else experiment.replace(method=method)


def _unused_futures(data: Dataset, task: SeriesTask) -> list[str]:
    end = data.observed_rows()
    others = (each for each in data.columns if each.name not in task.columns + task.inputs)
    return [
        f"{each.name} goes on past the last response, and was not used. If it is known, name it with --input."
        for each in others
        if not each.categories and not data.is_clock(each) and np.isfinite(each.values[end:]).any()
    ]


def _row_at(text: str, series: Dataset) -> int:
    """The time is written as the output writes it."""
    time = series.time
    first, last = time.labels([1, len(series)])
    try:
        if isinstance(time, CalendarAxis):
            moment = datetime.fromisoformat(text)
            zone = timezone(timedelta(minutes=time.utc_offset)) if time.utc_offset else UTC
            row = time.row_at(moment.replace(tzinfo=moment.tzinfo or zone).timestamp())
        else:
            row = time.row_at(float(text))
    except (ValueError, OverflowError):
        row = 0
    if not 1 <= row <= len(series):
        raise Refusal(f"A forecast can start at a time from {first} to {last}, not at {text!r}.", "from")
    return row
