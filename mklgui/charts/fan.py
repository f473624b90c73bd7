"""The marks of a forecast: its line, and its doubt as a fan of bands and as sampled paths."""

from functools import partial

import numpy as np

from mklgui.charts.marks import Band, Line, Mark, Points
from mklgui.charts.subject import Subject
from mklgui.experiments import Prediction, Run, SeriesResult
from mklgui.experiments.result import FAN
from mklgui.kernels.inspection import spread_rows

FORECAST, UNRELIABLE, RAN_AWAY, PATHS = "Forecast", "Not reliable", "Ran away", "Paths"
WIDTH = 3.4
"""Wide enough to show on both sides of the data, which lies on top."""
_BAND_OPACITY, _PATH_OPACITY = 0.14, 0.4
_MOST_PATHS = 12
"""With more, none can be followed by eye."""
_WILD_LEAP = 1.5
"""A run has run away if it leaps both up and down by this many times the series' whole range."""


def line(subject: Subject, run: Run, result: SeriesResult, free: Prediction) -> list[Mark]:
    """Bold for as long as it is reliable, and dashed from there on."""
    trusted = tame = _tame_steps(subject, result, free)
    x = result.series.time.positions(free.rows[:tame])
    y = free.values[:tame, result.task.columns.index(subject.column)]
    if free.reliable_steps is not None:
        trusted = free.reliable_steps
    elif (skill := result.skill) is not None:
        trusted = max(skill.usual_steps - result.rows_missing_before(free.start), 0)
    marks: list[Mark] = [
        Line(x[:trusted], y[:trusted], kind=FORECAST, width=WIDTH, **subject.look(run, FORECAST))
    ]
    if trusted < tame:
        rest = slice(max(trusted - 1, 0), None)
        dashed = partial(Line, kind=UNRELIABLE, width=1.2, dash="dashed", sets_range=run is subject.runs[-1])
        marks.append(dashed(x[rest], y[rest], **subject.look(run, UNRELIABLE)))
    if tame < len(free.values):
        marks.append(
            Points(x[-1:], y[-1:], kind=RAN_AWAY, size=8, hollow=True, **subject.look(run, RAN_AWAY))
        )
    return marks


def fan(subject: Subject, run: Run, result: SeriesResult, free: Prediction) -> list[Mark]:
    """Bands that nest, so that the shade deepens where the future is likelier, and paths on request."""
    channel, tame = result.task.columns.index(subject.column), _tame_steps(subject, result, free)
    if free.lower is None or free.upper is None:
        return []
    edges = {result.task.level: (free.lower, free.upper)}
    for place, low in enumerate(FAN):
        if free.fan is not None and 0 < 1 - 2 * low < result.task.level - 1e-9:
            edges[1 - 2 * low] = free.fan[place], free.fan[-1 - place]
    label = f"{', '.join(f'{100 * level:g}' for level in sorted(edges))}% band{'s' * (len(edges) > 1)}"
    label += f" of {run.name}" * (len(subject.runs) > 1)
    x = result.series.time.positions(free.rows[:tame])
    marks: list[Mark] = [
        Band(
            x,
            lower[:tame, channel],
            upper[:tame, channel],
            label=label,
            name=f"{100 * level:g}% band",
            colour=run.colour,
            opacity=_BAND_OPACITY,
        )
        for level, (lower, upper) in edges.items()
    ]
    faint = partial(Line, label=PATHS, colour=run.colour, opacity=_PATH_OPACITY, width=0.7, optional=True)
    for path in () if free.paths is None else spread_rows(free.paths, _MOST_PATHS)[:, :tame, channel]:
        marks.append(faint(x[: len(path)], path, sets_range=False))
    return marks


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
