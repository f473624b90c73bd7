"""Which pieces of a crowded line can be seen at all."""

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter, QPen, QPolygonF

_CELLS_PER_WIDTH = 1.3
"""With fewer, the pieces that are kept would leave pinholes between them."""
_MOST_CELLS_ACROSS = 4000


def uncovered(pieces: list[QPolygonF], frame: QRectF, width: float) -> list[QPolygonF]:
    """Leaves out the pieces of an opaque line that others hide. A long trajectory is mostly such pieces."""
    scale = min(_CELLS_PER_WIDTH / width, _MOST_CELLS_ACROSS / max(frame.width(), frame.height()))
    # The second time, the pieces that showed most lie on top, and hide more of the rest.
    for _ in range(2):
        cells = _cells_showing(pieces, frame, scale)
        pieces = [pieces[index] for index in np.argsort(cells, kind="stable") if cells[index]]
    return pieces


def _cells_showing(pieces: list[QPolygonF], frame: QRectF, scale: float) -> NDArray[np.intp]:
    """Hairlines are quick to draw, so each piece is drawn as one, with its number for a colour."""
    image = QImage((frame.size() * scale).toSize(), QImage.Format.Format_RGB32)
    image.fill(0)
    with QPainter(image) as painter:
        painter.scale(scale, scale)
        painter.translate(-frame.topLeft())
        for number, piece in enumerate(pieces, 1):
            painter.setPen(QPen(QColor(number), 0))
            painter.drawPolyline(piece)
    return np.bincount(np.frombuffer(image.constBits(), np.uint32) & 0xFFFFFF)[1:]
