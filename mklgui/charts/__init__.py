"""What each chart shows, as plain values. Building one needs no Qt and fits nothing."""

from mklgui.charts.axis import Axis, named, time_axis
from mklgui.charts.chart import Chart
from mklgui.charts.marks import Band, Bars, HeatMap, Line, Mark, Points, Rule, Text

__all__ = [
    "Axis",
    "Band",
    "Bars",
    "Chart",
    "HeatMap",
    "Line",
    "Mark",
    "Points",
    "Rule",
    "Text",
    "named",
    "time_axis",
]
