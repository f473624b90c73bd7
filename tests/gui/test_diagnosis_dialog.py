import numpy as np
import pytest

from mklgui.charts import Points
from mklgui.data import Dataset, Henon, Simulation
from mklgui.dynamics import Embedding, diagnose
from mklgui.experiments import Experiment, SeriesTask, TableTask
from mklgui.gui.diagnosis import DiagnosisDialog

HENON = Simulation(system=Henon(), length=600).generate()


@pytest.fixture
def opened(qtbot):
    def open_on(experiment):
        dialog = DiagnosisDialog(experiment)
        qtbot.addWidget(dialog)
        dialog.show()
        return dialog

    return open_on


@pytest.fixture
def settle(qtbot):
    return lambda dialog: qtbot.waitUntil(lambda: not dialog.running, timeout=60_000)


def test_it_shows_the_verdict_and_a_click_sets_the_embedding(opened, settle):
    dialog = opened(Experiment.on(HENON, embedding=Embedding(dimension=6, delay=2, horizon=3)))
    settle(dialog)
    assert dialog.verdict.text() == "x: chaotic"
    assert len(dialog.charts()) == 8
    assert not dialog.grab().isNull()
    circled = [m for m in dialog.plots["Dimension"].chart.marks if isinstance(m, Points) and m.hollow]
    assert circled[0].x == [2]

    chosen = []
    dialog.embedding_chosen.connect(chosen.append)
    dialog.plots["Delay"].clicked.emit(4.4, 0.5)
    dialog.plots["Dimension"].clicked.emit(2.7, 10)
    dialog.plots["Dimension"].clicked.emit(1e6, 10)
    dialog.use.click()
    assert [(e.dimension, e.delay, e.horizon) for e in chosen] == [(6, 4, 3), (3, 4, 3), (2, 1, 3)]


def test_the_test_part_is_left_out_unless_asked_for(opened, settle):
    dialog = opened(Experiment(data=HENON, task=SeriesTask(columns=("x", "y"), test_fraction=0.5)))
    settle(dialog)
    assert dialog.diagnosis == diagnose(HENON.column("x").values[:300])
    dialog.include_test.setChecked(True)
    dialog.column.setCurrentText("y")
    settle(dialog)
    assert dialog.diagnosis == diagnose(HENON.column("y").values)


def test_cancelling_leaves_no_plot_unexplained(opened, settle):
    dialog = opened(Experiment.on(Dataset.from_array(np.random.default_rng(0).normal(size=200_000))))
    dialog.start_button.click()
    settle(dialog)
    assert dialog.status.text() == "Cancelled."
    assert {plot.chart.message for plot in dialog.plots.values()} == {"Not measured."}


def test_a_table_is_refused(opened, settle):
    dialog = opened(Experiment(data=HENON, task=TableTask(inputs=("x",), target="y")))
    settle(dialog)
    assert "Only a series" in dialog.status.text()


def test_a_series_too_short_without_its_test_part_says_so(opened, settle):
    dialog = opened(Experiment.on(Dataset.from_array(HENON.column("x").values[:60])))
    settle(dialog)
    assert dialog.status.text().startswith("Without the test part: A diagnosis needs at least 50")
    dialog.include_test.setChecked(True)
    settle(dialog)
    assert dialog.plots["Correlation sums"].chart.empty
    assert not dialog.captions["Correlation sums"].text()
