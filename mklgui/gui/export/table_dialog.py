"""Choose a table's columns and format, see it, then save or copy it."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker
from PySide6.QtGui import QFontDatabase
from PySide6.QtWidgets import QApplication, QPlainTextEdit, QWidget

from mklgui.core.monitor import Monitor
from mklgui.gui.export.dialog import ExportDialog
from mklgui.gui.export.progress import ExportJob
from mklgui.publishing import TABLE_FORMATS, Table, as_csv, as_latex, as_markdown, write_table

_PREVIEW_ROWS = 100
_FOR_READING = {".tex": as_latex, ".md": as_markdown}


def as_text(table: Table, suffix: str, monitor: Monitor | None = None) -> str:
    """A workbook's text has tabs between the cells, which is what a spreadsheet takes from the clipboard."""
    if suffix in _FOR_READING:
        return _FOR_READING[suffix](table, monitor)
    return as_csv(table, monitor, "," if suffix == ".csv" else "\t")


class TableDialog(ExportDialog):
    def __init__(self, parent: QWidget, table: Table) -> None:
        super().__init__(parent, f"Export table: {table.title}", "Columns", table.header, TABLE_FORMATS)
        self._table = table
        self._hand_picked = False
        self.preview = QPlainTextEdit(readOnly=True, lineWrapMode=QPlainTextEdit.LineWrapMode.NoWrap)
        self.preview.setAccessibleName("Preview")
        self.preview.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.middle.addWidget(self.preview, 1)
        self.ticks.itemChanged.connect(self._pick)
        self.format.currentIndexChanged.connect(self._refresh)
        self.copy_button.clicked.connect(self.copy)
        self.save_button.clicked.connect(self.save)
        self._refresh()

    def copy(self) -> None:
        table, columns, suffix = self._table, self.ticks.ticked, self.suffix
        ExportJob(
            self,
            "Copying the table…",
            lambda monitor: as_text(table.only(columns), suffix, monitor),
            self._put_on_clipboard,
        )

    def save(self) -> None:
        table, columns = self._table, self.ticks.ticked
        if path := self.ask_path(table.title):
            saved = f"Saved {path.name}."
            ExportJob(
                self,
                "Saving the table…",
                lambda monitor: write_table(table.only(columns), path, monitor),
                lambda _: self.say(saved),
            )

    def _put_on_clipboard(self, text: str) -> None:
        QApplication.clipboard().setText(text)
        self.say("Copied the table.")

    def _pick(self) -> None:
        self._hand_picked = True
        self._refresh()

    def _refresh(self) -> None:
        table, for_reading = self._table, self.suffix in _FOR_READING
        if not self._hand_picked:
            left_out = table.minor if for_reading else ()
            with QSignalBlocker(self.ticks):
                self.ticks.tick(
                    [column for column, title in enumerate(table.header) if title not in left_out]
                )
        columns = self.ticks.ticked
        start = replace(table, rows=table.rows[:_PREVIEW_ROWS]).only(columns)
        self.preview.setPlainText(as_text(start, self.suffix) if columns else "")
        self.allow("" if columns else "Tick at least one column.")
        if columns:
            shown = f", of which {_PREVIEW_ROWS} are shown" if len(table.rows) > _PREVIEW_ROWS else ""
            digits = f"rounded to {table.digits} digits" if for_reading else "not rounded"
            self.say(f"Rows: {len(table.rows):,}{shown}. Numbers are {digits}.")


def export_table(parent: QWidget, table: Table) -> TableDialog:
    dialog = TableDialog(parent.window(), table)
    dialog.open()
    return dialog
