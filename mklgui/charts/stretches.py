"""Which part of a series' time its charts show."""

from typing import Literal

import numpy as np

from mklgui.charts.axis import Axis, Span, time_axis
from mklgui.charts.subject import Subject
from mklgui.core.arrays import Floats

Stretch = Literal["all", "test", "forecast"]

_READABLE_ROWS = 700
"""About as many rows as the top plot shows without blurring into a band."""
_JAGGED_ROWS = 200
"""The same, for a series that leaps about at every step, as a map does."""
_FEWEST_COMPARED, _FEWEST_JAGGED_COMPARED = 60, 20
"""The fewest steps that overlaid runs are shown for, however soon they fail."""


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
    return _between(subject, first, min(last, end))


def first_stretch(subject: Subject) -> Span:
    """As much as stays readable: everything, or from a little before the split, or only the forecast.

    Overlaid runs open on the start of the test part, where there is a truth to judge them by.
    """
    rows = len(subject.data)
    split, steps = subject.task.split(rows), subject.task.forecast_steps(rows)
    if len(subject.series_runs) > 1 and split < rows:
        compared = min(_steps_to_compare(subject), steps, rows - split)
        return _between(subject, split - max(compared // 4, 5), split + compared - 1)
    if not subject.runs or rows + steps <= min(max(8 * steps, 150), _READABLE_ROWS):
        return stretch(subject, "all")
    if subject.task.steps is None and _jagged(subject):
        return _between(subject, rows - 2 * _JAGGED_ROWS // 3, rows - 1 + min(steps, _JAGGED_ROWS // 3))
    if split < rows <= split + max(3 * steps, 60):
        return stretch(subject, "test")[0], stretch(subject, "forecast")[1]
    return stretch(subject, "forecast")


def _between(subject: Subject, first_row: int, last_row: int) -> Span:
    low, high = subject.data.time.positions([max(first_row, 0), max(last_row, 1)]).tolist()
    return low, high


def _steps_to_compare(subject: Subject) -> int:
    """Far enough to see the best run leave the truth, and not so far that they all tangle."""
    fewest = _FEWEST_JAGGED_COMPARED if _jagged(subject) else _FEWEST_COMPARED
    return max(2 * subject.reliable_steps, fewest)


def _jagged(subject: Subject) -> bool:
    recent = subject.data.column(subject.column).values[-_READABLE_ROWS:]
    recent = recent[np.isfinite(recent)]
    return len(recent) > 1 and bool(np.abs(np.diff(recent)).mean() > np.abs(recent - recent.mean()).mean())


def time_axis_for(subject: Subject, x: Floats) -> Axis:
    """The series' first view or, if the times `x` end before it, the start of the test part."""
    first = first_stretch(subject)
    return time_axis(subject.data.time, stretch(subject, "test") if len(x) and x[-1] < first[0] else first)
