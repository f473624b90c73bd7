"""The Export menu."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QApplication, QWidget

from mklgui.charts import Chart
from mklgui.charts.catalogue import all_charts
from mklgui.charts.subject import Subject
from mklgui.charts.wording import reworded
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.experiments import Result, Run, Session
from mklgui.figures.folder import write_folder
from mklgui.figures.report import REPORT_FORMATS, write_report
from mklgui.gui.export import copy_figure, export_figure, export_table
from mklgui.gui.export.destination import ask_where
from mklgui.gui.export.progress import ExportJob
from mklgui.gui.messages import prompts
from mklgui.gui.messages.errors import show_error
from mklgui.gui.plots import PlotArea
from mklgui.gui.state.edits import selected_runs
from mklgui.gui.widgets.actions import action
from mklgui.publishing import (
    Table,
    forecast_table,
    methods_paragraph,
    predictions_table,
    python_script,
    results_table,
    settings_table,
    weights_table,
)
from mklgui.publishing.standing import foremost_last
from mklgui.publishing.text import for_file_name


class ExportActions(QObject):
    """Tables that compare runs cover all of them. The rest is of the runs that the plots show."""

    said = Signal(str)

    def __init__(
        self,
        window: QWidget,
        plots: PlotArea,
        session: Callable[[], Session],
        charts: Callable[[], dict[str, Chart]] | None = None,
    ) -> None:
        super().__init__(window)
        self._window, self._plots, self._session = window, plots, session
        self._charts = charts or plots.charts
        self.actions = [
            self._action("&Figure…", self.figure, "Ctrl+E"),
            self._action("&Copy the top plot", self.copy_plot),
            self._separator(),
            self._action("F&orecast…", partial(self.table, forecast_table, self._shown)),
            self._action("&Predictions…", partial(self.table, predictions_table, self._shown)),
            self._action("R&esults table…", partial(self.table, results_table, self._all)),
            self._action("&Settings table…", partial(self.table, settings_table, self._all)),
            self._action("Kernel &weights…", partial(self.table, weights_table, self._all)),
            self._separator(),
            self._action("&Report…", self.report, "Ctrl+Shift+E"),
            self._action("E&verything, into a folder…", self.everything),
            self._action(
                "Copy &methods paragraph", partial(self.copy, methods_paragraph, "methods paragraph")
            ),
            self._action("Copy as P&ython", partial(self.copy, python_script, "Python script", worded=False)),
        ]

    def figure(self) -> None:
        export_figure(self._window, self._charts())

    def copy_plot(self) -> None:
        copying = copy_figure(self._window, (self._plots.enlarged or self._plots.top).seen())
        copying.job.succeeded.connect(lambda: self.said.emit("Copied the plot as an image."))

    def table(self, build: Callable[[Sequence[Run]], Table], which: Callable[[], Sequence[Run]]) -> None:
        runs = which()
        ExportJob(self._window, "Gathering the table…", lambda _: build(runs), self._offer)

    def report(self) -> None:
        runs, wording = self._shown(), self._session().wording
        seen = self._plots.charts()

        def write(path: Path, monitor: Monitor) -> None:
            charts = all_charts(Subject.of(runs).looked_into()) | seen
            write_report(
                runs, {name: reworded(each, wording) for name, each in charts.items()}, path, monitor
            )

        stem = f"{runs[-1].result.experiment.data.name} report"
        if path := ask_where(self._window, "Export report", stem, REPORT_FORMATS):
            ExportJob(
                self._window,
                "Writing the report…",
                partial(write, path),
                lambda _: self.said.emit(f"Saved {path.name}."),
            )

    def everything(self) -> None:
        runs, shown = self._all(), self._shown()
        stem = for_file_name(shown[-1].result.experiment.data.name)
        if folder := prompts.new_folder(self._window, "Export everything", stem):
            write = partial(write_folder, runs, shown, folder, wording=self._session().wording)
            ExportJob(
                self._window, "Writing the files…", write, lambda _: self.said.emit(f"Saved into {folder}.")
            )

    def copy(self, write: Callable[[Result], str], what: str, worded: bool = True) -> None:
        """A script is not `worded`, since it must call the columns what their file does."""
        run = foremost_last(self._shown())[-1]
        run = run if worded else selected_runs(self._session())[-1]

        def put(text: str) -> None:
            QApplication.clipboard().setText(text)
            self.said.emit(f"Copied the {what} of {run.name}.")

        ExportJob(self._window, f"Writing the {what}…", lambda _: write(run.result), put)

    def _offer(self, table: Table) -> None:
        if table.rows:
            export_table(self._window, table)
        else:
            show_error(self._window, Refusal(f"These runs have no {table.title.lower()} to export."))

    def _all(self) -> Sequence[Run]:
        if runs := self._session().runs:
            return self._worded(runs)
        raise Refusal("There is no run to export yet. Press Run first.")

    def _shown(self) -> Sequence[Run]:
        every = self._all()
        if runs := [every[position] for position in self._session().selected]:
            return runs
        raise Refusal("Select the runs to export in the table of runs.")

    def _worded(self, runs: Sequence[Run]) -> list[Run]:
        return [run.worded(self._session().wording) for run in runs]

    def _action(self, text: str, act: Callable[[], object], shortcut: str = "") -> QAction:
        return action(self, text, partial(self._try, act), shortcut)

    def _separator(self) -> QAction:
        line = QAction(self)
        line.setSeparator(True)
        return line

    def _try(self, act: Callable[[], object]) -> None:
        try:
            act()
        except Refusal as refusal:
            show_error(self._window, refusal)
