"""The trajectory, which turns under the mouse."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QHBoxLayout, QLabel, QSlider, QWidget

from mklgui.charts.catalogue import TRAJECTORY
from mklgui.charts.subject import Subject
from mklgui.charts.trajectory import Pose, Trajectory, real_coordinates, trajectory
from mklgui.gui.plots.panel import PlotPanel
from mklgui.gui.widgets import ToolButton, describe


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
        self._time.setStyleSheet("font-size: 11px; min-width: 58px")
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
        self.pose = self.pose.turned(across, down)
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
