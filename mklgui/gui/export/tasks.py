"""Asking where to save, and doing the saving off the window's thread."""

from collections.abc import Callable, Iterable
from itertools import count
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFileDialog, QMessageBox, QProgressBar, QProgressDialog, QWidget

from mklgui.core.monitor import Monitor, Progress
from mklgui.gui.errors import show_error
from mklgui.gui.storage import last_folder, remember_folder
from mklgui.gui.worker import Job
from mklgui.publishing.text import for_file_name

FORMAT_NAMES = {
    ".pdf": "PDF",
    ".svg": "SVG",
    ".png": "PNG",
    ".html": "HTML",
    ".csv": "CSV",
    ".xlsx": "Excel",
    ".tex": "LaTeX",
    ".md": "Markdown",
}
_PATIENCE_MILLISECONDS = 400


def ask_where(parent: QWidget, title: str, stem: str, suffixes: Iterable[str]) -> Path | None:
    """A path that ends in one of `suffixes`. The first is the one suggested."""
    kinds = {f"{FORMAT_NAMES[suffix]} (*{suffix})": suffix for suffix in suffixes}
    usual = next(iter(kinds.values()))
    start = str(last_folder() / f"{for_file_name(stem)}{usual}")
    name, kind = QFileDialog.getSaveFileName(parent, title, start, ";;".join(kinds))
    if not name:
        return None
    path = Path(name)
    if path.suffix.lower() not in kinds.values():
        path = path.with_name(path.name + kinds.get(kind, usual))
        # The file dialog has asked about replacing only the name as it was typed.
        if path.exists() and not _may_replace(parent, path):
            return None
    remember_folder(path)
    return path


def new_folder(parent: QWidget, title: str, stem: str) -> Path | None:
    """A name that is free inside a folder that the user picks, so that none of their files is replaced."""
    if not (chosen := QFileDialog.getExistingDirectory(parent, title, str(last_folder()))):
        return None
    names = (Path(chosen, f"{for_file_name(stem)}-{number}") for number in count(1))
    folder = next(name for name in names if not name.exists())
    remember_folder(folder)
    return folder


def _may_replace(parent: QWidget, path: Path) -> bool:
    answer = QMessageBox.question(
        parent, "mklgui", f"There is already a {path.suffix} file of that name. Replace it?"
    )
    return answer == QMessageBox.StandardButton.Yes


class Task(QProgressDialog):
    """Runs `work` at once, and hands its result to `done`. It shows itself only if the work takes a while."""

    def __init__(
        self, parent: QWidget, text: str, work: Callable[[Monitor], Any], done: Callable[[Any], object]
    ) -> None:
        super().__init__(text, "Cancel", 0, 0, parent, autoClose=False, autoReset=False)
        self.setWindowTitle("mklgui")
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self._done = done
        self.job = job = Job(work, self)
        job.progressed.connect(self._show_progress)
        job.succeeded.connect(self._finish)
        job.failed.connect(self._fail)
        job.ended.connect(self.deleteLater)
        self.canceled.connect(job.cancel)
        self._patience = QTimer(self, singleShot=True, interval=_PATIENCE_MILLISECONDS)
        self._patience.timeout.connect(self.show)
        self._patience.start()
        job.start()

    def _show_progress(self, progress: Progress) -> None:
        bar = self.findChild(QProgressBar)
        if bar is not None and progress.fraction is not None:
            # The dialog's own setValue would run the event loop from inside this slot.
            bar.setMaximum(100)
            bar.setValue(round(100 * progress.fraction))

    def _finish(self, result: object) -> None:
        self._patience.stop()
        self.hide()
        self._done(result)

    def _fail(self, error: BaseException) -> None:
        self._patience.stop()
        self.hide()
        show_error(self.parentWidget(), error)
