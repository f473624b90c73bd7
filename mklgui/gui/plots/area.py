"""The plots of the Forecast page: the series across the top, and two smaller plots below it."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QWidget

from mklgui.charts import Chart
from mklgui.charts.catalogue import FORECAST, all_charts, forecast_topics
from mklgui.charts.subject import Subject
from mklgui.core.errors import Refusal
from mklgui.experiments import Experiment, Run
from mklgui.gui.plots.group import PlotGroup
from mklgui.gui.plots.panel import PlotPanel
from mklgui.gui.plots.top_panel import TopPanel
from mklgui.gui.plots.trajectory_panel import TrajectoryPanel
from mklgui.gui.widgets import layouts

_MOST_TEST_SHARE = 0.95


class PlotArea(PlotGroup):
    split_moved = Signal(float)
    """The user dragged the boundary to this share of test rows."""

    def __init__(self, beside: QWidget | None = None) -> None:
        """`beside` stands at the left of the smaller plots."""
        self.top, self.errors, self.space = TopPanel(), PlotPanel(), TrajectoryPanel()
        super().__init__((self.top, self.errors, self.space), forecast_topics)
        self._column = ""
        parts: list[tuple[QWidget, int]] = [(self.errors, 2600), (self.space, 2200)]
        below = layouts.splitter(
            "runs and plots", Qt.Orientation.Horizontal, [(beside, 4900), *parts] if beside else parts
        )
        self.arrange(
            layouts.splitter("forecast rows", Qt.Orientation.Vertical, [(self.top, 2900), (below, 2500)])
        )
        self.top.column_chosen.connect(self._choose_column)
        self.top.canvas.rule_moved.connect(self._move_split)

    def show_data(self, experiment: Experiment) -> None:
        """The series or the table, before any run."""
        try:
            self.show_subject(Subject(experiment, chosen=self._column))
        except Refusal as refusal:
            self.subject = None
            for panel in self.panels:
                panel.explain(str(refusal) if panel is self.top else "There are no rows to show.")

    def show_runs(self, runs: Sequence[Run]) -> None:
        """Overlay one or more runs. The last one's data sets the axes, and its doubt is drawn."""
        self.show_subject(Subject.of(runs, self._column))

    def charts(self) -> dict[str, Chart]:
        """Every chart with something to show, by name. Those in sight are as the user has set them."""
        if self.subject is None:
            return {}
        charts, span = all_charts(self.subject), self.top.canvas.zoom[0]
        for name, chart in charts.items():
            if span and chart.x.time is not None and not name.startswith(FORECAST.name):
                charts[name] = replace(chart, x=replace(chart.x, limits=span))
        for panel in self.in_sight():
            for topic, chart in zip((panel.topic, FORECAST), panel.seen(), strict=False):
                for name in {topic.name, f"{topic.name} {self.subject.column}"} & set(charts):
                    charts[name] = chart
        return charts

    def _choose_column(self, name: str) -> None:
        self._column = name
        if self.subject is not None:
            self.show_subject(replace(self.subject, chosen=name))

    def _move_split(self, position: float) -> None:
        if self.subject is None:
            return
        time, rows = self.subject.data.time, len(self.subject.data)
        first, last = time.positions([0, rows]).tolist()
        row = time.row_at(min(max(position, first), last))
        split = row + int(time.positions(row) <= position)
        share = min(max(1 - split / rows, 0.0), _MOST_TEST_SHARE)
        # The handle goes back until the move comes round as new settings.
        self.redraw()
        self.split_moved.emit(round(share, len(str(rows))))
