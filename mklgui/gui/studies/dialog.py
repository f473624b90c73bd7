"""A dialog that runs one long job and shows its outcome as a table, any row of which opens as a run."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QSize, Qt, Signal
from PySide6.QtWidgets import (
    QDialog,
    QHBoxLayout,
    QHeaderView,
    QProgressBar,
    QPushButton,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableWidget,
    QTableWidgetItem,
    QVBoxLayout,
    QWidget,
)

from mklgui.core.monitor import Monitor, Progress
from mklgui.experiments import Experiment
from mklgui.gui.errors import explain
from mklgui.gui.export import export_table
from mklgui.gui.widgets import ComboBox, Note, describe
from mklgui.gui.worker import Job
from mklgui.publishing import Table

_PROGRESS_STEPS = 1000


class ResultsDialog(QDialog):
    """Subclasses fill `options` and `body`, and say what the work is and how to show it."""

    experiment_chosen = Signal(object)

    def __init__(self, title: str, introduction: str, parent: QWidget | None) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self._job: Job | None = None
        self._shown = Table(title, (), ())
        self._runs: Sequence[dict[str, Experiment]] = ()

        self.run_button = button("Run", "Start the work, or cancel it.", self.start_or_cancel)
        self.run_button.setProperty("role", "primary")
        self.progress = QProgressBar(maximum=_PROGRESS_STEPS, textVisible=False)
        self.progress.hide()
        describe(self.progress, "Progress", "How much of the work is done.")
        self.message = Note()
        self.table = _table()
        self.table.itemSelectionChanged.connect(self._offer_runs)
        self.table.activated.connect(lambda: self.open_run())
        self.choice = ComboBox()
        self.choice.setMinimumContentsLength(24)
        describe(self.choice, "Run to open", "Which of the selected row's models to open.")
        self.open_button = button(
            "Open as a run", "Put this row's settings in the window and run them.", self.open_run
        )
        self.export_button = button("Export table…", "Save the table in a file.", self.export)
        self.export_button.setEnabled(False)
        self._offer_runs()

        self.options, self.body = QHBoxLayout(), QVBoxLayout()
        top, bottom = QHBoxLayout(), QHBoxLayout()
        top.addWidget(self.run_button, alignment=Qt.AlignmentFlag.AlignTop)
        top.addLayout(self.options)
        top.addWidget(self.progress, 1, Qt.AlignmentFlag.AlignTop)
        top.addStretch()
        bottom.addWidget(self.choice)
        bottom.addWidget(self.open_button)
        bottom.addStretch()
        bottom.addWidget(self.export_button)
        bottom.addWidget(button("Close", "Close this dialog, cancelling any work.", self.reject))
        layout = QVBoxLayout(self)
        layout.addWidget(Note(introduction))
        layout.addLayout(top)
        layout.addWidget(self.message)
        layout.addLayout(self.body, 1)
        layout.addLayout(bottom)

    def work(self) -> Callable[[Monitor], object]:
        """The job, with the options as they now stand. It must not touch any widget."""
        raise NotImplementedError

    def show_outcome(self, outcome: object) -> None:
        raise NotImplementedError

    @property
    def running(self) -> bool:
        return self._job is not None

    def start_or_cancel(self) -> None:
        if self._job is not None:
            self._job.cancel()
            return
        self._job = job = Job(self.work(), self)
        job.progressed.connect(self._show_progress)
        job.succeeded.connect(self.show_outcome)
        job.failed.connect(self._show_failure)
        job.cancelled.connect(partial(self.message.say, "Cancelled.", "muted"))
        job.ended.connect(self._finish)
        self.message.say("")
        self.progress.reset()
        self.progress.show()
        self.run_button.setText("Cancel")
        job.start()

    def show_table(self, table: Table, runs: Sequence[dict[str, Experiment]]) -> None:
        """`runs` has, for each row, the experiments that it can open as."""
        self.table.clearSelection()
        self._shown, self._runs = table, runs
        self.table.setColumnCount(len(table.header))
        self.table.setHorizontalHeaderLabels(table.header)
        self.table.setRowCount(len(table.rows))
        for row, cells in enumerate(table.rows):
            for column, cell in enumerate(cells):
                self.table.setItem(row, column, QTableWidgetItem(str(cell)))
        self.table.selectRow(0)
        self.export_button.setEnabled(True)

    def open_run(self) -> None:
        self.experiment_chosen.emit(self._runs[self.table.currentRow()][self.choice.currentText()])

    def done(self, result: int) -> None:
        if self._job is not None:
            self._job.cancel()
        super().done(result)

    def _offer_runs(self) -> None:
        rows = self.table.selectionModel().selectedRows()
        names, previous = list(self._runs[rows[0].row()]) if rows else [], self.choice.currentText()
        self.choice.clear()
        self.choice.addItems(names)
        self.choice.setCurrentText(previous)
        self.choice.setVisible(len(names) > 1)
        self.open_button.setEnabled(bool(names))

    def _show_progress(self, progress: Progress) -> None:
        self.progress.setValue(round(_PROGRESS_STEPS * (progress.fraction or 0)))

    def _show_failure(self, error: Exception) -> None:
        self.message.say(explain(error), "problem")

    def _finish(self) -> None:
        self._job = None
        self.progress.hide()
        self.run_button.setText("Run")

    def export(self) -> None:
        export_table(self, self._shown)


def button(text: str, help: str, action: Callable[[], object]) -> QPushButton:
    widget = QPushButton(text, autoDefault=False)
    describe(widget, text, help)
    widget.clicked.connect(lambda: action())
    return widget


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
