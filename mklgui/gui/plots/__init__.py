"""Plots. A `Chart` says what to show, and a `Plot` shows it."""

from mklgui.gui.plots.area import PlotArea
from mklgui.gui.plots.chart import Axis, Chart, named, time_axis
from mklgui.gui.plots.marks import Band, Bars, HeatMap, Line, Mark, Points, Rule, Text
from mklgui.gui.plots.plot import Plot

__all__ = [
    "Axis",
    "Band",
    "Bars",
    "Chart",
    "HeatMap",
    "Line",
    "Mark",
    "Plot",
    "PlotArea",
    "Points",
    "Rule",
    "Text",
    "named",
    "time_axis",
]
