"""The bifurcation diagram, which refines on zoom. A click opens that value's series."""

from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker, QTimer
from PySide6.QtWidgets import QApplication, QGridLayout, QLabel

from mklgui.charts import Chart
from mklgui.charts.exploring.bifurcation import DIAGRAM, EXPONENT, diagram_charts, series_chart
from mklgui.charts.exploring.cuts import return_chart
from mklgui.core.arrays import Floats
from mklgui.core.spec import Hints
from mklgui.data import Dataset
from mklgui.dynamics.sections import return_map
from mklgui.dynamics.stepping import Diagram
from mklgui.experiments.exploring.route import Constant, Control, Parameter, controls
from mklgui.experiments.exploring.scene import Source
from mklgui.gui.explore.view import View, Work
from mklgui.gui.forms.controls import Number
from mklgui.gui.messages.errors import explain
from mklgui.gui.plots import Plot
from mklgui.gui.plots.stacking import line_up, share_zoom
from mklgui.gui.state.document import Document
from mklgui.gui.state.lane import Lane
from mklgui.gui.widgets import ComboBox, describe

_REFINE_MILLISECONDS = 250


class BifurcationView(View):
    outcome: Diagram | None

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.control: Control
        self._whole: Diagram | None = None
        self._of: object = None
        self._zoom: tuple[float, float] | None = None
        self._opened: tuple[float, Floats] | None = None
        self.lane = Lane(self)
        """For a click's series, so that the diagram can go on filling in."""
        self.diagram, self.exponent = Plot(DIAGRAM), Plot(EXPONENT)
        self.series, self.returns = Plot("Series"), Plot("Return map")
        self._lay_out()
        self._refine = QTimer(self, singleShot=True, interval=_REFINE_MILLISECONDS)
        self._refine.timeout.connect(self._ask_for_zoom)
        # A double click resets the zoom, so a click has to wait and see.
        self._click = QTimer(self, singleShot=True, interval=QApplication.doubleClickInterval())
        self._click.timeout.connect(lambda: self.open(self._clicked_at))
        for plot, other in (self.diagram, self.exponent), (self.exponent, self.diagram):
            plot.clicked.connect(self._clicked)
            plot.canvas.zoomed.connect(partial(self._zoomed, plot, other))

    def _lay_out(self) -> None:
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(6)
        for place, plot in enumerate((self.diagram, self.returns, self.exponent, self.series)):
            grid.addWidget(plot, *divmod(place, 2))
        for place, share in enumerate((9, 4)):
            grid.setRowStretch(place, share)
            grid.setColumnStretch(place, share)
        self.names, self.ends = ComboBox(), [Number(False, False, Hints()) for _ in range(2)]
        describe(self.names, "Parameter", "What varies along the diagram.")
        self.names.activated.connect(lambda _: self.choose(control=self.names.currentData(), span=None))
        self.bar.addWidget(self.names)
        for place, (word, end) in enumerate(zip(("from", "to"), self.ends, strict=True)):
            end.describe(word.capitalize(), "The range of the diagram.")
            end.setFixedWidth(70)
            end.edited.connect(partial(self._set_end, place))
            self.bar.addWidget(QLabel(word))
            self.bar.addWidget(end)

    @property
    def span(self) -> tuple[float, float]:
        own = self.settings.control == self.control.name
        return self.settings.span if own and self.settings.span else self.control.span

    def work(self) -> tuple[object, Work]:
        offered = controls(self.scene)
        self.control = next((each for each in offered if each.name == self.settings.control), offered[0])
        if (of := (self.control.depends_on, self.span)) != self._of:
            self._of, self._whole, self._zoom, self._opened = of, None, None, None
            self._measured = self.control.measured()
            self.diagram.canvas.zoom, self.exponent.canvas.zoom = [None, None], [None, None]
            with QSignalBlocker(self.names):
                self.names.clear()
                for each in offered:
                    self.names.addItem(each.title, each.name)
                self.names.setCurrentIndex(offered.index(self.control))
            for end, value in zip(self.ends, self.span, strict=True):
                end.show_value(value)
        return (of, self._zoom), partial(self.control.diagram, self._zoom or self.span)

    def explain(self, message: str) -> None:
        """While a zoom is refined, the coarser picture stays."""
        if self._zoom is None or self._whole is None:
            super().explain(message)
            self.series.show_chart(Chart("Series", message=message))

    def take(self, outcome: Diagram) -> None:
        self._whole = self._whole if self._zoom and self._whole else outcome
        super().take(outcome)

    def draw(self) -> None:
        if self.outcome is None or self._whole is None:
            return
        control, scene = self.control, self.scene
        if isinstance(control, Parameter):
            self._opened = control.value, scene.data.column(scene.columns[0]).values
        diagrams = [self._whole, self.outcome][: 1 + (self.outcome is not self._whole)]
        charts = diagram_charts(control, diagrams, self._measured, self._opened and self._opened[0])
        self.diagram.show_chart(charts[0])
        self.exponent.show_chart(charts[1])
        line_up([self.diagram, self.exponent])
        self._draw_series()
        self.headed.emit(
            _sentence(control, self.outcome), ["Scroll to zoom in. Click to open a value's series."]
        )

    def _draw_series(self) -> None:
        if self._opened is None:
            self.series.show_chart(Chart("Series", message="Click the diagram."))
            self.returns.explain("Click the diagram.")
            return
        assert self.outcome
        (value, series), flow, name = self._opened, self.outcome.of_maxima, self.scene.label()
        source: Source = "Model" if isinstance(self.control, Constant) else "Equations"
        self.series.show_chart(
            series_chart(f"At {self.control.title} = {value:.6g}", name, series, flow, source)
        )
        chart = return_chart(name, flow, {source: return_map(series[-20_000:], flow)})
        # On the diagram's scale, so that a cycle shows as a few dots and not as its own rounding errors.
        limits = self.diagram.chart.first_view()[1]
        self.returns.show_chart(
            replace(chart, x=replace(chart.x, limits=limits), y=replace(chart.y, limits=limits))
        )

    def open(self, value: float) -> None:
        """A parameter's series becomes the session's data. A model's is only shown."""
        control, value = self.control, round(value, _digits(*self._zoom or self.span))
        self.lane.abandon()
        if isinstance(control, Parameter):
            self.lane.submit(lambda monitor: control.at(value).generate(monitor), self._use, self._refuse)
        elif isinstance(control, Constant):
            self.lane.submit(partial(control.series, value), partial(self._show_run, value), self._refuse)

    def _use(self, data: Dataset) -> None:
        self.document.revise("change of system", self.scene.experiment.replace(data=data))

    def _show_run(self, value: float, series: Floats) -> None:
        self._opened = value, series
        self.draw()

    def _refuse(self, error: BaseException) -> None:
        self.said.emit(explain(error))

    def _clicked(self, x: float, _: float) -> None:
        self._clicked_at = x
        self._click.start()

    def _zoomed(self, plot: Plot, other: Plot) -> None:
        self._click.stop()
        share_zoom(plot, other)
        self._refine.start()

    def _ask_for_zoom(self) -> None:
        self._zoom = self.diagram.canvas.zoom[0]
        self.stale.emit()

    def _set_end(self, place: int, value: object) -> None:
        low, high = (value if place == which else end for which, end in enumerate(self.span))
        if isinstance(low, float | int) and isinstance(high, float | int) and 0 < high - low < np.inf:
            self.choose(control=self.control.name, span=(low, high))
        else:
            self.ends[place].show_value(self.span[place])
            self.said.emit("The range takes two numbers, the lower first.")


def _digits(low: float, high: float) -> int:
    """The decimals that tell apart about a thousand values in a range."""
    return 3 - round(float(np.log10(high - low)))


def _sentence(control: Control, diagram: Diagram) -> str:
    subject = "The model's period" if isinstance(control, Constant) else "The period"
    places = ", ".join(
        f"{round(value, _digits(*diagram.values[[0, -1]]) - 1):g}" for value, _ in diagram.doublings[:3]
    )
    doubling = f"{subject} doubles near {control.title} = {places}. " if len(diagram.doublings) > 1 else ""
    return f"{doubling}{diagram.chaotic_share:.0%} of this range is chaotic."
