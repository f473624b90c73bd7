"""The side panel holds any method, and always the one that the plots show."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QApplication

from mklgui.data import Simulation
from mklgui.experiments import Experiment, Pairs, Run, Session, load_session, run, save_session
from mklgui.experiments.insight import kernel_claims
from mklgui.gui.runs.table import FIRST_MEASURE, KEYS, VERDICT, RunsTable
from mklgui.gui.state.outline import EDITABLE_METHODS
from mklgui.kernels import Gaussian

LEFT = Qt.MouseButton.LeftButton


@pytest.fixture(scope="module")
def searched():
    """After Run and Auto, on a series short enough for a quick search."""
    experiment = Experiment.on(Simulation(length=160).generate(), pairs=Pairs(count=60))
    results = {"Mine": run(experiment), "Auto": run(experiment.replace(method="auto"))}
    runs = [Run(name=name, result=result, colour=at) for at, (name, result) in enumerate(results.items())]
    return Session(experiment=experiment, runs=tuple(runs), selected=(0,))


def choose(combo, text):
    combo.activated.emit(combo.findText(text, Qt.MatchFlag.MatchStartsWith))


@pytest.mark.parametrize("kind", EDITABLE_METHODS)
def test_every_part_of_every_method_can_be_opened(user, kind):
    panel = user.sidebar.method
    panel.chooser.activated.emit(panel.chooser.findText(kind.label))
    assert type(user.document.experiment.full_method) is kind
    assert user.sidebar.kernels.isVisible() == user.document.experiment.uses_kernel_set
    for row in panel.rows.values():
        panel.tree.setCurrentItem(row)
        assert row.text(0) == panel.chosen.title != ""


def test_a_cached_value_is_not_taken_for_a_field():
    kernel = Gaussian(widths=(1.0,))
    kernel([[0.0]])
    assert list(dict(kernel)) == list(Gaussian.model_fields)


def test_run_repeats_autos_choice_with_no_search(new_user, searched, monkeypatch):
    user = new_user(searched)
    user.document.select((1,))
    assert not user.document.modified
    monkeypatch.setattr("mklgui.forecasting.auto.Auto.choose", None)
    user.press("run")
    auto, again = (each.result for each in user.runs[1:])
    np.testing.assert_array_equal(again.free_run.values, auto.free_run.values)
    np.testing.assert_array_equal(again.free_run.upper, auto.free_run.upper)


@pytest.mark.filterwarnings("error")
def test_a_session_keeps_the_choice_that_is_in_the_editor(new_user, searched, tmp_path):
    user = new_user(searched)
    user.document.select((1,))
    save_session(user.document.session, tmp_path / "a.json")
    assert load_session(tmp_path / "a.json").experiment == user.document.experiment


def test_the_kernel_set_takes_the_widths_that_auto_learned(new_user, searched):
    user = new_user(searched)
    choose(user.sidebar.method.chooser, "Kernel set, with")
    learned = searched.runs[1].result.model.kernel_set.machine.kernels[0].widths
    assert user.sidebar.kernels.widths_plot.widths == user.machine.kernels[0].widths == learned
    assert "Press Run" in user.window.status.label.accessibleDescription()


def test_settings_that_were_never_run_come_back_with_undo(new_user, searched):
    user = new_user(searched)
    user.enter(user.sidebar.solver.fit, "C", "7")
    assert user.window.status.label.accessibleDescription() == "C changed since this run. Press Run."
    user.document.select((1,))
    assert user.window.status.label.accessibleDescription().startswith("Undo brings back")
    user.choose("Edit", "Undo")
    assert (user.machine.C, user.document.experiment.uses_kernel_set) == (7, True)


def test_an_edit_made_during_a_run_outlasts_it(user, held_run):
    user.press("run", wait=False)
    user.enter(user.sidebar.solver.fit, "C", "7")
    held_run.set()
    user.wait()
    assert user.machine.C == 7 != user.runs[0].result.experiment.machine.C


def test_an_ensemble_is_built_by_hand(user):
    panel = user.sidebar.method
    choose(panel.chooser, "Kernel ensemble")
    panel.duplicate_button.click()
    member, kernel = panel.part.sections
    user.enter(member.settings.form, "lags", "3")
    choose(kernel.kind, "Gaussian")
    panel.rows["filter",].setCheckState(0, Qt.CheckState.Checked)
    user.qtbot.waitUntil(lambda: panel.method.filter is not None)
    first, second = panel.method.members
    assert (first.lags, second.lags, type(second.kernel)) == (4, 3, Gaussian)
    user.press("run")
    assert user.runs[0].result.predictor.method == panel.method
    panel.remove_button.click()
    assert panel.method.members == (first,)
    panel.tree.setCurrentItem(panel.rows["filter",])
    user.enter(panel.part.sections[0].settings.form, "noise", "0.3")
    for state in (Qt.CheckState.Unchecked, Qt.CheckState.Checked):
        with user.qtbot.waitSignal(user.document.changed):
            panel.rows["filter",].setCheckState(0, state)
    assert panel.method.filter.noise == (0.3,)


def test_a_width_is_dragged_in_one_step_and_a_click_changes_none(user):
    panel = user.sidebar.method
    choose(panel.chooser, "Kernel ensemble")
    widths = (1.23456, 2.34567, 3.45678, 4.56789)
    panel.part.edited.emit(("members", 0, "kernel"), Gaussian(widths=widths), True)
    plot = panel.part.sections[1].widths
    QApplication.processEvents()
    start = plot.point(1).toPoint()
    user.qtbot.mouseClick(plot, LEFT, pos=start)
    assert panel.method.members[0].kernel.widths == widths
    user.qtbot.mousePress(plot, LEFT, pos=start)
    for rise in (4, 8):
        user.qtbot.mouseMove(plot, start - QPoint(0, rise))
    user.qtbot.mouseRelease(plot, LEFT, pos=start - QPoint(0, 8))
    dragged = panel.method.members[0].kernel.widths
    assert dragged[1] > 1.3 * widths[1]
    assert (dragged[0], *dragged[2:]) == (widths[0], *widths[2:])
    user.choose("Edit", "Undo")
    assert plot.widths == widths


def test_the_best_leads_an_overlay_whatever_was_clicked_last(new_user, searched):
    user = new_user(searched.replace(runs=searched.runs[::-1]))
    user.window.runs.table.selectAll()
    best = min(user.runs, key=lambda each: each.result.scores.crps.mean())
    assert user.window.results.headline.sentence.text().startswith(best.name)
    assert user.window.results.plots.subject.runs[-1].name == best.name
    assert [row.text(VERDICT) == "best" for row in user.window.runs.table.rows] == [
        e is best for e in user.runs
    ]


def test_a_column_that_the_user_adds_is_remembered(new_user, searched):
    user, column = new_user(searched), FIRST_MEASURE + KEYS.index("gap")
    assert user.window.runs.table.isColumnHidden(column)
    user.window.runs.table.column_choices["gap"].trigger()
    user.qtbot.addWidget(later := RunsTable(user.document))
    assert not later.isColumnHidden(column)


def test_the_model_page_states_the_model_and_copies_its_formulas(new_user, searched):
    user = new_user(searched)
    page = user.window.pages.turn_to("Model")
    user.wait()
    for name, value in searched.runs[0].result.report().facts:
        assert f"{name}\n{value}" in page.text.toPlainText()
    page.copy_latex.click()
    assert QApplication.clipboard().text().startswith("\\begin{align}\nf(x) &= \\sum_j")
    assert "Why they won" in [topic.name for topic in page.plots.panels[0].topics]


def test_the_kernels_with_weight_are_those_with_the_largest_claim(searched):
    machine = searched.runs[0].result.machines[0]
    claims, used = kernel_claims(machine), machine.weights > 1e-3
    np.testing.assert_allclose(claims[used], claims.max(), rtol=1e-3)
    assert (claims[~used] < 0.99 * claims.max()).all()
    assert not used.all()
