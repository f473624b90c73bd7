"""A Poincaré section, whose plane can be moved, beside the return map."""

from functools import partial

import numpy as np
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QLabel

from mklgui.charts import Chart
from mklgui.charts.exploring.attractor import Attractor, plane_chart
from mklgui.charts.exploring.cuts import return_chart, scatter
from mklgui.core.arrays import Floats
from mklgui.core.monitor import Monitor
from mklgui.dynamics.sections import most_crossed, poincare_section, return_map
from mklgui.experiments.exploring.scene import NO_MODEL, Scene, Source
from mklgui.gui.explore.view import View, Work, slider
from mklgui.gui.plots import Plot
from mklgui.gui.state.document import Document
from mklgui.gui.widgets import ComboBox, describe, layouts

_NOTCHES = 200
Outcome = tuple[Attractor, dict[Source, Floats], Chart]


class SectionView(View):
    outcome: Outcome | None

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.attractor, self.section = self.turntable("Attractor"), Plot("Poincaré section")
        self.returns = Plot("Return map")
        row = layouts.row(self, spacing=6)
        for plot in (self.attractor, self.section, self.returns):
            row.addWidget(plot, 1)
        self.axis, self.level = ComboBox(), slider("Level", "Moves the plane.", _NOTCHES)
        describe(self.axis, "Plane", "The coordinate that is constant on the plane.")
        self.axis.setMinimumContentsLength(9)
        self._plane = QLabel("Plane"), self.axis, self.level
        for widget in self._plane:
            self.bar.addWidget(widget)
        self.axis.activated.connect(lambda axis: self.choose(axis=axis, level=None))
        self.level.valueChanged.connect(self._move)

    def work(self) -> tuple[object, Work]:
        return self.scene, partial(_orbits, self.scene)

    def draw(self) -> None:
        assert self.outcome
        attractor, orbits, returns = self.outcome
        self.returns.show_chart(returns)
        for widget in (*self._plane, self.attractor):
            widget.setVisible(self.scene.is_flow)
        notes = [NO_MODEL * ("Model" not in orbits)]
        if self.scene.is_flow:
            self.headed.emit(
                self._cut(attractor, orbits), ["Each dot is one pass through the plane.", *notes]
            )
            return
        states = {source: points[:, :2] for source, points in orbits.items()}
        self.section.show_chart(scatter("States", attractor.names[0], attractor.names[1], states, ""))
        self.headed.emit(
            "The series jumps from step to step, as a map does, so it is its own section.", notes
        )

    def _cut(self, attractor: Attractor, orbits: dict[Source, Floats]) -> str:
        axis, level = self.settings.axis, self.settings.level
        axis = most_crossed(attractor.points) if axis is None else axis
        low, high = attractor.extent[:, axis]
        level = float(np.nanmean(attractor.points[:, axis])) if level is None else level
        with QSignalBlocker(self.axis), QSignalBlocker(self.level):
            self.axis.clear()
            self.axis.addItems(attractor.names)
            self.axis.setCurrentIndex(axis)
            self.level.setValue(round(_NOTCHES * np.clip((level - low) / (high - low or 1.0), 0, 1)))
        crossings = {source: poincare_section(points, axis, level) for source, points in orbits.items()}
        self.attractor.show_chart(plane_chart(attractor, axis, level, crossings["Data"], self.pose))
        x, y = (name for place, name in enumerate(attractor.names) if place != axis)
        flat = {source: np.delete(points, axis, axis=1) for source, points in crossings.items()}
        self.section.show_chart(scatter("Poincaré section", x, y, flat, "No orbit rises through this plane."))
        count = len(crossings["Data"])
        return f"The data rise through the plane {attractor.names[axis]} = {level:.4g} at {count:,} places."

    def _move(self, notch: int) -> None:
        if self.outcome:
            low, high = self.outcome[0].extent[:, self.axis.currentIndex()]
            self.choose(axis=self.axis.currentIndex(), level=float(low + (high - low) * notch / _NOTCHES))


def _orbits(scene: Scene, monitor: Monitor) -> Outcome:
    orbits = scene.orbits(monitor)
    pairs = {source: return_map(values[:, 0], scene.is_flow) for source, values in orbits.items()}
    points = {source: scene.space.points(values) for source, values in orbits.items()}
    return Attractor.of(scene), points, return_chart(scene.label(), scene.is_flow, pairs)
