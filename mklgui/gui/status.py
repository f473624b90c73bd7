"""The status bar: what is being worked on, and how far it has got."""

from collections.abc import Sequence

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLabel, QProgressBar, QStatusBar

from mklgui.core.monitor import Progress
from mklgui.gui.state.lane import Lane
from mklgui.gui.widgets import ToolButton

_STEPS = 1000


class StatusBar(QStatusBar):
    def __init__(self, lanes: Sequence[Lane], stop: QAction) -> None:
        super().__init__(sizeGripEnabled=False)
        self._lanes = lanes
        self.stage = QLabel(textFormat=Qt.TextFormat.PlainText)
        self.bar = QProgressBar(textVisible=False, accessibleName="Progress")
        self.bar.setFixedSize(160, 5)
        cancel = ToolButton("Stop the work (Esc)", stop.trigger, icon="close")
        self._parts = (self.stage, self.bar, cancel)
        for part in self._parts:
            self.addPermanentWidget(part)
            part.hide()
        self.setFixedHeight(max(self.fontMetrics().height() + 8, 24))
        # Work that is over in a moment shows no bar, which would only flicker.
        self._delay = QTimer(self, singleShot=True, interval=200)
        self._delay.timeout.connect(self._reveal)
        for lane in lanes:
            lane.busy_changed.connect(self._show_busy)
            lane.progressed.connect(self._show_progress)

    def say(self, message: str) -> None:
        self.showMessage(message, 8000)

    def _show_busy(self, busy: bool) -> None:
        if busy:
            self._show_progress(Progress("Working"))
            self._delay.start()
        else:
            self._reveal()

    def _reveal(self) -> None:
        for part in self._parts:
            part.setVisible(any(lane.busy for lane in self._lanes))

    def _show_progress(self, progress: Progress) -> None:
        self.stage.setText(f"{progress.stage}…")
        self.bar.setMaximum(0 if progress.fraction is None else _STEPS)
        self.bar.setValue(round((progress.fraction or 0) * _STEPS))
