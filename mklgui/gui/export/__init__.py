"""Figures, tables and reports, out of the window and into files or onto the clipboard."""

from mklgui.gui.export.actions import ExportActions, copy_figure, export_figure, export_table
from mklgui.gui.export.figure import Figure
from mklgui.gui.export.folder import write_folder
from mklgui.gui.export.formats import write_figure
from mklgui.gui.export.options import FigureOptions
from mklgui.gui.export.report import write_report

__all__ = [
    "ExportActions",
    "Figure",
    "FigureOptions",
    "copy_figure",
    "export_figure",
    "export_table",
    "write_figure",
    "write_folder",
    "write_report",
]
