"""An export that runs off the window's thread, with its progress and a way to cancel it."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QProgressBar, QProgressDialog, QWidget

from mklgui.core.monitor import Monitor, Progress
from mklgui.gui.messages.errors import show_error
from mklgui.gui.state.worker import Job

_PATIENCE_MILLISECONDS = 400


class ExportJob(QProgressDialog):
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
