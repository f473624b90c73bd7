"""Progress out of long work, and cancellation into it."""

import threading
from collections.abc import Callable
from dataclasses import dataclass

from mklgui.core.errors import Cancelled


@dataclass(frozen=True)
class Progress:
    stage: str
    fraction: float | None = None
    partial: object = None
    """The work so far, such as a solver's iterate or the best forecast yet."""


class Monitor:
    """Passed down through long work. `Monitor()` listens to nothing and is never cancelled."""

    def __init__(
        self, listener: Callable[[Progress], None] | None = None, stop: threading.Event | None = None
    ) -> None:
        self._listener = listener
        self._stop = stop or threading.Event()

    @property
    def listening(self) -> bool:
        """Whether anyone sees reports, so that costly previews can be skipped."""
        return self._listener is not None

    @property
    def cancelled(self) -> bool:
        return self._stop.is_set()

    def cancel(self) -> None:
        """Ask the work to stop. Safe from any thread."""
        self._stop.set()

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled

    def report(self, stage: str, fraction: float | None = None, partial: object = None) -> None:
        """Publish progress. Every report is also a point at which the work can be cancelled."""
        if self._listener is not None:
            self._listener(Progress(stage, fraction, partial))
        self.check()

    def child(self, listener: Callable[[Progress], None] | None = None) -> "Monitor":
        """A monitor for one part of the work: cancelled with this one, but reporting elsewhere."""
        return Monitor(listener, self._stop)

    def converting(self, convert: Callable[[object], object]) -> "Monitor":
        """A monitor that reports to this one, with the work so far put in other terms."""
        if not self.listening:
            return self
        return self.child(lambda at: self.report(at.stage, at.fraction, convert(at.partial)))
