import numpy as np
import pytest

from mklgui.charts import Points
from mklgui.data import Dataset, Henon, Simulation
from mklgui.dynamics import Embedding, diagnose
from mklgui.experiments import Experiment, SeriesTask, Session, TableTask

HENON = Simulation(system=Henon(), length=600).generate()


@pytest.fixture
def opened(new_user):
    return lambda experiment: new_user(Session(experiment=experiment)).window.pages.turn_to("Diagnose")


@pytest.fixture
def settle(qtbot):
    return lambda page: qtbot.waitUntil(lambda: not page.lane.busy, timeout=60_000)


def test_it_shows_the_verdict_and_a_click_sets_the_embedding(opened, settle):
    page = opened(Experiment.on(HENON, embedding=Embedding(dimension=6, delay=2, horizon=3)))
    settle(page)
    assert page.headline.sentence.text().startswith("x is chaotic. Largest Lyapunov exponent: 0.4")
    assert len(page.charts()) == 9
    assert not page.grab().isNull()
    circled = [m for m in page.plots["Dimension"].chart.marks if isinstance(m, Points) and m.hollow]
    assert circled[0].x == [2]

    chosen = []
    page.document.changed.connect(lambda: chosen.append(page.document.experiment.embedding))
    page.plots["Delay"].clicked.emit(4.4, 0.5)
    page.plots["Dimension"].clicked.emit(2.7, 10)
    page.plots["Dimension"].clicked.emit(1e6, 10)
    page.use.click()
    assert [(e.dimension, e.delay, e.horizon) for e in chosen] == [(6, 4, 3), (3, 4, 3), (2, 1, 3)]

    canvas = page.plots["Neighbours"].canvas
    for handle, step in zip(canvas.handles, (2.2, 4.8), strict=True):
        handle.setValue(step)
    canvas.handles[1].sigPositionChangeFinished.emit(canvas.handles[1])
    assert page.document.session.exploration.fitted_range == (2, 5)
    assert "over steps 2 to 5" in page.captions["Neighbours"].text()
    assert "from the neighbours" in page.headline.sentence.text()
    page.automatic.click()
    assert "95% interval" in page.headline.sentence.text()


def test_the_test_part_is_left_out_unless_asked_for(opened, settle):
    page = opened(Experiment(data=HENON, task=SeriesTask(columns=("x", "y"), test_fraction=0.5)))
    settle(page)
    assert page.diagnosis == diagnose(HENON.column("x").values[:300], others=HENON.matrix("y")[:300])
    page.column.setCurrentText("y")
    page.include_test.setChecked(True)
    settle(page)
    assert page.diagnosis == diagnose(HENON.column("y").values, others=HENON.matrix("x"))


def test_cancelling_leaves_no_plot_unexplained(opened, settle):
    page = opened(Experiment.on(Dataset.from_array(np.random.default_rng(0).normal(size=200_000))))
    page.commands.stop.trigger()
    settle(page)
    assert page.headline.remark.text().startswith("Cancelled.")
    assert {plot.chart.message for plot in page.plots.values()} == {"Not measured."}


def test_a_table_is_refused(opened, settle):
    page = opened(Experiment(data=HENON, task=TableTask(inputs=("x",), target="y")))
    settle(page)
    assert "Only a series" in page.headline.remark.text()


def test_a_series_too_short_without_its_test_part_says_so(opened, settle):
    page = opened(Experiment.on(Dataset.from_array(HENON.column("x").values[:60])))
    settle(page)
    assert page.headline.remark.text().startswith("Without the test part: A diagnosis needs at least 50")
    page.include_test.setChecked(True)
    settle(page)
    assert page.plots["Correlation sums"].chart.empty
    assert not page.captions["Correlation sums"].text()
