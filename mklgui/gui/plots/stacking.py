"""Plots that stand one over another, on the same horizontal axis."""

from mklgui.gui.plots.plot import Plot


def line_up(plots: list[Plot]) -> None:
    """One value then lies at one place in each, however wide their numbers are."""
    edges = [round(plot.canvas.drawn.frame.left()) - plot.canvas.margin for plot in plots]
    for plot, edge in zip(plots, edges, strict=True):
        plot.canvas.indent(max(edges) - edge)


def share_zoom(leader: Plot, other: Plot) -> None:
    if other.canvas.zoom[0] != leader.canvas.zoom[0]:
        other.canvas.zoom_to(leader.canvas.zoom[0])
