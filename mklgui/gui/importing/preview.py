"""The file's own lines, with those that are not read marked."""

from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, QPoint, Qt, Signal
from PySide6.QtGui import QColor, QFont
from PySide6.QtWidgets import QMenu, QTableView

from mklgui.data.reading.record import Reading
from mklgui.gui.importing.lines import PreviewLine, preview_of
from mklgui.gui.widgets import describe, theme

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_MOST_COLUMNS = 60
_WIDEST_COLUMN = 220
_LINE_CHOICES = {
    "header_line": "This line names the columns",
    "first_line": "The data start here",
    "last_line": "The data end here",
}


class PreviewModel(QAbstractTableModel):
    def __init__(self, parent: QTableView) -> None:
        super().__init__(parent)
        self.lines: list[PreviewLine] = []
        self.headings: list[str] = []
        self._chosen = ""

    def show(self, reading: Reading) -> None:
        self.beginResetModel()
        self.lines = preview_of(reading)
        self.headings = list(reading.headings[:_MOST_COLUMNS]) or ["Text"]
        self._chosen = reading.found.get("column", "")
        self.endResetModel()

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.lines)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.headings)

    def data(self, index: Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        line, column = self.lines[index.row()], index.column()
        if role == Qt.ItemDataRole.DisplayRole:
            return line.cells[column].replace("\t", "  ") if column < len(line.cells) else ""
        if role == Qt.ItemDataRole.FontRole and line.role != "data":
            font = QFont()
            font.setBold(line.role == "header")
            font.setItalic(line.role == "skipped")
            return font
        colours = theme.current()
        if role == Qt.ItemDataRole.ForegroundRole and line.role == "skipped":
            return QColor(colours.muted)
        if role == Qt.ItemDataRole.BackgroundRole and line.role == "skipped":
            return QColor(colours.hover)
        if role == Qt.ItemDataRole.BackgroundRole and self.headings[column] == self._chosen:
            return QColor(colours.selection)
        return None

    def headerData(
        self, section: int, orientation: Qt.Orientation, role: int = Qt.ItemDataRole.DisplayRole
    ) -> Any:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        if orientation == Qt.Orientation.Horizontal:
            return self.headings[section]
        line = self.lines[section]
        after_break = section > 0 and line.number > self.lines[section - 1].number + 1
        return f"{'… ' * after_break}{line.number}{'' if line.role == 'data' else f'  {line.role}'}"


class PreviewTable(QTableView):
    chosen = Signal(str, object)
    """The user set a reading option from the table. Carries its name and value."""

    def __init__(self) -> None:
        super().__init__()
        self.lines = PreviewModel(self)
        self.setModel(self.lines)
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 6)
        self.horizontalHeader().setStretchLastSection(True)
        self.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        self.horizontalHeader().sectionClicked.connect(self._choose_column)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.customContextMenuRequested.connect(self._offer_menu)
        describe(
            self,
            "Lines of the file",
            "Both ends of the file. Click a heading to read that column. "
            "Right-click a line to make it the header, or the first or last line of data.",
        )

    def show_reading(self, reading: Reading) -> None:
        self.clearSpans()
        self.lines.show(reading)
        lines, columns = self.lines.lines, self.lines.columnCount()
        for row, line in enumerate(lines):
            if line.role == "skipped" and len(line.cells) == 1 and columns > 1:
                self.setSpan(row, 0, 1, columns)
        first = next((row for row, line in enumerate(lines) if line.role != "skipped"), 0)
        for column, heading in enumerate(self.lines.headings):
            cells = [
                line.cells[column]
                for line in lines[first : first + 20]
                if line.role == "data" and column < len(line.cells)
            ]
            widest = max(self.fontMetrics().horizontalAdvance(text) for text in (heading, *cells))
            self.setColumnWidth(column, min(widest + 28, _WIDEST_COLUMN))
        self.scrollTo(self.lines.index(max(first - 3, 0), 0), QTableView.ScrollHint.PositionAtTop)

    def menu_for(self, row: int) -> QMenu:
        menu, number = QMenu(self), self.lines.lines[row].number
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        for name, text in _LINE_CHOICES.items():
            menu.addAction(text).triggered.connect(lambda _=False, name=name: self.chosen.emit(name, number))
        return menu

    def _offer_menu(self, point: QPoint) -> None:
        if (row := self.rowAt(point.y())) >= 0:
            self.menu_for(row).popup(self.viewport().mapToGlobal(point))

    def _choose_column(self, section: int) -> None:
        self.chosen.emit("column", self.lines.headings[section])
