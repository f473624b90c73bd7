"""What the Explore page's views share."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QGridLayout, QSlider, QWidget

from mklgui.charts import Chart
from mklgui.charts.trajectory import Pose
from mklgui.core.monitor import Monitor
from mklgui.experiments.exploring.scene import Scene, Source
from mklgui.experiments.exploring.settings import Exploration
from mklgui.gui.plots import Plot
from mklgui.gui.state.document import Document
from mklgui.gui.widgets import describe, layouts

Work = Callable[[Monitor], Any]


class View(QWidget):
    """The page runs the `work` that a view asks for, and hands it the outcome to `draw`."""

    headed = Signal(str, list)
    """A sentence and its notes."""
    said = Signal(str)
    stale = Signal()
    """It has other work to ask for."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.scene: Scene
        self.outcome: Any = None
        self.pose = Pose()
        self.controls = QWidget()
        """The page puts these beside its tabs."""
        self.bar = layouts.row(self.controls, spacing=6)

    @property
    def settings(self) -> Exploration:
        return self.document.session.exploration

    def choose(self, **changes: object) -> None:
        self.document.amend(self.document.session.replace(exploration=self.settings.replace(**changes)))

    def work(self) -> tuple[object, Work]:
        """What the outcome depends on, and how to get it off the window's thread."""
        raise NotImplementedError

    def draw(self) -> None:
        raise NotImplementedError

    def take(self, outcome: Any) -> None:
        self.outcome = outcome
        self.draw()

    def explain(self, message: str) -> None:
        self.outcome = None
        for plot in self.findChildren(Plot):
            plot.explain(message)

    def turntable(self, title: str) -> Plot:
        """A plot in three dimensions. Those of one view turn together."""
        plot = Plot(title)
        plot.canvas.box.turntable = True
        plot.canvas.box.turned.connect(self._turn)
        return plot

    def _turn(self, across: float, down: float) -> None:
        self.pose = self.pose.turned(across, down)
        if self.outcome is not None:
            self.draw()


def slider(name: str, help: str, notches: int) -> QSlider:
    made = QSlider(Qt.Orientation.Horizontal)
    made.setMaximum(notches)
    describe(made, name, help)
    return made


class SideBySide(View):
    """With a turntable for the equations, where there are any, and one for the model."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        sources: tuple[Source, ...] = ("Equations", "Model")
        self.plots = {source: self.turntable(source) for source in sources}
        self.grid = QGridLayout(self)
        self.grid.setContentsMargins(0, 0, 0, 0)
        self.grid.setSpacing(6)
        for place, plot in enumerate(self.plots.values()):
            self.grid.addWidget(plot, 0, place)

    def show_charts(self, charts: dict[Source, Chart]) -> None:
        for source, plot in self.plots.items():
            plot.setVisible(source in charts)
            if source in charts:
                plot.show_chart(charts[source])
