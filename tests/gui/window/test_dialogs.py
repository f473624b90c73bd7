"""The dialogs have tests of their own. These follow each from the window's menus and back."""

import csv

import numpy as np
import pytest
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QDialog

from mklgui.gui.state.worker import running_jobs


def open_dialog(user):
    def showing():
        return [each for each in user.window.findChildren(QDialog) if each.isVisible()]

    user.qtbot.waitUntil(lambda: not running_jobs() and len(showing()) == 1, timeout=60_000)
    return showing()[0]


def export(user, title, path):
    user.choose("Export", title)
    dialog = open_dialog(user)
    user.will_pick(path)
    dialog.save_button.click()
    user.qtbot.waitUntil(lambda: not running_jobs(), timeout=60_000)
    dialog.close()


def test_an_opened_file_is_forecast_and_exported(user, monthly_csv, tmp_path):
    user.open(monthly_csv)
    user.press("run")
    forecast = user.runs[0].result.forecast

    export(user, "Forecast", tmp_path / "forecast.csv")
    rows = list(csv.DictReader((tmp_path / "forecast.csv").read_text("utf-8-sig").splitlines()))
    assert rows[0]["time"].startswith("2010-01")
    np.testing.assert_array_equal([float(row["forecast"]) for row in rows], forecast.values[:, 0])
    np.testing.assert_array_equal([float(row["upper"]) for row in rows], forecast.upper[:, 0])

    export(user, "Figure", tmp_path / "figure.png")
    image = QImage(str(tmp_path / "figure.png"))
    assert len({image.pixel(x, image.height() // 2) for x in range(image.width())}) > 10

    user.choose("Export", "Copy as Python")
    user.qtbot.waitUntil(lambda: "import" in QApplication.clipboard().text(), timeout=60_000)
    QApplication.clipboard().clear()
    assert "Copied" in user.window.status.label.text()


def test_an_ambiguous_file_is_asked_about_and_can_be_read_again(user, tmp_path):
    path = tmp_path / "dates.csv"
    path.write_text("\n".join(["date,level", *(f"0{n}/0{n + 1}/2020,{n * 1.5}" for n in range(1, 9))]))
    user.open(path)
    open_dialog(user).choose("date_order", "dmy")
    open_dialog(user).import_button.click()
    user.wait()
    assert user.document.experiment.data.origin.options.date_order == "dmy"
    user.choose("Change how", menu=user.sidebar.dataset.source.menu())
    assert open_dialog(user).form.spec.date_order == "dmy"


@pytest.mark.parametrize(
    "entry",
    [("Analyse", "Sweep"), ("Analyse", "Chebyshev"), ("Reproduce", "MKL"), ("Reproduce", "Chebyshev")],
)
def test_a_row_or_cell_opens_as_an_ordinary_run(user, entry):
    chosen = user.document.experiment.replace(machine=user.machine.replace(C=1e7, loss="squared"))
    user.choose(*entry, wait=False)
    dialog = user.window.findChild(QDialog)
    dialog.experiment_chosen.emit(chosen)
    dialog.close()
    user.wait()
    assert user.runs[0].result.experiment == user.document.experiment == chosen


@pytest.mark.parametrize("title", ["Quick guide", "About"])
def test_help_opens(user, title):
    user.choose("Help", title)
    assert open_dialog(user).windowTitle().startswith(title)
