"""Line icons that follow the theme and are sharp at any scale."""

from functools import cache

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from mklgui.core.resources import resource
from mklgui.gui.widgets import theme

_PIXELS = 64


def icon(name: str) -> QIcon:
    """The drawing resources/icons/`name`.svg, in the current theme's ink."""
    return _inked(name, theme.current().muted)


@cache
def _inked(name: str, colour: str) -> QIcon:
    drawing = resource("icons", f"{name}.svg").read_text("utf-8").replace("currentColor", colour)
    pixmap = QPixmap(_PIXELS, _PIXELS)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(drawing.encode()).render(painter)
    return QIcon(pixmap)
