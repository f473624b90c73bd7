"""Keeps what lay still between two paints as a picture, so that a drag redraws only what it moves."""

from dataclasses import replace
from itertools import takewhile

import numpy as np
from PySide6.QtGui import QColor, QPainter, QPixmap

from mklgui.charts.marks import Mark
from mklgui.figures.axes import Layout, paint_chart, paint_foreground, paint_ground
from mklgui.figures.painting import bottom_first


class Backdrop:
    """The picture holds the grid, the axes' lettering, and the lowest marks up to the first that changed."""

    def __init__(self) -> None:
        self._setting: object = None
        self._marks: list[Mark] = []
        self._picture = QPixmap()
        self._pictured: int | None = None
        """How many marks the picture holds. None while there is no picture."""

    def paint(self, painter: QPainter, layout: Layout) -> None:
        """As `paint_chart` does, on a painter that has the surface's colour under it."""
        chart, before = layout.chart, self._marks
        setting = vars(layout) | {"chart": vars(replace(chart, marks=(), caption=""))}
        self._marks = marks = bottom_first(chart.marks)
        if chart.empty or setting != self._setting:
            self._setting, self._pictured = setting, None
            paint_chart(painter, layout)
            return
        still = len(list(takewhile(bool, map(_alike, marks, before))))
        if still != self._pictured:
            self._picture, self._pictured = _picture(layout, marks[:still]), still
        painter.drawPixmap(0, 0, self._picture)
        paint_foreground(painter, layout, marks[still:])


def _picture(layout: Layout, marks: list[Mark]) -> QPixmap:
    corner = layout.area.bottomRight() * layout.style.detail
    picture = QPixmap(int(corner.x()) + 2, int(corner.y()) + 2)
    picture.setDevicePixelRatio(layout.style.detail)
    picture.fill(QColor(layout.style.theme.surface))
    with QPainter(picture) as painter:
        paint_ground(painter, layout, marks)
    return picture


def _alike(mark: Mark, other: Mark) -> bool:
    return type(mark) is type(other) and all(map(_equal, vars(mark).values(), vars(other).values()))


def _equal(left: object, right: object) -> bool:
    if left is right:
        return True
    if isinstance(left, np.ndarray | list) or isinstance(right, np.ndarray | list):
        # By their bits, so that gaps are equal too.
        ours, theirs = (np.asarray(each, np.float64).view(np.int64) for each in (left, right))
        return np.array_equal(ours, theirs)
    return left == right
