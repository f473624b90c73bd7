"""Long work on a thread, so that the window stays alive."""

import gc
import traceback
from collections.abc import Callable
from dataclasses import replace
from threading import Lock

from PySide6.QtCore import QCoreApplication, QObject, QThread, QTimer, Signal

from mklgui.core.errors import Cancelled
from mklgui.core.monitor import Monitor, Progress

_PROGRESS_MILLISECONDS = 30
# Qt keeps the system's default, and the 512 kB of macOS is too little for OpenBLAS.
_STACK_BYTES = 16 * 2**20


class Job(QObject):
    """Runs `function(monitor)` once, then deletes itself. Connect the signals, then call `start`.

    It ends in exactly one of `succeeded`, `failed` and `cancelled`, followed by `ended`, always through the
    event loop. A function that returns in spite of a cancellation has succeeded. Destroying the parent
    cancels the work, and nothing more is emitted.
    """

    progressed = Signal(object)
    """The newest `Progress`. Reports may be skipped, but the newest `partial` never is."""
    succeeded = Signal(object)
    failed = Signal(object)
    """The exception, even a panic in a Rust library. `errors.explain` makes it a sentence."""
    cancelled = Signal()
    ended = Signal()

    def __init__(self, function: Callable[[Monitor], object], parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.running = False
        self._thread = _Thread(function)
        self._monitor = monitor = self._thread.monitor
        self._thread.done.connect(self._finish)
        self._timer = QTimer(self, interval=_PROGRESS_MILLISECONDS)
        self._timer.timeout.connect(self._deliver_progress)
        self.destroyed.connect(lambda: monitor.cancel())

    def start(self) -> None:
        self.running = True
        self._timer.start()
        self._thread.begin()

    def cancel(self) -> None:
        """Ask the work to stop. Harmless once it has ended."""
        self._monitor.cancel()

    def _deliver_progress(self) -> None:
        gc.collect(1)
        if progress := self._thread.take_progress():
            self.progressed.emit(progress)

    def _finish(self) -> None:
        self._timer.stop()
        self.running = False
        value, error = self._thread.take_outcome()
        if isinstance(error, Cancelled):
            self.cancelled.emit()
        elif error is not None:
            self.failed.emit(error)
        else:
            self.succeeded.emit(value)
        self.ended.emit()
        self.deleteLater()


class _Inbox:
    """Holds the newest report until the window is ready for it."""

    def __init__(self) -> None:
        self._lock = Lock()
        self._progress: Progress | None = None

    def put(self, progress: Progress) -> None:
        with self._lock:
            if progress.partial is None and self._progress is not None:
                progress = replace(progress, partial=self._progress.partial)
            self._progress = progress

    def take(self) -> Progress | None:
        with self._lock:
            progress, self._progress = self._progress, None
        return progress


class _Thread(QThread):
    """Has no parent, because Qt aborts the program when a running thread is destroyed."""

    done = Signal()

    def __init__(self, function: Callable[[Monitor], object]) -> None:
        super().__init__()
        inbox = _Inbox()
        self.monitor = Monitor(inbox.put)
        self.take_progress = inbox.take
        self._function = function
        self._outcome: tuple[object, BaseException | None] = (None, None)
        self.setStackSize(_STACK_BYTES)
        self.finished.connect(self._retire)

    def begin(self) -> None:
        # The collector runs in whichever thread sets it off, and Qt's objects must die in the window's.
        # So while there is work it runs from the job's timer instead.
        gc.disable()
        _threads.add(self)
        self.start()

    def run(self) -> None:
        try:
            self._outcome = (self._function(self.monitor), None)
        except BaseException as error:
            # The traceback keeps the work's variables alive, and Qt's objects among them must die here.
            traceback.clear_frames(error.__traceback__)
            self._outcome = (None, error)

    def take_outcome(self) -> tuple[object, BaseException | None]:
        outcome, self._outcome = self._outcome, (None, None)
        return outcome

    def _retire(self) -> None:
        # Qt says that a thread has finished just before it has.
        self.wait()
        _threads.discard(self)
        if not _threads:
            gc.enable()
        self.done.emit()


_threads: set[_Thread] = set()


def running_jobs() -> int:
    return len(_threads)


def stop_all_jobs() -> None:
    """Cancel all work and wait for it, as must be done before the program ends."""
    while _threads:
        for thread in _threads:
            thread.monitor.cancel()
        for thread in _threads:
            thread.wait()
        QCoreApplication.sendPostedEvents()
