"""Many files, each forecast on its own, with one table of what came of them."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QLabel, QTreeWidgetItem, QWidget

from mklgui.charts import Chart
from mklgui.core.monitor import Progress
from mklgui.data import ReadOptions, read_dataset
from mklgui.experiments import (
    Experiment,
    Result,
    SeriesResult,
    SeriesTask,
    Use,
    as_edited,
    run,
    starting_point,
)
from mklgui.experiments.applying import Outlook, apply, read_for
from mklgui.experiments.batch import FileForecast, forecast_files
from mklgui.gui import export
from mklgui.gui.export.progress import ExportJob
from mklgui.gui.forms import SpecForm
from mklgui.gui.importing import ImportDialog
from mklgui.gui.messages import prompts
from mklgui.gui.state import edits
from mklgui.gui.state.document import Document
from mklgui.gui.tools.job_dialog import JobDialog
from mklgui.gui.widgets import ComboBox, describe, layouts, push_button, size_dialog, theme, tooltip
from mklgui.gui.widgets.tree import WrappingTree
from mklgui.publishing.forecast_files import summary_table, write_forecasts

_SHOWN = {"file": 170, "values": 60, "next value": 90, "lower": 90, "upper": 90, "one-step RMSE": 110}
Work = Callable[[Path], Result | Outlook]


class ManyFilesDialog(JobDialog):
    opened = Signal(str)
    """A file's forecast is now in the session. Carries the title of the page that shows it."""

    def __init__(self, document: Document, paths: Sequence[Path], parent: QWidget) -> None:
        super().__init__(f"Forecast {len(paths):,} files", "&Forecast", parent)
        self._document, self._paths = document, paths
        self.files = [FileForecast(path) for path in paths]
        self.method, self.steps, self.options = ComboBox(), SpecForm(Use(), ["steps"]), ReadOptions()
        reading = push_button(
            "How to &read…",
            "Choose the column and other options, for every file.",
            lambda: self._ask_how_to_read(paths[0]),
        )
        self._ways: dict[str, Callable[[ReadOptions, int | None], Work]] = {"Auto": partial(_fitting, None)}
        if isinstance(document.experiment.task, SeriesTask):
            edited = as_edited(document.experiment)
            self._ways["Auto, on the side panel's columns and inputs"] = partial(
                _fitting, edited.replace(method="auto")
            )
            self._ways["The side panel's settings"] = partial(_fitting, edited)
        for each in edits.selected_runs(document.session)[-1:]:
            if isinstance(each.result, SeriesResult):
                self._ways[f"The model of {each.name}, with no refit"] = partial(_applying, each.result)
        self.method.addItems(list(self._ways))
        describe(self.method, "Method", "How each file is forecast.")
        self.table = WrappingTree(wrapped=(len(_SHOWN),))
        self.table.setRootIsDecorated(False)
        self.table.setHeaderLabels([*(title[0].upper() + title[1:] for title in _SHOWN), "Summary"])
        describe(self.table, "Summary", "A row for each file. Double-click one to open it in the window.")
        self.table.itemActivated.connect(self._open)
        for place, width in enumerate(_SHOWN.values()):
            self.table.setColumnWidth(place, width)
        self.steps.layout().setColumnMinimumWidth(0, 0)  # type: ignore[union-attr]
        choices = layouts.row(spacing=8)
        choices.addWidget(QLabel("With"))
        choices.addWidget(self.method, 3)
        choices.addWidget(self.steps, 1)
        choices.addWidget(reading)
        self.body.addLayout(choices)
        self.body.addWidget(self.table, 1)
        self._export.hide()
        self.add_button(
            "Export &table…",
            "Save the summary.",
            lambda: export.export_table(self, summary_table(self.files)),
        )
        self.add_button("&Save all…", "Save the summary and each forecast in a new folder.", self._save)
        self._rows = [QTreeWidgetItem([str(row[0])]) for row in summary_table(self.files).rows]
        self.table.addTopLevelItems(self._rows)
        size_dialog(self, 1060, 560)

    def start(self) -> None:
        work = self._ways[self.method.currentText()](self.options, self.steps.spec.steps)
        self.run_job(partial(forecast_files, self._paths, work))

    def show_progress(self, progress: Progress) -> None:
        super().show_progress(progress)
        if isinstance(progress.partial, list):
            self._list(progress.partial)

    def show_outcome(self, outcome: list[FileForecast]) -> None:
        self._list(outcome)
        failed = sum(bool(each.problem) for each in outcome)
        done = f"Forecast {len(outcome) - failed:,} of {len(outcome):,} files. Double-click one to open it."
        self.status.say(done, "warning" if failed else "muted")

    def charts(self) -> list[Chart]:
        return []

    def _list(self, files: list[FileForecast]) -> None:
        """Only the rows that have changed, since this follows every file."""
        changed = [place for place, each in enumerate(files) if each is not self.files[place]]
        self.files, table = files, summary_table([files[place] for place in changed])
        for item, row in zip((self._rows[place] for place in changed), table.rows, strict=True):
            cells = dict(zip(table.header, row, strict=True))
            shown = [*map(cells.get, _SHOWN), cells["problem"] or cells["summary"]]
            for column, cell in enumerate(shown[1:], 1):
                item.setText(
                    column, cell if isinstance(cell, str) else "" if cell is None else table.rounded(cell)
                )
            item.setToolTip(len(_SHOWN), tooltip(str(cells["notes"] or "")))
            ink = QColor(theme.current().problem) if cells["problem"] else None
            item.setData(len(_SHOWN), Qt.ItemDataRole.ForegroundRole, ink)

    def _open(self, item: QTreeWidgetItem) -> None:
        chosen, session = self.files[self.table.indexOfTopLevelItem(item)], self._document.session
        if (outcome := chosen.outcome) is None:
            self._ask_how_to_read(chosen.path)
            return
        result = outcome.applied.result if isinstance(outcome, Outlook) else outcome
        if not any(each.result == result for each in session.runs):
            session = edits.with_run(session, result)
        place = next(place for place, each in enumerate(session.runs) if each.result == result)
        if isinstance(outcome, Outlook):
            session = edits.with_part(session, ("runs", place, "use"), outcome.use)
        self._document.commit(
            "opening of a run", edits.with_model_in_view(session.replace(selected=(place,)))
        )
        self.opened.emit("Apply" if isinstance(outcome, Outlook) else "Forecast")

    def _ask_how_to_read(self, path: Path) -> None:
        dialog = ImportDialog(path, self.options, self)
        dialog.accepted.connect(lambda: setattr(self, "options", dialog.form.spec))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _save(self) -> None:
        files = self.files
        if folder := prompts.new_folder(self, "Save the forecasts in", "forecasts"):
            saved = f"Saved in {folder}."
            ExportJob(
                self,
                "Saving…",
                lambda _: write_forecasts(files, folder),
                lambda _: self.status.say(saved, "muted"),
            )


def _applying(result: SeriesResult, options: ReadOptions, steps: int | None) -> Work:
    return lambda path: apply(result, Use(data=read_for(result.task, path, options), steps=steps))


def _fitting(like: Experiment | None, options: ReadOptions, steps: int | None) -> Work:
    """With Auto, or with the settings, the further columns and the known inputs of `like`."""

    def work(path: Path) -> Result:
        if like is None:
            experiment = starting_point(read_dataset(path, options)).replace(method="auto")
        else:
            task = like.series_task
            data = read_for(task, path, options, inputs=task.inputs)
            task = task.replace(columns=(data.preferred, *task.columns[1:]), inputs=data.inputs)
            experiment = like.replace(data=data, task=task)
        return run(experiment.replace(task=experiment.task.replace(test_fraction=0.0, steps=steps)))

    return work
