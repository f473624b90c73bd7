"""What the figure and table dialogs share: things to tick, a preview, and Copy and Save."""

from collections.abc import Collection, Iterable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QHBoxLayout,
    QLabel,
    QListWidget,
    QListWidgetItem,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from mklgui.gui.export.destination import FORMAT_NAMES, ask_where
from mklgui.gui.export.progress import ExportJob
from mklgui.gui.widgets import Note, describe, size_dialog
from mklgui.publishing.text import one_line


class TickList(QListWidget):
    def __init__(self, names: Sequence[str]) -> None:
        super().__init__()
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        for name in names:
            QListWidgetItem(one_line(name), self).setCheckState(Qt.CheckState.Unchecked)

    @property
    def ticked(self) -> list[int]:
        return [row for row in range(self.count()) if self.item(row).checkState() == Qt.CheckState.Checked]

    def tick(self, rows: Collection[int]) -> None:
        for row in range(self.count()):
            self.item(row).setCheckState(Qt.CheckState.Checked if row in rows else Qt.CheckState.Unchecked)


class ExportDialog(QDialog):
    """Stays open after saving, since one figure or table is often wanted in several formats."""

    def __init__(
        self, parent: QWidget, title: str, what: str, names: Sequence[str], suffixes: Iterable[str]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        size_dialog(self, 1000, 600)
        self.ticks = TickList(names)
        describe(self.ticks, what, f"The {what.lower()} to include.")
        self.format = QComboBox()
        describe(self.format, "Format", "The kind of file to save.")
        for suffix in suffixes:
            self.format.addItem(FORMAT_NAMES[suffix], suffix)
        self.note = Note()
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        self.copy_button = buttons.addButton("&Copy", QDialogButtonBox.ButtonRole.ActionRole)
        self.save_button = buttons.addButton("&Save…", QDialogButtonBox.ButtonRole.ActionRole)
        self.save_button.setProperty("role", "primary")
        self.save_button.setDefault(True)
        heading = QLabel(what)
        heading.setProperty("role", "heading")
        side = QWidget()
        side.setFixedWidth(250)
        self.side = QVBoxLayout(side)
        self.side.setContentsMargins(0, 0, 0, 0)
        self.side.addWidget(heading)
        self.side.addWidget(self.ticks, 1)
        self.middle, bottom = QHBoxLayout(), QHBoxLayout()
        self.middle.addWidget(side)
        bottom.addWidget(self.note, 1)
        bottom.addStretch()
        bottom.addWidget(self.format)
        bottom.addWidget(buttons)
        layout = QVBoxLayout(self)
        layout.addLayout(self.middle, 1)
        layout.addLayout(bottom)

    @property
    def suffix(self) -> str:
        return str(self.format.currentData())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Enter finishes an edit. It must not also press a button.
        if event.key() not in (Qt.Key.Key_Return, Qt.Key.Key_Enter) or isinstance(
            self.focusWidget(), QPushButton
        ):
            super().keyPressEvent(event)

    def done(self, result: int) -> None:
        """Closing would silently cancel a save that is under way, so that is brought into view instead."""
        unfinished = [
            each for each in self.findChildren(ExportJob) if each.job.running and not each.wasCanceled()
        ]
        if unfinished:
            unfinished[0].show()
        else:
            super().done(result)

    def ask_path(self, stem: str) -> Path | None:
        others = (self.format.itemData(index) for index in range(self.format.count()))
        return ask_where(self, self.windowTitle(), stem, [self.suffix, *others])

    def say(self, text: str) -> None:
        self.note.say(text, "muted")

    def allow(self, problem: str = "") -> None:
        """Enable the buttons, or disable them and say why."""
        self.note.say(problem, "problem")
        self.copy_button.setEnabled(not problem)
        self.save_button.setEnabled(not problem)
