"""What the chosen kernel is: its formula, its shape, and whether it is valid on these data."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.experiments import Experiment, scaled_inputs
from mklgui.figures.painting import polygon_of
from mklgui.gui.state.lane import Lane
from mklgui.gui.widgets import Note, describe, layouts, theme, tooltip
from mklgui.kernels import Definiteness, Kernel, definiteness, shape_curve


class _Shape(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.kernel: Kernel | None = None
        self.setFixedSize(layouts.LABEL_WIDTH, 38)
        describe(self, "Kernel shape", "K(x, 0.3) for one input x, from −1 to 1. The level line is zero.")

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.kernel is None:
            return
        colours = theme.current()
        with np.errstate(all="ignore"):
            x, y = shape_curve(self.kernel)
        x, y = x[np.isfinite(y)], y[np.isfinite(y)]
        low, high = y.min(initial=0), y.max(initial=0)
        area = QRectF(self.rect()).adjusted(4, 5, -4, -5)
        across = area.center().x() + x * area.width() / 2
        down = area.bottom() - (np.append(y, 0) - low) / (high - low or 1) * area.height()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(QColor(colours.border))
            painter.setBrush(QColor(colours.surface))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.5, 0.5, -0.5, -0.5), 4, 4)
            painter.drawLine(QPointF(area.left(), down[-1]), QPointF(area.right(), down[-1]))
            # A hairline is far quicker to draw, and this is redrawn at every step of a drag.
            painter.setPen(QPen(QColor(colours.accent), 0))
            painter.drawPolyline(polygon_of(across, down[:-1]))


class KernelCard(QWidget):
    refused = Signal(object)
    """The check builds the training inputs, so it meets many of Run's refusals first."""

    def __init__(self) -> None:
        super().__init__()
        self.shape, self.formula, self.validity = _Shape(), Note(), Note(" ")
        self.lane = Lane(self)
        grid = layouts.labelled_grid(self)
        grid.addWidget(self.shape, 0, 0, 2, 1, Qt.AlignmentFlag.AlignTop)
        grid.addWidget(self.formula, 0, 1)
        grid.addWidget(self.validity, 1, 1)

    def show_kernel(self, kernel: Kernel) -> None:
        if kernel != self.shape.kernel:
            self.shape.kernel = kernel
            self.shape.update()
            abbreviated = kernel.label not in kernel.describe()
            self.formula.say(f"{kernel.label}\n" * abbreviated + kernel.formula)

    def judge(self, kernel: Kernel, experiment: Experiment) -> None:
        self.lane.submit(partial(_measure, kernel, experiment), self._show_validity, self._show_unknown)

    def _show_validity(self, found: Definiteness) -> None:
        valid = found.positive_semidefinite
        self.validity.say(
            "Positive semidefinite" if valid else found.sentence, "muted" if valid else "warning"
        )
        self.validity.setToolTip(tooltip(found.sentence))

    def _show_unknown(self, error: BaseException) -> None:
        if isinstance(error, Refusal) and error.setting:
            self.refused.emit(error)
        self.validity.say("Not checked on these data", "muted")
        self.validity.setToolTip(tooltip(str(error)))


def _measure(kernel: Kernel, experiment: Experiment, monitor: Monitor) -> Definiteness:
    return definiteness(kernel, scaled_inputs(experiment))
