"""Telling the user what went wrong. Faults of the program also go to the log."""

import logging
import traceback
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from datetime import datetime
from logging.handlers import RotatingFileHandler
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QMessageBox, QWidget

from mklgui import __version__
from mklgui.core.errors import Refusal
from mklgui.gui.state.storage import home

_MOST_LOG_BYTES = 1_000_000


def log_file() -> Path:
    return home() / "mklgui.log"


def explain(error: BaseException) -> str:
    """A sentence or two for the user. Anything but a refusal is a fault, and is logged."""
    if isinstance(error, Refusal):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory for this. Use fewer rows or kernels."
    _log(error)
    return f"Something went wrong inside mklgui ({type(error).__name__}). The details are in {log_file()}."


@contextmanager
def explaining(say: Callable[[str], object]) -> Iterator[None]:
    """For drawing. An error that escapes into Qt while it paints or lays out can end the process."""
    try:
        yield
    except Exception as error:
        say(explain(error))


def show_error(parent: QWidget | None, error: BaseException) -> None:
    """A message that does not block, with a fault's details to copy. It replaces the one before it."""
    for widget in QApplication.topLevelWidgets():
        if isinstance(widget, ErrorBox) and widget.isVisible():
            # A fault in painting recurs at every redraw.
            if widget.detailedText() == _details(error):
                return
            widget.close()
    ErrorBox(error, parent).show()


class ErrorBox(QMessageBox):
    def __init__(self, error: BaseException, parent: QWidget | None) -> None:
        super().__init__(QMessageBox.Icon.Warning, "mklgui", "", QMessageBox.StandardButton.Close, parent)
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setText(explain(error))
        self.setModal(False)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        if not isinstance(error, Refusal):
            self.setInformativeText("Your work is still open.")
            self.setDetailedText(_details(error))
            copy = self.addButton("Copy details", QMessageBox.ButtonRole.ActionRole)
            copy.clicked.connect(self._copy)

    def _copy(self) -> None:
        QApplication.clipboard().setText(self.detailedText())


def _details(error: BaseException) -> str:
    return f"mklgui {__version__}\n{''.join(traceback.format_exception(error))}"


def _log(error: BaseException) -> None:
    # A full disk must not turn one error into two.
    with suppress(OSError):
        home().mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(log_file(), maxBytes=_MOST_LOG_BYTES, backupCount=1, encoding="utf-8")
        with closing(handler):
            handler.emit(logging.makeLogRecord({"msg": f"{datetime.now():%Y-%m-%d %X} {_details(error)}"}))
