"""The sentence over the plots, and the notes that qualify it."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from mklgui.experiments import Experiment, Result, Run, SeriesResult, SeriesTask
from mklgui.forecasting import AutoModel
from mklgui.gui.widgets import ElidedLabel, Note, ToolButton, layouts, tooltip


class Headline(QWidget):
    def __init__(self, status: QWidget) -> None:
        super().__init__()
        self.sentence = Note(" ", role="heading")
        font = self.sentence.font()
        font.setPointSizeF(font.pointSizeF() * 1.15)
        self.sentence.setFont(font)
        self.remark = ElidedLabel()
        self.notes = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.notes.setAccessibleName("Notes")
        self.notes.setFixedHeight(6 * self.fontMetrics().height())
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
        self._say(f"{experiment.data.name} is ready to run.", experiment.data.notes, advice)

    def show_runs(self, runs: Sequence[Run], outdated: bool) -> None:
        result = runs[-1].result
        if len(runs) > 1:
            sentences = [f"{run.name}: {run.result.summary}" for run in runs]
            notes = [f"{run.name}: {note}" for run in runs for note in run.result.notes]
            self._say(f"{len(runs)} runs overlaid. {sentences[-1]}", [*sentences[:-1], *notes])
        else:
            notes = ["The settings have changed since this run."] * outdated + list(result.notes)
            so_far = (
                "So far: " if result.draft and result.summary and result.experiment.method == "auto" else ""
            )
            self._say(so_far + (result.summary or "Fitting…"), notes, _background(result))

    def _say(self, sentence: str, notes: Sequence[str], advice: str = "") -> None:
        self.sentence.setText(sentence)
        self._remarks = [*notes, advice] if advice else notes
        self.more.setText(f"Notes ({len(notes)})")
        self.more.setVisible(bool(notes))
        self._show_notes()

    def _show_notes(self) -> None:
        """Folded, they keep to one line, so that the plots do not jump from one result to the next."""
        unfolded = self.more.isChecked() and not self.more.isHidden()
        self.more.show_icon("unfolded" if unfolded else "folded")
        self.remark.setText("  ".join(self._remarks))
        self.remark.setToolTip(tooltip("\n".join(self._remarks[:6])))
        self.remark.setVisible(not unfolded)
        self.notes.setPlainText("\n".join(self._remarks) if unfolded else "")
        self.notes.setVisible(unfolded)


def _says_its_choice(model: AutoModel) -> bool:
    return any(model.description.lower() in note.lower() for note in model.notes)


def _background(result: Result) -> str:
    """What a newcomer needs in order to make sense of the sentence, or to do better."""
    if result.draft or not isinstance(result, SeriesResult):
        return ""
    parts = []
    if isinstance(result.predictor, AutoModel) and not _says_its_choice(result.predictor):
        parts.append(f"Auto chose: {result.predictor.description.rstrip('.')}.")
    if "Lyapunov" in result.summary:
        parts.append(
            "In chaos, any error grows about 2.7-fold each Lyapunov time, so no forecast lasts for ever."
        )
    if result.experiment.method == "kernels":
        parts.append("Auto may see further.")
    return " ".join(parts)
