import gc
from collections import Counter

import numpy as np
from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QApplication, QLayoutItem, QWidget
from shiboken6 import Shiboken

from mklgui.experiments import Pairs, run
from mklgui.forecasting import BASELINES
from mklgui.gui.messages.errors import ErrorBox, log_file
from mklgui.gui.runs.differences import DifferencesDialog
from mklgui.gui.runs.table import FIRST_MEASURE, KEYS, NAME
from mklgui.gui.state.worker import running_jobs


def test_run_shows_what_the_library_computes(user):
    user.press("run")
    expected = run(user.document.experiment)
    np.testing.assert_allclose(user.runs[0].result.forecast.values, expected.forecast.values, atol=1e-6)
    assert user.window.results.headline.sentence.text() == expected.summary
    assert user.window.runs.table.rows[0].isSelected()


def test_a_shortcut_takes_the_number_being_typed(user):
    user.window.activateWindow()
    user.qtbot.waitUntil(user.window.isActiveWindow)
    field = user.sidebar.solver.fit.controls["C"].field
    field.setFocus()
    field.selectAll()
    user.qtbot.keyClicks(field, "25")
    user.qtbot.keyClick(field, Qt.Key.Key_R, Qt.KeyboardModifier.ControlModifier)
    user.wait()
    assert user.runs[0].result.experiment.machine.C == 25


def test_run_becomes_cancel(user, held_run):
    button = user.sidebar.run_bar.buttons["run"]
    user.press("run", wait=False)
    assert button.text() == "Cancel"
    user.press("run")
    assert (button.text(), user.runs) == ("Run", ())
    held_run.set()
    user.press("run")
    assert len(user.runs) == 1


def test_a_real_solve_streams_and_can_be_cancelled(user):
    user.enter(user.sidebar.dataset.system.sampling, "length", "3000")
    user.wait()
    experiment = user.document.experiment
    machine = experiment.machine.replace(solver="interior-point", epsilon=1e-4)
    user.document.revise("size", experiment.replace(pairs=Pairs(count=1500), machine=machine))
    runner, drafts = user.window.runner, []

    def cancel_at_first_draft():
        if runner.draft and not drafts:
            drafts.append(runner.draft)
            user.press("run", wait=False)

    runner.changed.connect(cancel_at_first_draft)
    user.press("run")
    assert drafts[0].result.draft
    assert (runner.draft, user.runs) == (None, ())


def test_closing_during_a_run_is_clean(user, held_run):
    user.press("run", wait=False)
    assert running_jobs()
    assert user.window.close()
    assert (running_jobs(), user.runs) == (0, ())


def test_a_run_does_not_land_in_another_session(user, held_run):
    user.press("run", wait=False)
    user.choose("File", "New")
    assert (user.runs, user.window.runner.activity) == ((), None)


def test_stopping_auto_keeps_its_best_and_shows_it_in_the_editor(user):
    runner = user.window.runner
    runner.changed.connect(lambda: runner.draft and user.window.commands.stop.trigger())
    user.press("auto")
    assert user.runs[0].name == "Auto"
    assert np.isfinite(user.runs[0].result.forecast.values).all()
    assert user.document.experiment.full_method == user.runs[0].result.predictor.method


def test_baselines_join_the_table_and_leave_the_run_in_view(user):
    user.press("run")
    user.press("baselines")
    assert [each.result.experiment.method for each in user.runs] == ["kernels", *BASELINES]
    assert len({each.colour for each in user.runs}) == len(user.runs)
    assert user.document.session.selected == (0,)


def test_tune_uses_its_settings_and_run_does_not_tune(user):
    user.enter(user.sidebar.solver.tuning, "budget", "4")
    user.press("tune")
    user.press("run")
    tuned, plain = (each.result for each in user.runs)
    assert 1 < len(tuned.tuned.errors) <= 4
    assert plain.tuned is None


def test_live_mode_draws_the_newest_setting_and_keeps_one_row(user):
    runner, slider = user.window.runner, user.sidebar.solver.fit.controls["C"].slider
    user.sidebar.run_bar.live.click()
    user.wait()
    slider.setSliderDown(True)
    with user.qtbot.waitSignal(user.document.revised):
        for position in range(60, 90):
            slider.setValue(position)
    user.wait()
    assert runner.draft.result.experiment.machine.C == user.machine.C != 1000
    slider.setSliderDown(False)
    user.wait()
    assert runner.draft is None
    assert [(each.result.draft, each.result.experiment.machine) for each in user.runs] == [
        (False, user.machine)
    ]
    user.choose("Edit", "Undo")
    assert [each.result.experiment.machine.C for each in user.runs] == [user.machine.C] == [1000]


def test_runs_can_be_sorted_overlaid_compared_and_restored(user):
    table = user.window.runs.table
    for price in ("0.1", "1000", "1"):
        user.enter(user.sidebar.solver.fit, "C", price)
        user.press("run")

    table.sortByColumn(FIRST_MEASURE + KEYS.index("direct_rmse"), Qt.SortOrder.AscendingOrder)
    assert [table.topLevelItem(place).position for place in range(3)] == [1, 2, 0]

    table.rows[0].setSelected(True)
    assert user.document.session.selected == (0, 2)
    user.choose("Edit", "Differences")
    shown = user.window.findChild(DifferencesDialog).table
    assert (shown.rowCount(), shown.verticalHeaderItem(0).text()) == (1, "C")
    assert [shown.item(0, column).text() for column in range(2)] == ["0.1", "1"]

    table.setCurrentItem(table.topLevelItem(0))
    assert user.machine.C == 1000
    user.choose("Edit", "Delete")
    assert [each.result.experiment.machine.C for each in user.runs] == [0.1, 1]

    table.rows[0].setText(NAME, "  ")
    assert table.rows[0].text(NAME) == user.runs[0].name != ""


def test_a_fault_is_shown_and_logged_and_leaves_the_window_usable(user, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("mklgui.gui.state.runner.run", lambda experiment, monitor: 1 / 0)
        user.press("run")
    box = user.window.findChild(ErrorBox)
    assert "ZeroDivisionError" in box.text()
    assert "Traceback" in box.detailedText()
    assert "ZeroDivisionError" in log_file().read_text()
    user.press("run")
    assert len(user.runs) == 1


def test_work_leaves_no_widgets_or_wrappers_behind(user):
    """A wrapper that outlives its Qt object corrupts memory once the address is used again."""
    counts = []
    for _ in range(3):
        for title in ("Chebyshev family", "MKL paper"):
            user.choose(title, menu=user.sidebar.kernels.preset_menu)
        user.press("run")
        user.choose("Edit", "Delete")
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        gc.collect()
        wrappers = Shiboken.getAllValidWrappers()
        counts.append(Counter(type(each) for each in wrappers if isinstance(each, QWidget | QLayoutItem)))
    assert dict(counts[2] - counts[1]) == {}
