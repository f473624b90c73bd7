"""Every Qt test gets a private home, and fails if it leaves a widget, a thread or a timer behind."""

import gc

import pytest
import shiboken6
from PySide6.QtCore import QEvent, QTimer
from PySide6.QtWidgets import QApplication

from mklgui.figures.colours import LIGHT
from mklgui.gui.state.worker import _threads, stop_all_jobs
from mklgui.gui.widgets import theme


def flush_deletions():
    for _ in range(2):
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        QApplication.processEvents()


def open_widgets(earlier=()):
    return [each for each in QApplication.topLevelWidgets() if each.parent() is None and each not in earlier]


def ticking_timers():
    wrappers = shiboken6.Shiboken.getAllValidWrappers()
    return [
        each for each in wrappers if isinstance(each, QTimer) and each.isActive() and not each.isSingleShot()
    ]


@pytest.fixture(scope="session")
def styled_app(qapp):
    theme.apply(LIGHT)
    return qapp


@pytest.fixture(autouse=True)
def app_home(styled_app, tmp_path_factory, monkeypatch):
    """The folder of preferences, logs and autosaves. Give each widget you make to `qtbot.addWidget`."""
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("MKLGUI_HOME", str(folder))
    # Tests outside this folder are not held to the rule, and what they left is not this test's.
    earlier = open_widgets()
    yield folder
    flush_deletions()
    abandoned = sum(not thread.monitor.cancelled and thread.isRunning() for thread in _threads)
    stop_all_jobs()
    flush_deletions()
    if open_widgets(earlier) or ticking_timers():
        gc.collect()
        flush_deletions()
    widgets, timers = open_widgets(earlier), ticking_timers()
    leaks = [repr(each) for each in widgets + timers]
    for timer in timers:
        timer.stop()
    for widget in widgets:
        widget.deleteLater()
    flush_deletions()
    theme.apply(LIGHT)
    assert not abandoned, "a job was still running, and nothing had cancelled it"
    assert not leaks, f"left behind: {leaks}"
