import pytest
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QFileDialog, QMessageBox

from mklgui.data import Simulation
from mklgui.experiments import Experiment, Pairs, Run, Session, run
from mklgui.gui.export.figure_dialog import FigureDialog
from mklgui.gui.export.table_dialog import TableDialog
from mklgui.gui.messages.errors import ErrorBox
from mklgui.gui.plots import PlotArea
from mklgui.gui.shell.exports import ExportActions
from mklgui.gui.state.worker import running_jobs


@pytest.fixture(scope="module")
def session():
    experiment = Experiment.on(Simulation(length=200).generate(), pairs=Pairs(count=40))
    return Session(experiment=experiment, runs=(Run(name="=mine", result=run(experiment)),), selected=(0,))


class Desk:
    """A plot area with its Export menu, where file dialogs answer at once."""

    def __init__(self, qtbot, monkeypatch, session):
        self.qtbot, self.session, self.answer = qtbot, session, ""
        self.area = PlotArea()
        qtbot.addWidget(self.area)
        self.area.resize(1030, 480)
        self.area.show_runs(session.runs)
        self.menu = ExportActions(self.area, self.area, lambda: self.session)
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(self.answer), ""))

    def choose(self, text):
        next(each for each in self.menu.actions if each.text().replace("&", "").startswith(text)).trigger()
        self.settle()

    def settle(self):
        self.qtbot.waitUntil(lambda: not running_jobs(), timeout=60_000)

    def press(self, button):
        button.click()
        self.settle()


@pytest.fixture
def desk(qtbot, monkeypatch, session):
    yield Desk(qtbot, monkeypatch, session)
    QApplication.clipboard().clear()


def test_a_figure_is_previewed_saved_and_copied(desk, tmp_path):
    desk.choose("Figure")
    dialog = desk.area.findChild(FigureDialog)
    one_panel = dialog.preview.image.size()
    dialog.ticks.tick([0, 1, 2])
    desk.settle()
    assert dialog.preview.image.height() > one_panel.height()
    dialog.form.set_spec(dialog.form.spec.replace(width=127, resolution=100))
    dialog.format.setCurrentText("PNG")
    desk.answer = tmp_path / "v1.2"
    desk.press(dialog.save_button)
    desk.press(dialog.copy_button)
    assert QImage(str(tmp_path / "v1.2.png")).width() == QApplication.clipboard().image().width() == 500
    dialog.ticks.tick([])
    desk.settle()
    assert not dialog.save_button.isEnabled()


def test_an_added_suffix_does_not_overwrite_unasked(desk, tmp_path, monkeypatch):
    (tmp_path / "report.html").write_text("old")
    monkeypatch.setattr("mklgui.gui.messages.prompts.ask", lambda *_: QMessageBox.StandardButton.Cancel)
    desk.answer = tmp_path / "report"
    desk.choose("Report")
    assert (tmp_path / "report.html").read_text() == "old"


def test_a_failed_export_says_why(desk, tmp_path):
    desk.answer = tmp_path / "gone" / "report.pdf"
    desk.choose("Report")
    assert "Could not write" in desk.area.findChild(ErrorBox).text()


def test_a_table_for_a_paper_starts_narrow(desk, tmp_path):
    desk.choose("Results")
    dialog = desk.area.findChild(TableDialog)
    desk.answer = tmp_path / "results.csv"
    desk.press(dialog.save_button)
    header, row = desk.answer.read_text("utf-8-sig").splitlines()
    assert "Seconds" in header
    assert row.startswith("'=mine,")
    dialog.format.setCurrentText("LaTeX")
    desk.press(dialog.copy_button)
    copied = QApplication.clipboard().text()
    assert copied == dialog.preview.toPlainText()
    assert "Direct RMSE" in copied
    assert "Seconds" not in copied


def test_copy_as_python(desk):
    desk.choose("Copy as Python")
    assert "Simulation(length=200).generate()" in QApplication.clipboard().text()


def test_a_plots_own_menu_copies_it(desk):
    menu = desk.area.space.menu()
    next(action for action in menu.actions() if "Copy" in action.text()).trigger()
    desk.settle()
    assert QApplication.clipboard().image().width() > 1000


def test_with_no_run_the_menu_says_what_to_do(desk):
    desk.session = Session(experiment=desk.session.experiment)
    desk.choose("Forecast")
    assert "Press Run" in desk.area.findChild(ErrorBox).text()


def test_closing_the_dialog_does_not_lose_a_save(desk, tmp_path):
    desk.choose("Predictions")
    dialog = desk.area.findChild(TableDialog)
    desk.answer = tmp_path / "predictions.xlsx"
    dialog.save_button.click()
    dialog.reject()
    assert dialog.isVisible()
    desk.settle()
    assert desk.answer.exists()


def test_everything_goes_into_a_new_folder(desk, tmp_path, monkeypatch):
    (tmp_path / "lorenz-1").mkdir()
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    desk.choose("Everything")
    assert not list((tmp_path / "lorenz-1").iterdir())
    assert (tmp_path / "lorenz-2" / "contributions.svg").exists()
