"""A copy of unsaved work, which outlives a crash."""

import secrets
import time
from contextlib import suppress
from datetime import datetime
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLockFile, QObject, QTimer, Signal

from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.experiments import Session, save_session
from mklgui.gui.state.document import Document
from mklgui.gui.state.lane import Lane
from mklgui.gui.state.storage import home

DELAY_SECONDS = 3
# A large session is saved less often, so that saving takes about a fiftieth of the time at most.
_REST_PER_SECOND_OF_SAVING = 50


class AutosaveFile:
    """Its lock tells other windows that the owner is still alive."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = QLockFile(str(path.with_suffix(".lock")))
        # An "old" lock is broken only if the system finds it held by no process. That is the sole test that
        # works when a power cut has left it empty, or it names a host that is gone.
        self._lock.setStaleLockTime(1)

    def claim(self) -> bool:
        return self._lock.isLocked() or self._lock.tryLock(0)

    def release(self) -> None:
        self._lock.unlock()

    def discard(self) -> None:
        with suppress(OSError):
            self.path.unlink()
        self.release()

    @property
    def saved_at(self) -> datetime:
        return datetime.fromtimestamp(self.path.stat().st_mtime)


def orphan() -> AutosaveFile | None:
    """The newest autosave whose window has gone, claimed for this one."""
    try:
        claimed = [file for file in map(AutosaveFile, _folder().glob("[!.]*.json")) if file.claim()]
        claimed.sort(key=lambda file: file.saved_at)
    except OSError:
        # A folder that cannot be read must not keep the window from opening. Autosave will report it.
        return None
    for older in claimed[:-1]:
        older.release()
    return claimed[-1] if claimed else None


def _folder() -> Path:
    return home() / "autosave"


class Autosave(QObject):
    failed = Signal(object)

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self.file = AutosaveFile(_folder() / f"{secrets.token_hex(8)}.json")
        self.lane = Lane(self)
        self._document = document
        self._timer = QTimer(self, singleShot=True, interval=DELAY_SECONDS * 1000)
        self._timer.timeout.connect(self.write)
        self.lane.busy_changed.connect(self._tidy)
        document.changed.connect(self._schedule)

    def adopt(self, file: AutosaveFile) -> None:
        """Carry on in a recovered file, so that the work is on disk at every moment."""
        self.file.discard()
        self.file = file

    def write(self) -> None:
        self.lane.submit(partial(_write, self._document.session, self.file), self._rest, self.failed.emit)

    def close(self) -> None:
        """Call once no job is running."""
        self._timer.stop()
        self.file.discard()

    def _schedule(self) -> None:
        if not self._document.modified:
            self._timer.stop()
            self._tidy()
        elif not self._timer.isActive():
            self._timer.start()

    def _tidy(self) -> None:
        if not self._document.modified and not self.lane.busy:
            self.file.discard()

    def _rest(self, seconds: float) -> None:
        self._timer.setInterval(round(1000 * max(DELAY_SECONDS, _REST_PER_SECOND_OF_SAVING * seconds)))


def _write(session: Session, file: AutosaveFile, monitor: Monitor) -> float:
    """Returns the processor time taken, since waiting for the disk does not slow the window."""
    started = time.thread_time()
    try:
        file.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise Refusal(f"Could not write {file.path.parent}: {error.strerror}.") from error
    file.claim()
    save_session(session, file.path)
    return time.thread_time() - started
