"""Chebyshev kernels of the first and second kind, side by side on the data in the editor."""

from functools import partial

from PySide6.QtWidgets import QHBoxLayout, QWidget

from mklgui.charts import Chart
from mklgui.charts.studies import kind_charts
from mklgui.core.monitor import Monitor
from mklgui.experiments import Experiment, as_edited, training_problem
from mklgui.gui.plots import Plot
from mklgui.gui.tools.studies.dialog import ResultsDialog
from mklgui.gui.widgets import size_dialog
from mklgui.models.kinds import KindComparison, KindPair, compare_kinds
from mklgui.models.validation import Validation
from mklgui.publishing import Table

_HEADER = (
    "Kernel",
    "MSE, first kind",
    "MSE, second kind",
    "MSE, both",
    "SCC",
    "Support vectors",
    "Weights",
    "Better",
)


class KindsDialog(ResultsDialog):
    def __init__(self, experiment: Experiment, parent: QWidget | None = None) -> None:
        super().__init__(
            "First or second kind?",
            f"Each Chebyshev kernel is cross-validated on the training rows of {experiment.data.name}, "
            "in each kind and with MKL weighing the two. C, ε and the loss are the editor's. "
            "Pairs of figures read first kind / second kind.",
            parent,
        )
        self._experiment = as_edited(experiment)
        waiting = "The comparison has not finished."
        self.plots = [Plot("Error alone", waiting), Plot("Weight together", waiting)]
        row = QHBoxLayout()
        for plot in self.plots:
            row.addWidget(plot)
        self.body.addWidget(self.table, 1)
        self.body.addLayout(row, 3)
        size_dialog(self, 1080, 600)
        self.start()

    def start(self) -> None:
        self.run_job(partial(_compare, self._experiment))

    def charts(self) -> list[Chart]:
        return [chart for plot in self.plots if not (chart := plot.as_seen()).empty]

    def show_outcome(self, outcome: KindComparison) -> None:
        table = Table(self.windowTitle(), _HEADER, [_cells(pair) for pair in outcome.pairs])
        self.show_table(table, lambda row: self._runs_of(outcome.pairs[row]))
        self.status.say(outcome.sentence, "heading")
        for plot, chart in zip(self.plots, kind_charts(outcome), strict=True):
            plot.show_chart(chart)

    def _runs_of(self, pair: KindPair) -> dict[str, Experiment]:
        sets = {"First kind": pair.kernels[:1], "Second kind": pair.kernels[1:], "Both kinds": pair.kernels}
        base = self._experiment
        return {
            name: base.replace(machine=base.machine.replace(kernels=kernels))
            for name, kernels in sets.items()
        }


def _compare(experiment: Experiment, monitor: Monitor) -> KindComparison:
    X, y, gap = training_problem(experiment)
    validation = experiment.validation or Validation()
    return compare_kinds(experiment.machine, X, y, validation, experiment.seed, gap, monitor)


def _cells(pair: KindPair) -> tuple[str, ...]:
    kinds = pair.first, pair.second
    return (
        pair.label,
        *(str(scores.mse) for scores in (*kinds, pair.both)),
        " / ".join(f"{float(scores.scc):.4f}" for scores in kinds),
        " / ".join(f"{float(scores.support_vectors):.0f}" for scores in kinds),
        " / ".join(f"{weight:.2f}" for weight in pair.weights),
        pair.verdict,
    )
