"""The cloud of futures, moving and spreading over the attractor."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, QTimer
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QLabel

from mklgui.charts.exploring.attractor import Attractor, cloud_chart, spread_chart
from mklgui.core.monitor import Monitor
from mklgui.experiments.exploring.butterfly import DOUBT, Cloud, clouds
from mklgui.experiments.exploring.scene import NO_MODEL, Scene, Source
from mklgui.forecasting.report import counted
from mklgui.gui.explore.view import SideBySide, Work, slider
from mklgui.gui.plots import Plot
from mklgui.gui.state.document import Document
from mklgui.gui.widgets import push_button

_FILM_MILLISECONDS, _FRAME_MILLISECONDS = 12_000, (50, 400)


class ButterflyView(SideBySide):
    outcome: tuple[Attractor, dict[Source, Cloud]] | None

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.step = slider("Step", "How far the cloud has gone.", 1)
        self.spread = Plot("Size of the cloud")
        self.spread.canvas.rule_moved.connect(lambda step: self.step.setValue(round(step)))
        self._place_spread(2)
        self.play = push_button("Play", "Set the cloud moving, or hold it.", self._toggle)
        self.start = slider("Start", "Where along the series the cloud starts.", 100)
        self.start.setTracking(False)
        for widget in (self.play, self.step, QLabel("Start"), self.start):
            self.bar.addWidget(widget)
        self._timer, self._paused = QTimer(self), False
        self._timer.timeout.connect(self._advance)
        self.step.valueChanged.connect(self.draw)
        self.start.valueChanged.connect(lambda place: self.choose(start=place / 100))

    def work(self) -> tuple[object, Work]:
        with QSignalBlocker(self.start):
            self.start.setValue(round(100 * self.settings.start))
        return (self.scene, self.settings.start), partial(_followed, self.scene, self.settings.start)

    def take(self, outcome: tuple[Attractor, dict[Source, Cloud]]) -> None:
        steps = max(len(cloud.spread) for cloud in outcome[1].values())
        self.outcome, self._paused = None, False
        self.step.setRange(1, steps)
        # A still picture says most just as the cloud comes apart.
        self.step.setValue(max(cloud.lasts or 1 for cloud in outcome[1].values()))
        least, most = _FRAME_MILLISECONDS
        self._timer.setInterval(min(max(_FILM_MILLISECONDS // steps, least), most))
        self._place_spread(len(outcome[1]))
        super().take(outcome)
        notes = ["Drag to turn the attractor.", NO_MODEL * ("Model" not in outcome[1])]
        self.headed.emit(_sentence(outcome[1]), notes)

    def draw(self) -> None:
        if self.outcome is not None:
            (attractor, found), step = self.outcome, self.step.value()
            self.show_charts(
                {s: cloud_chart(attractor, s, each, step, self.pose) for s, each in found.items()}
            )
            self.spread.show_chart(spread_chart(found, step))

    def hideEvent(self, event: QHideEvent) -> None:
        self._set_playing(False)

    def _place_spread(self, turntables: int) -> None:
        """Under two, or beside one."""
        self.grid.addWidget(self.spread, *((1, 0, 1, 2) if turntables > 1 else (0, 2, 1, 1)))
        self.grid.setRowStretch(0, 2)
        self.grid.setRowStretch(1, turntables - 1)

    def _toggle(self) -> None:
        if not self._timer.isActive() and not self._paused:
            self.step.setValue(1)
        self._set_playing(not self._timer.isActive())

    def _advance(self) -> None:
        frames = _FILM_MILLISECONDS // self._timer.interval()
        self.step.setValue(self.step.value() + max(1, self.step.maximum() // (2 * frames)))
        if self.step.value() == self.step.maximum():
            self._set_playing(False)

    def _set_playing(self, playing: bool) -> None:
        self._paused = self._timer.isActive() and self.step.value() < self.step.maximum()
        self.play.setText("Pause" if playing else "Play")
        if playing:
            self._timer.start()
        else:
            self._timer.stop()


def _sentence(found: dict[Source, Cloud]) -> str:
    def lasting(cloud: Cloud) -> str:
        return f"over {len(cloud.spread):,} steps" if cloud.lasts is None else counted(cloud.lasts, "step")

    whose = {"Equations": f"under the equations a {DOUBT:.0%} cloud", "Model": "the forecast's cloud"}
    said = ", and ".join(f"{whose[source]} stays tight for {lasting(each)}" for source, each in found.items())
    return f"{said[0].upper()}{said[1:]}."


def _followed(scene: Scene, start: float, monitor: Monitor) -> tuple[Attractor, dict[Source, Cloud]]:
    return Attractor.of(scene), clouds(scene, start, monitor)
