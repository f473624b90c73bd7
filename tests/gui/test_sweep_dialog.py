import numpy as np
import pytest

from mklgui.charts import HeatMap
from mklgui.core import parallel
from mklgui.data import Henon, Simulation
from mklgui.experiments import Experiment, Pairs
from mklgui.gui.tools.sweeps import SweepDialog


@pytest.fixture
def dialog(qtbot, monkeypatch):
    monkeypatch.setattr(parallel, "core_count", lambda: 1)
    data = Simulation(system=Henon(), length=120).generate()
    dialog = SweepDialog(Experiment.on(data, pairs=Pairs(count=30)))
    qtbot.addWidget(dialog)
    dialog.show()
    return dialog


def sweep(qtbot, dialog):
    dialog.start_button.click()
    qtbot.waitUntil(lambda: not dialog.running, timeout=60_000)


def click(qtbot, dialog, x, y):
    with qtbot.waitSignal(dialog.experiment_chosen, timeout=60_000) as signal:
        dialog.plot.clicked.emit(x, y)
    return signal.args[0]


def test_a_heat_map_whose_cells_open_their_runs(qtbot, dialog):
    dialog.across.values.setText("2, 3, 500")
    dialog.up.values.setText("1..2")
    sweep(qtbot, dialog)
    heat, failed = dialog.plot.chart.marks
    assert isinstance(heat, HeatMap)
    assert np.isnan(heat.values).tolist() == [[False, False, True]] * 2
    assert failed.x.tolist() == [2, 2]
    assert "2 of 6 runs failed" in dialog.status.text()
    assert not dialog.grab().isNull()
    embedding = click(qtbot, dialog, 1.2, -0.3).embedding
    assert (embedding.dimension, embedding.delay) == (3, 1)
    dialog.plot.clicked.emit(2, 1)
    assert dialog.status.text().startswith("Dimension = 500, Delay = 2:")


def test_a_curve_over_a_system_parameter(qtbot, dialog):
    dialog.across.setting.setCurrentText("Hénon a")
    dialog.across.values.setText("1.3, 1.4")
    dialog.up.setting.setCurrentIndex(0)
    sweep(qtbot, dialog)
    assert click(qtbot, dialog, 1.31, 0).data == Simulation(system=Henon(a=1.3), length=120).generate()
    dialog.measure.setCurrentText("Direct RMSE")
    assert np.array_equal(dialog.plot.chart.marks[0].y, dialog.outcome.grid("direct_rmse"))
    dialog.measure.setCurrentText("CV MSE")
    assert "have no CV MSE" in dialog.plot.chart.message


def test_a_cancelled_sweep_keeps_its_runs_for_the_next(qtbot, dialog):
    dialog.across.values.setText("1..50:50")
    dialog.up.values.setText("1..50:50")
    dialog.start_button.click()
    qtbot.waitUntil(lambda: bool(dialog.outcome.cells), timeout=60_000)
    sweep(qtbot, dialog)
    assert dialog.status.text().startswith("Cancelled")
    first = next(iter(dialog.outcome.cells.values()))
    dialog.across.values.setText("1")
    dialog.up.values.setText("1")
    sweep(qtbot, dialog)
    assert dialog.outcome.cells[first.point] is first


def test_bad_values_are_explained_beside_the_field(dialog):
    dialog.across.values.setText("0")
    assert "Dimension should be" in dialog.across.preview.text()
    dialog.start_button.click()
    assert not dialog.running
