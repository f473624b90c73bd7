"""Remakes the pictures in docs/images by driving the real window: python -m docs.make_screenshots"""

import os
import tempfile
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QDialog

from mklgui.data import EXAMPLES
from mklgui.gui.app import open_window
from mklgui.gui.shell import appearance
from mklgui.gui.state import storage
from mklgui.gui.state.worker import running_jobs

IMAGES = Path(__file__).parent / "images"


def settle():
    loop, timer = QEventLoop(), QTimer(interval=400)
    timer.timeout.connect(lambda: running_jobs() or loop.quit())
    timer.start()
    loop.exec()


def shoot(widget, name):
    settle()
    widget.grab().save(str(IMAGES / f"{name}.png"))


def press(window, name):
    window.sidebar.run_bar.buttons[name].click()
    settle()


def lorenz(window):
    window.sidebar.kernels.list.select(1)
    dataset = window.sidebar.dataset
    dataset.columns.others.chosen.emit(["y", "z"])
    dataset.forecast.controls["steps"].edited.emit(300)
    dataset.sampling.controls["noise"].edited.emit(0.001)
    settle()
    window.sidebar.embedding.lags.controls["dimension"].edited.emit(2)
    window.sidebar.solver.fit.controls["epsilon"].edited.emit(0.003)
    for button in ("auto", "run"):
        press(window, button)
    window.document.select((0,))
    press(window, "baselines")
    shoot(window, "window")


def measured_series(window):
    window.sources.open_example(next(title for title in EXAMPLES if "CO₂" in title))
    settle()
    press(window, "auto")
    shoot(window, "forecast")


def comparison(window):
    for preset in window.sidebar.kernels.preset_menu.actions():
        preset.trigger()
        press(window, "run")
    window.runs.table.selectAll()
    window.exports.figure()
    settle()
    dialog = next(each for each in window.findChildren(QDialog) if each.isVisible())
    dialog.ticks.tick([0, 4, 5])
    shoot(dialog, "figure")
    dialog.close()
    appearance.choose_theme("Dark")
    shoot(window, "compare")


def main():
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        os.environ["MKLGUI_HOME"] = home
        storage.preferences().setValue("theme", "Light")
        window = open_window()
        window.showNormal()
        window.resize(1366, 768)
        empty = window.document.session
        for scene in (lorenz, measured_series, comparison):
            window.document.reset(empty)
            scene(window)
        window.document.reset(empty)
        window.close()


if __name__ == "__main__":
    main()
