"""A dialog of plots that one long job fills in."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QDialog, QHBoxLayout, QProgressBar, QPushButton, QVBoxLayout, QWidget

from mklgui.charts import Chart
from mklgui.core.monitor import Monitor, Progress
from mklgui.gui import export
from mklgui.gui.messages.errors import explain
from mklgui.gui.state.lane import Lane
from mklgui.gui.widgets import Note, describe, push_button

_PROGRESS_STEPS = 1000


class JobDialog(QDialog):
    """Subclasses fill `body`. Under it are the status, the progress and a button to start or cancel."""

    def __init__(self, title: str, verb: str, parent: QWidget | None) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self._verb, self._stopping = verb, False
        self._lane = Lane(self)
        self._lane.progressed.connect(self.show_progress)
        self._lane.busy_changed.connect(self._show_busy)
        self.body = QVBoxLayout()
        self.status = Note()
        self._bar = QProgressBar(maximum=_PROGRESS_STEPS, textVisible=False)
        self._bar.hide()
        self._bar.setFixedSize(160, 5)
        describe(self._bar, "Progress", "How much of the work is done.")
        self.buttons = QHBoxLayout()
        self.start_button = self.add_button(verb, "Start the work, or cancel it.", self._start_or_cancel)
        self.start_button.setProperty("role", "primary")
        self._export = self.add_button("Export &figure…", "Save what is plotted.", self._export_figure)
        close = push_button("Close", "Close this dialog, cancelling any work.", self.reject)

        footer = QHBoxLayout()
        footer.addWidget(self.status, 1)
        footer.addStretch()
        footer.addWidget(self._bar)
        footer.addLayout(self.buttons)
        footer.addWidget(close)
        layout = QVBoxLayout(self)
        layout.addLayout(self.body, 1)
        layout.addLayout(footer)

    def start(self) -> None:
        """Gather the choices and pass the work to `run_job`."""
        raise NotImplementedError

    def show_outcome(self, outcome: Any) -> None:
        raise NotImplementedError

    def charts(self) -> list[Chart]:
        """What there is to export."""
        raise NotImplementedError

    @property
    def running(self) -> bool:
        return self._lane.busy

    def add_button(self, text: str, help: str, action: Callable[[], object]) -> QPushButton:
        button = push_button(text, help, action)
        self.buttons.addWidget(button)
        return button

    def run_job(self, work: Callable[[Monitor], object]) -> None:
        """In place of any job that is running. `work` must not touch a widget."""
        self._lane.abandon()
        self._stopping = False
        self.status.say("Starting…", "muted")
        self._bar.setValue(0)
        self._lane.submit(work, self._succeed, self.show_problem)

    def show_progress(self, progress: Progress) -> None:
        self.status.say(f"{progress.stage}…", "muted")
        self._bar.setValue(round(_PROGRESS_STEPS * (progress.fraction or 0)))

    def show_problem(self, error: BaseException) -> None:
        self._stopping = False
        self.status.say(explain(error), "problem")

    def show_cancelled(self) -> None:
        self.status.say("Cancelled.", "muted")

    def done(self, result: int) -> None:
        self._lane.abandon()
        super().done(result)

    def _start_or_cancel(self) -> None:
        if self.running:
            self._stopping = True
            self._lane.stop()
        else:
            self.start()

    def _succeed(self, outcome: object) -> None:
        self._stopping = False
        self.show_outcome(outcome)

    def _show_busy(self, busy: bool) -> None:
        self._bar.setVisible(busy)
        self.start_button.setText("Cancel" if busy else self._verb)
        if not busy and self._stopping:
            self.show_cancelled()

    def _export_figure(self) -> None:
        if charts := self.charts():
            export.export_figure(self, charts)
        elif not self.running:
            self.status.say("There is nothing to export yet.", "muted")
