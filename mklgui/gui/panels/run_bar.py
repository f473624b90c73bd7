"""The buttons that start work. They stay in view however the panels scroll."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QCheckBox, QGridLayout, QPushButton, QWidget

from mklgui.gui.runs.commands import RunCommands
from mklgui.gui.widgets import Note, describe


class _ActionButton(QPushButton):
    """Follows its action, or the one that stops it."""

    def __init__(self, action: QAction) -> None:
        super().__init__()
        self._start = self._action = action
        self.clicked.connect(self._trigger)

    def follow(self, stop: QAction | None) -> None:
        self._action = stop or self._start
        self.setText(self._action.iconText())
        self.setEnabled(self._action.isEnabled())
        keys = self._action.shortcut().toString(self._action.shortcut().SequenceFormat.NativeText)
        describe(self, self.text(), self._action.statusTip() + (f" ({keys})" if keys else ""))

    def _trigger(self) -> None:
        self._action.trigger()


class RunBar(QWidget):
    def __init__(self, commands: RunCommands) -> None:
        super().__init__()
        self._commands = commands
        self.buttons = {name: _ActionButton(action) for name, action in commands.starts.items()}
        self.buttons["diagnose"] = _ActionButton(commands.diagnose)
        for name, role in ("auto", "primary"), ("run", "main"), ("diagnose", "main"):
            self.buttons[name].setProperty("role", role)
        for name in ("tune", "baselines"):
            self.buttons[name].setProperty("role", "quiet")
        self.live = QCheckBox("Live")
        describe(self.live, "Live", commands.live.statusTip())
        self.live.clicked.connect(commands.live.trigger)
        self.problem = Note(role="problem")
        grid = QGridLayout(self)
        grid.setContentsMargins(10, 8, 8, 6)
        grid.setSpacing(5)
        grid.addWidget(self.problem, 0, 0, 1, 3)
        for place, name in enumerate(("auto", "run", "diagnose", "baselines", "tune")):
            grid.addWidget(self.buttons[name], 1 + place // 3, place % 3)
            grid.setColumnStretch(place % 3, 1)
        grid.addWidget(self.live, 2, 2, Qt.AlignmentFlag.AlignCenter)
        commands.changed.connect(self._show_state)
        self._show_state()

    def _show_state(self) -> None:
        for name, button in self.buttons.items():
            button.follow(self._commands.stop if name == self._commands.activity else None)
        self.live.setChecked(self._commands.live.isChecked())
