"""What is being worked on and how far it has got, or what has just been done."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction, QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QWidget

from mklgui.core.monitor import Progress
from mklgui.gui.state.lane import Lane
from mklgui.gui.widgets import Note, ToolButton, tooltip

_STEPS = 1000


class Status(QWidget):
    """It sits beside the pages' tabs, since a status bar would take a row from the plots."""

    def __init__(self, lanes: Sequence[Lane], stop: QAction) -> None:
        super().__init__()
        self._lanes: list[Lane] = []
        self._news = self._stage = self._warning = ""
        self.label = Note(role="plain")
        self.label.setWordWrap(False)
        self.bar = QProgressBar(textVisible=False)
        self.bar.setAccessibleName("Progress")
        self.bar.hide()
        self.bar.setFixedSize(120, 5)
        self._cancel = ToolButton("Stop the work (Esc)", stop.trigger, icon="close")
        self._cancel.setProperty("role", "fold")
        self._cancel.hide()
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 4, 0)
        row.addStretch(1)
        for part in (self.label, self.bar, self._cancel):
            row.addWidget(part)
        # Work that is over in a moment shows no bar, which would only flicker.
        self._delay = QTimer(self, singleShot=True, interval=200)
        self._delay.timeout.connect(self._show)
        self._expiry = QTimer(self, singleShot=True, interval=6000)
        self._expiry.timeout.connect(self._show)
        for lane in lanes:
            self.watch(lane)

    def watch(self, lane: Lane) -> None:
        self._lanes.append(lane)
        lane.busy_changed.connect(self._show_busy)
        lane.progressed.connect(self._show_progress)

    def say(self, news: str) -> None:
        self._news = news
        self._expiry.start()
        self._show()

    def warn(self, warning: str) -> None:
        """It stands whenever there is nothing newer to say, until it is replaced."""
        if warning != self._warning:
            self._warning = warning
            self._show()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._show()

    def _show_busy(self, busy: bool) -> None:
        if busy:
            self._delay.start()
            self._expiry.stop()
        self._show_progress(Progress("Working"))

    def _show_progress(self, progress: Progress) -> None:
        self._stage = f"{progress.stage}…"
        # The bar would paint at once, and with it every plot that is waiting, all in one long stall.
        self.bar.setUpdatesEnabled(False)
        self.bar.setMaximum(0 if progress.fraction is None else _STEPS)
        self.bar.setValue(round((progress.fraction or 0) * _STEPS))
        self.bar.setUpdatesEnabled(True)
        self._show()

    def _show(self) -> None:
        working = any(lane.busy for lane in self._lanes) and not self._delay.isActive()
        text = self._news if self._expiry.isActive() else self._stage if working else ""
        text, role = (text, "plain") if text else (self._warning, "warning")
        self.label.setAccessibleDescription(text)
        self.label.setToolTip(tooltip(text))
        self.label.say(
            self.fontMetrics().elidedText(
                text, Qt.TextElideMode.ElideMiddle, self.width() - 170 * working - 10
            ),
            role,
        )
        self.bar.setVisible(working)
        self._cancel.setVisible(working)
