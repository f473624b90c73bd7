"""Which part of a series' time its charts show."""

from typing import Literal

import numpy as np

from mklgui.charts.axis import Axis, Span, time_axis
from mklgui.charts.subject import Subject
from mklgui.core.arrays import Floats

Stretch = Literal["all", "test", "forecast"]

_READABLE_ROWS, _READABLE_JAGGED_ROWS = 700, 200
"""About as many rows as the top plot shows without blurring, and as many if they leap about as a map's do."""
_FEWEST_STEPS, _FEWEST_JAGGED_STEPS = 60, 20
"""The fewest steps of a run that are shown, however soon it fails."""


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
    """As much as stays readable. It always has the test run, where there is a truth to judge by."""
    return _between(subject, *_opening_rows(subject)[0])


def second_stretch(subject: Subject) -> Span | None:
    """The forecast, if it lies too far from the test run to share its plot."""
    spans = _opening_rows(subject)
    return _between(subject, *spans[1]) if len(spans) > 1 else None


def _opening_rows(subject: Subject) -> list[tuple[int, int]]:
    rows = len(subject.data)
    if not subject.series_runs:
        return [(0, rows - 1)]
    split, steps = subject.task.split(rows), subject.task.forecast_steps(rows)
    jagged = _jagged(subject)
    readable = _READABLE_JAGGED_ROWS if jagged else _READABLE_ROWS
    # Far enough to see the best run leave the truth, and not so far that all is a tangle.
    telling = min(max(2 * subject.reliable_steps, _FEWEST_JAGGED_STEPS if jagged else _FEWEST_STEPS), steps)
    ahead, lead = subject.task.steps or telling, max(telling // 3, 5)
    test = split - lead, split + min(telling, rows - split) - 1
    forecast = rows - max(lead, ahead // (3 if split < rows else 1)), rows - 1 + ahead
    if len(subject.series_runs) > 1 and split < rows:
        return [test]
    if rows + steps <= min(max(4 * steps, 150), readable):
        return [(0, rows - 1 + steps)]
    if split == rows:
        return [forecast]
    if rows + steps - test[0] <= readable:
        return [(test[0], rows - 1 + steps)]
    return [test, forecast]


def _between(subject: Subject, first_row: int, last_row: int) -> Span:
    low, high = subject.data.time.positions([max(first_row, 0), max(last_row, 1)]).tolist()
    return low, high


def _jagged(subject: Subject) -> bool:
    recent = subject.data.column(subject.column).values[-_READABLE_ROWS:]
    recent = recent[np.isfinite(recent)]
    return len(recent) > 1 and bool(np.abs(np.diff(recent)).mean() > np.abs(recent - recent.mean()).mean())


def time_axis_for(subject: Subject, x: Floats) -> Axis:
    """The series' first view or, if the times `x` end before it, the start of the test part."""
    first = first_stretch(subject)
    return time_axis(subject.data.time, stretch(subject, "test") if len(x) and x[-1] < first[0] else first)
