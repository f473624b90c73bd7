"""Charts along a series' time."""

from dataclasses import replace
from functools import partial

import numpy as np

from mklgui.charts import fan
from mklgui.charts.axis import Axis, time_axis
from mklgui.charts.chart import Chart
from mklgui.charts.marks import Line, Mark, Points, Rule
from mklgui.charts.stretches import first_stretch, second_stretch
from mklgui.charts.subject import Subject, times
from mklgui.core.arrays import Floats
from mklgui.core.errors import Refusal
from mklgui.data import Dataset
from mklgui.experiments import Prediction, Run, SeriesResult
from mklgui.experiments.evaluation import SplitSeries


def series_chart(subject: Subject) -> Chart:
    """The truth lies on top, thin and dark, so a forecast shows around it and wherever it misses."""
    data, runs = subject.data, subject.series_runs
    # Where runs agree they cover each other, so those that give out first go on top.
    by_reach = sorted(runs, key=lambda each: -each[1].skill.usual_steps if each[1].skill else 0)
    lines = [
        mark for each in by_reach for free in _free_runs(each[1]) for mark in fan.line(subject, *each, free)
    ]
    direct = [_direct(subject, *each) for each in runs]
    # An empty line puts the data first in the legend.
    observed = _observed(subject)
    marks = [
        replace(observed[0], x=[], y=[]),
        *_overlay_key(subject, [*lines, *direct]),
        *lines,
        *direct,
        *observed,
    ]
    if runs:
        marks += [mark for free in _free_runs(runs[-1][1]) for mark in fan.fan(subject, *runs[-1], free)]
    marks += [*_support_vectors(subject), *_boundaries(subject), *subject.left_out]
    x, y = time_axis(data.time, first_stretch(subject)), Axis(subject.label(subject.column))
    return Chart(data.name, x, y, tuple(marks), along_time=True, caption=_caption(subject))


def forecast_chart(subject: Subject, series: Chart | None = None) -> Chart:
    """The series past its last row, where that lies too far from the test run for one readable plot."""
    if (span := second_stretch(subject)) is None:
        return Chart("Forecast", message="The series' own plot shows the forecast.")
    series = series or series_chart(subject)
    caption = f"The forecast of {subject.column} past the last row (dotted line). {_doubt(subject)}"
    return replace(series, title="Forecast", x=replace(series.x, limits=span), caption=caption)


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
    return Chart(title, x, y, (line, *_boundaries(subject)), along_time=True, caption=f"{title}: {name}.")


def _free_runs(result: SeriesResult) -> list[Prediction]:
    return [free for free in (result.free_run, result.forecast) if free is not None]


def _caption(subject: Subject) -> str:
    caption = f"Observed {subject.column} in {subject.data.name}"
    if not subject.series_runs:
        return f"{caption}."
    parts = []
    if subject.series_runs[-1][1].free_run is not None:
        parts.append("from the start of the test part (dashed line), made without sight of that part")
    if not parts or first_stretch(subject)[1] > subject.data.time.positions(len(subject.data)):
        parts.append("past the last row")
    what = "each run's forecast" if len(subject.runs) > 1 else "the forecast"
    return f"{caption}, with {what} {', and '.join(parts)}. {_doubt(subject)}"


def _doubt(subject: Subject) -> str:
    run, result = subject.series_runs[-1]
    whose = f", that of {run.name}," if len(subject.runs) > 1 else ""
    return (
        "A forecast is bold while it is reliable, and dashed after that. "
        f"The outer band{whose} should hold {100 * result.task.level:g}% of true values, "
        "and the darker ones the likelier of them."
    )


def _overlay_key(subject: Subject, drawn: list[Mark]) -> list[Mark]:
    """Marks for the legend alone: each run's colour and symbol, then a style for each kind of line."""
    if len(subject.runs) < 2:
        return []
    key: list[Mark] = [Line([], [], width=2, **subject.look(run)) for run, _ in reversed(subject.series_runs)]
    # Grey stands for any run's colour.
    styles = {
        mark.kind: mark for mark in drawn if mark.kind != fan.FORECAST and isinstance(mark, Line | Points)
    }
    return key + [
        replace(mark, x=[], y=[], label=kind, colour="muted", symbol=None, listed=True)
        for kind, mark in styles.items()
    ]


def _observed(subject: Subject) -> list[Line]:
    """Overlaid runs may be of different data, such as one system at two levels of noise."""
    sources = [subject.data]
    for _, result in subject.series_runs[:-1]:
        if result.series not in sources:
            sources.append(result.series)
    line = partial(Line, label="Observed", colour="ink" if subject.series_runs else "observed", width=1.1)
    return [line(*_broken_between_recordings(each, subject.column)) for each in sources]


def _broken_between_recordings(data: Dataset, column: str) -> tuple[Floats, Floats]:
    x, y, starts = times(data.time, len(data)), data.column(column).values, [s for s in data.starts if s]
    return (np.insert(x, starts, x[starts]), np.insert(y, starts, np.nan)) if starts else (x, y)


def _direct(subject: Subject, run: Run, result: SeriesResult) -> Line:
    """It hugs the data even for a poor model, so it is drawn on request."""
    series, direct = result.series, result.direct
    return Line(
        times(series.time, len(series))[direct.start : direct.start + len(direct.values)],
        direct.values[:, result.task.columns.index(subject.column)],
        label=subject.name(run, direct.label),
        kind=direct.label,
        colour=run.colour,
        dash="dotted",
        listed=len(subject.runs) == 1,
        optional=bool(_free_runs(result)),
    )


def _support_vectors(subject: Subject) -> list[Mark]:
    if len(subject.runs) != 1 or not subject.series_runs:
        return []
    run, result = subject.series_runs[0]
    rows = np.sort(result.support_rows(result.task.columns.index(subject.column)))
    x, y = result.series.time.positions(rows), result.series.column(subject.column).values[rows]
    rings = Points(x, y, label="Support vectors", colour=run.colour, hollow=True, size=6, optional=True)
    return [rings] if len(rows) else []


def _boundaries(subject: Subject) -> list[Mark]:
    time, rows = subject.data.time, len(subject.data)
    split = subject.task.split(rows)
    end = float(time.positions(rows - 1))
    if split == rows:
        return [Rule(end, label_before="training", label="forecast" if subject.runs else "", draggable=True)]
    between = float(time.positions([split - 1, split]).mean())
    marks: list[Mark] = [Rule(end, label="forecast", dash="dotted")] if subject.runs else []
    return [*marks, Rule(between, label_before="training", label="test", draggable=True)]
