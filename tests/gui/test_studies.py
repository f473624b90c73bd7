import numpy as np
import pytest

from mklgui.core import parallel
from mklgui.data import Simulation
from mklgui.experiments import Experiment, Pairs
from mklgui.experiments.studies import chebyshev_protocol, mkl_study, reproduce_chebyshev, reproduce_mkl
from mklgui.gui.state.lane import Lane
from mklgui.gui.tools.studies import ChebyshevStudyDialog, KindsDialog, MklStudyDialog, papers
from mklgui.models.validation import Validation

PATIENCE = 120_000


@pytest.fixture(autouse=True)
def _quick(monkeypatch):
    monkeypatch.setattr(parallel, "core_count", lambda: 1)
    monkeypatch.setattr(mkl_study, "SVR_SIGMAS", (1.5,))
    monkeypatch.setattr(chebyshev_protocol, "TEN_BY_TEN", Validation(folds=2, repeats=1))
    monkeypatch.setattr(papers, "reproduce_mkl", lambda monitor: reproduce_mkl(monitor, draws=1))
    monkeypatch.setattr(papers, "reproduce_chebyshev", lambda *a, **k: reproduce_chebyshev(*a, **k, trials=4))


def shown(qtbot, dialog):
    qtbot.addWidget(dialog)
    dialog.show()
    return dialog


def finish(qtbot, dialog):
    qtbot.waitUntil(lambda: not dialog.running, timeout=PATIENCE)


def opened(qtbot, dialog, row, choice=""):
    dialog.table.selectRow(row)
    dialog.choice.setCurrentText(choice)
    with qtbot.waitSignal(dialog.experiment_chosen) as signal:
        dialog.open_button.click()
    return signal.args[0]


def test_the_first_paper_gives_its_table_both_figures_and_runs(qtbot):
    dialog = shown(qtbot, MklStudyDialog())
    assert not dialog.open_button.isEnabled()

    def drawn(label):
        return [list(mark.x) for mark in dialog.charts()[0].marks if mark.label == label].pop()

    assert (drawn("MKL-SVR, printed")[-1], drawn("MKL-SVR, ours")) == (0.0041, [])
    so_far = set()
    dialog.findChild(Lane).progressed.connect(lambda _: so_far.add(len(drawn("MKL-SVR, ours"))))
    dialog.start_button.click()
    finish(qtbot, dialog)
    assert so_far & {1, 2, 3, 4, 5, 6}
    cells = [dialog.table.item(25, column).text() for column in range(8)]
    assert cells[:4] == ["Hénon", "MKL-SVR", "0.0041", f"{drawn('MKL-SVR, ours')[-1]:.2g}"]
    lorenz, henon = ([plot.as_seen() for plot in figure.plots] for figure in dialog.figures[1:])
    assert [chart.title for chart in henon] == ["Hénon error", "Hénon attractor"]
    actual, _, predicted = (mark.y for mark in lorenz[2].marks)
    assert np.array_equal(lorenz[5].marks[1].y, actual - predicted)
    dialog.tabs.setCurrentIndex(3)
    assert [chart.title for chart in dialog.charts()] == [chart.title for chart in henon]
    experiment = opened(qtbot, dialog, 19)
    assert (experiment.task.columns, experiment.machine.loss) == (("y",), "squared")


def test_cancelling_leaves_the_dialog_ready_and_closing_stops_the_work(qtbot):
    dialog = shown(qtbot, MklStudyDialog())
    dialog.start_button.click()
    assert dialog.start_button.text() == "Cancel"
    dialog.start_button.click()
    finish(qtbot, dialog)
    assert (dialog.status.text(), dialog.start_button.text()) == ("Cancelled.", "Run")
    dialog.start_button.click()
    dialog.close()
    finish(qtbot, dialog)
    assert dialog.table.rowCount() < 28


def test_the_second_paper_checks_and_remembers_the_servo_file(qtbot, tmp_path):
    dialog = shown(qtbot, ChebyshevStudyDialog())
    servo = tmp_path / "servo.data"
    servo.write_text("time,value\n")
    dialog.use_servo(servo)
    assert "Row 1 of servo.data" in dialog.status.text()
    assert dialog.servo is None
    servo.write_text("".join(f"{'ABC'[i % 3]},{'DE'[i % 2]},{i % 4},{i % 5},{i / 7}\n" for i in range(30)))
    dialog.use_servo(servo)

    later = shown(qtbot, ChebyshevStudyDialog())
    later.start_button.click()
    finish(qtbot, later)
    assert later.table.rowCount() == 48
    assert len(later.figures[0].plots) == 4
    experiment = opened(qtbot, later, 9)
    assert experiment.data.name == "Servo"
    assert experiment.machine.kernels[0].describe() == "GCK-U n=3"


def test_the_kinds_are_compared_on_a_series_and_one_opens_as_a_run(qtbot):
    data = Simulation(length=300).generate()
    dialog = shown(qtbot, KindsDialog(Experiment.on(data, pairs=Pairs(count=50))))
    finish(qtbot, dialog)
    assert "has the least error" in dialog.status.text()
    first, second = (mark.lengths for mark in dialog.plots[1].as_seen().marks)
    assert np.allclose(first + second, 1)
    assert [kernel.kind for kernel in opened(qtbot, dialog, 2, "Both kinds").machine.kernels] == [1, 2]


def test_a_refusal_shows_in_the_dialog(qtbot):
    data = Simulation(length=300).generate()
    dialog = shown(qtbot, KindsDialog(Experiment.on(data, pairs=Pairs(count=2))))
    finish(qtbot, dialog)
    assert "Validation needs more than 2 rows" in dialog.status.text()
