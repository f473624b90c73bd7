"""A kernel's widths as a small plot, in which each can be dragged."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from mklgui.charts.model import in_plain_words
from mklgui.gui.widgets import describe, theme

_HEADROOM = 0.5
"""Powers of ten, above and below the widths."""
_KEY_FACTOR = 10**0.1


class WidthsPlot(QWidget):
    edited = Signal(tuple, bool)
    """The widths, and whether the user has let go."""

    def __init__(self) -> None:
        super().__init__()
        self.widths: tuple[float, ...] = ()
        self.chosen = 0
        self._labels: Sequence[str] = ()
        self._span = 0.0, 1.0
        self._grip: tuple[float, float] | None = None
        """The pointer's height and the width when a drag began."""
        self.setFixedHeight(4 * self.fontMetrics().height() + 8)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.SizeVerCursor)
        describe(
            self,
            "Widths",
            "One for each input, on a logarithmic scale. Drag one up to mute its input, or down to make it "
            "count. The arrow keys choose one and move it.",
        )

    def show_widths(self, widths: tuple[float, ...] | None, labels: Sequence[str]) -> None:
        self.widths = widths or ()
        self.setVisible(bool(widths))
        fits = len(labels) == len(self.widths)
        self._labels = (
            in_plain_words(labels) if fits else [f"input {place + 1}" for place in range(len(self.widths))]
        )
        self.chosen = max(min(self.chosen, len(self.widths) - 1), 0)
        if widths and self._grip is None:
            self._span = np.log10(min(widths)) - _HEADROOM, np.log10(max(widths)) + _HEADROOM
        self.update()

    def point(self, place: int) -> QPointF:
        frame, (low, high) = self._frame(), self._span
        height = np.clip((np.log10(self.widths[place]) - low) / (high - low), 0, 1)
        across = (place + 0.5) / len(self.widths)
        return QPointF(frame.left() + across * frame.width(), frame.bottom() - height * frame.height())

    def paintEvent(self, event: QPaintEvent) -> None:
        colours, box = theme.current(), QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(colours.accent if self.hasFocus() else colours.border))
            painter.setBrush(QColor(colours.surface))
            painter.drawRoundedRect(box, 4, 4)
            for place in range(len(self.widths)):
                point, radius = self.point(place), 4 if place == self.chosen else 2.5
                painter.setPen(QColor(colours.border))
                painter.drawLine(QLineF(point, QPointF(point.x(), self._frame().bottom())))
                painter.setPen(Qt.PenStyle.NoPen)
                painter.setBrush(QColor(colours.accent if place == self.chosen else colours.muted))
                painter.drawEllipse(point, radius, radius)
            if self.widths:
                painter.setPen(QColor(colours.muted))
                said = f"Width for {self._labels[self.chosen]}: {self.widths[self.chosen]:.3g}"
                painter.drawText(box.adjusted(6, 2, -6, 0), Qt.AlignmentFlag.AlignTop, said)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        frame, at = self._frame(), event.position()
        place = int((at.x() - frame.left()) / frame.width() * len(self.widths))
        self.chosen = min(max(place, 0), len(self.widths) - 1)
        self._grip = at.y(), self.widths[self.chosen]
        self.update()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._grip is not None:
            (start, width), (low, high) = self._grip, self._span
            risen = (start - event.position().y()) / self._frame().height()
            self._set(width * 10 ** np.clip(risen * (high - low), -6, 6), finished=False)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        grip, self._grip = self._grip, None
        # A click that only chooses a width must not round it.
        if grip is not None and grip[0] != event.position().y():
            self._set(self.widths[self.chosen], finished=True)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        if step := {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}.get(key):
            self.chosen = (self.chosen + step) % len(self.widths)
            self.update()
        elif step := {Qt.Key.Key_Down: -1, Qt.Key.Key_Up: 1}.get(key):
            self._set(self.widths[self.chosen] * _KEY_FACTOR**step, finished=True)
        else:
            event.ignore()

    def _set(self, width: float, *, finished: bool) -> None:
        widths = list(self.widths)
        widths[self.chosen] = float(f"{width:.3g}")
        self.show_widths(tuple(widths), self._labels)
        self.edited.emit(self.widths, finished)

    def _frame(self) -> QRectF:
        return QRectF(self.rect()).adjusted(4, self.fontMetrics().height() + 5, -4, -5)
