"""The sentence over the plots, and the notes that qualify it."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from mklgui.experiments import Experiment, Run, SeriesTask
from mklgui.gui import layouts
from mklgui.gui.widgets import ElidedLabel, Note, ToolButton, tooltip


class Headline(QWidget):
    def __init__(self, status: QWidget) -> None:
        super().__init__()
        self.sentence = Note(" ", role="heading")
        font = self.sentence.font()
        font.setPointSizeF(font.pointSizeF() * 1.15)
        self.sentence.setFont(font)
        self.remark = ElidedLabel()
        self.notes = Note()
        self.more = ToolButton(
            "Show or hide all the notes on this result.", self._show_notes, icon="folded", text="Notes"
        )
        self.more.setCheckable(True)
        self.more.setProperty("role", "fold")
        self._remarks: Sequence[str] = ()
        first_line = layouts.row(spacing=8)
        first_line.addWidget(self.sentence, 1)
        first_line.addWidget(self.more, 0, Qt.AlignmentFlag.AlignTop)
        second_line = layouts.row(spacing=8)
        second_line.addStrut(self.fontMetrics().height() + 5)
        second_line.addWidget(self.remark, 1)
        second_line.addWidget(self.notes, 1)
        second_line.addWidget(status, 0, Qt.AlignmentFlag.AlignTop)
        layout = layouts.column(self, spacing=0)
        layout.setContentsMargins(2, 0, 0, 0)
        layout.addLayout(first_line)
        layout.addLayout(second_line)

    def invite(self, experiment: Experiment) -> None:
        if isinstance(experiment.task, SeriesTask):
            advice = "Run fits the kernels on the left. Auto chooses every setting for you."
        else:
            advice = "Run fits the kernels on the left, and scores them by cross-validation."
        self._say(f"{experiment.data.name} is ready to run.", [advice, *experiment.data.notes])
        self.more.setText(f"Notes ({len(experiment.data.notes)})")
        self.more.setVisible(bool(experiment.data.notes))

    def show_runs(self, runs: Sequence[Run], outdated: bool) -> None:
        run = runs[-1]
        sentence = run.result.summary or "Fitting…"
        remarks = ["The settings have changed since this run."] if outdated and len(runs) == 1 else []
        if len(runs) > 1:
            sentence = f"{run.name}: {sentence}"
            remarks += [f"{other.name}: {other.result.summary}" for other in runs[-2::-1]]
        self._say(sentence, [*remarks, *run.result.notes])

    def _say(self, sentence: str, remarks: Sequence[str]) -> None:
        self.sentence.setText(sentence)
        self._remarks = remarks
        self.more.setText(f"Notes ({len(remarks)})")
        self.more.setVisible(bool(remarks))
        self._show_notes()

    def _show_notes(self) -> None:
        """Folded, they keep to one line, so that the plots do not jump from one result to the next."""
        unfolded = self.more.isChecked() and bool(self._remarks)
        self.more.show_icon("unfolded" if unfolded else "folded")
        self.remark.setText("  ".join(self._remarks))
        self.remark.setToolTip(tooltip("\n".join(self._remarks)))
        self.remark.setVisible(not unfolded)
        self.notes.say("\n".join(self._remarks) if unfolded else "")
