"""The Reproduce dialogs, one for each paper."""

import os
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QCheckBox, QGridLayout, QTabWidget, QVBoxLayout, QWidget

from mklgui.charts import Chart
from mklgui.charts.studies import errors_by_kernel, henon_figure, lorenz_figure
from mklgui.core.errors import Refusal
from mklgui.experiments.studies import ChebyshevStudy, MklStudy, Study, reproduce_chebyshev, reproduce_mkl
from mklgui.experiments.studies.small_tables import SERVO_SOURCE, read_servo
from mklgui.gui.messages import prompts
from mklgui.gui.plots import Plot
from mklgui.gui.state.storage import preferences
from mklgui.gui.tools.studies.dialog import ResultsDialog
from mklgui.gui.widgets import Note, describe, push_button
from mklgui.publishing import Table

_NOT_YET = "Press Run to repeat the paper's experiments on this computer."


class _Figure(QWidget):
    """Several plots that are exported as one figure."""

    def __init__(self, columns: int) -> None:
        super().__init__()
        self.plots: list[Plot] = []
        self._columns, self._grid = columns, QGridLayout(self)

    def show_charts(self, charts: list[Chart]) -> None:
        for plot in self.plots:
            self._grid.removeWidget(plot)
            plot.deleteLater()
        self.plots = [Plot() for _ in charts]
        for index, (plot, chart) in enumerate(zip(self.plots, charts, strict=True)):
            self._grid.addWidget(plot, *divmod(index, self._columns))
            plot.show_chart(chart)


class _StudyDialog(ResultsDialog):
    def __init__(
        self, title: str, introduction: str, figures: dict[str, int], parent: QWidget | None
    ) -> None:
        """`figures` gives each figure's name and its number of columns."""
        super().__init__(title, introduction, parent)
        self.caption, self.findings = Note(_NOT_YET), Note(role="plain")
        page = QWidget()
        layout = QVBoxLayout(page)
        layout.addWidget(self.table, 1)
        layout.addWidget(self.findings)
        layout.addWidget(self.caption)
        self.tabs = QTabWidget()
        self.tabs.setAccessibleName("Table and figures")
        self.tabs.addTab(page, "Table")
        self.figures = [_Figure(columns) for columns in figures.values()]
        for figure, name in zip(self.figures, figures, strict=True):
            self.tabs.setTabEnabled(self.tabs.addTab(figure, name), False)
        self.body.addWidget(self.tabs, 1)
        self.resize(1220, 660)

    def show_study(self, study: Study, figures: list[list[Chart]]) -> None:
        cells = study.cells
        self.show_table(
            Table(study.title, study.header, cells), [study.experiments(i) for i in range(len(cells))]
        )
        self.caption.say(study.caption)
        self.findings.say("\n".join(study.findings))
        self.status.say(" ".join(study.notes), "warning")
        for index, (figure, charts) in enumerate(zip(self.figures, figures, strict=True), 1):
            figure.show_charts(charts)
            self.tabs.setTabEnabled(index, True)

    def charts(self) -> list[Chart]:
        """The figure in view, or the first while the table is."""
        return [plot.as_seen() for plot in self.figures[max(self.tabs.currentIndex() - 1, 0)].plots]


class MklStudyDialog(_StudyDialog):
    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(
            MklStudy.title,
            "The paper's seven experiments, each on 150 training pairs. It does not say which pairs or how "
            "it scaled them, so ours are drawn at random and scaled to [0, 1]. The figures show one draw.",
            {"Figure 1: Lorenz": 3, "Figure 2: Hénon": 2},
            parent,
        )

    def start(self) -> None:
        self.run_job(reproduce_mkl)

    def show_outcome(self, outcome: MklStudy) -> None:
        self.show_study(outcome, [lorenz_figure(outcome), henon_figure(outcome)])


class ChebyshevStudyDialog(_StudyDialog):
    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(
            ChebyshevStudy.title,
            "The paper's eight kernels on small tables, with rows for the second kind and for MKL. Three "
            f"tables come with mklgui. For the fourth, get {SERVO_SOURCE}.",
            {"Errors by kernel": 4},
            parent,
        )
        self.nested = QCheckBox("Nested scores")
        describe(self.nested, "Nested scores", "Also score on rows that the tuning never saw. Much slower.")
        self.servo_button = push_button(
            "Choose servo.data…", "Include the Servo data set.", self._ask_for_servo
        )
        self.options.addWidget(self.nested)
        self.options.addWidget(self.servo_button)
        self.servo: Path | None = None
        if os.access(remembered := str(preferences().value("servo", "")), os.R_OK):
            self.use_servo(Path(remembered))

    def use_servo(self, path: Path) -> None:
        try:
            read_servo(path)
        except Refusal as refusal:
            self.status.say(str(refusal), "problem")
            return
        self.servo = path
        preferences().setValue("servo", str(path.resolve()))
        self.status.say(f"Servo will be read from {path.name}.", "muted")

    def start(self) -> None:
        self.run_job(partial(reproduce_chebyshev, servo=self.servo, nested=self.nested.isChecked()))

    def show_outcome(self, outcome: ChebyshevStudy) -> None:
        self.show_study(outcome, [[errors_by_kernel(outcome, name) for name in outcome.datasets]])

    def _ask_for_servo(self) -> None:
        if path := prompts.file_to_open(self, "Choose servo.data", "Data (*.data)"):
            self.use_servo(path)
