"""Charts along a series' time."""

from functools import partial

import numpy as np

from mklgui.charts.axis import Axis, time_axis
from mklgui.charts.chart import Chart
from mklgui.charts.marks import Band, Line, Mark, Points, Rule
from mklgui.charts.stretches import first_stretch, time_axis_for
from mklgui.charts.subject import Subject, times
from mklgui.core.arrays import Floats, Integers
from mklgui.core.errors import Refusal
from mklgui.experiments import Prediction, Run, SeriesResult
from mklgui.experiments.evaluation import SplitSeries

_FREE_RUN, _UNRELIABLE, _RAN_AWAY = "Free run", "Unreliable", "Ran away"
_OVERLAID_WIDTH = 2.5
"""Wide enough to show on both sides of the data, which lies on top."""
_WILD_LEAP = 1.5
"""A run has run away if it leaps both up and down by this many times the series' whole range."""


def series_chart(subject: Subject) -> Chart:
    data, runs = subject.data, subject.series_runs
    direct = [_direct(subject, run, result) for run, result in runs]
    # Where runs agree they cover each other, so those that give out first go on top.
    by_reach = sorted(runs, key=lambda each: -each[1].errors.reliable_steps if each[1].errors else 0)
    free = [mark for run, result in by_reach for mark in _free_runs(subject, run, result)]
    if len(subject.runs) > 1:
        # Several runs would bury the data. Under it, they show where they miss.
        marks = [*_overlay_key(subject, free), *direct, *free, *_observed(subject)]
    else:
        marks = [*_observed(subject), *direct, *free]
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


def _overlay_key(subject: Subject, free: list[Mark]) -> list[Mark]:
    """Marks for the legend alone: a colour for each run, then a style for each kind of prediction."""
    runs, kinds = subject.series_runs, {mark.kind for mark in free}
    key: list[Mark] = [Line([], [], label=run.name, colour=run.colour) for run, _ in runs]
    labels = dict.fromkeys(result.direct.label for _, result in runs)
    # Grey stands for any run's colour, and must not be taken for the data's black.
    grey = partial(Line, [], [], colour="muted", opacity=0.6)
    key += [grey(label=label, dash="dashed") for label in labels]
    styles = (
        grey(label=_FREE_RUN, width=_OVERLAID_WIDTH),
        grey(label=_UNRELIABLE, width=1),
        Points([], [], label=_RAN_AWAY, colour="muted"),
    )
    return key + [style for style in styles if style.label in kinds]


def _observed(subject: Subject) -> list[Line]:
    """Overlaid runs may be of different data, such as one system at two levels of noise."""
    sources = [subject.data]
    for _, result in subject.series_runs[:-1]:
        if result.series not in sources:
            sources.append(result.series)
    line = partial(Line, label="Observed", colour="ink" if subject.series_runs else "observed", width=1)
    return [line(times(each.time, len(each)), each.column(subject.column).values) for each in sources]


def _direct(subject: Subject, run: Run, result: SeriesResult) -> Line:
    series, direct = result.series, result.direct
    x = times(series.time, len(series))[direct.start : direct.start + len(direct.values)]
    y = direct.values[:, result.task.columns.index(subject.column)]
    label = subject.name(run, direct.label)
    return Line(x, y, label=label, kind=direct.label, colour=run.colour, dash="dashed", width=1)


def _free_runs(subject: Subject, run: Run, result: SeriesResult) -> list[Mark]:
    """Each is bold for as long as such runs proved reliable, and thin from there on."""
    alone, errors = len(subject.runs) == 1, result.errors
    bold: list[Mark] = []
    thin: list[Mark] = []
    for free in filter(None, (result.free_run, result.forecast)):
        trusted = tame = _tame_steps(subject, result, free)
        x = result.series.time.positions(free.rows[:tame])
        y = free.values[:tame, result.task.columns.index(subject.column)]
        if errors is not None and errors.reliable_steps < errors.steps:
            trusted = max(errors.reliable_steps - result.rows_missing_before(free.start), 0)
        rest = slice(max(trusted - 1, 0), None)
        before = partial(Line, x[:trusted], y[:trusted], colour=run.colour)
        after = partial(Line, x[rest], y[rest], colour=run.colour, width=1)
        if alone:
            label = "Free run and forecast" if result.free_run else "Forecast"
            bold.append(before(label=label, kind=free.label, width=2))
            unreliable = after(label=_UNRELIABLE, kind=free.label, opacity=0.8)
        else:
            bold.append(before(label=run.name, kind=_FREE_RUN, width=_OVERLAID_WIDTH))
            unreliable = after(label=run.name, kind=_UNRELIABLE, sets_range=run is subject.runs[-1])
        if trusted < tame:
            thin.append(unreliable)
        if tame < len(free.values):
            label = subject.name(run, _RAN_AWAY)
            thin.append(Points(x[-1:], y[-1:], label=label, kind=_RAN_AWAY, colour=run.colour, size=6))
    return bold + thin


def _tame_steps(subject: Subject, result: SeriesResult, free: Prediction) -> int:
    """How much of a run to draw. One that runs away would fill the plot, so it ends as it leaves the data."""
    known = result.series.column(subject.column).values
    low, high = np.fmin.reduce(known), np.fmax.reduce(known)
    values = free.values[:, result.task.columns.index(subject.column)]
    leaps, wild = np.diff(values), _WILD_LEAP * (high - low)
    if not ((leaps > wild).any() and (leaps < -wild).any()):
        return len(values)
    before = values[: np.argmax(np.abs(leaps) > wild) + 1]
    return int(np.flatnonzero((low <= before) & (before <= high)).max(initial=0)) + 1


def _details(subject: Subject, run: Run, result: SeriesResult) -> list[Mark]:
    """The band and the support vectors. Those of several runs at once could not be told apart."""
    series, channel, alone = result.series, result.task.columns.index(subject.column), len(subject.runs) == 1
    label = f"{100 * result.task.level:g}% band" + ("" if alone else f" of {run.name}")
    marks: list[Mark] = []
    for free in filter(None, (result.free_run, result.forecast)):
        if free.lower is not None and free.upper is not None:
            tame = _tame_steps(subject, result, free)
            x = series.time.positions(free.rows[:tame])
            lower, upper = free.lower[:tame, channel], free.upper[:tame, channel]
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
