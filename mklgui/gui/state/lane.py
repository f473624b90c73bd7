"""Jobs that run one at a time, where the newest request wins."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PySide6.QtCore import QObject, Signal

from mklgui.core.monitor import Monitor, Progress
from mklgui.gui.state.worker import Job


@dataclass(frozen=True)
class _Request:
    work: Callable[[Monitor], Any]
    on_result: Callable[[Any], object]
    on_error: Callable[[BaseException], object]


class Lane(QObject):
    progressed = Signal(object)
    busy_changed = Signal(bool)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._job: Job | None = None
        self._current: _Request | None = None
        """None while idle, and once the running job's outcome is no longer wanted."""
        self._waiting: _Request | None = None
        self.delivered = False
        """Whether the latest job ended in a result that was still wanted."""

    @property
    def busy(self) -> bool:
        return self._job is not None

    def submit(
        self,
        work: Callable[[Monitor], Any],
        on_result: Callable[[Any], object],
        on_error: Callable[[BaseException], object],
    ) -> None:
        """Start now, or once the running job has ended, in place of any request that was waiting."""
        self._waiting = _Request(work, on_result, on_error)
        if not self.busy:
            self._advance()
            self.busy_changed.emit(True)

    def stop(self) -> None:
        """Ask the work to end. If it has something to show even so, that is delivered."""
        self._waiting = None
        if self._job is not None:
            self._job.cancel()

    def abandon(self) -> None:
        """Stop, and deliver nothing."""
        self._current = None
        self.stop()

    def _advance(self) -> None:
        self._current, self._waiting = self._waiting, None
        if self._current is None:
            self._job = None
            self.busy_changed.emit(False)
            return
        self.delivered = False
        self._job = Job(self._current.work, self)
        self._job.progressed.connect(self._pass_progress)
        self._job.succeeded.connect(self._pass_result)
        self._job.failed.connect(self._pass_error)
        self._job.ended.connect(self._advance)
        self._job.start()

    def _pass_progress(self, progress: Progress) -> None:
        if self._current:
            self.progressed.emit(progress)

    def _pass_result(self, result: object) -> None:
        if self._current:
            self.delivered = True
            self._current.on_result(result)

    def _pass_error(self, error: BaseException) -> None:
        if self._current:
            self._current.on_error(error)
