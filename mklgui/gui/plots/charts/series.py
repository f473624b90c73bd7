"""Charts along a series' time."""

from dataclasses import replace
from typing import Literal

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.core.errors import Refusal
from mklgui.experiments import Run, SeriesResult
from mklgui.experiments.evaluation import SplitSeries
from mklgui.gui.plots.chart import Axis, Chart, Span, time_axis
from mklgui.gui.plots.charts.subject import Subject, times
from mklgui.gui.plots.marks import Band, Line, Mark, Points, Rule

Stretch = Literal["all", "test", "forecast"]

_UNRELIABLE = "Unreliable"
_READABLE_ROWS = 700
"""About as many rows as the top plot shows without blurring into a band."""
_JAGGED_ROWS = 200
"""The same, for a series that leaps about at every step, as a map does."""


def stretch(subject: Subject, name: Stretch) -> Span:
    """The times that show the whole series, its free run or its forecast."""
    rows = len(subject.data)
    split, steps = subject.task.split(rows), subject.task.forecast_steps(rows)
    end = rows - 1 + (steps if subject.runs else 0)
    first, last = {
        "all": (0, end),
        "test": (split - max(steps // 2, 20), split + max(steps, 30)),
        "forecast": (rows - max(2 * steps, 60), end),
    }[name]
    low, high = subject.data.time.positions([max(first, 0), max(min(last, end), 1)]).tolist()
    return low, high


def first_stretch(subject: Subject) -> Span:
    """As much as stays readable: everything, or from a little before the split, or only the forecast."""
    rows = len(subject.data)
    split, steps = subject.task.split(rows), subject.task.forecast_steps(rows)
    if not subject.runs or rows + steps <= min(max(8 * steps, 150), _READABLE_ROWS):
        return stretch(subject, "all")
    if subject.task.steps is None and _jagged(subject):
        around = [max(rows - 2 * _JAGGED_ROWS // 3, 0), rows - 1 + min(steps, _JAGGED_ROWS // 3)]
        low, high = subject.data.time.positions(around).tolist()
        return low, high
    if split < rows <= split + max(3 * steps, 60):
        return stretch(subject, "test")[0], stretch(subject, "forecast")[1]
    return stretch(subject, "forecast")


def _jagged(subject: Subject) -> bool:
    recent = subject.data.column(subject.column).values[-_READABLE_ROWS:]
    recent = recent[np.isfinite(recent)]
    return len(recent) > 1 and bool(np.abs(np.diff(recent)).mean() > np.abs(recent - recent.mean()).mean())


def time_axis_for(subject: Subject, x: Floats) -> Axis:
    """The series' first view or, if the times `x` end before it, the start of the test part."""
    first = first_stretch(subject)
    return time_axis(subject.data.time, stretch(subject, "test") if len(x) and x[-1] < first[0] else first)


def series_chart(subject: Subject) -> Chart:
    data, runs = subject.data, subject.series_runs
    marks: list[Mark] = []
    if len(subject.runs) > 1:
        marks += [Line([], [], label=run.name, colour=run.colour) for run, _ in runs]
        labels = dict.fromkeys(result.direct.label for _, result in runs)
        marks += [Line([], [], label=label, colour="muted", dash="dashed") for label in labels]
        if runs:
            marks.append(Line([], [], label="Free run", colour="muted", width=2))
            marks.append(Line([], [], label=_UNRELIABLE, colour="muted", width=1, opacity=0.65))
    direct = [_direct(subject, run, result) for run, result in runs]
    sources = [data]
    for _, result in runs[:-1]:
        if result.series not in sources:
            sources.append(result.series)
    observed = []
    for source in sources:
        x, y = times(source.time, len(source)), source.column(subject.column).values
        observed.append(Line(x, y, label="Observed", colour="ink" if runs else "observed", width=1))
    # Several direct predictions would bury the data. Under it, they show where they miss.
    marks += observed + direct if len(direct) == 1 else direct + observed
    for run, result in runs:
        marks += _free_runs(subject, run, result)
    if runs:
        marks += _details(subject, *runs[-1])
    marks += [*_boundaries(subject), *subject.left_out]
    axis = time_axis(data.time, first_stretch(subject))
    return Chart(data.name, axis, Axis(subject.label(subject.column)), tuple(marks), along_time=True)


def prepared_chart(subject: Subject) -> Chart:
    title, preparation = "The series as models see it", subject.task.preparation
    try:
        series = SplitSeries.of(subject.experiment)
    except Refusal as refusal:
        return Chart(title, message=str(refusal))
    name = f"log {subject.column}" if preparation.log else subject.column
    name = f"change in {name}" if preparation.difference else name
    name = f"{name} less its trend" if preparation.detrend else name
    y = Axis(name if preparation.log else subject.label(subject.column, name))
    values = series.prepared[:, subject.columns.index(subject.column)]
    line = Line(times(subject.data.time, len(values)), values, label="Prepared", colour="observed", width=1)
    x = time_axis(subject.data.time, first_stretch(subject))
    return Chart(title, x, y, (line, *_boundaries(subject)), along_time=True)


def _direct(subject: Subject, run: Run, result: SeriesResult) -> Line:
    series, direct = result.series, result.direct
    x = times(series.time, len(series))[direct.start : direct.start + len(direct.values)]
    y = direct.values[:, result.task.columns.index(subject.column)]
    label = subject.name(run, direct.label)
    return Line(x, y, label=label, kind=direct.label, colour=run.colour, dash="dashed", width=1)


def _free_runs(subject: Subject, run: Run, result: SeriesResult) -> list[Line]:
    """Each is strong for as long as such runs proved reliable, and pale from there on."""
    strong, pale, errors = [], [], result.errors
    for free in filter(None, (result.free_run, result.forecast)):
        x = result.series.time.positions(free.rows)
        y = free.values[:, result.task.columns.index(subject.column)]
        trusted = len(x)
        if errors is not None and errors.reliable_steps < errors.steps:
            trusted = max(errors.reliable_steps - result.rows_missing_before(free.start), 0)
        label = subject.name(run, "Free run and forecast" if result.free_run else "Forecast")
        line = Line(x[:trusted], y[:trusted], label=label, kind=free.label, colour=run.colour, width=2)
        strong.append(line)
        if trusted < len(x):
            rest = slice(max(trusted - 1, 0), None)
            line = replace(line, x=x[rest], y=y[rest], width=1)
            if len(subject.runs) == 1:
                pale.append(replace(line, label=_UNRELIABLE, opacity=0.8))
            else:
                pale.append(replace(line, kind=_UNRELIABLE, opacity=0.45, sets_range=run is subject.runs[-1]))
    return strong + pale


def _details(subject: Subject, run: Run, result: SeriesResult) -> list[Mark]:
    """The band and the support vectors. Those of several runs at once could not be told apart."""
    series, channel, alone = result.series, result.task.columns.index(subject.column), len(subject.runs) == 1
    label = f"{100 * result.task.level:g}% band" + ("" if alone else f" of {run.name}")
    marks: list[Mark] = []
    for free in filter(None, (result.free_run, result.forecast)):
        if free.lower is not None and free.upper is not None:
            x, lower, upper = series.time.positions(free.rows), free.lower[:, channel], free.upper[:, channel]
            marks.append(Band(x, lower, upper, label=label, colour=run.colour, opacity=0.15))
    if alone and len(support := np.sort(result.support_rows(channel))):
        x, y = series.time.positions(support), series.column(subject.column).values[support]
        marks.append(Points(x, y, label="Support vectors", colour=run.colour, hollow=True, size=6))
    return marks


def _boundaries(subject: Subject) -> list[Mark]:
    time, rows = subject.data.time, len(subject.data)
    split = subject.task.split(rows)
    end = float(time.positions(rows - 1))
    if split == rows:
        return [Rule(end, label_before="training", label="forecast" if subject.runs else "", draggable=True)]
    between = float(time.positions([split - 1, split]).mean())
    marks: list[Mark] = [Rule(end, label="forecast", dash="dotted")] if subject.runs else []
    return [*marks, Rule(between, label_before="training", label="test", draggable=True)]


def residuals(subject: Subject, result: SeriesResult) -> tuple[Integers, Floats]:
    """Observed less directly predicted, with the rows."""
    direct = result.direct
    actual = result.series.column(subject.column).values[direct.start : direct.start + len(direct.values)]
    return direct.rows, actual - direct.values[:, result.task.columns.index(subject.column)]


def residual_chart(subject: Subject) -> Chart:
    if not subject.series_runs:
        return Chart("Residuals", message="After a run, this shows what each prediction missed by.")
    marks: list[Mark] = [Rule(0.0, vertical=False, dash="solid", opacity=0.5)]
    for run, result in subject.series_runs:
        rows, errors = residuals(subject, result)
        x, split = times(result.series.time, len(result.series))[rows], np.searchsorted(rows, result.split)
        for part, kind, opacity in (slice(split, None), "Test", 1.0), (slice(split), "Training", 0.45):
            if len(x[part]):
                label = subject.name(run, kind)
                marks.append(
                    Line(x[part], errors[part], label=label, colour=run.colour, width=1, opacity=opacity)
                )
    title = f"{subject.series_runs[0][1].direct.label} residuals"
    y = Axis(subject.label(subject.column, "residual"))
    return Chart(title, time_axis_for(subject, x), y, tuple(marks), along_time=True)
