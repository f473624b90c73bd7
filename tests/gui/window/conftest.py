"""The real window, and a user to drive it."""

import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMenu, QMessageBox

from mklgui.data import Simulation
from mklgui.experiments import Experiment, Pairs, Session, run
from mklgui.gui.shell.main_window import MainWindow
from mklgui.gui.state.lane import Lane


class User:
    def __init__(self, qtbot, monkeypatch, session):
        self.qtbot, self.monkeypatch = qtbot, monkeypatch
        self.answer, self.questions = QMessageBox.StandardButton.Discard, []
        monkeypatch.setattr("mklgui.gui.messages.prompts.ask", self._reply)
        self.window = MainWindow(session)
        self.document, self.sidebar = self.window.document, self.window.sidebar
        qtbot.addWidget(self.window, before_close_func=self._give_up_work)
        self.window.show()

    @property
    def runs(self):
        return self.document.session.runs

    @property
    def machine(self):
        return self.document.experiment.machine

    def wait(self):
        def idle():
            return not any(lane.busy for lane in self.window.findChildren(Lane))

        self.qtbot.waitUntil(idle, timeout=120_000)

    def press(self, name, *, wait=True):
        self.qtbot.mouseClick(self.sidebar.run_bar.buttons[name], Qt.MouseButton.LeftButton)
        if wait:
            self.wait()

    def choose(self, *titles, menu=None, wait=True):
        """Pick a menu entry by the start of each title on the way to it."""
        menu = menu or self.window.menuBar()
        for title in titles:
            if isinstance(menu, QMenu):
                menu.aboutToShow.emit()
            action = next(each for each in menu.actions() if each.text().replace("&", "").startswith(title))
            menu = next((sub for sub in menu.findChildren(QMenu) if sub.menuAction() is action), None)
        assert action.isEnabled()
        action.trigger()
        if wait:
            self.wait()

    def enter(self, form, name, text):
        field = form.controls[name].field
        field.selectAll()
        self.qtbot.keyClicks(field, text)
        self.qtbot.keyClick(field, Qt.Key.Key_Return)

    def will_pick(self, path):
        """The system's file dialogs cannot be driven, so they answer with this path."""

        def pick(parent, title, folder, kinds="", *rest, **options):
            return str(path), next((kind for kind in kinds.split(";;") if f"*{path.suffix}" in kind), "")

        self.monkeypatch.setattr(QFileDialog, "getOpenFileName", pick)
        self.monkeypatch.setattr(QFileDialog, "getSaveFileName", pick)

    def open(self, path):
        self.will_pick(path)
        self.choose("File", "Open…")

    def save_as(self, path):
        self.will_pick(path)
        self.choose("File", "Save as")

    def _reply(self, parent, question, choices, default):
        self.questions.append(question)
        return self.answer

    def _give_up_work(self, window):
        self.answer = QMessageBox.StandardButton.Discard


@pytest.fixture(scope="session")
def small_session():
    return Session(experiment=Experiment.on(Simulation(length=300).generate(), pairs=Pairs(count=60)))


@pytest.fixture
def new_user(qtbot, monkeypatch, small_session):
    users = []

    def make(session=small_session):
        users.append(User(qtbot, monkeypatch, session))
        return users[-1]

    return make


@pytest.fixture
def user(new_user):
    return new_user()


@pytest.fixture
def held_run(monkeypatch):
    """The real run, kept from starting until it is cancelled or this event is set."""
    release = threading.Event()

    def held(experiment, monitor, **options):
        while not release.wait(0.005):
            monitor.report("Waiting")
        return run(experiment, monitor, **options)

    monkeypatch.setattr("mklgui.gui.state.runner.run", held)
    return release


@pytest.fixture
def monthly_csv(tmp_path):
    months = np.arange(120)
    level = 50 + 10 * np.sin(months / 1.9) + np.random.default_rng(0).normal(0, 0.3, 120)
    rows = [f"{2000 + m // 12}-{m % 12 + 1:02}-01,{v:.3f}" for m, v in zip(months, level, strict=True)]
    path = tmp_path / "tank.csv"
    path.write_text("\n".join(["date,level", *rows]))
    return path
