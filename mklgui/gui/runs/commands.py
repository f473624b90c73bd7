"""The commands that start and stop work, shared by the Run menu and the run bar."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction

from mklgui.experiments import SeriesTask
from mklgui.gui.state import edits
from mklgui.gui.state.document import Document
from mklgui.gui.state.lane import Lane
from mklgui.gui.state.runner import Runner
from mklgui.gui.widgets.actions import action


class RunCommands(QObject):
    changed = Signal()
    starting = Signal()
    diagnosis_asked = Signal()

    def __init__(self, document: Document, runner: Runner, loading: Lane, parent: QObject) -> None:
        super().__init__(parent)
        self._document, self._runner, self._loading = document, runner, loading
        self._once_loaded: Callable[[], None] | None = None
        self._state: object = None
        self._page_lanes: list[Lane] = []
        self.starts = {
            "run": self._starter(
                "&Run", runner.run, "Ctrl+R F5", "Fit the method on the left, with no search."
            ),
            "auto": self._starter(
                "&Auto", runner.auto, "Ctrl+Shift+R", "Choose the method and every setting for you."
            ),
            "tune": self._starter(
                "&Tune", runner.tune, "Ctrl+T", "For the kernel set: search C, ε and the kernels' settings."
            ),
            "baselines": self._starter(
                "&Baselines", runner.baselines, "Ctrl+B", "Score five simpler methods on the same split."
            ),
        }
        self.diagnose = action(
            self,
            "&Diagnose",
            self.diagnosis_asked.emit,
            "Ctrl+D",
            "Is it chaotic? Which dimension and delay suit it?",
        )
        self.stop = action(self, "&Cancel", self._stop, "Esc")
        self.live = action(
            self, "&Live", self._switch_live, "Ctrl+L", "Refit as a setting is dragged or typed."
        )
        self.live.setCheckable(True)
        loading.busy_changed.connect(self._resume)
        for signal in (document.changed, runner.changed, runner.lane.busy_changed, loading.busy_changed):
            signal.connect(self._show_state)
        self._show_state()

    @property
    def activity(self) -> str | None:
        return self._runner.activity

    def watch(self, lane: Lane) -> None:
        """Let `stop` reach a page's own work."""
        self._page_lanes.append(lane)
        lane.busy_changed.connect(self._show_state)

    def _starter(self, text: str, begin: Callable[[], None], keys: str, help: str) -> QAction:
        return action(self, text, partial(self._when_loaded, begin), keys, help)

    def _when_loaded(self, begin: Callable[[], None]) -> None:
        """Data on its way is the data that the user means."""
        self.starting.emit()
        if self._loading.busy:
            self._once_loaded = begin
        else:
            begin()

    def _resume(self, loading: bool) -> None:
        if not loading and (begin := self._once_loaded):
            self._once_loaded = None
            if self._loading.delivered:
                begin()

    def _stop(self) -> None:
        """A run goes first, so that stopping Auto does not also cost a diagnosis."""
        if not (self._runner.lane.busy or self._loading.busy):
            for lane in self._page_lanes:
                lane.stop()
        self._loading.abandon()
        self._runner.stop()

    def _switch_live(self) -> None:
        self._runner.set_live(self.live.isChecked())

    def _show_state(self) -> None:
        series = isinstance(self._document.experiment.task, SeriesTask)
        busy = any(lane.busy for lane in (self._runner.lane, self._loading, *self._page_lanes))
        kernels = edits.edits_kernel_set(self._document.experiment)
        # This is called at every step of a drag, when nothing here changes.
        if (state := (series, kernels, busy, self.activity, self._runner.live)) == self._state:
            return
        self._state = state
        for name, start in self.starts.items():
            start.setEnabled(self.activity is None and {"run": True, "tune": kernels}.get(name, series))
        self.diagnose.setEnabled(series)
        self.stop.setEnabled(busy)
        keeps = self.activity in ("auto", "baselines")
        self.stop.setText("&Stop" if keeps else "&Cancel")
        self.stop.setStatusTip("Stop, and keep what has been found so far." if keeps else "Stop the work.")
        self.changed.emit()
