"""Frames a second while panning a million points and turning 100,000, beside pyqtgraph's own items."""

import os
import sys
import time
from itertools import pairwise

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

from benchmarks.tables import markdown_table, publish
from mklgui.charts.trajectory import MOST_POINTS, Pose
from mklgui.data import Dataset, Simulation
from mklgui.experiments import Experiment, Run, default_experiment, run
from mklgui.figures.colours import LIGHT
from mklgui.gui.plots import PlotArea
from mklgui.gui.widgets import theme

FRAMES = 60
TARGET = 30
SIZE = 1040, 480


def frame_times(draw):
    """Seconds from each change until the window has been painted."""
    times = []
    for frame in range(FRAMES + 3):
        # pyqtgraph ignores mouse moves that come more often than 100 times a second.
        time.sleep(0.011)
        began = time.perf_counter()
        draw(frame)
        for _ in range(2):
            QApplication.processEvents()
        times.append(time.perf_counter() - began)
    return np.array(times[3:])


def dragging(view, state):
    """Drag back and forth with real mouse events. `state()` must change at every frame."""
    start, left, seen = QPointF(view.width() * 0.4, view.height() / 2), Qt.MouseButton.LeftButton, []

    def send(kind, at, button, held):
        event = QMouseEvent(kind, at, view.mapToGlobal(at), button, held, Qt.KeyboardModifier.NoModifier)
        QApplication.sendEvent(view.viewport(), event)

    def move(frame):
        send(
            QEvent.Type.MouseMove,
            start + QPointF(10 + 4 * abs(frame % 20 - 10), 0),
            Qt.MouseButton.NoButton,
            left,
        )
        seen.append(state())

    send(QEvent.Type.MouseButtonPress, start, left, left)
    times = frame_times(move)
    send(QEvent.Type.MouseButtonRelease, start, left, Qt.MouseButton.NoButton)
    assert all(before != after for before, after in pairwise(seen)), "the drag did not move the view"
    return times


def plain_plot(size):
    plot = pg.PlotWidget()
    plot.resize(size)
    plot.show()
    return plot


def panning(area, values):
    experiment = Experiment.on(Dataset.from_array(values), method="persistence")
    area.show_runs([Run(name="Run", result=run(experiment))])
    area.top.stretches["all"].click()
    QApplication.processEvents()
    canvas = area.top.canvas
    ours = dragging(canvas, lambda: canvas.drawn.view[0])
    plot = plain_plot(canvas.size())
    curve = pg.PlotDataItem(
        np.arange(float(len(values))), values, autoDownsampleFactor=1, skipFiniteCheck=True
    )
    plot.addItem(curve)
    # Adding the curve resets these two, so they come after.
    curve.setDownsampling(auto=True, method="peak")
    curve.setClipToView(True)
    plot.setXRange(0, len(values))
    plot.setAutoVisible(y=True)
    plot.setMouseEnabled(y=False)
    QApplication.processEvents()
    theirs = dragging(plot, lambda: plot.viewRange()[0][0])
    plot.close()
    return ours, theirs


def turning(area, data, enlarged):
    area.show_data(Experiment.on(data))
    if enlarged:
        area.toggle_enlarged(area.space)
    QApplication.processEvents()
    points = area.space.trajectory.observed
    assert len(points) == MOST_POINTS
    ours = dragging(area.space.canvas, lambda: area.space.pose)
    if area.space.trajectory.jumps:
        return ours, None
    plot, curve = plain_plot(area.space.canvas.size()), pg.PlotCurveItem(skipFiniteCheck=True)
    plot.addItem(curve)
    plot.getPlotItem().showAxes(False)
    plot.setAspectLocked()
    plot.setRange(xRange=(-1.4, 1.4), yRange=(-1.4, 1.4), padding=0)
    theirs = frame_times(lambda frame: curve.setData(*Pose(azimuth=frame).project(points)))
    plot.close()
    return ours, theirs


def drafts(area):
    experiment = default_experiment()
    settings = [experiment.replace(machine=experiment.machine.replace(C=price)) for price in (10, 1000)]
    runs = [Run(name="Draft", result=run(each, draft=True)) for each in settings]
    return frame_times(lambda frame: area.show_runs([runs[frame % 2]])), None


def main():
    displayless = sys.platform == "linux" and not (
        os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    )
    application = QApplication(["plots", "-platform", "offscreen"] if displayless else [])
    theme.apply(LIGHT)
    lorenz, noise = Simulation(length=100_000).generate(), np.random.default_rng(0).normal(size=1_000_000)
    cases = {
        "Pan 1,000,000 points of noise": lambda area: panning(area, noise),
        "Pan 1,000,000 points of a random walk": lambda area: panning(area, noise.cumsum()),
        "Turn 100,000 points of Lorenz": lambda area: turning(area, lorenz, False),
        "The same, enlarged": lambda area: turning(area, lorenz, True),
        "Turn 100,000 dots of noise, enlarged": lambda area: turning(area, Dataset.from_array(noise), True),
        "Show a new draft in all five plots": drafts,
    }
    rows = []
    for name, measure in cases.items():
        area = PlotArea()
        area.resize(*SIZE)
        area.show()
        ours, theirs = measure(area)
        area.close()
        rate, peer = 1 / ours.mean(), "–" if theirs is None else f"{1 / theirs.mean():.0f}"
        rows.append(
            [name, f"{rate:.0f}", f"{1000 * ours.max():.0f}", peer, "yes" if rate >= TARGET else "NO"]
        )
    header = ["Task", "Frames a second", "Slowest frame (ms)", "Plain pyqtgraph", f"At least {TARGET}"]
    publish("plot-speed", f"{markdown_table(header, rows)}\n\nQt platform: {application.platformName()}.")


if __name__ == "__main__":
    main()
