"""Tables, the methods paragraph, the report and the script: what leaves mklgui as text. It needs no Qt."""

from mklgui.publishing.methods import methods_paragraph, versions
from mklgui.publishing.report import Picture, report_html
from mklgui.publishing.run_tables import (
    forecast_table,
    predictions_table,
    results_table,
    settings_table,
    weights_table,
)
from mklgui.publishing.script import python_script
from mklgui.publishing.table import TABLE_FORMATS, Table, as_csv, as_latex, as_markdown, write_table

__all__ = [
    "TABLE_FORMATS",
    "Picture",
    "Table",
    "as_csv",
    "as_latex",
    "as_markdown",
    "forecast_table",
    "methods_paragraph",
    "predictions_table",
    "python_script",
    "report_html",
    "results_table",
    "settings_table",
    "versions",
    "weights_table",
    "write_table",
]
