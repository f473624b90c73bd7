"""Entries for menus, with their shortcuts."""

from collections.abc import Callable

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QApplication, QLineEdit

from mklgui.gui.widgets import tooltip


def action(
    parent: QObject,
    text: str,
    slot: Callable[[], object],
    keys: str | QKeySequence.StandardKey = "",
    help: str = "",
) -> QAction:
    """A command. Whatever is half typed in a field is taken first, as it would be on a click."""

    def perform() -> None:
        if isinstance(field := QApplication.focusWidget(), QLineEdit) and field.isModified():
            field.editingFinished.emit()
        slot()

    made = QAction(text, parent, statusTip=help, toolTip=tooltip(help))
    made.setShortcuts([QKeySequence(key) for key in keys.split()] if isinstance(keys, str) else keys)
    made.triggered.connect(perform)
    return made
