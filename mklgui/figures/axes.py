"""Fits a chart into a rectangle, and draws it with its axes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QTextOption

from mklgui.charts.axis import Span, View
from mklgui.charts.chart import Chart
from mklgui.charts.marks import Mark
from mklgui.charts.ticks import Ticks, ticks
from mklgui.figures.painting import Easel, bottom_first, paint_marks
from mklgui.figures.style import Style

_LINE, _TICK, _NARROWEST_FRAME = 14.0, 3.0, 110.0


@dataclass(frozen=True)
class Layout:
    chart: Chart
    view: View
    style: Style
    area: QRectF
    frame: QRectF
    """The part of `area` inside the axes."""
    x_ticks: Ticks
    y_ticks: Ticks

    def across(self, coordinate: float) -> float:
        low, high = self.view[0]
        return self.frame.left() + (coordinate - low) / (high - low) * self.frame.width()

    def down(self, coordinate: float) -> float:
        low, high = self.view[1]
        return self.frame.bottom() - (coordinate - low) / (high - low) * self.frame.height()

    def coordinates(self, point: QPointF) -> tuple[float, float]:
        (left, right), (bottom, top) = self.view
        return (
            left + (point.x() - self.frame.left()) / self.frame.width() * (right - left),
            bottom + (self.frame.bottom() - point.y()) / self.frame.height() * (top - bottom),
        )


def arrange(chart: Chart, view: View, area: QRectF, style: Style, least_margin: float = 0.0) -> Layout:
    """`least_margin` is the room on the left, by which stacked plots line up."""
    below = 1.0 if chart.x.hidden else _TICK + _LINE * (2 if chart.x.label else 1)
    frame = area.adjusted(1, 4, -4, -below)
    frame.setHeight(max(frame.height(), 1.0))
    y_ticks = ticks(chart.y, view[1], frame.height(), upright=True)
    room = max(area.width() / 2, area.width() - _NARROWEST_FRAME)
    two_lines = frame.height() >= 2 * _LINE * len(y_ticks)
    y_ticks = [(place, _fitted(label, room, two_lines, style)) for place, label in y_ticks]
    if not chart.y.hidden:
        widest = max((style.width(line) for _, label in y_ticks for line in label.splitlines()), default=0.0)
        # Whole steps keep the frame still while its labels change.
        margin = 8 * math.ceil((widest + 2 * _TICK) / 8) + (_LINE + 1 if chart.y.label else 0)
        frame.setLeft(area.left() + max(margin, least_margin))
    frame.setWidth(max(frame.width(), 1.0))
    if chart.square:
        unit = max((view[0][1] - view[0][0]) / frame.width(), (view[1][1] - view[1][0]) / frame.height())
        view = _about(view[0], unit * frame.width()), _about(view[1], unit * frame.height())
        y_ticks = ticks(chart.y, view[1], frame.height(), upright=True)
    return Layout(
        chart, view, style, area, frame, ticks(chart.x, view[0], frame.width(), upright=False), y_ticks
    )


def _fitted(label: str, room: float, two_lines: bool, style: Style) -> str:
    spaces = [place for place, character in enumerate(label) if character == " "]
    if not (two_lines and spaces and style.width(label) > room):
        return style.shorten(label, room)
    middle = min(spaces, key=lambda place: abs(2 * place - len(label)))
    return f"{style.shorten(label[:middle], room)}\n{style.shorten(label[middle + 1 :], room)}"


def _about(span: Span, length: float) -> Span:
    middle = (span[0] + span[1]) / 2
    return middle - length / 2, middle + length / 2


def paint_chart(painter: QPainter, layout: Layout) -> None:
    chart, style = layout.chart, layout.style
    if chart.empty:
        option = QTextOption(Qt.AlignmentFlag.AlignCenter)
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        painter.setFont(style.font)
        painter.setPen(style.colour("muted"))
        painter.drawText(layout.area.adjusted(12, 0, -12, -8), chart.message or "Nothing to draw.", option)
        return
    paint_ground(painter, layout)
    paint_foreground(painter, layout, bottom_first(chart.marks))


def paint_ground(painter: QPainter, layout: Layout, marks: Sequence[Mark] = ()) -> None:
    """The grid and the axes' lettering, and then these marks."""
    chart, style = layout.chart, layout.style
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, style.paper)
    if style.grid:
        _grid(painter, layout)
    if not chart.x.hidden:
        _x_lettering(painter, layout)
    if not chart.y.hidden:
        _y_lettering(painter, layout)
    paint_marks(Easel(painter, chart, layout.view, layout.frame, style), marks)


def paint_foreground(painter: QPainter, layout: Layout, marks: Sequence[Mark]) -> None:
    """These marks, and then the axes' lines."""
    chart, style = layout.chart, layout.style
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, style.paper)
    paint_marks(Easel(painter, chart, layout.view, layout.frame, style), marks)
    if chart.along_time and not chart.shows_data(layout.view[0]):
        style.write(painter, "Nothing in this stretch.", layout.frame.center(), (0.5, 1.2), "muted")
    _spines(painter, layout)


def _grid(painter: QPainter, layout: Layout) -> None:
    frame, lines = layout.frame, []
    if not layout.chart.x.categories:
        lines += [QLineF(x := layout.across(at), frame.top(), x, frame.bottom()) for at, _ in layout.x_ticks]
    if not layout.chart.y.categories:
        lines += [QLineF(frame.left(), y := layout.down(at), frame.right(), y) for at, _ in layout.y_ticks]
    painter.setPen(QPen(layout.style.colour("ink", 0.07), 1.0))
    painter.drawLines(lines)


def _spines(painter: QPainter, layout: Layout) -> None:
    style, frame, lines = layout.style, layout.frame, []
    left, bottom = frame.left(), frame.bottom()
    if not layout.chart.x.hidden:
        lines.append(QLineF(frame.bottomLeft(), frame.bottomRight()))
        lines += [QLineF(x := layout.across(at), bottom, x, bottom + _TICK) for at, _ in layout.x_ticks]
    if not layout.chart.y.hidden:
        lines.append(QLineF(frame.topLeft(), frame.bottomLeft()))
        lines += [QLineF(left - _TICK, y := layout.down(at), left, y) for at, _ in layout.y_ticks]
    painter.setPen(
        QPen(QColor(style.theme.text), 0.8) if style.paper else QPen(style.colour("muted", 0.6), 1.0)
    )
    painter.drawLines(lines)


def _x_lettering(painter: QPainter, layout: Layout) -> None:
    style, frame, area = layout.style, layout.frame, layout.area
    bottom, places = frame.bottom(), [layout.across(at) for at, _ in layout.x_ticks]
    for x, (_, label) in zip(places, layout.x_ticks, strict=True):
        half = style.width(label) / 2
        inside = min(max(x, area.left() + half), area.right() - half)
        if abs(inside - x) < half * 0.6:
            style.write(painter, label, QPointF(inside, bottom + _TICK + 1), (0.5, 0), "muted")
    name = style.shorten(layout.chart.x.label, frame.width())
    style.write(painter, name, QPointF(frame.center().x(), area.bottom()), (0.5, 1))


def _y_lettering(painter: QPainter, layout: Layout) -> None:
    style, frame, area = layout.style, layout.frame, layout.area
    left, places = frame.left(), [layout.down(at) for at, _ in layout.y_ticks]
    for y, (_, label) in zip(places, layout.y_ticks, strict=True):
        end, lines = QPointF(left - _TICK - 2, max(y, area.top() + 5)), label.splitlines()
        for number, line in enumerate(lines):
            style.write(painter, line, end, (1, len(lines) / 2 - number), "muted")
    name = style.shorten(layout.chart.y.label, area.height())
    painter.save()
    painter.translate(area.left(), max(frame.center().y(), area.top() + style.width(name) / 2))
    painter.rotate(-90)
    style.write(painter, name, QPointF(0, 0), (0.5, 0))
    painter.restore()
