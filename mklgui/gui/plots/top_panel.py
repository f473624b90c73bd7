"""The wide plot of the series or the table."""

from functools import partial

from PySide6.QtCore import Signal

from mklgui.charts import Chart
from mklgui.charts.catalogue import SERIES
from mklgui.charts.series import forecast_chart
from mklgui.charts.stretches import Stretch, stretch
from mklgui.charts.subject import Subject
from mklgui.gui.plots.canvas import Canvas
from mklgui.gui.plots.panel import PlotPanel
from mklgui.gui.widgets import ComboBox, ToolButton, describe, layouts

_STRETCHES: dict[Stretch, str] = {
    "all": "Show the whole series.",
    "test": "Show the forecast from the start of the test part, against what happened.",
    "forecast": "Show the forecast past the last row.",
}


class TopPanel(PlotPanel):
    """Has a choice of column and of stretch. A forecast far from the test run gets a second canvas."""

    column_chosen = Signal(str)
    _subject: Subject | None
    _one_stretch: bool
    """The user has asked for a stretch by name, so it gets the whole width."""

    def __init__(self) -> None:
        self.later, self._subject, self._one_stretch = Canvas(), None, False
        super().__init__()
        self.later.setAccessibleName("Forecast plot")
        self.later.installEventFilter(self)
        self.canvas.zoomed.connect(self._notice_reset)
        canvases = layouts.row(spacing=8)
        canvases.addWidget(self.canvas, 1)
        canvases.addWidget(self.later, 1)
        self.body.addLayout(canvases, 1)
        self.columns = ComboBox()
        describe(self.columns, "Column shown", "The column that the plots show.")
        self.columns.textActivated.connect(self.column_chosen)
        self.stretches = {
            name: ToolButton(help, partial(self._go_to, name), text=name.capitalize())
            for name, help in _STRETCHES.items()
        }
        self.header.insertWidget(1, self.columns)
        self.header.insertSpacing(2, 8)
        self.header.insertWidget(3, self.legend, 1)
        for button in self.stretches.values():
            self.header.insertWidget(self.header.count() - 1, button)

    def show_subject(self, subject: Subject) -> None:
        if self._subject is None or self._subject.columns != subject.columns:
            self.columns.clear()
            self.columns.addItems(subject.columns)
        self._subject = subject
        self.columns.setCurrentIndex(subject.columns.index(subject.column))
        self.columns.setVisible(len(subject.columns) > 1)
        for name, button in self.stretches.items():
            button.setVisible(
                bool(subject.series_runs) and (name != "test" or subject.task.test_fraction > 0)
            )
        super().show_subject(subject)

    def reset_zoom(self) -> None:
        self.later.reset_zoom()
        super().reset_zoom()

    def seen(self) -> list[Chart]:
        return [self.as_seen(), *([] if self.later.isHidden() else [self.later.as_seen()])]

    def _draw(self) -> None:
        super()._draw()
        chart, subject = self.canvas.chart, self._subject
        wanted = subject is not None and not (chart.empty or self._one_stretch) and self.topic is SERIES
        later = forecast_chart(subject, chart) if subject and wanted else Chart("")
        if later.x.limits != self.later.chart.x.limits:
            self.later.zoom = [None, None]
        self.later.setVisible(not later.empty)
        self.later.show_chart(later)

    def _go_to(self, name: Stretch) -> None:
        if self._subject is not None:
            self._one_stretch = True
            self.canvas.zoom_to(stretch(self._subject, name))
            self._draw()

    def _notice_reset(self) -> None:
        if self._one_stretch and not any(self.canvas.zoom):
            self._one_stretch = False
            self._draw()
