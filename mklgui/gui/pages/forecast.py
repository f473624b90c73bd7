"""The middle of the window: the sentence and the plots, kept in step with the session."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from mklgui.experiments import Experiment, Run, is_outdated
from mklgui.gui.plots import PlotArea
from mklgui.gui.runs.headline import Headline
from mklgui.gui.state import edits
from mklgui.gui.state.document import Document
from mklgui.gui.state.runner import Runner
from mklgui.gui.widgets import layouts


class ResultsView(QWidget):
    shown = Signal(object, bool)
    """The foremost run in the plots, or None, and whether it is outdated."""

    def __init__(self, document: Document, runner: Runner, status: QWidget) -> None:
        super().__init__()
        self._document, self._runner = document, runner
        self._runs: list[Run] = []
        self._data: tuple[object, ...] | None = None
        self.headline, self.plots = Headline(status), PlotArea()
        layout = layouts.column(self, spacing=3)
        layout.addWidget(self.headline)
        layout.addWidget(self.plots, 1)
        self.plots.split_moved.connect(self._move_split)
        document.changed.connect(self.refresh)
        runner.changed.connect(self.refresh)

    def refresh(self) -> None:
        experiment, draft = self._document.experiment, self._runner.draft
        if draft and self._runs and draft is self._runs[0]:
            return
        runs = [draft] if draft else edits.selected_runs(self._document.session)
        outdated = bool(runs) and not draft and is_outdated(runs[-1].result, experiment)
        if runs:
            self.headline.show_runs(runs, outdated)
            self._plot_runs(runs)
        else:
            self.headline.invite(experiment)
            self._plot_data(experiment)
        self.shown.emit(runs[-1] if runs else None, outdated)

    def _plot_runs(self, runs: list[Run]) -> None:
        if list(map(id, runs)) != list(map(id, self._runs)):
            self._runs, self._data = runs, None
            self.plots.show_runs(runs)

    def _plot_data(self, experiment: Experiment) -> None:
        if (data := (experiment.data, experiment.task, experiment.embedding)) != self._data:
            self._runs, self._data = [], data
            self.plots.show_data(experiment)

    def _move_split(self, test_share: float) -> None:
        """The boundary belongs to the data in the plots, which may be an earlier run's."""
        editor = self._document.experiment
        plotted = self._runs[-1].result.experiment if self._runs else editor
        task = plotted.task.replace(test_fraction=test_share)
        self._document.revise("move of the split", editor.replace(data=plotted.data, task=task))
