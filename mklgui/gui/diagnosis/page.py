"""The verdict on a series, with the curves behind it. Clicking a curve sets the embedding."""

from functools import partial

from PySide6.QtWidgets import QCheckBox, QGridLayout

from mklgui.charts import diagnosis as charts
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.data import TimeAxis
from mklgui.dynamics import Diagnosis, diagnose, findings
from mklgui.experiments import Experiment, SeriesTask
from mklgui.experiments.evaluation import SplitSeries
from mklgui.gui.messages.errors import explain
from mklgui.gui.pages.page import Page, Workspace
from mklgui.gui.plots import Plot
from mklgui.gui.widgets import ComboBox, Note, describe, push_button

_SETS = {charts.DELAY: "delay", charts.DIMENSION: "dimension", charts.SLOPES: "dimension"}
_CAPTIONS = {
    charts.SUMS: "One curve for each embedding dimension, from 1 on the left",
    charts.RECURRENCE: "Long diagonals mean cycles; short ones, chaos; dust or blocks, noise",
}
_CLICK_HINT = "Click the delay or dimension curve to set the embedding."


class DiagnosisPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.diagnosis: Diagnosis | None = None
        self.embedding = self.document.experiment.embedding
        self._asked: object = None
        self.plots = {title: Plot(title) for title in charts.TITLES}
        self.captions = {title: Note() for title in charts.TITLES}
        self.column, self.include_test = ComboBox(), QCheckBox("Include the test part")
        self.use = push_button(
            "Use the suggestion",
            "Set the embedding to the circled delay and dimension.",
            self._use_suggestion,
        )
        describe(self.column, "Column", "Which of the forecast columns to diagnose.")
        describe(
            self.include_test,
            "Include the test part",
            "More values give a surer verdict. But an embedding chosen from them has seen the test part.",
        )
        self.column.activated.connect(self.refresh)
        self.include_test.toggled.connect(self.refresh)
        self.lane.busy_changed.connect(self._notice_cancelling)
        for control in (self.column, self.include_test, self.use):
            self.headline.line.addWidget(control)
        grid = QGridLayout()
        for place, (title, plot) in enumerate(self.plots.items()):
            plot.body.addWidget(self.captions[title])
            grid.addWidget(plot, *divmod(place, 4))
            grid.setColumnStretch(place % 4, 1)
            grid.setRowStretch(place // 4, 1)
            if title in _SETS:
                plot.clicked.connect(partial(self._clicked, _SETS[title]))
        self.body.addLayout(grid, 1)

    def refresh(self) -> None:
        experiment = self.document.experiment
        columns = list(experiment.task.columns) if isinstance(experiment.task, SeriesTask) else []
        if columns != [self.column.itemText(place) for place in range(self.column.count())]:
            self.column.clear()
            self.column.addItems(columns)
        self.column.setVisible(len(columns) > 1)
        choices = self.column.currentIndex(), self.include_test.isChecked()
        if (asked := (experiment.data, experiment.task, choices)) != self._asked:
            self._asked = asked
            self._clear("Measuring…")
            self.lane.abandon()
            self.lane.submit(
                partial(_diagnosed, experiment, *choices), self._show_outcome, self._show_problem
            )
        if experiment.embedding != self.embedding:
            self.embedding = experiment.embedding
            self._draw()

    def _show_outcome(self, outcome: tuple[Diagnosis, TimeAxis]) -> None:
        self.diagnosis, time = outcome
        found = self.diagnosis
        sentence = f"{self.column.currentText()}: {found.verdict}"
        self.headline.say(sentence, [found.reason, *found.notes, _CLICK_HINT])
        for title, text in (_CAPTIONS | findings(found, time)).items():
            self.captions[title].say(f"{text}.")
        self.use.setEnabled(bool(found.delay or found.dimension))
        self._draw()
        for title in _CAPTIONS:
            if self.plots[title].chart.empty:
                self.captions[title].say("")

    def _show_problem(self, error: BaseException) -> None:
        self._clear("Not measured.", explain(error))

    def _notice_cancelling(self, busy: bool) -> None:
        if not busy and self.headline.sentence.text() == "Measuring…":
            self._asked = None
            self._clear("Not measured.", "Cancelled. Press Diagnose to start again.")

    def _clear(self, why: str, note: str = "") -> None:
        self.diagnosis = None
        self.use.setEnabled(False)
        self.headline.say(why, [note])
        for title, plot in self.plots.items():
            self.captions[title].say("")
            plot.explain(why)

    def _draw(self) -> None:
        if self.diagnosis is not None:
            for chart in charts.diagnosis_charts(self.diagnosis, self.embedding):
                self.plots[chart.title].show_chart(chart)

    def _clicked(self, setting: str, x: float, _: float) -> None:
        if self.diagnosis is not None:
            self._choose(**{setting: max(1, round(x))})

    def _use_suggestion(self) -> None:
        assert self.diagnosis is not None
        found, current = self.diagnosis, self.embedding
        self._choose(delay=found.delay or current.delay, dimension=found.dimension or current.dimension)

    def _choose(self, **changes: int) -> None:
        try:
            embedding = self.embedding.replace(**changes)
        except Refusal as refusal:
            self.said.emit(str(refusal))
        else:
            self.document.revise("change of embedding", self.document.experiment.replace(embedding=embedding))
            self.said.emit(f"The embedding is now dimension {embedding.dimension}, delay {embedding.delay}.")


def _diagnosed(
    experiment: Experiment, channel: int, include_test: bool, monitor: Monitor
) -> tuple[Diagnosis, TimeAxis]:
    """Of the series as models see it, since that is what the embedding applies to."""
    if not isinstance(experiment.task, SeriesTask):
        raise Refusal("Only a series can be diagnosed, and this is a regression table.")
    series = SplitSeries.of(experiment)
    values = series.prepared[: None if include_test else series.split]
    try:
        return diagnose(values[:, channel], monitor, experiment.seed), series.data.time
    except Refusal as refusal:
        if len(values) == len(series):
            raise
        raise Refusal(f"Without the test part: {refusal} Tick the box above to include it.") from None
