"""The middle of the window: the series across the top, and four smaller plots below it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QSplitter, QVBoxLayout, QWidget

from mklgui.charts.axis import Span
from mklgui.charts.catalogue import CONVERGENCE, HORIZON, SHARES, all_charts, find_shares, topics
from mklgui.charts.chart import Chart
from mklgui.charts.subject import Shares, Subject
from mklgui.core.errors import Refusal
from mklgui.experiments import Experiment, Run
from mklgui.gui.messages.errors import explain
from mklgui.gui.plots.panels import PlotPanel, TopPanel, TrajectoryPanel
from mklgui.gui.state.lane import Lane

_MOST_TEST_SHARE = 0.95


class PlotArea(QWidget):
    split_moved = Signal(float)
    """The user dragged the boundary to this share of test rows."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.subject: Subject | None = None
        self.top, self.residuals, self.space = TopPanel(), PlotPanel(), TrajectoryPanel()
        self.panels = (self.top, self.residuals, self.space, PlotPanel(), PlotPanel())
        self.enlarged: PlotPanel | None = None
        self._column = ""
        self._lane = Lane(self)
        self._rows = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=6)
        self._below = QSplitter(childrenCollapsible=False, handleWidth=6)
        self._rows.setObjectName("plot rows")
        self._below.setObjectName("small plots")
        self._rows.addWidget(self.top)
        self._rows.addWidget(self._below)
        for panel in self.panels[1:]:
            self._below.addWidget(panel)
        self._rows.setSizes([2600, 2400])
        self._below.setSizes([2800, 2500, 2400, 2300])
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self._rows)
        for panel in self.panels:
            panel.enlarging.connect(partial(self.toggle_enlarged, panel))
            panel.topic_changed.connect(self._redraw)
            panel.canvas.zoomed.connect(partial(self._link_time, panel))
        self.top.column_chosen.connect(self._choose_column)
        self.top.canvas.rule_moved.connect(self._move_split)

    def show_data(self, experiment: Experiment) -> None:
        """The series or the table, before any run."""
        try:
            self._show(Subject(experiment, chosen=self._column))
        except Refusal as refusal:
            self.subject = None
            for panel in self.panels:
                panel.explain(str(refusal) if panel is self.top else "There are no rows to show.")

    def show_runs(self, runs: Sequence[Run]) -> None:
        """Overlay one or more runs. The last one's data sets the axes."""
        self._show(Subject.of(runs, self._column))

    def reset_zoom(self) -> None:
        for panel in self.panels:
            panel.reset_zoom()

    def show_shares(self) -> None:
        if self.enlarged not in (None, self.residuals):
            self.toggle_enlarged(self.residuals)
        self.residuals.tabs.setCurrentIndex(self.residuals.topics.index(SHARES))

    def toggle_enlarged(self, chosen: PlotPanel) -> None:
        self.enlarged = None if self.enlarged is chosen else chosen
        for panel in self.panels:
            panel.setVisible(self.enlarged in (None, panel))
            panel.enlarge.show_icon("shrink" if panel is self.enlarged else "enlarge")
        self._below.setVisible(self.enlarged is not self.top)
        self._redraw()

    def charts(self) -> dict[str, Chart]:
        """Every chart with something to show, by name. Those in sight are as the user has set them."""
        if self.subject is None:
            return {}
        charts, span = all_charts(self.subject), self.top.canvas.zoom[0]
        for name, chart in charts.items():
            if span and chart.x.time is not None:
                charts[name] = replace(chart, x=replace(chart.x, limits=span))
        for panel in self._in_sight():
            name = (
                panel.topic.name
                if panel.topic.name in charts
                else f"{panel.topic.name} {self.subject.column}"
            )
            if name in charts:
                charts[name] = panel.as_seen()
        return charts

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.enlarged is not None:
            self.toggle_enlarged(self.enlarged)
        else:
            super().keyPressEvent(event)

    def _in_sight(self) -> tuple[PlotPanel, ...]:
        return self.panels if self.enlarged is None else (self.enlarged,)

    def _show(self, subject: Subject) -> None:
        before, self.subject = self.subject, subject
        if before is None or (before.data.name, len(before.data)) != (subject.data.name, len(subject.data)):
            for panel in self.panels:
                panel.canvas.zoom = [None, None]
        machines = subject.runs[-1].result.machines if subject.runs else ()
        for panel, offered in zip(self.panels, topics(subject), strict=True):
            panel.offer(offered)
            # A solve that is under way, or has failed, matters more than errors.
            panel.suggest(HORIZON if all(machine.converged for machine in machines) else CONVERGENCE)
        self._redraw()

    def _redraw(self) -> None:
        subject = self.subject
        if subject is None:
            return
        for panel in self._in_sight():
            below = self.enlarged is None and panel is not self.top
            panel.legend.known = (
                {run.name for run in subject.runs} if below and len(subject.runs) > 1 else set()
            )
            if panel.topic is SHARES:
                self._ask_for_shares(subject)
            else:
                panel.draw(subject)
        self._link_time(self.enlarged or self.top)

    def _ask_for_shares(self, subject: Subject) -> None:
        result = subject.runs[-1].result if subject.runs else None
        if result is None or not result.machines or subject.shares is not None:
            self._lane.abandon()
        else:
            self._lane.submit(lambda _: (subject, find_shares(subject)), self._take_shares, self._fail_shares)
            # The old shares stay until the new are ready, or live mode would flicker.
            if result.draft:
                return
        self.residuals.draw(subject)

    def _take_shares(self, found: tuple[Subject, Shares | None]) -> None:
        asked, shares = found
        subject = replace(asked, shares=shares)
        if asked is self.subject:
            self.subject = subject
        if self.residuals.topic is SHARES:
            self.residuals.draw(subject)
            self._link_time(self.enlarged or self.top)

    def _fail_shares(self, error: BaseException) -> None:
        self.residuals.explain(explain(error))

    def _link_time(self, source: PlotPanel) -> None:
        if source.chart.x.time is None:
            return
        span: Span | None = source.canvas.zoom[0]
        for panel in self.panels:
            if panel.chart.x.time is not None and panel.canvas.zoom[0] != span:
                panel.canvas.zoom_to(span)

    def _choose_column(self, name: str) -> None:
        self._column = name
        if self.subject is not None:
            self._show(replace(self.subject, chosen=name, shares=None))

    def _move_split(self, position: float) -> None:
        if self.subject is None:
            return
        time, rows = self.subject.data.time, len(self.subject.data)
        first, last = time.positions([0, rows]).tolist()
        row = time.row_at(min(max(position, first), last))
        split = row + int(time.positions(row) <= position)
        share = min(max(1 - split / rows, 0.0), _MOST_TEST_SHARE)
        # The handle goes back until the move comes round as new settings.
        self._redraw()
        self.split_moved.emit(round(share, len(str(rows))))
