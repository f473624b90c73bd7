"""A job's dialog whose outcome is a table, any row of which opens as a run."""

from collections.abc import Callable

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSize, Qt, Signal
from PySide6.QtWidgets import (
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
    QWidget,
)

from mklgui.experiments import Experiment
from mklgui.gui.export import export_table
from mklgui.gui.tools.job_dialog import JobDialog
from mklgui.gui.widgets import ComboBox, Note, describe
from mklgui.publishing import Table


class ResultsDialog(JobDialog):
    """Subclasses put `table` in the body."""

    experiment_chosen = Signal(object)

    def __init__(self, title: str, introduction: str, parent: QWidget | None) -> None:
        super().__init__(title, "Run", parent)
        self._shown = Table(title, (), ())
        self._runs: Callable[[int], dict[str, Experiment]] = lambda row: {}
        self.table = _table()
        self.table.itemSelectionChanged.connect(self._offer_runs)
        self.table.activated.connect(self.open_run)
        self.choice = ComboBox()
        self.choice.setMinimumContentsLength(10)
        describe(self.choice, "Run to open", "Which of the selected row's models to open.")
        self.buttons.addWidget(self.choice)
        self.open_button = self.add_button(
            "Open as a run", "Put this row's settings in the window and run them.", self.open_run
        )
        self._export_table = self.add_button(
            "Export &table…", "Save the table in a file.", lambda: export_table(self, self._shown)
        )
        self._export_table.setEnabled(False)

        self.body.addWidget(Note(introduction))
        self._offer_runs()

    def show_table(self, table: Table, runs: Callable[[int], dict[str, Experiment]]) -> None:
        """`runs` gives the experiments that a row can open as."""
        chosen = min(max(self.table.currentRow(), 0), len(table.rows) - 1)
        self.table.clearSelection()
        self._shown, self._runs = table, runs
        self.table.setColumnCount(len(table.header))
        self.table.setHorizontalHeaderLabels(table.header)
        self.table.setRowCount(len(table.rows))
        for row, cells in enumerate(table.rows):
            for column, cell in enumerate(cells):
                self.table.setItem(row, column, QTableWidgetItem(str(cell)))
        self.table.selectRow(chosen)
        self._export_table.setEnabled(True)

    def open_run(self) -> None:
        self.experiment_chosen.emit(self._runs(self.table.currentRow())[self.choice.currentText()])

    def _offer_runs(self) -> None:
        rows = self.table.selectionModel().selectedRows()
        names, previous = list(self._runs(rows[0].row())) if rows else [], self.choice.currentText()
        self.choice.clear()
        self.choice.addItems(names)
        self.choice.setCurrentText(previous)
        self.choice.setVisible(len(names) > 1)
        self.open_button.setEnabled(bool(names))


class _RoomyCells(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        return super().sizeHint(option, index) + QSize(12, 0)


def _table() -> QTableWidget:
    table = QTableWidget()
    table.setShowGrid(False)
    table.setAlternatingRowColors(True)
    table.setWordWrap(False)
    table.setTabKeyNavigation(False)
    table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
    table.setSelectionBehavior(QTableWidget.SelectionBehavior.SelectRows)
    table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
    table.verticalHeader().hide()
    table.verticalHeader().setDefaultSectionSize(table.fontMetrics().height() + 8)
    table.setItemDelegate(_RoomyCells(table))
    header = table.horizontalHeader()
    header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
    header.setStretchLastSection(True)
    describe(table, "Results", "Double-click a row to open it as a run.")
    return table
