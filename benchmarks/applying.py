"""A fitted model at work: how a dragged start is followed, and how truly a change in a rig is marked."""

import os
import sys
import tempfile
import time

import numpy as np

from benchmarks.tables import markdown_table, publish
from benchmarks.window import painted_window, spin
from mklgui.core.threads import ONE_THREAD
from mklgui.data import Henon, Lorenz, MackeyGlass, Preparation, Rossler, Simulation
from mklgui.experiments import Experiment, default_experiment, run
from mklgui.experiments.applying import apply

DRAG_SECONDS = 4


def drag(window, experiment):
    """The marker moves at a mouse's 60 Hz. Only forecasts that reach the screen count."""
    from PySide6.QtCore import QEvent, QObject, QTimer

    from mklgui.gui.state import edits

    window.document.commit("run", edits.with_run_in_view(window.document.session, run(experiment)))
    page = window.pages.turn_to("Apply")
    spin(lambda: not page.lane.busy, 0.5)
    handle, (low, high), painted = page.plot.canvas.handles[0], page.plot.canvas.drawn.view[0], {}

    class Counter(QObject):
        def eventFilter(self, watched, event):
            if event.type() == QEvent.Type.Paint:
                painted[id(page.bench.outlook)] = page.bench.outlook
            return False

    def move():
        handle.setValue(low + (high - low) * (0.35 + 0.25 * np.sin(3 * time.perf_counter())))
        handle.sigDragged.emit(handle)

    page.plot.canvas.viewport().installEventFilter(counter := Counter())
    (mouse := QTimer(interval=16)).timeout.connect(move)
    began, work, own = time.perf_counter(), time.process_time(), time.thread_time()
    mouse.start()
    stall = spin(at_least=DRAG_SECONDS)
    mouse.stop()
    seconds, count = time.perf_counter() - began, len(painted) - 1
    work, own = (1000 * each / count for each in (time.process_time() - work, time.thread_time() - own))
    page.plot.canvas.viewport().removeEventFilter(counter)
    spin(lambda: not page.lane.busy)
    return [f"{count / seconds:.0f}", f"{work:.0f}", f"{own:.0f}", f"{1000 * stall:.0f}"]


def dragging():
    window, lorenz = painted_window(), default_experiment()
    noisy = Experiment.on(Simulation(noise=0.01).generate(), machine=lorenz.machine.replace(epsilon=0.01))
    cases = {
        "Kernel set, Lorenz": lorenz,
        "Kernel set, 1% noise": noisy,
        "Auto, 1% noise": noisy.replace(method="auto"),
    }
    rows = [[name, *drag(window, experiment)] for name, experiment in cases.items()]
    window.document.reset(window.document.session)
    window.close()
    header = [
        "Model",
        "Redraws a second",
        "CPU for each (ms)",
        "On the window's thread (ms)",
        "Longest stall (ms)",
    ]
    publish("dragging", markdown_table(header, rows))


def marking():
    changes = {
        Lorenz(): {"rho": 32},
        Rossler(): {"c": 6.5},
        Henon(): {"a": 1.3},
        MackeyGlass(): {"beta": 0.23},
    }
    rows = []
    for system, change in changes.items():
        for noise in 0.0, 0.01:
            whole = Simulation(system=system, length=6000, noise=noise).generate()
            result = run(Experiment.on(Preparation(last=1000).select(whole), method="auto"))
            later = Preparation(first=1001).select(whole)
            other = Simulation(system=system.replace(**change), length=1000, noise=noise).generate()
            outlooks = [apply(result, data).applied.judgement for data in (later, other)]
            marked = [f"{sum(map(len, each.departures)) / each.rows:.1%}" for each in outlooks]
            warned = ["yes" if each.warning(whole.time) else "no" for each in outlooks]
            ((name, value),) = change.items()
            what = f"{name} {getattr(system, name):g} to {value:g}"
            rows.append([system.label, f"{noise:.0%}", marked[0], warned[0], what, marked[1], warned[1]])
    header = ["System", "Noise", "Unchanged: rows marked", "Warned", "Change", "Rows marked", "Warned"]
    publish("marking", markdown_table(header, rows))


if __name__ == "__main__":
    os.environ.update(ONE_THREAD)
    with tempfile.TemporaryDirectory() as home:
        os.environ["MKLGUI_HOME"] = home
        for part in dragging, marking:
            if part.__name__ in sys.argv or not {"dragging", "marking"} & set(sys.argv):
                part()
