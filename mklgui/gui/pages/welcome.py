"""What to press. It stands where the runs will be listed, until there is one."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QGridLayout, QLabel

from mklgui.experiments import Experiment, SeriesTask
from mklgui.gui.widgets import Note

_FOR_SERIES = {
    "Auto": "finds a model for you, and says how far its forecast can be trusted. Start here.",
    "Run": "fits the model on the left. Change one thing, and see what it does.",
    "Diagnose": "says whether the series is chaotic, periodic or noise.",
}
_FOR_TABLES = {
    "Run": "fits the kernels on the left, and scores them by cross-validation. Start here.",
    "Tune": "searches for better settings of those kernels.",
}
_OWN_DATA = "For your own data, drop a file here, paste a table or use the File menu."


class Welcome(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        grid = QGridLayout(self)
        grid.setContentsMargins(20, 10, 20, 10)
        grid.setSpacing(12)
        self._rows = [(QLabel(), Note(role="plain")) for _ in _FOR_SERIES]
        for row, (name, meaning) in enumerate(self._rows, 1):
            name.setProperty("role", "action")
            grid.addWidget(name, row, 0, Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignRight)
            grid.addWidget(meaning, row, 1)
        grid.addWidget(Note(_OWN_DATA), len(self._rows) + 1, 1)
        grid.setColumnStretch(1, 1)
        for row in (0, len(self._rows) + 2):
            grid.setRowStretch(row, 1)

    def show_experiment(self, experiment: Experiment) -> None:
        advice = iter((_FOR_SERIES if isinstance(experiment.task, SeriesTask) else _FOR_TABLES).items())
        for name, meaning in self._rows:
            title, text = next(advice, ("", ""))
            name.setText(title)
            name.setVisible(bool(title))
            meaning.say(text)
