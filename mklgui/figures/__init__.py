"""The one painter of charts, for the screen and for paper, and the files that it makes. It uses no widget."""

from mklgui.figures.figure import Figure
from mklgui.figures.folder import write_folder
from mklgui.figures.formats import write_figure
from mklgui.figures.options import FigureOptions
from mklgui.figures.report import write_report

__all__ = ["Figure", "FigureOptions", "write_figure", "write_folder", "write_report"]
