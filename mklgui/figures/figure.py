"""Charts laid out as a figure of a given size on paper. It needs no widget, so it works on any thread."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby, pairwise
from string import ascii_lowercase

from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPainter

from mklgui.charts.chart import Chart
from mklgui.charts.marks import Colour
from mklgui.core.errors import Refusal
from mklgui.core.memory import cached_property
from mklgui.core.monitor import Monitor
from mklgui.core.resources import resource
from mklgui.figures import legend
from mklgui.figures.axes import Layout, arrange, paint_chart
from mklgui.figures.colours import DARK, LIGHT
from mklgui.figures.options import FigureOptions
from mklgui.figures.style import FONT_PIXELS, Style

FONT_FAMILY = "DejaVu Sans"
MM_PER_INCH = 25.4
_PRINT = replace(LIGHT, text="#000000", muted="#333333", observed="#4d4d4d")
_MARGIN, _GUTTER, _USUAL_MARGIN = 3.0, 14.0, 55.0
_SMALLEST_PLOT, _USUAL_PLOT, _TALL_PLOT = 60.0, 180.0, 220.0


@cache
def paper_font() -> QFont:
    """The font that comes with mklgui, so that figures are the same on every machine."""
    for name in ("DejaVuSans.ttf", "DejaVuSans-Bold.ttf"):
        QFontDatabase.addApplicationFont(str(resource("fonts", name)))
    font = QFont(FONT_FAMILY)
    font.setPixelSize(FONT_PIXELS)
    # Unhinted letters keep their places at every scale, and without ligatures a PDF's words can be found.
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    font.setStyleStrategy(QFont.StyleStrategy.NoSubpixelAntialias)
    font.setFeature(QFont.Tag("liga"), 0)
    return font


@dataclass(frozen=True)
class _Band:
    """A row of panels. They share a top edge, whatever their legends need."""

    charts: Sequence[Chart]
    keys: list[list[legend.Entry]]
    widths: list[float]
    heading: float
    header: float
    """The height of the heading and the tallest legend."""
    usual: float
    """The height of the plots, unless the figure's height is given."""


def _colour_key(chart: Chart) -> set[tuple[str, Colour]]:
    """What the chart's legend tells apart by colour, which later panels need not repeat."""
    coloured = {
        (mark.label, mark.colour) for mark in chart.marks if mark.listed and isinstance(mark.colour, int)
    }
    return set(coloured) if len({colour for _, colour in coloured}) > 1 else set()


@dataclass(frozen=True)
class Figure:
    charts: Sequence[Chart]
    options: FigureOptions

    def __post_init__(self) -> None:
        if not self.charts:
            raise Refusal("A figure needs at least one plot.")
        object.__setattr__(self, "charts", [chart.showing() for chart in self.charts])

    @property
    def rows(self) -> list[Sequence[Chart]]:
        """The panels in order, shared out evenly between as few rows as will hold them."""
        rows: list[Sequence[Chart]] = []
        for wide, group in groupby(
            self.charts, lambda chart: self.options.wide_series and chart.x.time is not None
        ):
            charts = list(group)
            count = math.ceil(len(charts) / (1 if wide else self.options.columns))
            rows += [
                charts[start:stop]
                for start, stop in pairwise(len(charts) * k // count for k in range(count + 1))
            ]
        return rows

    @cached_property
    def _style(self) -> Style:
        colours = _PRINT if self.options.colours == "print" else DARK
        return Style(colours, paper_font(), paper=True, detail=2.0, grid=self.options.grid)

    @property
    def _units_per_millimetre(self) -> float:
        """Charts are drawn in the screen's pixels, so the size of their text sets the scale."""
        return 72 / MM_PER_INCH * FONT_PIXELS / self.options.font_size

    @cached_property
    def _bands(self) -> list[_Band]:
        heading = legend.ROW if self.options.titles or len(self.charts) > 1 else 0.0
        room = self.options.width * self._units_per_millimetre - 2 * _MARGIN + _GUTTER
        bands, explained = [], set[tuple[str, Colour]]()
        for row in self.rows:
            # Names along an axis get room of their own, so that they need not be cut short.
            longest = (max(map(self._style.width, chart.y.categories), default=0) for chart in row)
            names = [min(max(length - _USUAL_MARGIN, 0), room / 3) for length in longest]
            widths = [own + (room - sum(names)) / len(row) - _GUTTER for own in names]
            keys = []
            for chart, width in zip(row, widths, strict=True):
                known = {mark.label for mark in chart.marks if (mark.label, mark.colour) in explained}
                unseen = chart.out_of_sight(chart.fit_x())
                keys.append(legend.lay_out(chart, self._style, width, known | unseen))
                explained |= {entry for entry in _colour_key(chart) if entry[0] not in unseen}
            listed = min(max(len(chart.y.categories) for chart in row), 50)
            usual = max(_TALL_PLOT if len(self.charts) == 1 else _USUAL_PLOT, 13 * listed + 40)
            bands.append(_Band(row, keys, widths, heading, heading + max(map(legend.height, keys)), usual))
        return bands

    @property
    def _lettering(self) -> float:
        """The height that is not the plots'."""
        return 2 * _MARGIN + sum(band.header + _GUTTER / 2 for band in self._bands) - _GUTTER / 2

    @property
    def millimetres(self) -> QSizeF:
        usual = (self._lettering + sum(band.usual for band in self._bands)) / self._units_per_millimetre
        return QSizeF(self.options.width, self.options.height or math.ceil(usual))

    @property
    def size(self) -> QSizeF:
        """In the units that charts are drawn in."""
        return self.millimetres * self._units_per_millimetre

    def paint(self, painter: QPainter, target: QRectF, monitor: Monitor | None = None) -> None:
        painter.save()
        try:
            painter.translate(target.topLeft())
            painter.scale(target.width() / self.size.width(), target.height() / self.size.height())
            self._paint_panels(painter, monitor or Monitor())
        finally:
            painter.restore()

    def _paint_panels(self, painter: QPainter, monitor: Monitor) -> None:
        style, panels = self._style, list(self._panels())
        painter.fillRect(QRectF(QPointF(), self.size), QColor(style.theme.surface))
        for number, (layout, cell, key) in enumerate(panels):
            monitor.report("Drawing", number / len(panels))
            # Plots of one width that lie above each other get their axes in line.
            stacked = [
                other.frame.left() - cell.left()
                for other, under, _ in panels
                if (under.left(), under.width()) == (cell.left(), cell.width())
                and not other.chart.y.categories
            ]
            view = layout.chart.first_view()
            paint_chart(painter, arrange(layout.chart, view, layout.area, style, max(stacked, default=0.0)))
            self._paint_heading(painter, number, cell, style)
            for entry in key:
                legend.paint_entry(painter, entry, style)

    def _panels(self) -> Iterator[tuple[Layout, QRectF, list[legend.Entry]]]:
        """Each chart in its place, with the whole cell that it has and its legend."""
        stretch = (self.size.height() - self._lettering) / sum(band.usual for band in self._bands)
        top = _MARGIN
        for band in self._bands:
            if min(*band.widths, stretch * band.usual) < _SMALLEST_PLOT:
                raise Refusal(
                    "The plots do not fit. Make the figure larger, the font smaller or the panels fewer."
                )
            height = band.header + stretch * band.usual
            for column, (chart, key) in enumerate(zip(band.charts, band.keys, strict=True)):
                cell = QRectF(
                    _MARGIN + sum(band.widths[:column]) + column * _GUTTER, top, band.widths[column], height
                )
                layout = arrange(chart, chart.first_view(), cell.adjusted(0, band.header, 0, 0), self._style)
                corner = QPointF(cell.left(), top + band.heading)
                yield layout, cell, [replace(entry, box=entry.box.translated(corner)) for entry in key]
            top += height + _GUTTER / 2

    def _paint_heading(self, painter: QPainter, number: int, cell: QRectF, style: Style) -> None:
        bold = QFont(style.font)
        bold.setBold(True)
        style = replace(style, font=bold)
        letter = (
            f"({ascii_lowercase[number % 26] * math.ceil((number + 1) / 26)})" if len(self.charts) > 1 else ""
        )
        text = f"{letter} {self.charts[number].title if self.options.titles else ''}".strip()
        style.write(painter, style.shorten(text, cell.width()), cell.topLeft(), (0, 0))
