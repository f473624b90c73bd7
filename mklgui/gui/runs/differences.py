"""The settings in which some runs differ, side by side."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractItemView,
    QDialog,
    QDialogButtonBox,
    QHeaderView,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

from mklgui.experiments import Run, describe_settings, differences
from mklgui.gui.widgets import Note, size_dialog


class DifferencesDialog(QDialog):
    """For one run alone, it lists every setting."""

    def __init__(self, runs: Sequence[Run], parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Settings that differ" if len(runs) > 1 else "Settings")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        experiments = [run.result.experiment for run in runs]
        if len(runs) > 1:
            settings = differences(experiments)
        else:
            settings = {title: [text] for title, text in describe_settings(experiments[0]).items()}
        self.table = QTableWidget(len(settings), len(runs))
        self.table.setAccessibleName(self.windowTitle())
        self.table.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.table.setTabKeyNavigation(False)
        self.table.setHorizontalHeaderLabels([run.name for run in runs])
        self.table.setVerticalHeaderLabels(list(settings))
        for row, values in enumerate(settings.values()):
            for column, value in enumerate(values):
                cell = QTableWidgetItem(value.replace("); ", ")\n").replace("; ", "\n"))
                cell.setTextAlignment(Qt.AlignmentFlag.AlignTop)
                self.table.setItem(row, column, cell)
        self.table.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.table.horizontalHeader().setMinimumSectionSize(170)
        self.table.horizontalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
        self.table.verticalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignTop)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.addWidget(self.table if settings else Note("These runs have the same settings."))
        layout.addWidget(buttons)
        if settings:
            size_dialog(self, min(220 + 220 * len(runs), 1240), min(260 + 24 * len(settings), 620))
