import pytest
from PySide6.QtCore import Qt

from mklgui.experiments import load_session
from mklgui.gui.export.figure_dialog import FigureDialog
from mklgui.gui.export.table_dialog import TableDialog
from mklgui.gui.panels.names import NamesDialog


def shown(user, kind):
    user.qtbot.waitUntil(lambda: any(each.isVisible() for each in user.window.findChildren(kind)))
    return next(each for each in user.window.findChildren(kind) if each.isVisible())


def rename(user, column, name, unit=""):
    user.choose("Edit", "Names")
    dialog = shown(user, NamesDialog)
    for field, text in zip((*dialog.columns[column], dialog.time[1]), (name, unit, "s"), strict=True):
        field.setText(text)
    dialog.accept()
    return dialog


def test_a_name_and_a_unit_reach_axes_tables_and_the_report_but_not_the_data(user, tmp_path):
    user.press("run")
    experiment = user.document.experiment
    rename(user, "x", "current", "mA")
    charts = user.window.results.charts()
    assert (charts["Series"].x.label, charts["Series"].y.label) == ("time (s)", "current (mA)")
    assert charts["Residuals"].y.label == "residual (mA)"
    assert user.document.experiment == user.runs[0].result.experiment == experiment

    user.choose("Export", "Forecast")
    table = shown(user, TableDialog)
    assert ",current," in table.preview.toPlainText()
    table.close()
    user.will_pick(report := tmp_path / "report.html")
    with user.qtbot.waitSignal(user.window.exports.said, timeout=60_000):
        user.choose("Export", "Report")
    assert "We forecast current" in report.read_text("utf-8")

    user.choose("Edit", "Undo")
    assert user.window.results.charts()["Series"].y.label == "x"


@pytest.mark.parametrize(("name", "cause"), [("y", "both be called y"), (" ", "cannot be empty")])
def test_a_name_that_would_confuse_is_refused(user, name, cause):
    dialog = rename(user, "x", name)
    assert cause in dialog.problem.text()
    assert not user.document.modified


def test_a_figures_texts_are_edited_in_its_dialog_and_saved_with_the_session(user, tmp_path):
    user.choose("Export", "Figure")
    dialog = shown(user, FigureDialog)
    for key, text in {
        ("title", "Lorenz"): "Convection",
        ("axis", "x"): "X",
        ("legend", "Observed"): "",
    }.items():
        dialog.texts.fields[key].setText(text)
        user.qtbot.keyClick(dialog.texts.fields[key], Qt.Key.Key_Return)
    dialog.close()
    assert user.document.modified
    user.save_as(tmp_path / "kept.json")
    user.document.reset(load_session(tmp_path / "kept.json"))
    user.choose("Export", "Figure")
    chart = shown(user, FigureDialog).figure.charts[0]
    assert (chart.title, chart.x.label, chart.y.label) == ("Convection", "time", "X")
    assert "Observed" not in {mark.label for mark in chart.marks}
