"""A sweep as a curve or a heat map, and which run lies under a click."""

from dataclasses import replace

import numpy as np

from mklgui.charts import Axis, Chart, HeatMap, Line, Mark, Points
from mklgui.core.arrays import Floats
from mklgui.experiments import MEASURES
from mklgui.experiments.sweep import Cell, Point, Sweep, SweepAxis, SweepResult

_LOG_BEYOND = 30
"""Scores that span more than this factor get a logarithmic scale."""


def sweep_chart(result: SweepResult, measure: str) -> Chart:
    axes, title, scores = result.sweep.axes, MEASURES[measure].title, result.grid(measure)
    known = scores[np.isfinite(scores)]
    log = bool(known.size and known.min() > 0 and known.max() > _LOG_BEYOND * known.min())
    heading = f"{title} by {' and '.join(axis.setting.title for axis in axes)}"
    if not known.size and len(result.cells) > len(result.failures):
        return Chart(heading, message=f"These runs have no {title}. Choose another score.")
    across, places = _scale(result.sweep, axes[0])
    marks: list[Mark]
    if len(axes) == 2:
        up, heights = _scale(result.sweep, axes[1])
        xs, ys = np.meshgrid(places, heights, indexing="ij")
        marks = [HeatMap(scores.T, label=title, log=log)]
    else:
        up = Axis(title, log=log)
        # A run with no score is marked level with the lowest one.
        xs, ys = places, np.nan_to_num(scores, nan=known.min() if known.size else 0.0)
        order = np.argsort(places)
        marks = [Points(places, scores, colour=0, size=7)]
        if not across.categories:
            marks.append(Line(places[order], scores[order], colour=0))

    def flagged(cells: list[Cell]) -> tuple[Floats, Floats]:
        points = {cell.point for cell in cells}
        chosen = np.array([point in points for point in result.sweep.points])
        return xs.ravel()[chosen], ys.ravel()[chosen]

    if result.failures:
        marks.append(Points(*flagged(result.failures), label="failed", size=9))
    if result.unconverged:
        marks.append(
            Points(*flagged(result.unconverged), label="not converged", colour=1, size=13, hollow=True)
        )
    return Chart(heading, across, up, tuple(marks))


def point_under(sweep: Sweep, x: float, y: float) -> Point | None:
    """On a curve, the nearest run across; on a heat map, the cell itself."""
    if len(sweep.axes) == 1:
        axis, places = _scale(sweep, sweep.axes[0])
        return sweep.point_at(int(np.abs(axis.forward(places) - axis.forward(x)).argmin()))
    positions = round(x), round(y)
    inside = all(
        0 <= position < len(axis.values) for position, axis in zip(positions, sweep.axes, strict=True)
    )
    return sweep.point_at(*positions) if inside else None


def _scale(sweep: Sweep, axis: SweepAxis) -> tuple[Axis, Floats]:
    """The plot's axis, and where each value lies on it."""
    setting = axis.setting
    if len(sweep.axes) == 2 or setting.choices or None in axis.values or len(axis.values) == 1:
        labels = tuple(map(setting.label, axis.values))
        return Axis(setting.title, categories=labels), np.arange(len(labels), dtype=np.float64)
    places = np.array(axis.values, np.float64)
    log = bool(setting.hints.log and places.min() > 0)
    # Fixed limits keep the curve from jumping about as it fills in.
    plain = Axis(setting.title, log=log, whole=setting.whole and not log)
    low, high = plain.forward([places.min(), places.max()]).tolist()
    room = 0.04 * (high - low)
    return replace(plain, limits=(plain.backward(low - room), plain.backward(high + room))), places
