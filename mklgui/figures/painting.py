"""Draws marks with a QPainter, on the screen or on paper."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from pyqtgraph.functions import create_qpolygonf, ndarray_from_qpolygonf
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPaintEngine, QPainter, QPen, QPolygonF

from mklgui.charts.axis import Span, View
from mklgui.charts.chart import Chart
from mklgui.charts.marks import Band, Bars, HeatMap, Line, Mark, Points, Rule, Text, in_sight
from mklgui.core.arrays import Floats, Integers
from mklgui.figures import symbols
from mklgui.figures.overdraw import uncovered
from mklgui.figures.style import Style, heat_colours
from mklgui.figures.thinning import outline, thin_line, thin_points, unbroken

_FAR = 1e6
"""Pixels from the plot beyond which coordinates are drawn in, since Qt's rasteriser overflows."""
_WIDE_INK, _SMOOTH_INK = 15_000, 250_000
"""On screen, lines longer than these, in pixels, give up their width and then their antialiasing."""
_CROWDED_POINTS, _CROWDED_DOTS = 5000, 1500
"""A longer line, or more dots, overlap so often that a transparent colour would build up to a solid one."""
_PIECE = 30
"""Turning a wide line into pixels takes time quadratic in its length, so it goes in pieces this long."""
_LONG_PIECE = 2000
"""Other lines go in pieces too, since Python's other threads wait while Qt draws one."""
_SHORT_PIECE = 10
"""A crowded line on paper goes in pieces this short, so that many are wholly hidden and can be left out."""
_SYMBOL_SPACING = 64.0
"""Pixels across between the symbols on a line."""
_THICKEST_BAR = 26.0
_FAINT = 0.15


@dataclass(frozen=True)
class Easel:
    """A chart's view, laid on a rectangle of pixels."""

    painter: QPainter
    chart: Chart
    view: View
    frame: QRectF
    style: Style

    def across(self, x: ArrayLike) -> Floats:
        return _scaled(self.chart.x.forward(x), self.view[0], self.frame.left(), self.frame.width())

    def down(self, y: ArrayLike) -> Floats:
        return _scaled(self.chart.y.forward(y), self.view[1], self.frame.bottom(), -self.frame.height())

    def sighted(self, x: Floats) -> slice:
        if not self.chart.along_time:
            return slice(None)
        low, high = map(self.chart.x.backward, self.view[0])
        return in_sight(x, (low, high))

    def columns(self, x: Floats) -> int:
        """How many points of a rising `x` can be told apart."""
        first, last = self.across(x[[0, -1]]).tolist() if len(x) else (0.0, 0.0)
        pixels = 0.0 if math.isnan(last - first) else min(abs(last - first), self.frame.width())
        return max(int(pixels * self.style.detail), 1)


def _scaled(values: Floats, span: Span, start: float, length: float) -> Floats:
    with np.errstate(over="ignore", invalid="ignore"):
        pixels = (values - span[0]) * (length / (span[1] - span[0])) + start
    return np.minimum(np.maximum(pixels, -_FAR), _FAR)


def bottom_first(marks: Iterable[Mark]) -> list[Mark]:
    return sorted(marks, key=_depth)


def paint_marks(easel: Easel, marks: Iterable[Mark]) -> None:
    easel.painter.save()
    easel.painter.setClipRect(easel.frame, Qt.ClipOperation.IntersectClip)
    for mark in marks:
        easel.painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        match mark:
            case Line():
                _line(easel, mark)
            case Points():
                _points(easel, mark)
            case Band():
                _band(easel, mark)
            case Bars():
                _bars(easel, mark)
            case Rule():
                _rule(easel, mark)
            case Text():
                _text(easel, mark)
            case HeatMap():
                _heat_map(easel, mark)
    easel.painter.restore()


def _depth(mark: Mark) -> float:
    """Bands go under every line, and faint lines under the rest."""
    return mark.opacity if isinstance(mark, Line) else 0.0 if isinstance(mark, Band) else 1.0


def polygon_of(x: Floats, y: Floats) -> QPolygonF:
    polygon: QPolygonF = create_qpolygonf(len(x))
    memory = ndarray_from_qpolygonf(polygon)
    memory[:, 0], memory[:, 1] = x, y
    return polygon


def _line(easel: Easel, line: Line) -> None:
    x, y = line.xy
    if easel.chart.along_time:
        part = easel.sighted(x)
        x, y = thin_line(x[part], y[part], easel.columns(x[part]))
    if not len(x):
        return
    x, y = easel.across(x), easel.down(y)
    painter, style = easel.painter, easel.style
    pen = style.pen(line, line.width, line.dash)
    crowded = len(x) > _CROWDED_POINTS
    if not style.paper:
        ink = np.fmax(np.abs(x[1:] - x[:-1]) + np.abs(y[1:] - y[:-1]), 0).sum()
        if ink > _WIDE_INK or len(x) > _WIDE_INK / 5:
            pen.setWidth(0)
        if crowded:
            pen.setColor(style.tint(line))
        if ink > _SMOOTH_INK:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    stretches = unbroken(x, y)
    if style.paper and crowded and line.dash == "solid" and not easel.chart.along_time:
        pieces = uncovered(_pieces(x, y, stretches, _SHORT_PIECE), easel.frame, line.width)
    else:
        raster = painter.paintEngine().type() == QPaintEngine.Type.Raster
        wide = style.paper or pen.widthF() * style.detail > 1
        pieces = _pieces(x, y, stretches, _PIECE if raster and wide else _LONG_PIECE)
    painter.setPen(pen)
    for piece in pieces:
        painter.drawPolyline(piece)
    # A value between two gaps has no neighbour to be joined to.
    if lone := [stretch.start for stretch in stretches if stretch.stop - stretch.start == 1]:
        _dots(painter, x[lone], y[lone], style.pen(line, line.width + 1))
    if line.symbol is not None:
        marked = _spaced(x, y, line.symbol, easel.chart.along_time)
        _dots(painter, x[marked], y[marked], style.pen(line, symbols.SIZE), symbol=line.symbol)


def _spaced(x: Floats, y: Floats, symbol: int, rising: bool) -> Integers:
    """Points at even intervals. Each symbol has its own offset, so that lines that agree show them all."""
    drawn = np.flatnonzero(np.isfinite(x + y))
    steps = np.hypot(np.diff(x[drawn], prepend=x[drawn[:1]]), np.diff(y[drawn], prepend=y[drawn[:1]]))
    gone = x[drawn] if rising else np.cumsum(steps) / 2
    crossings = np.flatnonzero(np.diff(np.floor(gone / _SYMBOL_SPACING + 0.382 * symbol))) + 1
    return drawn[crossings] if len(crossings) else drawn[-1:]


def _pieces(x: Floats, y: Floats, stretches: list[slice], length: int) -> list[QPolygonF]:
    parts = (
        slice(start, min(start + length + 1, stretch.stop))
        for stretch in stretches
        for start in range(stretch.start, stretch.stop - 1, length)
    )
    return [polygon_of(x[part], y[part]) for part in parts]


def _dots(painter: QPainter, x: Floats, y: Floats, pen: QPen, hollow: bool = False, symbol: int = 0) -> None:
    size, colour = pen.widthF(), pen.color()
    for across, down in zip(x.tolist(), y.tolist(), strict=True):
        symbols.paint_symbol(painter, symbol, QPointF(across, down), size, colour, hollow)


def _points(easel: Easel, points: Points) -> None:
    x, y = points.xy
    part = easel.sighted(x)
    x, y = easel.across(x[part]), easel.down(y[part])
    box = easel.frame.adjusted(-points.size, -points.size, points.size, points.size)
    inside = (x >= box.left()) & (x <= box.right()) & (y >= box.top()) & (y <= box.bottom())
    x, y = thin_points(x[inside], y[inside], points.size / 2 / easel.style.detail)
    painter, style = easel.painter, easel.style
    pen = style.pen(points, points.size)
    crowded = len(x) > _CROWDED_DOTS
    if crowded and not style.paper:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setPen(QPen(pen.color(), points.size / 2))
        painter.drawPoints(polygon_of(x, y))
        return
    if crowded:
        pen.setColor(style.tint(points))
    if crowded and not points.hollow and painter.paintEngine().type() == QPaintEngine.Type.Pdf:
        # A circle would be four curves, and the window waits while Qt compresses them.
        painter.setPen(pen)
        painter.drawPoints(polygon_of(x, y))
    else:
        _dots(painter, x, y, pen, points.hollow, points.symbol or 0)


def _band(easel: Easel, band: Band) -> None:
    x, lower, upper = (np.asarray(values, np.float64) for values in (band.x, band.lower, band.upper))
    part = easel.sighted(x)
    x, lower, upper = outline(x[part], lower[part], upper[part], easel.columns(x[part]))
    if not len(x):
        return
    x, lower, upper = easel.across(x), easel.down(lower), easel.down(upper)
    # Smoothing a faint edge cannot be seen on screen, and takes most of a fan's time.
    easel.painter.setRenderHint(QPainter.RenderHint.Antialiasing, easel.style.paper or band.opacity > _FAINT)
    easel.painter.setPen(Qt.PenStyle.NoPen)
    easel.painter.setBrush(easel.style.colour(band.colour, band.opacity))
    for part in unbroken(x, lower, upper):
        there_and_back = np.append(x[part], x[part][::-1]), np.append(upper[part], lower[part][::-1])
        easel.painter.drawPolygon(polygon_of(*there_and_back))


def _bars(easel: Easel, bars: Bars) -> None:
    x, y = bars.corners()
    # A logarithmic axis has no zero, so there the bars rise from the edge.
    x, y = easel.across(x), easel.down(y)
    x[0], y[0] = np.nan_to_num(x[0], nan=easel.frame.left()), np.nan_to_num(y[0], nan=easel.frame.bottom())
    if bars.horizontal:
        y = np.clip(y, y.mean(axis=0) - _THICKEST_BAR / 2, y.mean(axis=0) + _THICKEST_BAR / 2)
    colour = easel.style.colour(bars.colour, bars.opacity)
    corners = np.vstack([x, y]).T
    for left, right, bottom, top in corners[np.isfinite(corners).all(axis=1)].tolist():
        easel.painter.fillRect(QRectF(QPointF(left, top), QPointF(right, bottom)).normalized(), colour)
        if bars.symbol is not None:
            tip = (
                (right + symbols.SIZE, (bottom + top) / 2)
                if bars.horizontal
                else ((left + right) / 2, top - symbols.SIZE)
            )
            symbols.paint_symbol(easel.painter, bars.symbol, QPointF(*tip), symbols.SIZE - 1, colour)


def _rule(easel: Easel, rule: Rule) -> None:
    frame, painter, style = easel.frame, easel.painter, easel.style
    at = float(easel.across(rule.position) if rule.vertical else easel.down(rule.position))
    if np.isnan(at):
        return
    painter.setPen(style.pen(rule, 1.0, rule.dash))
    label = "" if rule.listed else rule.label
    if not rule.vertical:
        painter.drawLine(QLineF(frame.left(), at, frame.right(), at))
        style.write(painter, label, QPointF(frame.right() - 4, at + 1), (1, 0), rule.colour)
        return
    painter.drawLine(QLineF(at, frame.top(), at, frame.bottom()))
    cramped = not rule.label_before and at < frame.right() < at + style.width(label) + 4
    before, after = (label, "") if cramped else (rule.label_before, label)
    for text, side in (before, -1), (after, 1):
        if frame.left() <= at + side * (4 + style.width(text)) <= frame.right():
            corner = QPointF(at + 4 * side, frame.top() + 1)
            style.write(painter, text, corner, (float(side < 0), 0), rule.colour, backed=True)


def _text(easel: Easel, text: Text) -> None:
    frame, at = easel.frame, QPointF(float(easel.across(text.x)), float(easel.down(text.y)))
    if np.isnan(at.x() + at.y()):
        return
    words = easel.style.shorten(text.text, 0.6 * frame.width())
    if frame.contains(at):
        width = easel.style.width(words)
        left = min(max(at.x() - text.anchor[0] * width, frame.left()), frame.right() - width)
        at.setX(left + text.anchor[0] * width)
    easel.style.write(easel.painter, words, at, text.anchor, text.colour)


def _heat_map(easel: Easel, heat: HeatMap) -> None:
    values = np.asarray(heat.values, np.float64)
    if heat.span is None:
        return
    low, high = heat.span
    if heat.log:
        values, low, high = np.log(np.where(values > 0, values, np.nan)), np.log(low), np.log(high)
    colours = heat_colours((values - low) / (high - low or 1.0))
    rows, columns = values.shape
    x, y = easel.across(np.arange(columns + 1) - 0.5), easel.down(np.arange(rows + 1) - 0.5)
    if values.size > 10_000:
        pixels = np.ascontiguousarray(colours[::-1])
        image = QImage(pixels.data, columns, rows, QImage.Format.Format_RGBA8888).copy()
        easel.painter.drawImage(QRectF(QPointF(x[0], y[-1]), QPointF(x[-1], y[0])), image)
        return
    easel.painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
    for row, column in np.argwhere(np.isfinite(values)).tolist():
        cell = QRectF(QPointF(x[column], y[row + 1]), QPointF(x[column + 1], y[row]))
        easel.painter.fillRect(cell, QColor(*colours[row, column].tolist()))
