"""The shapes by which runs differ where their colours cannot be seen."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF

SIZE = 7.0


def _outline(corners: int, turn: float, *radii: float) -> list[tuple[float, float]]:
    angles = np.radians(turn) + np.linspace(0, 2 * np.pi, corners, endpoint=False)
    lengths = np.resize(radii, corners)
    return list(zip((lengths * np.sin(angles)).tolist(), (-lengths * np.cos(angles)).tolist(), strict=True))


# The radii give them about equal ink. The first is a circle.
_OUTLINES = (
    None,
    _outline(3, 0, 1.35),
    _outline(4, 45, 1.25),
    _outline(4, 0, 1.3),
    _outline(3, 180, 1.35),
    _outline(10, 0, 1.5, 0.65),
    _outline(8, 45, 1.55, 0.5),
    _outline(3, 90, 1.35),
)


def paint_symbol(
    painter: QPainter, symbol: int, at: QPointF, size: float, colour: QColor, hollow: bool = False
) -> None:
    painter.setPen(QPen(colour, 1.0) if hollow else Qt.PenStyle.NoPen)
    painter.setBrush(Qt.BrushStyle.NoBrush if hollow else colour)
    if (outline := _OUTLINES[symbol % len(_OUTLINES)]) is None:
        painter.drawEllipse(at, size / 2, size / 2)
    else:
        painter.drawPolygon(QPolygonF([at + QPointF(*corner) * (size / 2) for corner in outline]))
