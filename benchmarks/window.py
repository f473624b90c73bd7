"""How the window feels: start-up, a first run, stalls, Cancel, live mode and leaks.

Each measurement starts the app afresh in a process of its own, so first-use imports count.
"""

import gc
import json
import os
import subprocess
import sys
import tempfile
import time
from itertools import pairwise
from pathlib import Path
from statistics import median

from benchmarks.tables import markdown_table, publish
from mklgui.core.threads import ONE_THREAD

STARTS = 5
RUNS = 200
DRAG_SECONDS = 3
BUSY = bool(os.getenv("BUSY_MACHINE"))
CLOCK = time.thread_time if BUSY else time.perf_counter
"""On a busy machine only the window's own work can be timed, and not its waits for a worker."""


def spin(until=lambda: True, at_least=0.0, milliseconds=4):
    """Run the event loop. Returns the longest time for which it did not turn, in seconds."""
    from PySide6.QtCore import QEventLoop, Qt, QTimer

    loop, began, ticks = QEventLoop(), time.perf_counter(), [CLOCK()]

    def tick():
        ticks.append(CLOCK())
        if time.perf_counter() - began >= at_least and until():
            loop.quit()

    timer = QTimer(interval=milliseconds, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(tick)
    timer.start()
    loop.exec()
    timer.stop()
    return max(later - earlier for earlier, later in pairwise(ticks))


def painted_window(**changes):
    from mklgui.cli.window import import_launcher

    import_launcher()
    from mklgui.gui.app import open_window

    window = open_window()
    window.showNormal()
    window.resize(1366, 768)
    spin(window.windowHandle().isExposed)
    window.repaint()
    if changes:
        revise(window, **changes)
    return window


def revise(window, pairs, noise=0.0, solver="auto"):
    from mklgui.data import Simulation
    from mklgui.experiments import Pairs

    experiment = window.document.experiment
    experiment = experiment.replace(
        data=Simulation(noise=noise).generate(),
        pairs=Pairs(count=pairs),
        machine=experiment.machine.replace(solver=solver),
    )
    window.document.revise("size", experiment)
    spin(at_least=0.4)


def press_run(window):
    window.sidebar.run_bar.buttons["run"].click()


def finish(window):
    return spin(lambda: not window.runner.lane.busy)


def first_run(launched):
    window = painted_window()
    appeared = time.process_time() if BUSY else time.time() - launched
    spin(at_least=1.0)  # The time to reach for the button.
    clicked = time.perf_counter()
    press_run(window)
    finish(window)
    window.repaint()
    assert len(window.document.session.runs) == 1
    return {"appeared": appeared, "plotted": time.perf_counter() - clicked}


def long_run(solver, noise):
    """The first run of the process is timed for stalls. Later ones are cancelled at different moments."""
    window = painted_window(pairs=2000, noise=noise, solver=solver)
    began = time.perf_counter()
    press_run(window)
    stall = spin(lambda: not window.runner.lane.busy or time.perf_counter() - began > 8)
    seconds, delays = time.perf_counter() - began, []
    for attempt, share in enumerate((None, 0.1, 0.3, 0.5)):
        if share:
            # Another C, so that nothing remembered from the last solve cuts this one short.
            window.sidebar.solver.fit.controls["C"].edited.emit(1000.0 + 300 * attempt)
            press_run(window)
            spin(at_least=share * seconds)
        if window.runner.lane.busy:
            clicked = time.perf_counter()
            press_run(window)
            finish(window)
            delays.append(time.perf_counter() - clicked)
    return {"stall": stall, "cancel": max(delays, default=None)}


def live(setting):
    """Counts the refits that reach the screen while a slider moves to and fro at a mouse's 60 Hz."""
    from PySide6.QtCore import QEvent, QObject, QTimer

    from mklgui.gui.plots import Plot

    window = painted_window(pairs=300)
    window.sidebar.kernels.list.select(1)
    form = window.sidebar.kernels.parameters.form if setting == "sigma" else window.sidebar.solver.fit
    slider, drawn = form.controls[setting].slider, []
    window.sidebar.run_bar.live.click()
    finish(window)

    class Watcher(QObject):
        def eventFilter(self, watched, event):
            draft = window.runner.draft
            if event.type() == QEvent.Type.Paint and draft and (not drawn or drawn[-1] is not draft):
                drawn.append(draft)
            return False

    watcher = Watcher()
    plots = [plot for plot in window.findChildren(Plot) if plot.isVisible()]
    for part in max(plots, key=Plot.width).findChildren(QObject):
        part.installEventFilter(watcher)
    centre, began = slider.value(), time.perf_counter()
    mouse = QTimer(interval=16)
    mouse.timeout.connect(
        lambda: slider.setValue(centre - 40 + abs(round((time.perf_counter() - began) * 60) % 160 - 80))
    )
    slider.setSliderDown(True)
    mouse.start()
    spin(at_least=DRAG_SECONDS)
    mouse.stop()
    return len(drawn) / (time.perf_counter() - began)


def auto_drag_and_export():
    """The longest stall in each."""
    from PySide6.QtCore import QTimer

    from mklgui.data import Simulation
    from mklgui.gui.shell import exports
    from mklgui.gui.state.worker import running_jobs

    def during(act, at_least=0.3):
        QTimer.singleShot(10, act)
        return spin(lambda: not running_jobs(), at_least)

    window = painted_window()
    data = Simulation(length=1000, noise=0.01).generate()
    window.document.revise("data", window.document.experiment.replace(data=data))
    spin(lambda: not running_jobs(), 1.0)
    during(lambda: press_run(window))
    slider, mouse = window.sidebar.solver.fit.controls["C"].slider, QTimer(interval=16)
    mouse.timeout.connect(lambda: slider.setValue(60 + slider.value() % 59))
    during(window.sidebar.run_bar.live.click)
    slider.setSliderDown(True)
    mouse.start()
    stalls = {"a drag in live mode": spin(at_least=DRAG_SECONDS)}
    mouse.stop()
    window.sidebar.run_bar.live.click()
    during(lambda: slider.setSliderDown(False))
    stalls["Auto"] = during(window.sidebar.run_bar.buttons["auto"].click)
    report = Path(os.environ["MKLGUI_HOME"], "report.pdf")
    exports.ask_where = lambda *_: report
    stalls["the export of a report"] = during(window.exports.report)
    assert report.exists()
    return stalls


def leaks():
    """Growth over many runs, once their results have been dropped by starting a new session."""
    import psutil
    from PySide6.QtCore import QObject
    from PySide6.QtWidgets import QApplication

    window = painted_window(pairs=150)
    window.sidebar.dataset.forecast.controls["steps"].edited.emit(50)
    empty, process = window.document.session, psutil.Process()

    def census(runs):
        for _ in range(runs):
            press_run(window)
            finish(window)
        assert len(window.document.session.runs) == runs
        window.document.reset(empty)
        spin(at_least=1.0)
        gc.collect()
        heap = psutil.heap_info()
        return {
            "threads": process.num_threads(),
            "widgets": len(QApplication.allWidgets()),
            "other Qt objects": len(window.findChildren(QObject)),
            "Python objects": len(gc.get_objects()),
            "MB allocated": (heap.heap_used + heap.mmap_used) / 1e6,
            "MB resident": process.memory_info().rss / 1e6,
        }

    # The first batch brings the allocator to its working size, which freed results do not give back.
    before, after = census(RUNS), census(RUNS)
    return {name: round(after[name] - before[name], 1) for name in before}


MEASUREMENTS = {each.__name__: each for each in (first_run, long_run, live, auto_drag_and_export, leaks)}


def measure(function, *arguments):
    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | ONE_THREAD | {"MKLGUI_HOME": home}  # As the mklgui command sets it.
        # An installed app has its bytecode, so it must be allowed to keep it.
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        if sys.platform == "linux" and not (os.getenv("DISPLAY") or os.getenv("WAYLAND_DISPLAY")):
            environment["QT_QPA_PLATFORM"] = "offscreen"
        command = [sys.executable, "-m", "benchmarks.window", function.__name__, json.dumps(arguments)]
        return json.loads(subprocess.run(command, env=environment, check=True, stdout=subprocess.PIPE).stdout)


def main():
    starts = [measure(first_run, time.time()) for _ in range(1 + STARTS)][1:]
    rows = [
        ("Launch to painted window", f"{median(each['appeared'] for each in starts):.2f} s"),
        ("First Lorenz run, click to plots", f"{median(each['plotted'] for each in starts):.2f} s"),
    ]
    for title, solver, noise in (
        ("clean", "auto", 0),
        ("5% noise", "auto", 0.05),
        ("5% noise, dense interior point", "interior-point", 0.05),
        ("clean, Clarabel", "clarabel", 0),
    ):
        found = measure(long_run, solver, noise)
        cancel = "ended before the click" if found["cancel"] is None else f"{found['cancel']:.2f} s"
        rows.append((f"Longest stall, n = 2000, {title}", f"{found['stall'] * 1000:.0f} ms"))
        rows.append((f"Slowest Cancel, n = 2000, {title}", cancel))
    for title, setting in ("C", "C"), ("ε", "epsilon"), ("σ", "sigma"):
        rows.append((f"Live redraws, n = 300, dragging {title}", f"{measure(live, setting):.0f} a second"))
    for title, stall in measure(auto_drag_and_export).items():
        rows.append((f"Longest stall during {title}", f"{stall * 1000:.0f} ms"))
    growth = ", ".join(f"{amount:+} {name}" for name, amount in measure(leaks).items())
    rows.append((f"Left behind by {RUNS} runs", growth))
    publish("window", markdown_table(["Measure", "Result"], rows))


if __name__ == "__main__":
    if len(sys.argv) == 3:
        print(json.dumps(MEASUREMENTS[sys.argv[1]](*json.loads(sys.argv[2]))))
        from mklgui.gui.state.worker import stop_all_jobs

        stop_all_jobs()
    else:
        main()
