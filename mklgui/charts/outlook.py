"""A model at work: its forecast from one row, the other futures tried, and its earlier forecasts."""

from itertools import cycle

import numpy as np

from mklgui.charts import fan
from mklgui.charts.axis import Axis, named, time_axis
from mklgui.charts.chart import Chart
from mklgui.charts.marks import Band, Line, Mark, Points, Rule
from mklgui.charts.subject import Subject, times
from mklgui.data import Preparation
from mklgui.experiments import Prediction, Run, Wording
from mklgui.experiments.applying import Outlook

Rows = tuple[int, int]
_WHAT_IFS, _EARLIER, _DEPARTURES = (1, 2, 3, 5, 7), 4, 6
"""Places in the palette, after the run's own."""
_ROWS_BEHIND = 100, 600
"""The fewest and the most rows of history in sight."""


def origin_of(outlook: Outlook) -> int:
    rows = len(outlook.series)
    return rows if outlook.use.origin is None else min(max(outlook.use.origin, 1), rows)


def rows_to_show(outlook: Outlook, before: Rows | None = None) -> Rows:
    """They stay as they were while the start is among them, so that nothing moves under a drag."""
    origin, steps, rows = origin_of(outlook), outlook.applied.steps(outlook.use), len(outlook.series)
    if before and before[0] <= origin < min(before[1], rows):
        return before
    if outlook.forecast is None:
        steps = 5
    elif not outlook.use.steps and not outlook.task.inputs and (skill := outlook.applied.result.skill):
        steps = min(steps, max(2 * skill.usual_steps, 30))
    return max(origin - int(np.clip(3 * steps, *_ROWS_BEHIND)), 0), origin + steps


def outlook_chart(outlook: Outlook, channel: int, rows: Rows, run: Run, wording: Wording) -> Chart:
    name, time, made = outlook.task.columns[channel], outlook.series.time, outlook.forecast
    observed = _by_recording(outlook, name, "Observed")
    marks: list[Mark] = [Line([], [], label="Observed", width=1.1)]
    for each in outlook.use.earlier:
        marks += _with_band(outlook, each, channel, "Earlier forecasts", run.colour + _EARLIER)
    if made is not None:
        marks += _with_fan(outlook, made, name, run)
    for shift, (other, _) in zip(cycle(_WHAT_IFS), outlook.what_ifs):
        marks += _with_band(outlook, other, channel, f"If {other.label}", run.colour + shift)
    marks += [observed, *_departures(outlook, name, run.colour + _DEPARTURES), *_rules(outlook)]
    caption = f"The forecast of {name} from {time.labels([origin_of(outlook)])[0]}. {outlook.summary}"
    return _chart(outlook.series.name, outlook, name, rows, marks, wording, caption)


def input_chart(outlook: Outlook, place: int, rows: Rows, run: Run, wording: Wording) -> Chart:
    name, time = outlook.task.inputs[place], outlook.series.time
    marks: list[Mark] = [_by_recording(outlook, name, "Given", listed=False)]
    if outlook.forecast is not None and outlook.inputs is not None:
        x = time.positions(outlook.forecast.rows)
        for shift, (other, inputs) in zip(cycle(_WHAT_IFS), outlook.what_ifs):
            marks.append(
                Line(x, inputs[:, place], label=f"If {other.label}", colour=run.colour + shift, listed=False)
            )
        marks.append(Line(x, outlook.inputs[:, place], label="Future", colour=run.colour, listed=False))
    marks.append(Rule(_before(outlook, origin_of(outlook))))
    return _chart("Known input", outlook, name, rows, marks, wording, f"The known input {name}.")


def _chart(
    title: str, outlook: Outlook, name: str, rows: Rows, marks: list[Mark], wording: Wording, caption: str
) -> Chart:
    series, own = outlook.series, outlook.applied.result.experiment.data
    called = dict(wording.names_of(own).columns).get(name)
    label = named(called.name, called.unit) if called else named(name, series.column(name).unit)
    low, high = series.time.positions(rows).tolist()
    x = time_axis(series.time, (low, high))
    return Chart(title, x, Axis(label), tuple(marks), along_time=True, caption=caption)


def _by_recording(outlook: Outlook, name: str, label: str, listed: bool = True) -> Line:
    """No line joins one recording to the next."""
    series = outlook.series
    x, y, breaks = times(series.time, len(series)), series.column(name).values, series.starts[1:]
    if breaks:
        x, y = np.insert(x, breaks, x[list(breaks)]), np.insert(y, breaks, np.nan)
    return Line(x, y, label=label, width=1.1, listed=listed)


def _with_fan(outlook: Outlook, made: Prediction, name: str, run: Run) -> list[Mark]:
    """Drawn as a run's own forecast is."""
    result, task = outlook.applied.result, outlook.task.replace(preparation=Preparation())
    experiment = result.experiment.model_copy(update={"data": outlook.series, "task": task})
    result = result.model_copy(update={"experiment": experiment})
    drawn = Subject(experiment, (run,), name), run, result, made
    return [*fan.line(*drawn), *fan.fan(*drawn)]


def _with_band(outlook: Outlook, made: Prediction, channel: int, label: str, colour: int) -> list[Mark]:
    x = outlook.series.time.positions(made.rows)
    marks: list[Mark] = [Line(x, made.values[:, channel], label=label, colour=colour, width=2.6)]
    if made.lower is not None and made.upper is not None:
        edges = made.lower[:, channel], made.upper[:, channel]
        marks.append(Band(x, *edges, label=label, colour=colour, opacity=0.15, listed=False))
    return marks


def _departures(outlook: Outlook, name: str, colour: int) -> list[Mark]:
    if not (stretches := outlook.applied.judgement.departures):
        return []
    rows = np.concatenate([np.arange(each.start, each.stop) for each in stretches])
    x, y = outlook.series.time.positions(rows), outlook.series.column(name).values[rows]
    return [Points(x, y, label="Unlike the model", colour=colour, size=4)]


def _rules(outlook: Outlook) -> list[Mark]:
    match, origin = outlook.applied.match, origin_of(outlook)
    marks: list[Mark] = [Rule(_before(outlook, origin), label="from here", colour="ink", draggable=True)]
    if 0 < match.learned < len(match.record):
        marks.append(Rule(_before(outlook, match.learned), label_before="fitted", dash="dotted"))
    return marks


def _before(outlook: Outlook, row: int) -> float:
    """The time of the last row that a forecast from `row` knows."""
    return float(outlook.series.time.positions(row - 1))
