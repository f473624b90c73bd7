"""`mklgui [FILE]`."""

import gc
import os
import signal
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import typer

from mklgui.core.errors import Refusal


def open_window(
    file: Annotated[Path | None, typer.Argument(help="A data file or a session.")] = None,
) -> None:
    """Open the window. The word "open" may be left out."""
    if file is not None and not file.exists():
        raise Refusal(f"There is no file or command named {file}. See mklgui --help.")
    if sys.platform == "linux" and not any(map(os.getenv, ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"))):
        raise Refusal(
            "There is no display to open the window on. These commands need none: "
            "mklgui inspect, diagnose, forecast, run, sweep, reproduce and selftest."
        )
    launch = import_launcher()
    # Python's handlers do not run while Qt waits. Autosave has the work.
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    raise typer.Exit(launch(file))


def import_launcher() -> Callable[[Path | None], int]:
    """Imports make many objects and almost no garbage, so looking for it would only delay the window."""
    gc.disable()
    try:
        from mklgui.gui.app import launch
    finally:
        gc.freeze()
        gc.enable()
    return launch
