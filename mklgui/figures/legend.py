"""The key to a chart's marks. It lies above the plot, where it covers no data."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from mklgui.charts.chart import Chart
from mklgui.charts.marks import Band, Bars, Colour, HeatMap, Line, Mark, Points, Rule
from mklgui.figures import symbols
from mklgui.figures.style import Style, heat_colours

ROW = 16.0
_SWATCH, _RAMP, _SPACE = 16.0, 64.0, 10.0


@dataclass(frozen=True)
class Entry:
    mark: Mark
    text: str
    box: QRectF


def lay_out(chart: Chart, style: Style, width: float, omitted: Collection[str] = ()) -> list[Entry]:
    """An entry for each label that is not `omitted`, flowing from the top left in rows of `width`."""
    entries: dict[str, Entry] = {}
    left = top = 0.0
    for mark in sorted(chart.marks, key=lambda mark: mark.optional):
        if chart.empty or not (mark.label and mark.listed) or mark.label in entries or mark.label in omitted:
            continue
        key = _key_width(mark, style) + 4
        text = style.shorten(mark.label, width - key)
        length = key + style.width(text)
        if left and left + length > width:
            left, top = 0.0, top + ROW
        entries[mark.label] = Entry(mark, text, QRectF(left, top, length, ROW))
        left += length + _SPACE
    return list(entries.values())


def height(entries: list[Entry]) -> float:
    return entries[-1].box.bottom() if entries else 0.0


def look_of(entry: Entry) -> object:
    """Entries with equal ones are painted alike, wherever their marks lie in the plot."""
    mark = entry.mark
    manner = [getattr(mark, name, None) for name in ("width", "dash", "hollow", "span")]
    return entry.text, entry.box, type(mark), mark.colour, mark.opacity, mark.symbol, manner


def paint_entry(painter: QPainter, entry: Entry, style: Style) -> None:
    mark, left, middle = entry.mark, entry.box.left(), entry.box.center().y() + 0.5
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    match mark:
        case Line() | Rule():
            painter.setPen(
                style.pen(mark, max(mark.width, 1.3) if isinstance(mark, Line) else 1.0, mark.dash)
            )
            painter.drawLine(QLineF(left + 1, middle, left + _SWATCH - 1, middle))
        case Points():
            centre, colour = QPointF(left + _key_width(mark, style) / 2, middle), style.colour(mark.colour)
            symbols.paint_symbol(painter, mark.symbol or 0, centre, 6, colour, mark.hollow)
        case HeatMap():
            low, high = _ends(mark)
            style.write(painter, low, QPointF(left, middle), (0, 0.5), "muted")
            start = left + style.width(low) + 4
            for step, colour in enumerate(heat_colours(np.linspace(0, 1, int(_RAMP) // 2)).tolist()):
                painter.fillRect(QRectF(start + 2 * step, middle - 4, 2.5, 8), QColor(*colour))
            style.write(painter, high, QPointF(start + _RAMP + 4, middle), (0, 0.5), "muted")
        case Band() | Bars():
            painter.fillRect(QRectF(left, middle - 4.5, _SWATCH, 9), style.colour(mark.colour, mark.opacity))
    if mark.symbol is not None and not isinstance(mark, Points):
        colour = QColor(style.theme.surface) if isinstance(mark, Bars) else style.colour(mark.colour)
        symbols.paint_symbol(painter, mark.symbol, QPointF(left + _SWATCH / 2, middle), symbols.SIZE, colour)
    ink: Colour = "muted" if type(mark) is Mark else "ink"
    style.write(painter, entry.text, QPointF(left + _key_width(mark, style) + 4, middle), (0, 0.5), ink)


def _key_width(mark: Mark, style: Style) -> float:
    if isinstance(mark, HeatMap):
        return sum(map(style.width, _ends(mark))) + _RAMP + 12
    return {Mark: -4.0, Points: _SWATCH / 2}.get(type(mark), _SWATCH)


def _ends(heat: HeatMap) -> tuple[str, str]:
    return ("", "") if heat.span is None else (f"{heat.span[0]:.3g}", f"{heat.span[1]:.3g}")
