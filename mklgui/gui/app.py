"""Starts the application."""

import gc
import signal
import sys
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QFont, QFontMetrics, QIcon
from PySide6.QtWidgets import QApplication

from mklgui import __version__
from mklgui.core.monitor import Monitor
from mklgui.core.resources import resource
from mklgui.data import Simulation
from mklgui.experiments import Experiment, Run, run
from mklgui.figures.figure import paper_font
from mklgui.gui.messages.errors import show_error
from mklgui.gui.shell import appearance
from mklgui.gui.shell.main_window import MainWindow
from mklgui.gui.state.worker import Job, running_jobs, stop_all_jobs

# The window's thread gives up the interpreter lock at each numpy call. With Python's usual 5 ms, it would
# wait that long for a busy worker to hand it back, hundreds of times in one redraw.
_SWITCH_SECONDS = 2e-4
_REHEARSAL_MILLISECONDS = 150


def launch(file: Path | None = None) -> int:
    """Show the window, and return the exit status once it has been closed."""
    window = open_window(file)
    # Ctrl+C in the terminal ends the program at once. Autosave has the work.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    sys.excepthook = lambda kind, error, traceback: show_error(window, error)
    status = QApplication.exec()
    stop_all_jobs()
    return status


def open_window(file: Path | None = None) -> MainWindow:
    application = QApplication.instance() or QApplication(sys.argv[:1])
    application.setApplicationName("mklgui")
    application.setApplicationVersion(__version__)
    QApplication.setDesktopFileName("mklgui")
    QApplication.setWindowIcon(QIcon(str(resource("icons", "mklgui.svg"))))
    QApplication.styleHints().colorSchemeChanged.connect(appearance.apply_chosen_theme)
    _ensure_font()
    sys.setswitchinterval(_SWITCH_SECONDS)
    window = MainWindow()
    # Styled only now, since a styled widget is styled again each time that it is put inside another.
    appearance.apply_chosen_theme()
    window.show()
    window.files.offer_recovery()
    if file is not None:
        window.sources.open(file)
    # What exists now lives to the end, so the collector need not pause the window to look through it.
    gc.freeze()
    _rehearse_once_idle(window)
    return window


def _ensure_font() -> None:
    """A bare system may have no font at all, and Qt would then draw boxes."""
    if not QFontMetrics(QApplication.font()).inFont("a"):
        QApplication.setFont(QFont(paper_font().family(), QApplication.font().pointSize()))


def _rehearse_once_idle(window: MainWindow) -> None:
    """Threads share one interpreter, so it would slow whatever the user is waiting for."""

    def attempt() -> None:
        if running_jobs():
            _rehearse_once_idle(window)
        else:
            Job(_rehearse, window).start()

    QTimer.singleShot(_REHEARSAL_MILLISECONDS, window, attempt)


def _rehearse(monitor: Monitor) -> None:
    """A tiny run while the user looks around, so that the first real one need not wait for imports."""
    # The first `Run` builds its validator, which would otherwise stall the window.
    Run(name="", result=run(Experiment.on(Simulation(length=60, transient=0).generate()), monitor))
