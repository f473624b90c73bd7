"""The dialog itself. Every change reads the file again, off the window's thread."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFrame,
    QHBoxLayout,
    QPlainTextEdit,
    QProgressBar,
    QPushButton,
    QScrollArea,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

from mklgui.charts import Axis, Chart, Line, named, time_axis
from mklgui.core.monitor import Progress
from mklgui.data import Ambiguous, Dataset, ReadOptions, summarise
from mklgui.data.reading.record import Reading
from mklgui.data.sources import Source, examine
from mklgui.gui.importing.choices import OptionsForm, Question
from mklgui.gui.importing.preview import PreviewTable
from mklgui.gui.messages.errors import explain
from mklgui.gui.plots import Plot
from mklgui.gui.state.lane import Lane
from mklgui.gui.widgets import ElidedLabel, describe, size_dialog


class ImportDialog(QDialog):
    """`source` is a file, pasted text, or several files. Once accepted, `dataset` is what was shown."""

    def __init__(self, source: Source, options: ReadOptions, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self._source = source
        self._lane = Lane(self)
        self._dataset: Dataset | None = None
        self.form = OptionsForm(options)
        self.question = Question()
        self.table = PreviewTable()
        self.plot = Plot("Series", "Reading…")
        self.notes = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.summary = ElidedLabel()
        self.progress = QProgressBar(textVisible=False)
        self.buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.import_button = self.buttons.addButton("Import", QDialogButtonBox.ButtonRole.AcceptRole)
        self.reset_button = QPushButton("Reset choices", autoDefault=False)
        self.add_button = QPushButton("Add recordings…", autoDefault=False)
        self.setWindowTitle("Import")
        self._lay_out()
        self._lane.progressed.connect(self._show_progress)
        self._lane.busy_changed.connect(self.progress.setVisible)
        self.form.changed.connect(self._read)
        self.question.answered.connect(self.choose)
        self.table.chosen.connect(self.choose)
        self.reset_button.clicked.connect(self._reset)
        self.add_button.clicked.connect(self._choose_more)
        self.buttons.accepted.connect(self.accept)
        self.buttons.rejected.connect(self.reject)
        self._read()

    @property
    def dataset(self) -> Dataset:
        assert self._dataset is not None
        return self._dataset

    @property
    def reading(self) -> bool:
        return self._lane.busy

    def choose(self, name: str, value: object) -> None:
        self.form.set_spec(self.form.spec.replace(**{name: value}))
        self._read()

    def add_files(self, paths: Sequence[Path]) -> None:
        """Read them too, as further recordings of the same system."""
        assert not isinstance(self._source, str)
        earlier = self._source if isinstance(self._source, tuple) else (self._source,)
        if len(files := tuple(dict.fromkeys([*earlier, *paths]))) > len(earlier):
            self._source = files
            self._read()

    def accept(self) -> None:
        if self._dataset is not None:
            super().accept()

    def done(self, result: int) -> None:
        self._lane.abandon()
        super().done(result)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        # Enter in a field applies it, and must not also import what the preview has yet to show.
        in_form = (focused := self.focusWidget()) is not None and self.form.isAncestorOf(focused)
        if not (in_form and event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter)):
            super().keyPressEvent(event)

    def _lay_out(self) -> None:
        self.import_button.setProperty("role", "primary")
        self.import_button.setDefault(True)
        self.progress.setMaximumWidth(140)
        self.notes.setPlaceholderText("Nothing was skipped or changed.")
        describe(self.notes, "Notes", "Everything that was skipped, taken as missing or reordered.")
        describe(self.progress, "Progress", "How much of the file has been read.")
        describe(self.import_button, "Import", "Use the series as it is shown here.")
        describe(self.reset_button, "Reset choices", "Make every choice automatic again.")
        describe(self.add_button, "Add recordings", "Join further files with the same columns and step.")
        choices = QScrollArea(widgetResizable=True)
        choices.setFrameShape(QFrame.Shape.NoFrame)
        choices.setWidget(self.form)
        choices.setFixedWidth(300)
        self.form.setContentsMargins(0, 0, 8, 0)
        previews = QSplitter(Qt.Orientation.Vertical, childrenCollapsible=False)
        for part in self.table, self.plot, self.notes:
            previews.addWidget(part)
        previews.setSizes([250, 220, 80])
        middle, bottom, whole = QHBoxLayout(), QHBoxLayout(), QVBoxLayout(self)
        middle.addWidget(choices)
        middle.addWidget(previews, 1)
        bottom.addWidget(self.reset_button)
        bottom.addWidget(self.add_button)
        bottom.addWidget(self.summary, 1)
        bottom.addWidget(self.progress)
        bottom.addWidget(self.buttons)
        whole.addWidget(self.question)
        whole.addLayout(middle, 1)
        whole.addLayout(bottom)
        self.add_button.setVisible(not isinstance(self._source, str))
        size_dialog(self, 1060, 660)

    def _choose_more(self) -> None:
        folder = Path(self._source[-1] if isinstance(self._source, tuple) else self._source).parent
        self.add_files(list(map(Path, QFileDialog.getOpenFileNames(self, "Add recordings", str(folder))[0])))

    def _reset(self) -> None:
        self.form.set_spec(ReadOptions())
        self._read()

    def _read(self) -> None:
        self._use(None)
        self.progress.setRange(0, 0)
        self._lane.abandon()
        self._lane.submit(
            partial(examine, self._source, self.form.spec), self._show_reading, self._show_fault
        )

    def _use(self, dataset: Dataset | None) -> None:
        self._dataset = dataset
        self.import_button.setEnabled(dataset is not None)
        self.summary.setText(_in_brief(dataset) if dataset else "")

    def _show_progress(self, progress: Progress) -> None:
        self.summary.setText(f"{progress.stage}…")
        self.progress.setRange(0, 0 if progress.fraction is None else 100)
        self.progress.setValue(round(100 * (progress.fraction or 0)))

    def _show_reading(self, reading: Reading) -> None:
        self.setWindowTitle(f"Import {reading.name}")
        self.form.show_reading(reading)
        self.table.show_reading(reading)
        self.notes.setPlainText("\n".join(reading.notes))
        if not isinstance(reading.outcome, Dataset):
            self._show_fault(reading.outcome)
            return
        self._use(reading.outcome)
        self.question.put("")
        self.plot.show_chart(_chart(reading.outcome))

    def _show_fault(self, error: BaseException) -> None:
        self._use(None)
        question = error if isinstance(error, Ambiguous) else None
        self.question.put(explain(error), question)
        self.plot.explain(
            "Answer the question above to see the series." if question else "There is no series to show."
        )


def _chart(dataset: Dataset) -> Chart:
    column = dataset.column(dataset.preferred)
    times = dataset.time.positions(np.arange(len(dataset)))
    # Recordings alternate in colour, and no line joins one to the next.
    is_odd = np.repeat(np.arange(len(dataset.starts)) % 2, list(map(len, dataset.spans)))
    lines = tuple(
        Line(times, np.where(is_odd == odd, column.values, np.nan), colour=0 if odd else "ink")
        for odd in range(min(2, len(dataset.starts)))
    )
    return Chart(
        "Series", time_axis(dataset.time), Axis(named(column.name, column.unit)), lines, along_time=True
    )


def _in_brief(dataset: Dataset) -> str:
    report = summarise(dataset)
    timing = "{start} to {end}, every {step}".format(**report) if report["step"] else "no time step given"
    counts = {"recordings": "recordings", "values": "values", "missing": "missing", "future": "future rows"}
    sizes = ", ".join(f"{report[key]:,} {counts[key]}" for key in counts if report[key] is not None)
    return f"{sizes}; {timing}"
