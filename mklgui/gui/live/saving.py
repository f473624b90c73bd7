"""Saving a model in a file of its own."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from mklgui.core.monitor import Monitor
from mklgui.experiments import SeriesResult
from mklgui.experiments.applying import save_model
from mklgui.gui.export.progress import ExportJob
from mklgui.gui.messages import prompts
from mklgui.gui.state import storage


def ask_and_save_model(
    window: QWidget, result: Callable[[Monitor], SeriesResult], say: Callable[[str], object]
) -> None:
    def save(path: Path, monitor: Monitor) -> None:
        save_model(result(monitor), path)

    suggested = storage.last_folder() / "model.json"
    if path := prompts.file_to_save(window, "Save the model", suggested, {".json": "mklgui model"}):
        ExportJob(window, "Saving the model…", partial(save, path), lambda _: say(f"Saved {path.name}."))
