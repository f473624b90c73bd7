"""Flat pictures in which the equations, the data and a model lie over one another."""

from collections.abc import Mapping

import numpy as np

from mklgui.charts import Axis, Chart, Line, Mark, Points
from mklgui.charts.exploring.attractor import COLOURS
from mklgui.core.arrays import Floats
from mklgui.experiments.exploring.climate import Climate
from mklgui.experiments.exploring.scene import Source

_SIZES: dict[Source, float] = {"Equations": 4.5, "Model": 3.5, "Data": 2.5}
"""Each is smaller than the one that it lies on, so that all show where they agree."""
_MOST_POINTS, _BINS = 1400, 40


def scatter(title: str, x: str, y: str, points: Mapping[Source, Floats], lacking: str) -> Chart:
    marks = tuple(
        Points(*each[-_MOST_POINTS:].T, label=source, colour=COLOURS[source], size=_SIZES[source])
        for source, each in points.items()
        if len(each)
    )
    return Chart(title, Axis(x), Axis(y), marks, message="" if marks else lacking)


def return_chart(name: str, is_flow: bool, pairs: Mapping[Source, Floats]) -> Chart:
    x, y = (f"maximum of {name}", "next maximum") if is_flow else (name, f"next {name}")
    return scatter("Return map", x, y, pairs, "The series has too few maxima.")


def distribution_chart(name: str, climates: Mapping[Source, Climate]) -> Chart:
    low, high = climates["Data"].values.min(), climates["Data"].values.max()
    edges = np.linspace(low - 0.1 * (high - low), high + 0.1 * (high - low), _BINS + 1)
    shares = {
        source: np.histogram(each.values, edges)[0] / len(each.values)
        for source, each in climates.items()
        if each.values.size
    }
    marks = tuple(_line(np.repeat(edges, 2)[1:-1], np.repeat(y, 2), source) for source, y in shares.items())
    return Chart("Distribution", Axis(name), Axis("share of values"), marks)


def spectrum_chart(climates: Mapping[Source, Climate]) -> Chart:
    floor = 1e-10 * climates["Data"].power.max()
    marks = tuple(
        _line(each.frequencies, np.maximum(each.power, floor), source) for source, each in climates.items()
    )
    return Chart("Spectrum", Axis("cycles per step"), Axis("power density", log=True), marks)


def _line(x: Floats, y: Floats, source: Source) -> Mark:
    return Line(x, y, label=source, colour=COLOURS[source], width=1.2 if source == "Data" else 2)
