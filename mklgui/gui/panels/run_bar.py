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
        self.buttons["run"].setProperty("role", "primary")
        self.live = QCheckBox("Live")
        describe(self.live, "Live", commands.live.statusTip())
        self.live.clicked.connect(commands.live.trigger)
        self.problem = Note(role="problem")
        grid = QGridLayout(self)
        grid.setContentsMargins(10, 8, 10, 8)
        grid.addWidget(self.problem, 0, 0, 1, 6)
        grid.addWidget(self.buttons["run"], 1, 0, 1, 3)
        grid.addWidget(self.buttons["auto"], 1, 3, 1, 3)
        grid.addWidget(self.buttons["tune"], 2, 0, 1, 2)
        grid.addWidget(self.buttons["baselines"], 2, 2, 1, 2)
        grid.addWidget(self.live, 2, 4, 1, 2, Qt.AlignmentFlag.AlignCenter)
        for column in range(6):
            grid.setColumnStretch(column, 1)
        commands.changed.connect(self._show_state)
        self._show_state()

    def _show_state(self) -> None:
        for name, button in self.buttons.items():
            button.follow(self._commands.stop if name == self._commands.activity else None)
        self.live.setChecked(self._commands.live.isChecked())
