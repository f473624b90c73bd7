"""Charts along a series' time."""

from typing import Literal

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.experiments import Prediction, Run, SeriesResult
from mklgui.gui.plots.chart import Axis, Chart, Span, time_axis
from mklgui.gui.plots.charts.subject import Subject, times
from mklgui.gui.plots.marks import Band, Line, Mark, Points, Rule

Stretch = Literal["all", "test", "forecast"]

_READABLE_ROWS = 700
"""About as many rows as the top plot shows without blurring into a band."""


def stretch(subject: Subject, name: Stretch) -> Span:
    """The times that show the whole series, its free run or its forecast."""
    rows = len(subject.data)
    split, steps = subject.task.split(rows), subject.task.forecast_steps(rows)
    end = rows - 1 + (steps if subject.runs else 0)
    first, last = {
        "all": (0, end),
        "test": (split - max(steps // 3, 20), split + max(steps, 60)),
        "forecast": (rows - max(2 * steps, 100), end),
    }[name]
    low, high = subject.data.time.positions([max(first, 0), max(min(last, end), 1)]).tolist()
    return low, high


def first_stretch(subject: Subject) -> Span:
    """As much as stays readable: everything, or from a little before the split, or only the forecast."""
    rows = len(subject.data)
    split, steps = subject.task.split(rows), subject.task.forecast_steps(rows)
    if not subject.runs or rows + steps <= _READABLE_ROWS:
        return stretch(subject, "all")
    if split < rows <= split + max(3 * steps, _READABLE_ROWS):
        return stretch(subject, "test")[0], stretch(subject, "forecast")[1]
    return stretch(subject, "forecast")


def series_chart(subject: Subject) -> Chart:
    data, runs = subject.data, subject.series_runs
    sources = [data]
    for _, result in runs[:-1]:
        if result.series not in sources:
            sources.append(result.series)
    marks: list[Mark] = []
    for source in sources:
        values = source.column(subject.column).values
        marks.append(
            Line(times(source.time, len(source)), values, label="Observed", colour="observed", width=1)
        )
    if len(subject.runs) > 1 and runs:
        marks += [Line([], [], label=run.name, colour=run.colour) for run, _ in runs]
        labels = dict.fromkeys(result.direct.label for _, result in runs)
        marks += [Line([], [], label=label, colour="muted", dash="dotted") for label in labels]
        marks.append(Line([], [], label="Free run", colour="muted"))
        levels = {_band_label(result) for _, result in runs if result.errors is not None}
        marks += [Band([], [], [], label=label, colour="muted") for label in sorted(levels)]
    for run, result in runs:
        marks += _predictions(subject, run, result)
    marks += [*_boundaries(subject), *subject.left_out]
    x = time_axis(data.time, first_stretch(subject))
    return Chart(data.name, x, Axis(subject.label(subject.column)), tuple(marks), along_time=True)


def _band_label(result: SeriesResult) -> str:
    return f"{100 * result.task.level:g}% band"


def _predictions(subject: Subject, run: Run, result: SeriesResult) -> list[Mark]:
    series, channel, alone = result.series, result.task.columns.index(subject.column), len(subject.runs) == 1
    clock = times(series.time, len(series))

    def line(prediction: Prediction, x: Floats) -> Line:
        direct = prediction is result.direct
        return Line(
            x,
            prediction.values[:, channel],
            label=subject.name(run, prediction.label),
            kind=prediction.label,
            colour=run.colour,
            dash="dotted" if direct else "solid",
            width=2.0 if alone and prediction is result.forecast else 1.5,
        )

    direct = result.direct
    marks: list[Mark] = [line(direct, clock[direct.start : direct.start + len(direct.values)])]
    bands: list[Mark] = []
    for free in filter(None, (result.free_run, result.forecast)):
        x, kind = series.time.positions(free.rows), _band_label(result)
        marks.append(line(free, x))
        if free.lower is not None and free.upper is not None:
            edges = free.lower[:, channel], free.upper[:, channel]
            opacity = 0.18 if alone else 0.1
            bands.append(
                Band(x, *edges, label=subject.name(run, kind), kind=kind, colour=run.colour, opacity=opacity)
            )
    if alone and len(support := np.sort(result.support_rows(channel))):
        values = series.column(subject.column).values[support]
        marks.append(Points(clock[support], values, label="Support vectors", colour=run.colour, hollow=True))
    return marks + bands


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
        x, tested = (
            times(result.series.time, len(result.series))[rows],
            int(np.searchsorted(rows, result.split)),
        )
        for part, kind, opacity in (slice(tested), "Training", 0.45), (slice(tested, None), "Test", 1.0):
            if len(x[part]):
                label, listed = (
                    subject.name(run, kind),
                    len(subject.runs) == 1 or tested in (part.start, len(rows)),
                )
                marks.append(
                    Line(
                        x[part],
                        errors[part],
                        label=label,
                        colour=run.colour,
                        width=1,
                        opacity=opacity,
                        listed=listed,
                    )
                )
    title = f"{subject.series_runs[0][1].direct.label} residuals"
    y = Axis(subject.label(subject.column, "residual"))
    return Chart(
        title, time_axis(subject.data.time, first_stretch(subject)), y, tuple(marks), along_time=True
    )
