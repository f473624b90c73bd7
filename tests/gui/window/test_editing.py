import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QAbstractSlider, QComboBox, QLineEdit, QScrollBar, QWidget

from mklgui.data import Column, Dataset
from mklgui.experiments import Experiment, Session, TableTask
from mklgui.gui.forms.fold import Fold
from mklgui.gui.shell import appearance
from mklgui.gui.widgets import theme
from mklgui.kernels import KERNELS, PRESETS, Gaussian, Linear, Polynomial


def test_kernels_can_be_added_edited_duplicated_switched_off_and_removed(user):
    panel = user.sidebar.kernels
    user.choose("Polynomial", menu=panel.add_menu)
    user.enter(panel.parameters.form, "degree", "4")
    panel.duplicate_button.click()
    panel.list.rows[1].setCheckState(0, Qt.CheckState.Unchecked)
    panel.list.select(2)
    panel.remove_button.click()
    quartic = Polynomial(degree=4)
    assert user.machine.kernels == (Linear(), Gaussian(sigma=1, enabled=False), quartic, quartic)

    user.press("run")
    first, *rest = (f"{weight:.2f}" for _, weight in user.runs[0].result.kernel_weights)
    assert [row.text(1) for row in panel.list.rows] == [first, "", *rest]


def test_every_kernel_and_preset_shows_in_the_editor(user):
    panel = user.sidebar.kernels
    for kind in KERNELS:
        user.choose(kind.label, menu=panel.add_menu, wait=False)
        assert panel.card.formula.text().endswith(kind.formula)
        assert not panel.card.shape.grab().isNull()
    user.qtbot.waitUntil(lambda: "Indefinite" in panel.card.validity.text())
    for title, kernels in PRESETS.items():
        user.choose(title, menu=panel.preset_menu, wait=False)
        assert [row.text(0) for row in panel.list.rows] == [kernel.describe() for kernel in kernels]
    user.qtbot.waitUntil(lambda: panel.card.validity.text() == "Positive semidefinite")


def test_every_kind_of_edit_can_be_undone_and_redone(user):
    side, table = user.sidebar, user.window.runs.table
    sessions = [user.document.session]
    for edit in (
        lambda: user.enter(side.solver.fit, "C", "10"),
        lambda: user.enter(side.dataset.preparation, "downsample", "2"),
        lambda: user.enter(side.dataset.system.sampling, "noise", "0.01"),
        lambda: user.choose("Gaussian ladder", menu=side.kernels.preset_menu),
        lambda: user.press("run"),
        lambda: table.rows[0].setText(0, "Mine"),
        lambda: user.choose("Edit", "Delete"),
        lambda: user.window.results.plots.split_moved.emit(0.4),
        lambda: user.choose("File", "Chaotic system", "Logistic"),
    ):
        edit()
        user.wait()
        assert user.document.session != sessions[-1]
        sessions.append(user.document.session)
    for expected in reversed(sessions[:-1]):
        user.choose("Edit", "Undo")
        assert user.document.session == expected
        assert [row.text(0) for row in table.rows] == [run.name for run in expected.runs]
    assert side.solver.fit.controls["C"].field.text() == "1000"
    assert not user.window.isWindowModified()
    for expected in sessions[1:]:
        user.choose("Edit", "Redo")
        assert user.document.session == expected


def test_a_drag_is_one_step_of_undo(user):
    slider = user.sidebar.solver.fit.controls["C"].slider
    slider.setSliderDown(True)
    for position in (10, 20, 30):
        slider.setValue(position)
    slider.setSliderDown(False)
    assert user.document.undo_label == "change of C"
    user.choose("Edit", "Undo")
    assert (user.machine.C, user.document.undo_label) == (1000, None)


def test_a_problem_unfolds_and_shows_beside_its_control(user):
    panel = user.sidebar.dataset
    panel.preparation.controls["log"].field.click()
    user.qtbot.waitUntil(panel.preparation.problem.isVisible)
    user.press("run")
    assert panel.preparation.problem.isVisible()
    assert "positive" in panel.preparation.problem.text()
    assert not user.runs
    panel.preparation.controls["log"].field.click()
    assert not panel.preparation.problem.isVisible()


def test_a_system_that_runs_away_is_refused_and_its_form_goes_back(user):
    user.choose("File", "Chaotic system", "Hénon")
    panel, data = user.sidebar.dataset, user.document.experiment.data
    user.enter(panel.system.system.form, "a", "9")
    user.press("run")
    assert "infinity" in panel.problem.text()
    assert user.document.experiment.data is data
    assert panel.system.system.form.controls["a"].field.text() == "1.4"
    assert not user.runs


def test_run_waits_for_data_that_is_on_its_way(user):
    user.enter(user.sidebar.dataset.system.sampling, "length", "400")
    user.press("run")
    assert len(user.runs[0].result.experiment.data) == 400


def test_several_columns_are_forecast_together(user):
    chooser = user.sidebar.dataset.columns
    user.choose("All", menu=chooser.others.menu())
    chooser.main.textActivated.emit("z")
    assert user.document.experiment.task.columns == ("z", "y", "x")
    user.press("run")
    assert user.runs[0].result.forecast.values.shape[1] == 3


def test_a_table_with_a_category_is_cross_validated(new_user):
    x = np.linspace(0, 1, 24)
    kind = Column(name="<b>kind", values=np.arange(24) % 2, categories=("a", "b"))
    columns = (Column(name="x", values=x), kind, Column(name="y", values=x**2 + kind.values))
    user = new_user(Session(experiment=Experiment.on(Dataset(name="T", columns=columns, preferred="y"))))
    chooser = user.sidebar.dataset.columns
    chooser.kind.activated.emit(1)
    assert user.document.experiment.task == TableTask(inputs=("x", "<b>kind"), target="y")
    assert not user.sidebar.embedding.isVisible()
    assert not user.sidebar.run_bar.buttons["auto"].isEnabled()
    user.choose("None", menu=chooser.others.menu())
    assert chooser.problem.text() == "A table needs at least one input."
    user.press("run")
    assert user.runs[0].result.validation.scc.mean > 0.9


def test_every_control_has_a_name_and_a_tooltip(user):
    kinds = (QLineEdit, QComboBox, QAbstractButton, QAbstractSlider)
    controls = [each for each in user.sidebar.findChildren(QWidget) if isinstance(each, kinds)]
    controls = [each for each in controls if not isinstance(each, QScrollBar)]
    assert len(controls) > 60
    assert [each for each in controls if not (each.accessibleName() and each.toolTip())] == []


def test_tab_goes_down_the_panels_in_order(user):
    side = user.sidebar
    side.kernels.list.select(1)
    user.qtbot.wait(10)
    side.dataset.source.setFocus()
    stops = [user.window.focusWidget()]
    while stops[-1] is not side.run_bar.buttons["run"] and len(stops) < 60:
        user.window.focusNextChild()
        stops.append(user.window.focusWidget())
    assert stops[-1] is side.run_bar.buttons["run"]
    assert side.kernels.parameters.form.controls["sigma"].field in stops
    heights = [stop.mapTo(side.scroller.widget(), stop.rect().center()).y() for stop in stops[:-1]]
    assert np.diff(heights).min() > -5


@pytest.mark.parametrize("name", ["Dark", "Light"])
def test_the_theme_is_remembered(user, name):
    user.choose("View", "Theme", name)
    assert theme.current().dark == (name == "Dark")
    assert appearance.chosen_theme() == name


def test_the_layout_is_remembered(new_user):
    first = new_user()
    first.sidebar.solver.advanced_fold.button.click()
    first.sidebar.embedding.fold.button.click()
    folds = {fold.objectName(): fold.is_open for fold in first.window.findChildren(Fold)}
    first.window.close()
    assert {fold.objectName(): fold.is_open for fold in new_user().window.findChildren(Fold)} == folds
    assert (folds["Advanced"], folds["Embedding"]) == (True, False)


def test_the_window_fits_a_small_laptop(user):
    user.press("run")
    needed = user.window.minimumSizeHint()
    assert needed.width() <= 1366
    assert needed.height() <= 690
