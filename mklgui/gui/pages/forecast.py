"""The Forecast page: the sentence, the plots and the runs, kept in step with the session."""

from PySide6.QtWidgets import QStackedWidget

from mklgui.charts import Chart
from mklgui.experiments import Experiment, Run
from mklgui.gui.pages.page import Page, Workspace
from mklgui.gui.pages.welcome import Welcome
from mklgui.gui.plots import PlotArea
from mklgui.gui.runs.pane import RunsPane
from mklgui.gui.state import edits
from mklgui.publishing.standing import baseline_sentence, is_baseline, lead_sentence


class ForecastPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._runs: list[Run] = []
        self._data: tuple[object, ...] | None = None
        self._said: object = None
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
        if runs:
            self._say(runs, passing=bool(draft))
            self._plot_runs(runs)
        else:
            self._said = None
            self.headline.say(f"{experiment.data.name} is ready to run.", experiment.data.notes)
            self._plot_data(experiment)

    def _say(self, runs: list[Run], passing: bool) -> None:
        """Of the best run: how far it holds, and how it stands against the others or the baselines."""
        run, every = runs[-1], self.document.session.runs
        if (said := (runs, every)) == self._said:
            return
        self._said = said
        summary, notes = run.result.summary or "Fitting…", list(run.result.notes)
        if len(runs) > 1:
            summary = f"{lead_sentence(runs) or f'{run.name}:'} {summary}"
        elif against := baseline_sentence(run, every):
            summary = f"{summary} {against}"
        elif getattr(run.result, "scores", None) and not is_baseline(run):
            notes.append("Press Baselines to see whether a simpler method does as well.")
        self.headline.say(summary, notes, passing=passing)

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
