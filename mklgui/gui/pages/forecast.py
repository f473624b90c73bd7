"""The Forecast page: the sentence, the plots and the runs, kept in step with the session."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget

from mklgui.charts import Chart
from mklgui.experiments import Experiment, Run, is_outdated
from mklgui.gui.pages.page import Page, Workspace
from mklgui.gui.pages.welcome import Welcome
from mklgui.gui.plots import PlotArea
from mklgui.gui.runs.pane import RunsPane
from mklgui.gui.state import edits


class ForecastPage(Page):
    shown = Signal(object, bool)
    """The foremost run in the plots, or None, and whether it is outdated."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._runs: list[Run] = []
        self._data: tuple[object, ...] | None = None
        self.welcome, self.runs, self._corner = Welcome(), RunsPane(self.document), QStackedWidget()
        self._corner.addWidget(self.welcome)
        self._corner.addWidget(self.runs)
        self.plots = PlotArea(self._corner)
        self.body.addWidget(self.plots, 1)
        self.plots.split_moved.connect(self._move_split)

    def charts(self) -> dict[str, Chart]:
        return self.plots.charts()

    def refresh(self) -> None:
        experiment, draft = self.document.experiment, self.runner.draft
        self._corner.setCurrentWidget(self.runs if self.document.session.runs else self.welcome)
        if draft and self._runs and draft is self._runs[0]:
            return
        runs = [draft] if draft else edits.selected_runs(self.document.session)
        outdated = bool(runs) and not draft and is_outdated(runs[-1].result, experiment)
        if runs:
            self.headline.say(
                runs[-1].result.summary or "Fitting…", runs[-1].result.notes, passing=bool(draft)
            )
            self._plot_runs(runs)
        else:
            self.headline.say(f"{experiment.data.name} is ready to run.", experiment.data.notes)
            self._plot_data(experiment)
        self.shown.emit(runs[-1] if runs else None, outdated)

    def _plot_runs(self, runs: list[Run]) -> None:
        wording = self.document.session.wording
        if (data := (*map(id, runs), wording)) != self._data:
            self._runs, self._data = runs, data
            self.plots.show_runs([run.worded(wording) for run in runs])

    def _plot_data(self, experiment: Experiment) -> None:
        wording = self.document.session.wording
        if (data := (experiment.data, experiment.task, wording)) != self._data:
            self._runs, self._data = [], data
            self.welcome.show_experiment(experiment)
            self.plots.show_data(wording.experiment(experiment))

    def _move_split(self, test_share: float) -> None:
        """The boundary belongs to the data in the plots, which may be an earlier run's."""
        editor = self.document.experiment
        plotted = self._runs[-1].result.experiment if self._runs else editor
        task = plotted.task.replace(test_fraction=test_share)
        self.document.revise("move of the split", editor.replace(data=plotted.data, task=task))
