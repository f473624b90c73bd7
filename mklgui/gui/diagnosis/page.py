"""The verdict on a series, with the curves behind it. Clicking a curve sets the embedding."""

from contextlib import suppress
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QStackedWidget, QTabBar, QWidget

from mklgui.charts import Chart
from mklgui.charts import diagnosis as charts
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.data import TimeAxis
from mklgui.dynamics import Diagnosis, Embedding, diagnose, findings
from mklgui.dynamics.findings import verdict_sentence
from mklgui.experiments import Experiment, SeriesTask
from mklgui.experiments.evaluation import SplitSeries
from mklgui.gui.messages.errors import explain
from mklgui.gui.pages.page import Page, Workspace
from mklgui.gui.plots import Plot
from mklgui.gui.widgets import ComboBox, Note, ToolButton, describe, layouts, push_button

_SETS = {charts.DELAY: "delay", charts.DIMENSION: "dimension", charts.SLOPES: "dimension"}
_HINTS = {
    charts.DIVERGENCE: "Drag the dashed lines to fit other steps",
    charts.DELAY: "Click to set the delay",
    charts.DIMENSION: "Click to set the dimension",
    charts.SUMS: "One curve for each embedding dimension, from 1 on the left",
    charts.RECURRENCE: "Long diagonals mean cycles; short ones, chaos; dust or blocks, noise",
}
_CAPTION_LINES = 4


class DiagnosisPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self.diagnosis: Diagnosis | None = None
        self._asked: object = None
        self._drawn: object = None
        self.plots = {title: Plot(title) for group in charts.GROUPS.values() for title in group}
        self.captions = {title: Note() for title in self.plots}
        self.automatic = ToolButton(
            "Let Diagnose choose the fitted range.", partial(self._set_range, None), text="Automatic"
        )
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
        self.tabs, groups = QTabBar(drawBase=False, expanding=False), QStackedWidget()
        self.tabs.setAccessibleName("Measures")
        self.tabs.currentChanged.connect(groups.setCurrentIndex)
        for name, titles in charts.GROUPS.items():
            self.tabs.addTab(name)
            row = layouts.row(groups.widget(groups.addWidget(QWidget())), spacing=6)
            for title in titles:
                self._add_plot(row, title)
        self.plots[charts.DIVERGENCE].canvas.range_moved.connect(self._fit_over)
        self.plots[charts.DIVERGENCE].header.addWidget(self.automatic)
        controls = layouts.row(spacing=8)
        controls.addWidget(self.tabs, 1)
        for control in (self.column, self.include_test, self.use):
            controls.addWidget(control)
        self.body.addLayout(controls)
        self.body.addWidget(groups, 1)

    @property
    def embedding(self) -> Embedding:
        return self.document.experiment.embedding

    def _add_plot(self, row: QHBoxLayout, title: str) -> None:
        plot, caption = self.plots[title], self.captions[title]
        caption.setMinimumHeight(_CAPTION_LINES * caption.fontMetrics().lineSpacing())
        caption.setAlignment(Qt.AlignmentFlag.AlignTop)
        plot.body.addWidget(caption)
        row.addWidget(plot, 1)
        if title in _SETS:
            plot.clicked.connect(partial(self._clicked, _SETS[title]))

    def charts(self) -> dict[str, Chart]:
        return {title: plot.as_seen() for title, plot in self.plots.items() if not plot.chart.empty}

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
        if (experiment.embedding, self.document.session.exploration.fitted_range) != self._drawn:
            self._draw()

    def _show_outcome(self, outcome: tuple[Diagnosis, TimeAxis]) -> None:
        self.diagnosis, self._time = outcome
        self.use.setEnabled(bool(self.diagnosis.delay or self.diagnosis.dimension))
        self._draw()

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
        steps = self.document.session.exploration.fitted_range
        self._drawn = self.embedding, steps
        self.automatic.setVisible(steps is not None)
        if (found := self.diagnosis) is None:
            return
        with suppress(Refusal):  # A range that was saved for a longer curve.
            found = found.fitted_over(*steps) if steps else found
        said = findings(found, self._time)
        sentence, notes = verdict_sentence(self.column.currentText(), found.verdict), [found.reason]
        if found.lyapunov_per_step:
            exponent, *more = said["Lyapunov exponent"].split(". ")
            sentence += f" Largest Lyapunov exponent: {exponent}."
            notes += (f"{each}." for each in more)
        self.headline.say(sentence, [*notes, *found.notes])
        if found.exponents and found.verdict == "chaotic":
            said[charts.MODELS] += f". Kaplan-Yorke dimension: {said['Kaplan-Yorke dimension']}"
        for chart in charts.diagnosis_charts(found, self.embedding):
            self.plots[chart.title].show_chart(chart)
            parts = () if chart.empty else (said.get(chart.title), _HINTS.get(chart.title))
            self.captions[chart.title].say(" ".join(f"{part}." for part in parts if part))

    def _fit_over(self, first: float, last: float) -> None:
        if self.diagnosis and self.diagnosis.divergence:
            longest = int(self.diagnosis.divergence.steps[-1])
            start = min(max(round(first), 0), longest - 1)
            self._set_range((start, min(max(round(last), start + 1), longest)))

    def _set_range(self, steps: tuple[int, int] | None) -> None:
        session = self.document.session
        self.document.amend(session.replace(exploration=session.exploration.replace(fitted_range=steps)))
        self._draw()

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
            self.document.revise(
                "change of embedding", self.document.experiment.replace(embedding=embedding, method="kernels")
            )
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
        others = np.delete(values, channel, axis=1) if values.shape[1] > 1 else None
        return diagnose(
            values[:, channel], monitor, experiment.seed, others, series.data.starts
        ), series.data.time
    except Refusal as refusal:
        if len(values) == len(series):
            raise
        raise Refusal(f"Without the test part: {refusal} Tick the box above to include it.") from None
