"""One row for each run. Selecting rows shows them in the plots."""

from functools import cache

from PySide6.QtCore import QItemSelectionModel, QSignalBlocker, Qt, QTimer
from PySide6.QtGui import QColor, QIcon, QPainter, QPaintEvent, QPixmap
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTreeWidget, QTreeWidgetItem

from mklgui.experiments import MEASURES, Experiment, Run, SeriesTask, is_outdated, measures
from mklgui.gui.forms.controls import format_number
from mklgui.gui.state import edits
from mklgui.gui.state.document import Document
from mklgui.gui.widgets import theme, tooltip

NUMBER, NAME, DATA, STATE, FIRST_MEASURE = range(5)
_MOST_COLUMN_PIXELS = 280
_DIGITS = {"cv_scc": 6}  # Good correlations differ only after their nines.
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class RunRow(QTreeWidgetItem):
    def __init__(self, run: Run) -> None:
        super().__init__()
        self.run, self.position = run, 0
        self._judged_by: Experiment | None = None
        found = measures(run.result)
        self.values = [found.get(key) for key in MEASURES]
        self.setFlags(self.flags() | Qt.ItemFlag.ItemIsEditable)
        self.setText(DATA, _subject(run.result.experiment))
        for column, (key, value) in enumerate(zip(MEASURES, self.values, strict=True), FIRST_MEASURE):
            self.setText(column, _cell(value, _DIGITS.get(key, 3)))
            self.setTextAlignment(column, _RIGHT)
            self.setToolTip(column, "" if value is None else tooltip(str(value)))

    def show_run(self, run: Run, position: int) -> None:
        self.run, self.position = run, position
        self.setText(NUMBER, str(position + 1))
        self.setText(NAME, run.name)
        self.setToolTip(NAME, tooltip(f"{run.name}\n{run.result.summary}"))
        self.setIcon(NAME, _swatch(theme.current().run_colour(run.colour)))
        for column in (NUMBER, STATE):
            self.setForeground(column, QColor(theme.current().muted))

    def judge(self, experiment: Experiment) -> None:
        if experiment is not self._judged_by:
            self._judged_by = experiment
            self.setText(STATE, "outdated" if is_outdated(self.run.result, experiment) else "")

    def __lt__(self, other: QTreeWidgetItem) -> bool:
        assert isinstance(other, RunRow)
        column = self.treeWidget().sortColumn()
        return self._key(column) < other._key(column)

    def _key(self, column: int) -> tuple[bool, float, str]:
        """Numbers sort as numbers, and empty cells after them."""
        value = self.values[column - FIRST_MEASURE] if column >= FIRST_MEASURE else None
        number = self.position if column == NUMBER else value if isinstance(value, int | float) else 0
        return value is None, number, self.text(column).casefold()


def _subject(experiment: Experiment) -> str:
    data, task = experiment.data, experiment.task
    columns = task.columns if isinstance(task, SeriesTask) else [task.target]
    return f"{data.name}: {', '.join(columns)}" if len(data.columns) > 1 else data.name


def _two_lines(title: str) -> str:
    """Narrow headings keep more columns in view."""
    return "\n".join(title.rsplit(" ", 1)) if len(title) > 9 else title


def _cell(value: float | str | None, digits: int) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if 100 <= abs(value) < 1e7:
        return f"{value:,.0f}"
    return format_number(float(f"{value:.{digits}g}"))


@cache
def _swatch(colour: str) -> QIcon:
    pixmap = QPixmap(40, 40)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colour))
        painter.drawEllipse(8, 8, 24, 24)
    icon = QIcon(pixmap)
    icon.addPixmap(pixmap, QIcon.Mode.Selected)
    return icon


class RunsTable(QTreeWidget):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setAllColumnsShowFocus(True)
        self.rows: list[RunRow] = []
        """In the session's order, however the table is sorted."""
        self._document = document
        self.setAccessibleName("Runs")
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setHeaderLabels(
            ["#", "Run", "Data", "Settings", *(_two_lines(measure.title) for measure in MEASURES.values())]
        )
        self.headerItem().setToolTip(STATE, "Outdated: the settings in the editor are no longer this run's.")
        for column, measure in enumerate(MEASURES.values(), FIRST_MEASURE):
            self.headerItem().setToolTip(column, tooltip(measure.help))
            self.headerItem().setTextAlignment(column, _RIGHT)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        self.header().setResizeContentsPrecision(20)
        self.setSortingEnabled(True)
        self.sortByColumn(NUMBER, Qt.SortOrder.AscendingOrder)

        self._pause = QTimer(self, singleShot=True, interval=100)
        self._pause.timeout.connect(self._mark_outdated)
        self.itemSelectionChanged.connect(self._select)
        self.itemChanged.connect(self._take_name)
        self.itemDoubleClicked.connect(self.rename)
        document.changed.connect(self._show_session)
        theme.changed.connect(self._show_names)
        self._show_runs()

    def rename(self) -> None:
        if selected := self.selectedItems():
            self.editItem(selected[0], NAME)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self.rows:
            with QPainter(self.viewport()) as painter:
                painter.setPen(QColor(theme.current().muted))
                hint = "Each run gets a row here. Select several to overlay them."
                painter.drawText(self.viewport().rect(), Qt.AlignmentFlag.AlignCenter, hint)

    def _show_session(self) -> None:
        session = self._document.session
        with QSignalBlocker(self):
            if list(map(id, session.runs)) != [id(row.run) for row in self.rows]:
                self._show_runs()
            if session.selected != self._selection():
                self._show_selection(session.selected)
        self._pause.start()

    def _show_runs(self) -> None:
        runs = self._document.session.runs
        old = {id(row.run.result): row for row in self.rows}
        self.rows = [old.pop(id(run.result)) if id(run.result) in old else RunRow(run) for run in runs]
        for row in old.values():
            self.takeTopLevelItem(self.indexOfTopLevelItem(row))
        for position, (row, run) in enumerate(zip(self.rows, runs, strict=True)):
            if row.treeWidget() is None:
                row.show_run(run, position)
                self.addTopLevelItem(row)
            elif row.run is not run or row.position != position:
                row.show_run(run, position)
        self._fit_columns()

    def _fit_columns(self) -> None:
        self.setHeaderHidden(not self.rows)
        self.setColumnHidden(DATA, len({row.text(DATA) for row in self.rows}) < 2)
        for index, column in enumerate(range(FIRST_MEASURE, self.columnCount())):
            self.setColumnHidden(column, all(row.values[index] is None for row in self.rows))
        # Otherwise every column would keep room for the sorting arrow.
        self.header().setSortIndicatorShown(False)
        for column in range(self.columnCount()):
            self.resizeColumnToContents(column)
            self.setColumnWidth(column, min(self.columnWidth(column) + 10, _MOST_COLUMN_PIXELS))
        self.header().setSortIndicatorShown(True)

    def _show_names(self) -> None:
        with QSignalBlocker(self):
            for row in self.rows:
                row.show_run(row.run, row.position)

    def _show_selection(self, positions: tuple[int, ...]) -> None:
        self.clearSelection()
        for row in self.rows:
            if row.position in positions:
                row.setSelected(True)
                self.setCurrentItem(row, NAME, QItemSelectionModel.SelectionFlag.NoUpdate)
                self.scrollToItem(row)

    def _mark_outdated(self) -> None:
        with QSignalBlocker(self):
            for row in self.rows:
                row.judge(self._document.experiment)

    def _selection(self) -> tuple[int, ...]:
        return tuple(row.position for row in self.rows if row.isSelected())

    def _select(self) -> None:
        self._document.select(self._selection())

    def _take_name(self, row: RunRow) -> None:
        if name := row.text(NAME).strip():
            self._document.commit("rename", edits.with_name(self._document.session, row.position, name))
        self._show_names()
