"""Charts in the window, where they pan, zoom and answer the cursor."""

from mklgui.gui.plots.area import PlotArea
from mklgui.gui.plots.plot import Plot

__all__ = ["Plot", "PlotArea"]
