"""The panels in order, over the run bar."""

from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QFrame, QMenu, QScrollArea, QWidget

from mklgui.core.errors import Refusal
from mklgui.experiments import Experiment, Run, SeriesResult, as_edited, differences, editable
from mklgui.gui.forms.fold import Fold
from mklgui.gui.panels.dataset import DatasetPanel
from mklgui.gui.panels.embedding import EmbeddingPanel
from mklgui.gui.panels.kernels import KernelsPanel
from mklgui.gui.panels.method import MethodPanel
from mklgui.gui.panels.run_bar import RunBar
from mklgui.gui.panels.solver import SolverPanel
from mklgui.gui.runs.commands import RunCommands
from mklgui.gui.state import edits
from mklgui.gui.state.document import Document
from mklgui.gui.state.lane import Lane
from mklgui.gui.state.runner import Runner
from mklgui.gui.widgets import Note, layouts, rule


class Sidebar(QWidget):
    parted = Signal(str)
    """How its model has come to differ from the one in the plots. It is empty while they are the same."""

    def __init__(
        self, document: Document, runner: Runner, loading: Lane, commands: RunCommands, sources: QMenu
    ) -> None:
        super().__init__()
        self._document, self._runner = document, runner
        self._shown: Experiment | None = None
        self.dataset = DatasetPanel(document, loading, sources)
        self.method = MethodPanel(document)
        self.embedding = EmbeddingPanel(document)
        self.kernels = KernelsPanel(document)
        self.solver = SolverPanel(document)
        self.run_bar = RunBar(commands)
        self._panels = (self.dataset, self.method, self.embedding, self.kernels, self.solver)

        self.searching = Note()
        self._model = QWidget()
        model = layouts.column(self._model, spacing=8)
        for panel in self._panels[1:]:
            model.addWidget(panel)
        steps = QWidget()
        stack = layouts.column(steps, spacing=8)
        stack.setContentsMargins(6, 6, 10, 4)
        for part in (self.dataset, self.searching, self._model):
            stack.addWidget(part)
        stack.addStretch(1)
        self.scroller = QScrollArea(widgetResizable=True)
        self.scroller.setFrameShape(QFrame.Shape.NoFrame)
        self.scroller.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.scroller.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.scroller.setWidget(steps)
        layout = layouts.column(self, spacing=0)
        for widget in (self.scroller, rule(), self.run_bar):
            layout.addWidget(widget)
        self.setMinimumWidth(self.fontMetrics().averageCharWidth() * 44)

        for fold in self.findChildren(Fold):
            fold.button.clicked.connect(partial(self._scroll_to, fold))
        self.kernels.card.refused.connect(self.show_problem)
        document.changed.connect(self._show_experiment)
        for changed in (document.changed, runner.changed):
            changed.connect(self.show_run)
        self._show_experiment()

    def show_problem(self, refusal: Refusal) -> None:
        """Beside the control that it names, unfolded and scrolled to; failing that, over Run."""
        note = next(filter(None, (panel.show_problem(refusal) for panel in self._panels)), None)
        if note is not None:
            for fold in self.findChildren(Fold):
                if fold.isAncestorOf(note):
                    fold.set_open(True)
            self._scroll_to(note)
        if note is None or not note.isVisibleTo(self):
            self.run_bar.problem.say(str(refusal))

    def clear_problems(self) -> None:
        for note in self.findChildren(Note, "problem"):
            note.say("")

    def _scroll_to(self, widget: QWidget) -> None:
        # Its place is known only once the layout has caught up.
        QTimer.singleShot(30, widget, lambda: self.scroller.ensureWidgetVisible(widget, 0, 30))

    def show_run(self) -> None:
        """It must never pass off its model as the one in the plots."""
        draft, choosing = self._runner.draft, self._runner.activity == "auto"
        best = draft.result.predictor.label if draft and isinstance(draft.result, SeriesResult) else ""
        self.searching.say(
            ("Auto is choosing the method." + f"\nBest so far: {best}" * bool(best)) * choosing
        )
        self._model.setHidden(choosing)
        run = draft or next(reversed(edits.selected_runs(self._document.session)), None)
        changed = _changes(run, self._document.experiment) if run and not draft else ""
        self.kernels.show_weights(run, bool(changed))
        self.parted.emit("" if self._runner.live or self._runner.activity else changed)

    def _show_experiment(self) -> None:
        before, now = self._shown, self._document.experiment
        if now is before:
            return
        self._shown = now
        self.clear_problems()
        for panel in self._panels:
            if before is None or any(getattr(before, part) is not getattr(now, part) for part in panel.parts):
                panel.show_experiment(now)


def _changes(run: Run, editor: Experiment) -> str:
    ran, edited = editable(run.result), as_edited(editor)
    if edited == ran or not (titles := list(differences([ran, edited]))):
        return ""
    what = titles[0] if len(titles) == 1 or titles[0] == "Method" else f"{len(titles)} settings"
    return f"{what} changed since this run. Press Run."
