import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog

from mklgui.data import ReadOptions
from mklgui.gui.importing import ImportDialog
from mklgui.gui.state.worker import running_jobs

TWO_SERIES = "Tank <b>3</b>\n\ndate,flow,level\n" + "".join(
    f"{day:02}/03/2021,{np.sin(day):.4f},{np.cos(day):.4f}\n" for day in range(1, 11)
)


@pytest.fixture
def settle(qtbot):
    return lambda dialog: qtbot.waitUntil(lambda: not dialog.reading, timeout=60_000)


@pytest.fixture
def open_dialog(qtbot, settle):
    def open_dialog(source, **options):
        dialog = ImportDialog(source, ReadOptions(**options))
        qtbot.addWidget(dialog)
        dialog.show()
        settle(dialog)
        return dialog

    return open_dialog


def test_it_asks_each_question_and_keeps_the_answers(open_dialog, settle):
    dialog = open_dialog(TWO_SERIES)
    for cause, answer in ("day and month", "Day, month, year"), ("2 columns", "level"):
        assert cause in dialog.question.cause.text()
        assert not dialog.import_button.isEnabled()
        dialog.question.answers.activated.emit(dialog.question.answers.findText(answer))
        settle(dialog)
    assert not dialog.question.isVisible()
    assert dialog.summary.text() == "10 values, 0 missing; 2021-03-01 to 2021-03-10, every 1 day"
    dialog.import_button.click()
    assert dialog.result() == QDialog.DialogCode.Accepted
    assert dialog.dataset.origin.options == ReadOptions(column="level", date_order="dmy")


def test_the_preview_marks_skipped_lines_and_shows_the_automatic_choices(open_dialog):
    dialog = open_dialog(TWO_SERIES, column="flow", date_order="dmy")
    model = dialog.table.model()
    marks = [model.headerData(row, Qt.Orientation.Vertical) for row in range(4)]
    assert marks == ["1  skipped", "2  skipped", "3  header", "4"]
    assert model.data(model.index(0, 0)) == "Tank <b>3</b>"
    assert "Skipped line 1" in dialog.notes.toPlainText()
    assert dialog.form.controls["separator"].field.currentText() == "Auto: Comma"


def test_choices_can_be_made_in_the_table_and_in_the_menus(open_dialog, settle):
    dialog = open_dialog(TWO_SERIES, date_order="dmy")
    dialog.table.horizontalHeader().sectionClicked.emit(2)
    dialog.table.menu_for(6).actions()[1].trigger()
    settle(dialog)
    assert (dialog.dataset.preferred, len(dialog.dataset)) == ("level", 7)
    next(action for action in dialog.form.menus["column"].actions() if action.text() == "flow").trigger()
    settle(dialog)
    assert dialog.dataset.preferred == "flow"
    dialog.reset_button.click()
    settle(dialog)
    assert dialog.form.spec == ReadOptions()
    assert not dialog.import_button.isEnabled()


def test_enter_applies_a_field_without_importing(open_dialog, settle, qtbot):
    dialog = open_dialog("x\n1.5\n2.5\n0.5\n")
    field = dialog.form.controls["step"].field
    field.setFocus()
    qtbot.keyClicks(field, "10 min")
    for _ in range(2):
        qtbot.keyClick(field, Qt.Key.Key_Return)
        settle(dialog)
    assert dialog.isVisible()
    assert dialog.dataset.time.step_text == "10 min"


def test_a_refusal_is_explained(open_dialog, tmp_path):
    dialog = open_dialog(tmp_path)
    assert "is a folder" in dialog.question.cause.text()
    assert not dialog.question.answers.isVisible()
    dialog.accept()
    assert dialog.isVisible()


def test_closing_abandons_the_reading(open_dialog, qtbot):
    dialog = open_dialog(TWO_SERIES, date_order="dmy")
    dialog.choose("column", "flow")
    dialog.reject()
    qtbot.waitUntil(lambda: running_jobs() == 0, timeout=60_000)
    assert not dialog.import_button.isEnabled()
