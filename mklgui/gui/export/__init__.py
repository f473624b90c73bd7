"""The dialogs that take a figure or a table out of the window."""

from mklgui.gui.export.figure_dialog import copy_figure, export_figure
from mklgui.gui.export.table_dialog import export_table

__all__ = ["copy_figure", "export_figure", "export_table"]
