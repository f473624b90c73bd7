"""Remakes the pictures in docs/images by driving the real window: python -m docs.make_screenshots"""

import os
import tempfile
from pathlib import Path

from PySide6.QtCore import QEventLoop, QTimer
from PySide6.QtWidgets import QDialog

from docs import rig
from mklgui.data import EXAMPLES, read_dataset
from mklgui.experiments import GALLERY, starting_point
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


def noisy_lorenz(window):
    window.sidebar.dataset.system.sampling.controls["noise"].edited.emit(0.01)
    settle()
    for button in ("auto", "baselines"):
        press(window, button)
    shoot(window, "window")


def equations(window):
    dataset = window.sidebar.dataset
    dataset.system.sampling.controls["length"].edited.emit(1000)
    settle()
    dataset.columns.others.chosen.emit(["y", "z"])
    press(window, "auto")
    method = window.sidebar.method
    for row in method.rows.values():
        method.tree.setCurrentItem(row)
        if any(section.widths.isVisible() for section in method.part.sections):
            break
    window.pages.turn_to("Model")
    shoot(window, "model")
    window.pages.turn_to("Forecast")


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
    dialog.ticks.tick([0, 1, 5])
    shoot(dialog, "figure")
    dialog.close()
    appearance.choose_theme("Dark")
    shoot(window, "compare")


def following(window):
    """The tutorial's rig, which has logged for a minute and a half."""
    with tempfile.TemporaryDirectory() as folder:
        monday, tuesday = Path(folder, "monday.csv"), Path(folder, "tuesday.csv")
        monday.write_text(rig.HEADER + "".join(rig.rows(rig.random_drive(600))))
        lines = [rig.HEADER, *rig.rows(rig.random_drive(50) * 11, leaks_from=440)]
        window.document.revise("data", starting_point(read_dataset(monday, inputs=["drive"])))
        press(window, "auto")
        page = window.pages.turn_to("Apply")
        tuesday.write_text("".join(lines[:301]))
        page.feed.open(tuesday)
        settle()
        page.notice.buttons["Repeat the last cycle"].click()
        settle()
        for count in 400, 500, 530:
            tuesday.write_text("".join(lines[: count + 1]))
            page.feed.reload()
            settle()
        shoot(window, "following")
        window.pages.turn_to("Forecast")


def learned_route(window):
    window.files.open_example(next(path for path in GALLERY.values() if path.stem == "learned-route"))
    settle()
    window.pages.turn_to("Explore").view.open(3.5)
    shoot(window, "explore")
    window.pages.turn_to("Forecast")


def main():
    IMAGES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        os.environ["MKLGUI_HOME"] = home
        storage.preferences().setValue("theme", "Light")
        window = open_window()
        window.showNormal()
        window.resize(1366, 768)
        empty = window.document.session
        for scene in (noisy_lorenz, equations, measured_series, following, learned_route, comparison):
            window.document.reset(empty)
            scene(window)
        window.document.reset(empty)
        window.close()


if __name__ == "__main__":
    main()
