"""One row for each run. Selecting rows shows them in the plots."""

from functools import cache, partial

from PySide6.QtCore import QItemSelectionModel, QSignalBlocker, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTreeWidgetItem

from mklgui.experiments import MEASURES, Experiment, Run, SeriesTask
from mklgui.gui.forms.controls import format_number
from mklgui.gui.state import edits
from mklgui.gui.state.document import Document
from mklgui.gui.state.storage import preferences
from mklgui.gui.widgets import theme, tooltip
from mklgui.gui.widgets.basic import TickMenu
from mklgui.gui.widgets.tree import WrappingTree
from mklgui.publishing.run_tables import QUALIFIERS, STANDING, estimates
from mklgui.publishing.standing import standings
from mklgui.publishing.table import Cell, Estimate

KEYS = [key for key in MEASURES if key not in QUALIFIERS]
NAME, DATA, FIRST_MEASURE = range(3)
VERDICT = FIRST_MEASURE + len(KEYS)
_DECIDING = ("reliable_steps", "crps", "cv_mse")
"""The columns shown until the user chooses others."""
_PLAIN_TITLES = {
    "crps": "Error (CRPS)",
    "direct_rmse": "One-step RMSE",
    "direct_nrmse": "One-step NRMSE",
    "persistence_direct_rmse": "Persistence one-step RMSE",
    "persistence_direct_nrmse": "Persistence one-step NRMSE",
    "cv_mse": "Held-out MSE",
    "cv_mse_spread": "Held-out MSE ±",
    "gap": "Distance from optimum",
}
_VERDICT_HELP = "Whether its error is clearly above that of the best run on the same test, at the 5% level."
_NARROWEST_NAME = 110
_DIGITS = {"cv_scc": 6}  # Good correlations differ only after their nines.
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class RunRow(QTreeWidgetItem):
    def __init__(self, run: Run) -> None:
        super().__init__()
        self.run, self.position = run, 0
        found = estimates(run.result)
        self.values = dict(enumerate((found[key] for key in KEYS), FIRST_MEASURE))
        self.setFlags(self.flags() | Qt.ItemFlag.ItemIsEditable)
        self.setText(DATA, _subject(run.result.experiment))
        for key, (column, value) in zip(KEYS, self.values.items(), strict=True):
            self.setText(column, _cell(value, _DIGITS.get(key, 3)))
            self.setTextAlignment(column, _RIGHT)
            self.setToolTip(column, "" if value is None else tooltip(str(value)))

    def show_run(self, run: Run, position: int, standing: str) -> None:
        self.run, self.position = run, position
        self.setText(NAME, run.name)
        self.setToolTip(NAME, tooltip(f"{run.name}\n{run.result.summary}"))
        self.setIcon(NAME, _swatch(theme.current().run_colour(run.colour)))
        self.setText(VERDICT, standing)
        self.setForeground(
            VERDICT, QColor(theme.current().accent if standing == "best" else theme.current().muted)
        )

    def __lt__(self, other: QTreeWidgetItem) -> bool:
        assert isinstance(other, RunRow)
        column = self.treeWidget().sortColumn()
        return self._key(column) < other._key(column)

    def _key(self, column: int) -> tuple[bool, float, str]:
        """Runs sort in the order they were made, numbers as numbers, and empty cells after them."""
        value = self.position if column == NAME else self.values.get(column)
        return (
            not self.text(column),
            value if isinstance(value, int | float) else 0,
            self.text(column).casefold(),
        )


def _subject(experiment: Experiment) -> str:
    data, task = experiment.data, experiment.task
    columns = task.columns if isinstance(task, SeriesTask) else [task.target]
    return f"{data.name}: {', '.join(columns)}" if len(data.columns) > 1 else data.name


def _two_lines(title: str) -> str:
    """Narrow headings keep more columns in view."""
    return "\n".join(title.rsplit(" ", 1)) if len(title) > 9 else title


def _cell(value: Cell, digits: int) -> str:
    if value is None or isinstance(value, str):
        return value or ""
    if isinstance(value, Estimate):
        return value.text()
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


class RunsTable(WrappingTree):
    def __init__(self, document: Document) -> None:
        super().__init__(wrapped=(NAME, DATA))
        self.setRootIsDecorated(False)
        self.rows: list[RunRow] = []
        """In the session's order, however the table is sorted."""
        self._document = document
        self._chosen = set(str(preferences().value("run columns", " ".join(_DECIDING))).split())
        self.setAccessibleName("Runs")
        self.setSelectionMode(QAbstractItemView.SelectionMode.ExtendedSelection)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        titles = [_PLAIN_TITLES.get(key, MEASURES[key].title) for key in KEYS]
        self.setHeaderLabels(["Run", "Data", *map(_two_lines, titles), STANDING.replace(" ", "\n", 1)])
        self.headerItem().setToolTip(NAME, "Select several, with Ctrl or Shift, to overlay them.")
        self.headerItem().setToolTip(VERDICT, tooltip(_VERDICT_HELP))
        self.column_menu = TickMenu(self, toolTipsVisible=True)
        self.column_choices = {}
        for column, (key, title) in enumerate(zip(KEYS, titles, strict=True), FIRST_MEASURE):
            self.headerItem().setToolTip(column, tooltip(MEASURES[key].help))
            self.headerItem().setTextAlignment(column, _RIGHT)
            choice = self.column_choices[key] = self.column_menu.addAction(title, partial(self._switch, key))
            choice.setToolTip(tooltip(MEASURES[key].help))
            choice.setCheckable(True)
            choice.setChecked(key in self._chosen)
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        self.header().setResizeContentsPrecision(100)
        self.setSortingEnabled(True)
        self.sortByColumn(NAME, Qt.SortOrder.AscendingOrder)

        self.itemSelectionChanged.connect(self._select)
        self.itemChanged.connect(self._take_name)
        self.itemDoubleClicked.connect(self.rename)
        document.changed.connect(self._show_session)
        theme.changed.connect(self._show_names)
        self._show_session()

    def rename(self) -> None:
        if selected := self.selectedItems():
            self.editItem(selected[0], NAME)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_names()

    def _show_session(self) -> None:
        session = self._document.session
        with QSignalBlocker(self):
            if list(map(id, session.runs)) != [id(row.run) for row in self.rows]:
                self._show_runs()
            if session.selected != self._selection():
                self._show_selection(session.selected)

    def _show_runs(self) -> None:
        runs = self._document.session.runs
        old = {id(row.run.result): row for row in self.rows}
        self.rows = [old.pop(id(run.result)) if id(run.result) in old else RunRow(run) for run in runs]
        for row in old.values():
            self.takeTopLevelItem(self.indexOfTopLevelItem(row))
        for row, run in zip(self.rows, runs, strict=True):
            row.run = run
        self._show_names()
        self.addTopLevelItems([row for row in self.rows if row.treeWidget() is None])
        self._fit_columns()

    def _switch(self, key: str) -> None:
        self._chosen ^= {key}
        preferences().setValue("run columns", " ".join(sorted(self._chosen)))
        self._fit_columns()

    def _fit_columns(self) -> None:
        self.setColumnHidden(DATA, len({row.text(DATA) for row in self.rows}) < 2)
        self.setColumnHidden(VERDICT, not any(row.text(VERDICT) for row in self.rows))
        for column, key in enumerate(KEYS, FIRST_MEASURE):
            known = any(row.text(column) for row in self.rows)
            self.column_choices[key].setVisible(known)
            self.setColumnHidden(column, not (known and key in self._chosen))
        # Otherwise every column would keep room for the sorting arrow.
        self.header().setSortIndicatorShown(False)
        for column in range(FIRST_MEASURE, self.columnCount()):
            if not self.isColumnHidden(column):
                self.resizeColumnToContents(column)
        self.header().setSortIndicatorShown(True)
        self._fit_names()

    def _fit_names(self) -> None:
        """They share what the scores leave."""
        named = [column for column in self.wrapped if not self.isColumnHidden(column)]
        room = self.viewport().width() - sum(map(self.columnWidth, range(FIRST_MEASURE, self.columnCount())))
        for column in named:
            self.setColumnWidth(column, max(room // len(named), _NARROWEST_NAME))

    def _show_names(self) -> None:
        judged = standings([row.run for row in self.rows])
        with QSignalBlocker(self):
            for position, (row, standing) in enumerate(zip(self.rows, judged, strict=True)):
                row.show_run(row.run, position, standing)

    def _show_selection(self, positions: tuple[int, ...]) -> None:
        self.clearSelection()
        for row in self.rows:
            if row.position in positions:
                row.setSelected(True)
                self.setCurrentItem(row, NAME, QItemSelectionModel.SelectionFlag.NoUpdate)
                self.scrollToItem(row)

    def _selection(self) -> tuple[int, ...]:
        return tuple(row.position for row in self.rows if row.isSelected())

    def _select(self) -> None:
        self._document.select(self._selection())

    def _take_name(self, row: RunRow) -> None:
        if name := row.text(NAME).strip():
            self._document.commit("rename", edits.with_name(self._document.session, row.position, name))
        self._show_names()
