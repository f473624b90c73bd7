"""The values under the cursor, in words."""

import numpy as np

from mklgui.charts.axis import Axis, Span, View
from mklgui.charts.chart import Chart
from mklgui.charts.fan import PATHS
from mklgui.charts.marks import Band, Bars, HeatMap, Mark, Trace

_MOST_LINES = 10
_NEAR = 0.05
"""How close, as a share of the view, a point must be to count as under the cursor."""


def read_out(chart: Chart, view: View, across: float, up: float) -> list[str]:
    """Lines of text for a cursor at the given axis coordinates."""
    x, y = chart.x.backward(across), chart.y.backward(up)
    if chart.along_time:
        texts = ((mark, _at(mark, x, chart.y, view[1])) for mark in chart.marks if mark.label != PATHS)
        values = [f"{_name(mark) or chart.y.label}: {text}" for mark, text in texts if text]
        return [chart.x.describe(x, view[0]), *values[:_MOST_LINES]] if values else []
    for mark in reversed(chart.marks):
        if isinstance(mark, HeatMap):
            cells = np.asarray(mark.values)
            if 0 <= round(y) < cells.shape[0] and 0 <= round(x) < cells.shape[1]:
                cell = cells[round(y), round(x)]
                text = "none" if np.isnan(cell) else f"{cell:.6g}"
                return [*_place(chart, view, round(x), round(y)), f"{mark.label}: {text}"]
        elif isinstance(mark, Bars):
            positions, lengths = np.asarray(mark.positions), np.asarray(mark.lengths)
            for bar in np.flatnonzero(np.abs(positions - (y if mark.horizontal else x)) <= mark.width / 2):
                point = (lengths[bar], positions[bar]) if mark.horizontal else (positions[bar], lengths[bar])
                return _place(chart, view, *point, mark.label)
    return _nearest(chart, view, across, up) or _place(chart, view, x, y)


def _name(mark: Mark) -> str:
    if isinstance(mark, Band) and mark.name:
        return mark.name
    if mark.kind and mark.kind.lower() in mark.label.lower():
        return mark.kind
    return ", ".join(filter(None, [mark.label, mark.kind]))


def _at(mark: Mark, x: float, axis: Axis, view: Span) -> str:
    if not isinstance(mark, Trace | Band):
        return ""
    places = np.asarray(mark.x)
    if len(places) < 2:
        return ""
    after = int(np.clip(np.searchsorted(places, x), 1, len(places) - 1))
    nearest = after - int(x - places[after - 1] < places[after] - x)
    spacing = np.diff(places[max(after - 20, 0) : after + 20]).min()
    if abs(places[nearest] - x) > 0.6 * spacing:
        return ""
    curves = (mark.lower, mark.upper) if isinstance(mark, Band) else (mark.y,)
    values = [np.asarray(curve)[nearest] for curve in curves]
    return "none" if np.isnan(values).any() else " to ".join(axis.describe(value, view) for value in values)


def _nearest(chart: Chart, view: View, across: float, up: float) -> list[str]:
    found, closest = [], _NEAR
    for mark in chart.marks:
        if isinstance(mark, Trace):
            x, y = mark.xy
            away = np.hypot(
                (chart.x.forward(x) - across) / np.ptp(view[0]), (chart.y.forward(y) - up) / np.ptp(view[1])
            )
            if (away < closest).any():
                point = np.nanargmin(away)
                found, closest = _place(chart, view, x[point], y[point], mark.label), away[point]
    return found


def _place(chart: Chart, view: View, x: float, y: float, label: str = "") -> list[str]:
    axes = [(chart.x, x, view[0]), (chart.y, y, view[1])]
    lines = [
        f"{axis.label}: {axis.describe(value, span)}".removeprefix(": ")
        for axis, value, span in axes
        if not axis.hidden
    ]
    return [label, *lines] if label and lines else lines
