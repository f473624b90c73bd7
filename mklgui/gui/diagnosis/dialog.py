"""The verdict on a series, with the curves behind it. Clicking a curve sets the embedding."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox, QGridLayout, QHBoxLayout, QWidget

from mklgui.charts import Chart
from mklgui.charts import diagnosis as charts
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.data import TimeAxis
from mklgui.dynamics import Diagnosis, diagnose, findings
from mklgui.experiments import Experiment, SeriesTask
from mklgui.experiments.evaluation import SplitSeries
from mklgui.gui.plots import Plot
from mklgui.gui.tools.job_dialog import JobDialog
from mklgui.gui.widgets import ComboBox, Note, describe

_SETS = {charts.DELAY: "delay", charts.DIMENSION: "dimension", charts.SLOPES: "dimension"}
_CAPTIONS = {
    charts.SUMS: "One curve for each embedding dimension, from 1 on the left",
    charts.RECURRENCE: "Long diagonals mean cycles; short ones, chaos; dust or blocks, noise",
}
_CLICK_HINT = "Click the delay or dimension curve to set the embedding."


class DiagnosisDialog(JobDialog):
    embedding_chosen = Signal(object)

    def __init__(self, experiment: Experiment, parent: QWidget | None = None) -> None:
        super().__init__(f"Diagnose {experiment.data.name}", "Diagnose", parent)
        self.resize(1240, 690)
        self.diagnosis: Diagnosis | None = None
        self.embedding = experiment.embedding
        self._experiment = experiment
        self.verdict, self.reason, self.notes = Note(role="heading"), Note(role="plain"), Note()
        self.plots = {title: Plot(title) for title in charts.TITLES}
        self.captions = {title: Note() for title in charts.TITLES}
        self.column = ComboBox()
        self.include_test = QCheckBox("Include the &test part")
        self.use = self.add_button(
            "&Use the suggestion",
            "Set the embedding to the circled delay and dimension.",
            self._use_suggestion,
        )
        self._lay_out()
        self.start()

    def _lay_out(self) -> None:
        task = self._experiment.task
        self.column.addItems(task.columns if isinstance(task, SeriesTask) else ())
        describe(self.column, "Column", "Which of the forecast columns to diagnose.")
        describe(
            self.include_test,
            "Include the test part",
            "More values give a surer verdict. But an embedding chosen from them has seen the test part.",
        )
        self.column.currentIndexChanged.connect(self.start)
        self.include_test.toggled.connect(self.start)

        top = QHBoxLayout()
        top.addWidget(self.verdict)
        top.addStretch(1)
        top.addWidget(self.column)
        top.addWidget(self.include_test)
        grid = QGridLayout()
        for place, (title, plot) in enumerate(self.plots.items()):
            plot.body.addWidget(self.captions[title])
            grid.addWidget(plot, *divmod(place, 4))
            grid.setColumnStretch(place % 4, 1)
            grid.setRowStretch(place // 4, 1)
            if title in _SETS:
                plot.clicked.connect(partial(self._clicked, _SETS[title]))
        self.verdict.setWordWrap(False)
        self.body.addLayout(top)
        self.body.addWidget(self.reason)
        self.body.addLayout(grid, 1)
        self.body.addWidget(self.notes)
        self.column.setVisible(self.column.count() > 1)

    def start(self) -> None:
        self._clear("Measuring…")
        work = partial(
            _diagnosed, self._experiment, self.column.currentIndex(), self.include_test.isChecked()
        )
        self.run_job(work)

    def show_outcome(self, outcome: tuple[Diagnosis, TimeAxis]) -> None:
        self.diagnosis, time = outcome
        found = self.diagnosis
        self.verdict.say(f"{self.column.currentText()}: {found.verdict}")
        self.reason.say(found.reason)
        self.notes.say(" ".join(found.notes))
        for title, text in (_CAPTIONS | findings(found, time)).items():
            self.captions[title].say(f"{text}.")
        self.use.setEnabled(bool(found.delay or found.dimension))
        self.status.say(_CLICK_HINT, "muted")
        self._draw()
        for title in _CAPTIONS:
            if self.plots[title].chart.empty:
                self.captions[title].say("")

    def show_problem(self, error: BaseException) -> None:
        super().show_problem(error)
        if self.diagnosis is None:
            self._clear("Not measured.")

    def show_cancelled(self) -> None:
        super().show_cancelled()
        self._clear("Not measured.")

    def charts(self) -> list[Chart]:
        return [plot.as_seen() for plot in self.plots.values() if not plot.chart.empty]

    def _clear(self, why: str) -> None:
        self.diagnosis = None
        self.use.setEnabled(False)
        for note in (self.verdict, self.reason, self.notes, *self.captions.values()):
            note.say("")
        for plot in self.plots.values():
            plot.explain(why)

    def _draw(self) -> None:
        assert self.diagnosis is not None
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
            self.embedding = self.embedding.replace(**changes)
        except Refusal as refusal:
            self.show_problem(refusal)
            return
        self.status.say(
            f"The embedding is now dimension {self.embedding.dimension}, delay {self.embedding.delay}.",
            "muted",
        )
        self._draw()
        self.embedding_chosen.emit(self.embedding)


def _diagnosed(
    experiment: Experiment, channel: int, include_test: bool, monitor: Monitor
) -> tuple[Diagnosis, TimeAxis]:
    """Of the series as models see it, since that is what the embedding applies to."""
    if not isinstance(experiment.task, SeriesTask):
        raise Refusal("Only a series can be diagnosed, and this is a regression table.")
    series = SplitSeries.of(experiment)
    values = series.prepared if include_test else series.training
    try:
        return diagnose(values[:, channel], monitor, experiment.seed), series.data.time
    except Refusal as refusal:
        if len(values) == len(series):
            raise
        raise Refusal(f"Without the test part: {refusal} Tick the box above to include it.") from None
