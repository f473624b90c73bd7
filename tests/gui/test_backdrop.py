from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from mklgui.charts import Axis, Band, Chart, Line
from mklgui.figures import painting
from mklgui.figures.axes import arrange, paint_chart
from mklgui.figures.backdrop import Backdrop
from mklgui.gui.plots.canvas import screen_style

X = np.linspace(0, 10, 200)


def chart(still=0.0, moving=0.0, label="x", top=2):
    marks = (
        Band(X, np.cos(X) - 0.3, np.cos(X) + 0.3),
        Line(X, np.sin(X + still), opacity=0.5),
        Line(X, np.sin(2 * X + moving), colour=1),
    )
    return Chart("", Axis(label), Axis(limits=(-2, top)), marks)


def pixels(paint, shown, detail=1.0):
    style = screen_style(detail)
    image = QImage(round(300 * detail), round(200 * detail), QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(detail)
    image.fill(QColor(style.theme.surface))
    with QPainter(image) as painter:
        paint(painter, arrange(shown, shown.first_view(), QRectF(2, 0, 296, 199), style))
    return bytes(image.constBits())


@pytest.mark.parametrize("detail", [1.0, 1.25, 2.0])
def test_it_paints_what_a_fresh_paint_would(qapp, detail):
    backdrop, changes = Backdrop(), {}
    for change in {}, {"moving": 1}, {"moving": 2}, {"still": 1}, {}, {"label": "t"}, {}, {"top": 3}, {}:
        shown = chart(**(changes := changes | change))
        assert pixels(backdrop.paint, shown, detail) == pixels(paint_chart, shown, detail), changes
    for other in replace(shown, marks=shown.marks[:1]), replace(shown, message="Nothing."), shown:
        assert pixels(backdrop.paint, other, detail) == pixels(paint_chart, other, detail)


def test_a_drag_draws_only_what_it_moves(qapp, monkeypatch):
    backdrop, drawn = Backdrop(), []
    for moving in range(2):
        pixels(backdrop.paint, chart(moving=moving))
    monkeypatch.setattr(painting, "_line", lambda easel, line: drawn.append(line.colour))
    pixels(backdrop.paint, chart(moving=2))
    assert drawn == [1]
