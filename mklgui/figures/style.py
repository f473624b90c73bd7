"""The colours and lettering that charts are drawn in. Lengths are in pixels of the screen."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen

from mklgui.charts.marks import Colour, Dash, Line, Mark, Shade
from mklgui.core.arrays import Floats
from mklgui.core.memory import cached_property
from mklgui.figures.colours import Theme
from mklgui.publishing.text import one_line

FONT_PIXELS = 11
_DASHES = {"dashed": [3.5, 2.5], "dotted": [0.3, 2.2]}
# Samples of Smith and van der Walt's viridis, which is readable in grey and by the colour-blind.
_VIRIDIS = np.array(
    [QColor(name).getRgb() for name in ("#440154", "#3b528b", "#21918c", "#5ec962", "#fde725")]
)


@dataclass(frozen=True)
class Style:
    theme: Theme
    font: QFont
    paper: bool = False
    """For a figure: quality never gives way to speed."""
    detail: float = 1.0
    """How many points are told apart in each pixel."""
    grid: bool = True

    @cached_property
    def _metrics(self) -> QFontMetricsF:
        return QFontMetricsF(self.font)

    @cached_property
    def _widths(self) -> Callable[[str], float]:
        """Each redraw measures the same few labels several times."""
        metrics = self._metrics
        return lru_cache(1000)(lambda text: metrics.horizontalAdvance(one_line(text)))

    def colour(self, colour: Colour, opacity: float = 1.0) -> QColor:
        inks = {"ink": self.theme.text, "muted": self.theme.muted, "observed": self.theme.observed}
        if isinstance(colour, Shade):
            made = QColor(*heat_colours(np.array(colour.share)).tolist())
        else:
            made = QColor(inks[colour] if isinstance(colour, str) else self.theme.run_colour(colour))
        made.setAlphaF(opacity)
        return made

    def tint(self, mark: Mark) -> QColor:
        """The mark's colour as it looks on the bare page. Unlike transparency, it does not build up."""
        ink, page = (
            np.array(each.getRgb()) for each in (self.colour(mark.colour), QColor(self.theme.surface))
        )
        return QColor(*np.rint(page + mark.opacity * (ink - page)).astype(int).tolist())

    def pen(self, mark: Mark, width: float, dash: Dash = "solid") -> QPen:
        pen = QPen(self.colour(mark.colour, mark.opacity), width)
        if self.paper and isinstance(mark, Line):
            pen.setColor(self.tint(mark))
        if self.paper or dash == "dotted":
            pen.setCapStyle(Qt.PenCapStyle.RoundCap)
            pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        if dash != "solid":
            pen.setDashPattern(_DASHES[dash])
        return pen

    def width(self, text: str) -> float:
        return self._widths(text)

    def shorten(self, text: str, width: float) -> str:
        if self.width(text) <= width:
            return one_line(text)
        return self._metrics.elidedText(one_line(text), Qt.TextElideMode.ElideMiddle, width + 1)

    def write(
        self,
        painter: QPainter,
        text: str,
        at: QPointF,
        anchor: tuple[float, float],
        colour: Colour = "ink",
        backed: bool = False,
    ) -> None:
        """Plain text, never markup. `backed` text stays readable over lines."""
        if not text:
            return
        width, height = self.width(text), self._metrics.height()
        box = QRectF(at.x() - anchor[0] * width, at.y() - anchor[1] * height, width, height)
        if backed:
            backing = QColor(self.theme.surface)
            backing.setAlphaF(0.8)
            painter.fillRect(box.adjusted(-1, 1, 1, 0), backing)
        painter.setFont(self.font)
        painter.setPen(self.colour(colour))
        painter.drawText(box.topLeft() + QPointF(0, self._metrics.ascent()), one_line(text))


def heat_colours(shares: Floats) -> NDArray[np.uint8]:
    """Red, green, blue and alpha for values from 0 to 1. NaN is transparent."""
    stops = np.linspace(0, 1, len(_VIRIDIS))
    channels = [np.interp(shares, stops, channel) for channel in _VIRIDIS.T]
    return np.nan_to_num(np.stack(channels, axis=-1)).astype(np.uint8)
