"""Sweeps one or two settings into a curve or a heat map. Clicking a run opens it."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QHBoxLayout, QLineEdit, QWidget

from mklgui.charts import Chart
from mklgui.charts.sweep import point_under, sweep_chart
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Progress
from mklgui.experiments import MEASURES, Experiment, SeriesTask
from mklgui.experiments.sweep import Cell, Sweep, SweepResult, run_sweep
from mklgui.experiments.sweep_settings import sweepable
from mklgui.gui import export
from mklgui.gui.plots import Plot
from mklgui.gui.state.lane import Lane
from mklgui.gui.tools.job_dialog import JobDialog
from mklgui.gui.tools.sweeps.axis_editor import AxisEditor, row_label
from mklgui.gui.widgets import ComboBox, describe, size_dialog
from mklgui.publishing.sweep_table import sweep_table

_FIRST_CHOICES = (
    "embedding.dimension",
    "embedding.delay",
    "machine.C",
    "machine.epsilon",
    "simulation.noise",
)


class SweepDialog(JobDialog):
    experiment_chosen = Signal(object)

    def __init__(self, experiment: Experiment, parent: QWidget | None = None) -> None:
        super().__init__(f"Sweep {experiment.data.name}", "Sweep", parent)
        size_dialog(self, 940, 660)
        self.outcome: SweepResult | None = None
        self._experiment = experiment
        self._known: list[Cell] = []
        """Every run made here, so that a stopped or widened sweep repeats none."""
        self._opening = Lane(self)
        settings = sweepable(experiment)
        first, second, *_ = [*(key for key in _FIRST_CHOICES if key in settings), None, None]
        self.across = AxisEditor("Across", settings, first, optional=False)
        self.up = AxisEditor("Up", settings, second, optional=True)
        self.measure, self.scheduler = (
            ComboBox(),
            QLineEdit(placeholderText="None: use this computer's cores"),
        )
        self.plot = Plot("Sweep", "Choose one or two settings, then press Sweep.")
        self.plot.clicked.connect(self._open)
        self._export_table = self.add_button(
            "Export &table…", "Save every score of every run.", self._export_scores
        )
        self._export_table.setEnabled(False)
        self.start_button.setDefault(True)
        self._lay_out()

    def _lay_out(self) -> None:
        series = isinstance(self._experiment.task, SeriesTask)
        for key, measure in MEASURES.items():
            if key not in ("status", "reliable_bound"):
                self.measure.addItem(measure.title, key)
        self.measure.setCurrentIndex(self.measure.findData("held_out_steps" if series else "cv_mse"))
        self.measure.setMinimumContentsLength(22)
        self.measure.currentIndexChanged.connect(self._draw)
        describe(
            self.measure, "Score", "What the plot shows. Every run has all its scores, so none is repeated."
        )
        describe(self.scheduler, "Dask scheduler", "To work on a cluster, give its scheduler's address.")
        row = QHBoxLayout()
        row.addWidget(row_label("Score", self.measure))
        row.addWidget(self.measure)
        row.addWidget(row_label("Dask scheduler", self.scheduler))
        row.addWidget(self.scheduler, 1)
        self.body.addWidget(self.across)
        self.body.addWidget(self.up)
        self.body.addLayout(row)
        self.body.addWidget(self.plot, 1)

    def start(self) -> None:
        try:
            sweep = Sweep.of(self._experiment, self.across.wanted + self.up.wanted)
        except Refusal as refusal:
            self.show_problem(refusal)
            return
        scheduler = self.scheduler.text().strip() or None
        self._show(SweepResult(sweep))
        self.run_job(
            partial(run_sweep, sweep, known=tuple(self._known), keep=self._known.append, scheduler=scheduler)
        )

    def show_progress(self, progress: Progress) -> None:
        super().show_progress(progress)
        if isinstance(progress.partial, SweepResult):
            self._show(progress.partial)

    def show_outcome(self, outcome: SweepResult) -> None:
        self._show(outcome)
        if failures := outcome.failures:
            first = f"{outcome.sweep.describe(failures[0].point)}: {failures[0].problem}"
            self.status.say(f"{len(failures)} of {len(outcome.cells)} runs failed. {first}", "warning")
        else:
            self.status.say(f"{len(outcome.cells)} runs done. Click one to open it.", "muted")

    def show_cancelled(self) -> None:
        assert self.outcome is not None
        self._show(SweepResult.of(self.outcome.sweep, self._known))
        self.status.say("Cancelled. Sweep carries on from here.", "muted")

    def charts(self) -> list[Chart]:
        return [] if self.plot.chart.empty else [self.plot.as_seen()]

    def done(self, result: int) -> None:
        self._opening.abandon()
        super().done(result)

    def _show(self, outcome: SweepResult) -> None:
        self.outcome = outcome
        self._export_table.setEnabled(bool(outcome.cells))
        self._draw()

    def _draw(self) -> None:
        if self.outcome is not None:
            self.plot.show_chart(sweep_chart(self.outcome, self.measure.currentData()))

    def _open(self, x: float, y: float) -> None:
        if self.outcome is None or (point := point_under(self.outcome.sweep, x, y)) is None:
            return
        sweep, cell = self.outcome.sweep, self.outcome.cells.get(point)
        if cell is not None and cell.problem is not None:
            self.status.say(f"{sweep.describe(point)}: {cell.problem}", "warning")
            return
        self.status.say(f"Opened the run with {sweep.describe(point)}.", "muted")
        # The run may need its system simulated anew, which can take a while.
        self._opening.abandon()
        self._opening.submit(
            partial(sweep.experiment_at, point), self.experiment_chosen.emit, self.show_problem
        )

    def _export_scores(self) -> None:
        assert self.outcome is not None
        export.export_table(self, sweep_table(self.outcome))
