"""The places in the plot area. Each offers a few charts under tabs, and can fill the area."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QLabel, QSlider, QTabBar, QWidget

from mklgui.charts.catalogue import TRAJECTORY, Topic
from mklgui.charts.stretches import Stretch, stretch
from mklgui.charts.subject import Subject
from mklgui.charts.trajectory import Pose, Trajectory, real_coordinates, trajectory
from mklgui.gui.messages.errors import explaining
from mklgui.gui.plots.plot import Plot
from mklgui.gui.widgets import ComboBox, ToolButton, describe, theme, tooltip

_DEGREES_PER_PIXEL = 0.6
_STRETCHES: dict[Stretch, str] = {
    "all": "Show the whole series.",
    "test": "Show the free run at the start of the test part.",
    "forecast": "Show the forecast past the last row.",
}


class PlotPanel(Plot):
    enlarging = Signal()
    topic_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.topics: tuple[Topic, ...] = ()
        self.picked = False
        """Whether the user has chosen a tab, which the program should then leave alone."""
        self.tabs = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
        self.tabs.setElideMode(Qt.TextElideMode.ElideRight)
        self.tabs.setAccessibleName("Plot to show")
        self.tabs.currentChanged.connect(self._pick)
        self.enlarge = ToolButton("Enlarge this plot, or put it back", self.enlarging.emit, icon="enlarge")
        self.title.hide()
        self.header.insertWidget(0, self.tabs)
        self.header.insertStretch(1)
        self.header.addWidget(self.enlarge)
        self._style_tabs()
        theme.changed.connect(self._style_tabs)

    @property
    def topic(self) -> Topic:
        return self.topics[self.tabs.currentIndex()]

    def offer(self, topics: tuple[Topic, ...]) -> None:
        if topics == self.topics:
            return
        self.topics, self.picked = topics, False
        with QSignalBlocker(self.tabs):
            while self.tabs.count():
                self.tabs.removeTab(0)
            for topic in topics:
                self.tabs.setTabToolTip(self.tabs.addTab(topic.name), tooltip(topic.help))

    def suggest(self, topic: Topic) -> None:
        if topic in self.topics and not self.picked:
            with QSignalBlocker(self.tabs):
                self.tabs.setCurrentIndex(self.topics.index(topic))

    def draw(self, subject: Subject) -> None:
        """A fault in this chart is shown in its place, and costs no other."""
        with explaining(self.explain):
            self.show_subject(subject)

    def show_subject(self, subject: Subject) -> None:
        self.show_chart(self.topic.chart(subject))

    def _pick(self) -> None:
        self.picked = True
        self.topic_changed.emit()

    def _style_tabs(self) -> None:
        colours = theme.current()
        self.setStyleSheet(f"QToolButton {{ font-size: 11px; color: {colours.muted}; padding: 1px }}")
        self.tabs.setStyleSheet(
            f"QTabBar {{ font-size: 11px; font-weight: 600 }}"
            f"QTabBar::tab {{ color: {colours.muted}; padding: 2px 0; margin-right: 7px;"
            f"                border: none; border-bottom: 2px solid transparent }}"
            f"QTabBar::tab:hover, QTabBar::tab:selected {{ color: {colours.text} }}"
            f"QTabBar::tab:selected:focus {{ color: {colours.accent} }}"
            f"QTabBar::tab:selected:!only-one {{ border-color: {colours.accent} }}"
        )


class TopPanel(PlotPanel):
    """Wide enough to have its legend beside the tabs, with a choice of column and of stretch."""

    column_chosen = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self._subject: Subject | None = None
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

    def _go_to(self, name: Stretch) -> None:
        if self._subject is not None:
            self.canvas.zoom_to(stretch(self._subject, name))


class TrajectoryPanel(PlotPanel):
    """Turns under the mouse, and has a slider for how far the free run has gone."""

    def __init__(self) -> None:
        super().__init__()
        self.pose = Pose()
        self.trajectory: Trajectory | None = None
        self.canvas.box.turned.connect(self.turn)
        help = "Show one column against its own earlier values, in place of the system's coordinates."
        self.delayed = ToolButton(help, self.topic_changed.emit, text="Delay")
        self.delayed.setCheckable(True)
        self.header.insertWidget(2, self.delayed)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        describe(
            self.slider, "Time", "How far the free run has gone. Watch for where it leaves the true path."
        )
        self.slider.valueChanged.connect(self._slide)
        self._time = QLabel(alignment=Qt.AlignmentFlag.AlignRight)
        self._time.setStyleSheet("font-size: 11px; min-width: 54px")
        self._time.setProperty("role", "muted")
        self._timeline = QWidget()
        row = QHBoxLayout(self._timeline)
        row.setContentsMargins(2, 0, 2, 0)
        row.addWidget(self.slider, 1)
        row.addWidget(self._time)
        self.body.addWidget(self._timeline)

    def show_subject(self, subject: Subject) -> None:
        spatial = self.canvas.box.turntable = self.topic is TRAJECTORY
        self.trajectory = trajectory(subject, self.delayed.isChecked()) if spatial else None
        self.delayed.setVisible(spatial and bool(real_coordinates(subject)))
        self._timeline.setVisible(self.trajectory is not None and self.trajectory.steps > 0)
        if spatial:
            self._draw_trajectory()
        else:
            super().show_subject(subject)

    def turn(self, across: float, down: float) -> None:
        elevation = min(max(self.pose.elevation + down * _DEGREES_PER_PIXEL, -90.0), 90.0)
        self.pose = Pose(self.pose.azimuth + across * _DEGREES_PER_PIXEL, elevation, self.pose.steps)
        self._draw_trajectory()

    def reset_zoom(self) -> None:
        super().reset_zoom()
        self.pose = Pose()
        self._draw_trajectory()

    def _slide(self, steps: int) -> None:
        self.pose = replace(self.pose, steps=steps)
        self._draw_trajectory()

    def _draw_trajectory(self) -> None:
        if self.trajectory is None:
            return
        with QSignalBlocker(self.slider):
            self.slider.setRange(1, max(self.trajectory.steps, 1))
            self.slider.setValue(self.pose.steps or self.trajectory.telling_steps)
        self._time.setText(f"step {self.slider.value()}")
        self.show_chart(self.trajectory.chart(self.pose))
