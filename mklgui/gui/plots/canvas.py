"""The surface of a plot. pyqtgraph pans, zooms and drags; the drawing is the one that exports use."""

from dataclasses import replace
from functools import lru_cache, partial
from itertools import zip_longest
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, Qt, QTimer, Signal
from PySide6.QtGui import QColor, QFont, QGuiApplication, QKeyEvent, QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import QLabel

from mklgui.charts.axis import Span
from mklgui.charts.chart import Chart
from mklgui.charts.marks import Rule
from mklgui.charts.readout import read_out
from mklgui.figures.axes import arrange
from mklgui.figures.backdrop import Backdrop
from mklgui.figures.colours import Theme
from mklgui.figures.style import FONT_PIXELS, Style
from mklgui.gui.messages.errors import explaining
from mklgui.gui.widgets import theme

_ARROWS = {
    Qt.Key.Key_Left: (-1, 0),
    Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, 1),
    Qt.Key.Key_Down: (0, -1),
}
_ZOOM_KEYS = {Qt.Key.Key_Plus: 0.8, Qt.Key.Key_Equal: 0.8, Qt.Key.Key_Minus: 1.25}


def screen_style(detail: float = 1.0) -> Style:
    return _style(theme.current(), QGuiApplication.font(), detail)


@lru_cache(maxsize=4)
def _style(colours: Theme, font: QFont, detail: float) -> Style:
    """Shared, since a style remembers the widths of its labels."""
    font = QFont(font)
    font.setPixelSize(FONT_PIXELS)
    return Style(colours, font, detail=detail)


class _ViewBox(pg.ViewBox):  # type: ignore[misc]
    """Along time the mouse moves x alone, and y with Shift. On a turntable, dragging turns the scene."""

    clicked = Signal(QPointF)
    turned = Signal(float, float)
    along_time = turntable = False

    def _axis(self, event: Any) -> int | None:
        return int(bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)) if self.along_time else None

    def wheelEvent(self, event: Any, axis: int | None = None) -> None:
        super().wheelEvent(event, self._axis(event))

    def mouseDragEvent(self, event: Any, axis: int | None = None) -> None:
        if self.turntable and event.button() == Qt.MouseButton.LeftButton and not event.modifiers():
            event.accept()
            moved = event.scenePos() - event.lastScenePos()
            self.turned.emit(moved.x(), moved.y())
        else:
            super().mouseDragEvent(event, self._axis(event))

    def mouseClickEvent(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self.clicked.emit(QPointF(event.scenePos()))


class Canvas(pg.GraphicsView):  # type: ignore[misc]
    zoomed = Signal()
    """The user changed the view."""
    clicked = Signal(float, float)
    rule_moved = Signal(float)
    range_moved = Signal(float, float)
    """In place of `rule_moved`, where a chart has two rules to drag."""

    def __init__(self) -> None:
        super().__init__(background=None)
        self.setMinimumSize(120, 70)
        self.chart, self.margin = Chart(""), 0
        self.zoom: list[Span | None] = [None, None]
        """The x and y ranges that the user chose. An axis without one fits the chart."""
        self._backdrop = Backdrop()
        self.box = _ViewBox(enableMenu=False, defaultPadding=0.0)
        self.box.disableAutoRange()
        self.addItem(self.box)
        self.box.sigRangeChangedManually.connect(self._keep_zoom)
        self.box.clicked.connect(self._click)
        self.handles = [pg.InfiniteLine(movable=True, pen=pg.mkPen((0, 0, 0, 0), width=9)) for _ in range(2)]
        for handle in self.handles:
            handle.setCursor(Qt.CursorShape.SplitHCursor)
            handle.sigPositionChangeFinished.connect(self._drop_rule)
            self.box.addItem(handle, ignoreBounds=True)
        self.readout = QLabel(self, textFormat=Qt.TextFormat.PlainText)
        self.readout.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.readout.hide()
        self._restyle()
        theme.changed.connect(self._restyle)

    def show_chart(self, chart: Chart) -> None:
        self.chart = chart
        self.box.along_time = chart.along_time
        self.box.setVisible(not chart.empty)
        rules = [mark for mark in chart.marks if isinstance(mark, Rule) and mark.draggable]
        for handle, rule in zip_longest(self.handles, rules):
            handle.setVisible(rule is not None)
            if rule is not None and not handle.moving:
                handle.setValue(float(chart.x.forward(rule.position)))
        self.readout.hide()
        self.redraw()

    def zoom_to(self, x_view: Span | None) -> None:
        self.zoom = [x_view, None]
        self.redraw()
        self.zoomed.emit()

    def indent(self, margin: int) -> None:
        if margin != self.margin:
            self.margin = margin
            self.redraw()

    def reset_zoom(self) -> None:
        self.zoom_to(None)

    def as_seen(self) -> Chart:
        """The chart, limited to what the user has zoomed in on."""
        x, y = (
            axis if span is None else replace(axis, limits=(axis.backward(span[0]), axis.backward(span[1])))
            for axis, span in zip((self.chart.x, self.chart.y), self.zoom, strict=True)
        )
        return replace(self.chart, x=x, y=y)

    def redraw(self) -> None:
        with explaining(self._give_up):
            self._arrange()

    def _give_up(self, message: str) -> None:
        self.chart, self.zoom = Chart(self.chart.title, message=message), [None, None]
        self._arrange()

    def _arrange(self) -> None:
        x_view = self.zoom[0] or self.chart.fit_x()
        view = x_view, self.zoom[1] or self.chart.fit_y(x_view)
        area = QRectF(self.rect()).adjusted(2 + self.margin, 0, -2, -1)
        self.drawn = arrange(self.chart, view, area, screen_style(self.devicePixelRatioF()))
        self.box.setGeometry(self.drawn.frame)
        if self.box.viewRange() != list(map(list, self.drawn.view)):
            self.box.setRange(xRange=self.drawn.view[0], yRange=self.drawn.view[1], padding=0)
        self.box.updateMatrix()
        self.resetCachedContent()
        self.viewport().update()

    def drawBackground(self, painter: QPainter, exposed: QRectF | QRect) -> None:
        # Qt keeps the background as a picture, so the read-out and the handle move without a redraw.
        painter.fillRect(exposed, QColor(self.drawn.style.theme.surface))
        with explaining(lambda message: QTimer.singleShot(0, self, partial(self._give_up, message))):
            self._backdrop.paint(painter, self.drawn)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event is not None:
            self.redraw()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        # The menu takes the right button's release, so pyqtgraph would think it was still down.
        if event.button() != Qt.MouseButton.RightButton:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        cursor, lines = event.position(), []
        if self.drawn.frame.contains(cursor) and not event.buttons() and not self.chart.empty:
            lines = read_out(self.chart, self.drawn.view, *self.drawn.coordinates(cursor))
        self.readout.setText("\n".join(self.drawn.style.shorten(line, self.width() - 16) for line in lines))
        self.readout.adjustSize()
        width, height = self.readout.width(), self.readout.height()
        left = cursor.x() + 14 if cursor.x() + 14 + width < self.width() else cursor.x() - 8 - width
        self.readout.move(max(int(left), 0), max(min(int(cursor.y()) + 10, self.height() - height), 0))
        self.readout.setVisible(bool(lines))

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self.readout.hide()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.reset_zoom()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = Qt.Key(event.key())
        (left, right), (bottom, top) = self.drawn.view
        if key in _ARROWS and self.box.turntable:
            self.box.turned.emit(10.0 * _ARROWS[key][0], -10.0 * _ARROWS[key][1])
        elif key in _ARROWS:
            self.box.translateBy(
                x=_ARROWS[key][0] * (right - left) / 10, y=_ARROWS[key][1] * (top - bottom) / 10
            )
            self._keep_zoom()
        elif key in _ZOOM_KEYS:
            self.box.scaleBy(x=_ZOOM_KEYS[key], y=None if self.chart.along_time else _ZOOM_KEYS[key])
            self._keep_zoom()
        elif key in (Qt.Key.Key_0, Qt.Key.Key_Home):
            self.reset_zoom()
        else:
            event.ignore()

    def _keep_zoom(self) -> None:
        for axis, ((low, high), before) in enumerate(zip(self.box.viewRange(), self.drawn.view, strict=True)):
            moved = max(abs(low - before[0]), abs(high - before[1])) > 1e-6 * (before[1] - before[0])
            if moved and 1e-13 * abs(high) < high - low < 1e200:
                self.zoom[axis] = low, high
        self.redraw()
        self.zoomed.emit()

    def _click(self, point: QPointF) -> None:
        across, up = self.drawn.coordinates(point)
        self.clicked.emit(self.chart.x.backward(across), self.chart.y.backward(up))

    def _drop_rule(self) -> None:
        places = sorted(self.chart.x.backward(each.value()) for each in self.handles if each.isVisible())
        (self.range_moved if len(places) == 2 else self.rule_moved).emit(*places)

    def _restyle(self) -> None:
        colours = theme.current()
        for handle in self.handles:
            handle.setHoverPen(colours.accent, width=2)
        self.readout.setStyleSheet(
            f"background: {colours.window}; border: 1px solid {colours.border}; padding: 2px; font-size: 11px"
        )
        self.redraw()
