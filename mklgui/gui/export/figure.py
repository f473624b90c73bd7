"""Charts laid out as a figure of a given size on paper. It needs no widget, so it works on any thread."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import groupby, pairwise
from string import ascii_lowercase
from typing import Literal

from PySide6.QtCore import QPointF, QRectF, QSizeF
from PySide6.QtGui import QColor, QFont, QFontDatabase, QPainter

from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.core.resources import resource
from mklgui.core.spec import Spec, setting
from mklgui.gui import theme
from mklgui.gui.plots import legend
from mklgui.gui.plots.axes import arrange, paint_chart
from mklgui.gui.plots.chart import Chart
from mklgui.gui.plots.style import FONT_PIXELS, Style

FONT_FAMILY = "DejaVu Sans"
MM_PER_INCH = 25.4
_PRINT = replace(theme.LIGHT, text="#000000", muted="#333333", observed="#4d4d4d")
_MARGIN, _GUTTER, _SMALLEST_PLOT = 3.0, 14.0, 60.0


class FigureOptions(Spec):
    width: float = setting(
        180.0, "Width (mm)", "One column of a journal is about 85 mm, and two about 180 mm.", ge=30, le=1000
    )
    height: float | None = setting(
        None,
        "Height (mm)",
        "Automatic gives each row of panels a readable height.",
        ge=20,
        le=1000,
        labels=("Automatic",),
    )
    font_size: float = setting(
        8.0,
        "Font size (pt)",
        "The size of all text. Lines grow with it. Journals ask for 7 to 9.",
        ge=4,
        le=40,
    )
    resolution: int = setting(
        300, "Resolution (dpi)", "For PNG and the clipboard. Journals ask for 300 to 1200.", ge=50, le=2400
    )
    columns: int = setting(3, "Panels in a row", "The most to put side by side.", ge=1, le=6)
    wide_series: bool = setting(True, "Wide series", "Give each plot along time a row to itself.")
    colours: Literal["print", "dark"] = setting(
        "print", "Colours", "Print is black on white. Dark suits slides.", labels=("Print", "Dark")
    )
    titles: bool = setting(True, "Titles", "Switch off if the caption names the panels. Their letters stay.")
    grid: bool = setting(False, "Grid", "Faint lines at the ticks.")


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
class Figure:
    charts: Sequence[Chart]
    options: FigureOptions

    def __post_init__(self) -> None:
        if not self.charts:
            raise Refusal("A figure needs at least one plot.")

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

    @property
    def millimetres(self) -> QSizeF:
        options = self.options
        row = options.font_size * (8.0 if len(self.charts) == 1 else 6.5)
        return QSizeF(options.width, options.height or round(row * len(self.rows)))

    @property
    def size(self) -> QSizeF:
        """In the units that charts are drawn in, which are set by the height of their text."""
        return self.millimetres * (72 / MM_PER_INCH * FONT_PIXELS / self.options.font_size)

    def paint(self, painter: QPainter, target: QRectF, monitor: Monitor | None = None) -> None:
        monitor, options, size = monitor or Monitor(), self.options, self.size
        colours = _PRINT if options.colours == "print" else theme.DARK
        style = Style(colours, paper_font(), paper=True, detail=2.0, grid=options.grid)
        painter.save()
        painter.translate(target.topLeft())
        painter.scale(target.width() / size.width(), target.height() / size.height())
        painter.fillRect(QRectF(QPointF(), size), QColor(colours.surface))
        page = QRectF(QPointF(), size).adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN)
        cells = self._cells(page)
        views = [chart.first_view() for chart in self.charts]
        keys = [
            legend.lay_out(chart, style, cell.width()) for chart, cell in zip(self.charts, cells, strict=True)
        ]
        heading = legend.ROW if options.titles or len(cells) > 1 else 0.0
        areas = []
        for cell in cells:
            # Panels side by side share their top edge, whatever their legends need.
            tallest = max(
                legend.height(key)
                for key, other in zip(keys, cells, strict=True)
                if other.top() == cell.top()
            )
            areas.append(cell.adjusted(0, heading + tallest, 0, 0))
            if min(areas[-1].width(), areas[-1].height()) < _SMALLEST_PLOT:
                raise Refusal(
                    "The plots do not fit. Make the figure larger, the font smaller or the panels fewer."
                )
        layouts = [arrange(*panel, style) for panel in zip(self.charts, views, areas, strict=True)]
        for number, (layout, cell, key) in enumerate(zip(layouts, cells, keys, strict=True)):
            monitor.report("Drawing", number / len(cells))
            stacked = (
                other
                for other in layouts
                if other.area.left() == cell.left() and not other.chart.y.categories
            )
            margin = max((other.frame.left() - cell.left() for other in stacked), default=0.0)
            paint_chart(painter, arrange(layout.chart, views[number], layout.area, style, margin))
            self._paint_heading(painter, number, cell, style)
            for entry in key:
                box = entry.box.translated(cell.left(), cell.top() + heading)
                legend.paint_entry(painter, replace(entry, box=box), style)
        painter.restore()

    def _cells(self, page: QRectF) -> list[QRectF]:
        down = (page.height() + _GUTTER / 2) / len(self.rows)
        return [
            QRectF(
                page.left() + column * across, page.top() + line * down, across - _GUTTER, down - _GUTTER / 2
            )
            for line, row in enumerate(self.rows)
            for across in [(page.width() + _GUTTER) / len(row)]
            for column in range(len(row))
        ]

    def _paint_heading(self, painter: QPainter, number: int, cell: QRectF, style: Style) -> None:
        bold = QFont(style.font)
        bold.setBold(True)
        style = replace(style, font=bold)
        letter = (
            f"({ascii_lowercase[number % 26] * math.ceil((number + 1) / 26)})" if len(self.charts) > 1 else ""
        )
        text = f"{letter} {self.charts[number].title if self.options.titles else ''}".strip()
        style.write(painter, style.shorten(text, cell.width()), cell.topLeft(), (0, 0))
