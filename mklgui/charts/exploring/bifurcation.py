"""A bifurcation diagram, the largest exponent under it, and the series at one of its values."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from mklgui.charts import Axis, Chart, Line, Mark, Points, Rule
from mklgui.charts.exploring.attractor import COLOURS
from mklgui.charts.marks import Colour
from mklgui.core.arrays import Floats
from mklgui.dynamics.stepping import Diagram
from mklgui.experiments.exploring.route import Control
from mklgui.experiments.exploring.scene import Source

DIAGRAM, EXPONENT = "Bifurcation diagram", "Largest Lyapunov exponent"
_SHOWN_STEPS = 60, 250
"""Of a map, and of a flow."""


def _joined(diagrams: Sequence[Diagram]) -> tuple[Floats, Floats, Floats]:
    """Values, points and exponents, in order. Each diagram takes the place of earlier ones in its range."""
    first, *later = diagrams
    values, points, exponents = first.values, first.points, first.exponents
    for each in later:
        outside = (values < each.values[0]) | (values > each.values[-1])
        width = min(points.shape[1], each.points.shape[1])
        values, exponents = np.r_[values[outside], each.values], np.r_[exponents[outside], each.exponents]
        points = np.vstack([points[outside, -width:], each.points[:, -width:]])
    order = np.argsort(values)
    return values[order], points[order], exponents[order]


def diagram_charts(
    control: Control, diagrams: Sequence[Diagram], measured: Mapping[float, Floats], value: float | None
) -> tuple[Chart, Chart]:
    """`value` is the one whose series is open."""
    (values, points, exponents), whole, time = _joined(diagrams), diagrams[0], control.scene.data.time
    if np.isnan(exponents).all():
        lost = "The orbit runs off to infinity over the whole of this range."
        return Chart(DIAGRAM, message=lost), Chart(EXPONENT, message=lost)
    timed = whole.of_maxima and not time.is_date and time.step != 1
    rates, unit = (exponents / time.step, time.unit or "time unit") if timed else (exponents, "step")
    beyond = (values < min(measured, default=-np.inf)) | (values > max(measured, default=np.inf))
    parts: list[tuple[str, Colour, NDArray[np.bool_]]] = [("", COLOURS["Equations"], ~beyond)]
    if measured:
        parts = [("Model", COLOURS["Model"], ~beyond), ("Extrapolated", 5, beyond)]
    # Few columns need larger dots to join up.
    size = 2.0 if len(whole.values) > 300 else 3.0
    dots: list[Mark] = []
    lines: list[Mark] = [Rule(0.0, vertical=False, dash="dotted")]
    for label, colour, part in parts:
        across = np.repeat(values[part], points.shape[1])
        dots.append(Points(across, points[part].ravel(), label=label, colour=colour, size=size, opacity=0.7))
        lines.append(Line(values, np.where(part, rates, np.nan), colour=colour, width=1))
    dots += (Points(np.full(len(y), x), y, label="Measured", size=4) for x, y in measured.items())
    rules = [Rule(end, dash="dotted") for end in (min(measured), max(measured))] if measured else []
    rules += [] if value is None else [Rule(value, colour="ink")]
    axis, name = Axis(control.title, limits=(whole.values[0], whole.values[-1])), control.scene.label()
    # A superstable cycle's exponent is minus infinity, which would flatten all the rest.
    low, top = np.nanmin(rates), np.nanmax(rates)
    limits = (max(low, -1.5 * top) - 0.1 * top, 1.15 * top) if whole.chaotic_share else None
    return (
        Chart(DIAGRAM, axis, Axis(f"maxima of {name}" if whole.of_maxima else name), (*dots, *rules)),
        Chart(EXPONENT, axis, Axis(f"per {unit}", limits=limits), (*lines, *rules), along_time=True),
    )


def series_chart(title: str, name: str, series: Floats, is_flow: bool, source: Source) -> Chart:
    shown = series[-_SHOWN_STEPS[is_flow] :]
    steps, colour = np.arange(len(shown)), COLOURS[source]
    marks = Line(steps, shown, colour=colour, width=1), Points(steps, shown, colour=colour, size=3)
    return Chart(title, Axis("step", whole=True), Axis(name), marks[: 2 - is_flow], along_time=True)
