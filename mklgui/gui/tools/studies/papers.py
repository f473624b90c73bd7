"""The Reproduce dialogs, one for each paper."""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtWidgets import QCheckBox, QGridLayout, QTabWidget, QWidget

from mklgui.charts import Chart
from mklgui.charts.studies import errors_by_kernel, henon_figure, lorenz_figure, printed_against_ours
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Progress
from mklgui.experiments.studies import ChebyshevStudy, MklStudy, reproduce_chebyshev, reproduce_mkl
from mklgui.experiments.studies.chebyshev_paper import PRINTED
from mklgui.experiments.studies.chebyshev_protocol import ChebyshevRow
from mklgui.experiments.studies.mkl_study import MklRow
from mklgui.experiments.studies.small_tables import SERVO_SOURCE, read_servo
from mklgui.gui.messages import prompts
from mklgui.gui.plots import Plot
from mklgui.gui.state.storage import preferences
from mklgui.gui.tools.studies.dialog import ResultsDialog
from mklgui.gui.widgets import Note, describe, layouts, push_button, size_dialog
from mklgui.publishing import Table

_NOT_YET = "These are the paper's figures. Press Run to repeat its experiments on this computer."
_UNDER_WAY = "Ours are filling in. The verdict on the paper's claims comes at the end."


class _Figure(QWidget):
    """Several plots that are exported as one figure."""

    def __init__(self, columns: int) -> None:
        super().__init__()
        self.plots: list[Plot] = []
        self._columns, self._grid = columns, QGridLayout(self)
        self._grid.setContentsMargins(0, 4, 0, 0)

    def show_charts(self, charts: list[Chart]) -> None:
        while len(self.plots) > len(charts):
            self.plots.pop().deleteLater()
        while len(self.plots) < len(charts):
            self._grid.addWidget(plot := Plot(), *divmod(len(self.plots), self._columns))
            self.plots.append(plot)
        for plot, chart in zip(self.plots, charts, strict=True):
            plot.show_chart(chart)


class _StudyDialog(ResultsDialog):
    """It leads with a picture of the printed figures, which ours join as they come in."""

    def __init__(
        self, title: str, introduction: str, figures: dict[str, int], parent: QWidget | None
    ) -> None:
        """`figures` gives each figure's name and its number of columns."""
        super().__init__(title, introduction, parent)
        self.caption, self.findings = Note(), Note(_NOT_YET, role="plain")
        self.figures = [_Figure(columns) for columns in figures.values()]
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.setAccessibleName("Figures and table")
        self.tabs.tabBar().setProperty("role", "pages")
        self.tabs.tabBar().setDrawBase(False)
        names = list(figures)
        self.tabs.addTab(_above(self.figures[0], self.findings), names[0])
        self.tabs.addTab(_above(self.table, self.caption), "Table")
        for figure, name in zip(self.figures[1:], names[1:], strict=True):
            self.tabs.addTab(figure, name)
        for index in range(1, self.tabs.count()):
            self.tabs.setTabEnabled(index, False)
        self.open_button.hide()
        self.tabs.currentChanged.connect(lambda index: self.open_button.setVisible(index == 1))
        self.body.addWidget(self.tabs, 1)
        size_dialog(self, 1220, 700)

    def comparison(self, rows: Any) -> list[Chart]:
        """The printed figures, beside those of the study's rows."""
        raise NotImplementedError

    def show_progress(self, progress: Progress) -> None:
        super().show_progress(progress)
        self.findings.say(_UNDER_WAY)
        if isinstance(progress.partial, MklStudy | ChebyshevStudy):
            self._show_rows(progress.partial)

    def show_cancelled(self) -> None:
        super().show_cancelled()
        self.findings.say("The study was not finished. Press Run to start it again.")

    def show_study(self, study: MklStudy | ChebyshevStudy, *figures: list[Chart]) -> None:
        self._show_rows(study)
        self.findings.say("\n".join(study.findings))
        self.status.say(" ".join(study.notes), "warning")
        for index, (figure, charts) in enumerate(zip(self.figures[1:], figures, strict=True), 2):
            figure.show_charts(charts)
            self.tabs.setTabEnabled(index, True)

    def charts(self) -> list[Chart]:
        """The figure in view, or the first while the table is."""
        return [plot.as_seen() for plot in self.figures[max(self.tabs.currentIndex() - 1, 0)].plots]

    def _show_rows(self, study: MklStudy | ChebyshevStudy) -> None:
        cells = study.cells
        self.show_table(Table(study.title, study.header, cells), study.experiments)
        self.caption.say(study.caption)
        self.figures[0].show_charts(self.comparison(study.rows))
        self.tabs.setTabEnabled(1, True)


def _above(view: QWidget, note: Note) -> QWidget:
    layout = layouts.column(page := QWidget(), spacing=6)
    layout.setContentsMargins(0, 6, 0, 0)
    layout.addWidget(view, 1)
    layout.addWidget(note)
    return page


class MklStudyDialog(_StudyDialog):
    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(
            MklStudy.title,
            "The paper's seven experiments, each on 150 training pairs. It does not say which pairs or how "
            "it scaled them, so ours are drawn at random and scaled to [0, 1]. The figures show one draw.",
            {"Printed and ours": 2, "Figure 1: Lorenz": 3, "Figure 2: Hénon": 2},
            parent,
        )
        self.figures[0].show_charts(self.comparison(()))

    def comparison(self, rows: Sequence[MklRow]) -> list[Chart]:
        return printed_against_ours(rows)

    def start(self) -> None:
        self.run_job(reproduce_mkl)

    def show_outcome(self, outcome: MklStudy) -> None:
        self.show_study(outcome, lorenz_figure(outcome), henon_figure(outcome))


class ChebyshevStudyDialog(_StudyDialog):
    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(
            ChebyshevStudy.title,
            "The paper's eight kernels on small tables, with rows for the second kind and for MKL. Three "
            f"tables come with mklgui. For the fourth, get {SERVO_SOURCE}.",
            {"Printed and ours": 4},
            parent,
        )
        self.nested = QCheckBox("Nested scores")
        describe(self.nested, "Nested scores", "Also score on rows that the tuning never saw. Much slower.")
        self.servo_button = push_button(
            "Choose servo.data…", "Include the Servo data set.", self._ask_for_servo
        )
        options = layouts.row(corner := QWidget(), spacing=10)
        options.addWidget(self.nested)
        options.addWidget(self.servo_button)
        self.tabs.setCornerWidget(corner)
        self.servo: Path | None = None
        if os.access(remembered := str(preferences().value("servo", "")), os.R_OK):
            self.use_servo(Path(remembered))
        self.figures[0].show_charts(self.comparison(()))

    def comparison(self, rows: Sequence[ChebyshevRow]) -> list[Chart]:
        return [errors_by_kernel(rows, name) for name in dict.fromkeys(name for name, _ in PRINTED)]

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
        self.show_study(outcome)

    def _ask_for_servo(self) -> None:
        if path := prompts.file_to_open(self, "Choose servo.data", "Data (*.data)"):
            self.use_servo(path)
