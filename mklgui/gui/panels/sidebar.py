"""The panels in order, over the run bar."""

from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QMenu, QScrollArea, QWidget

from mklgui.core.errors import Refusal
from mklgui.experiments import Experiment
from mklgui.gui.forms.fold import Fold
from mklgui.gui.panels.dataset import DatasetPanel
from mklgui.gui.panels.embedding import EmbeddingPanel
from mklgui.gui.panels.kernels import KernelsPanel
from mklgui.gui.panels.run_bar import RunBar
from mklgui.gui.panels.solver import SolverPanel
from mklgui.gui.runs.commands import RunCommands
from mklgui.gui.state.document import Document
from mklgui.gui.state.lane import Lane
from mklgui.gui.widgets import Note, layouts, rule


class Sidebar(QWidget):
    def __init__(self, document: Document, loading: Lane, commands: RunCommands, sources: QMenu) -> None:
        super().__init__()
        self._document = document
        self._shown: Experiment | None = None
        self.dataset = DatasetPanel(document, loading, sources)
        self.embedding = EmbeddingPanel(document)
        self.kernels = KernelsPanel(document)
        self.solver = SolverPanel(document)
        self.run_bar = RunBar(commands)
        self._panels = (self.dataset, self.embedding, self.kernels, self.solver)

        steps = QWidget()
        stack = layouts.column(steps, spacing=10)
        stack.setContentsMargins(6, 6, 10, 4)
        for panel in self._panels:
            stack.addWidget(panel)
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
        for note in self.findChildren(Note):
            if note.property("role") == "problem" and note.text():
                note.say("")

    def _scroll_to(self, widget: QWidget) -> None:
        # Its place is known only once the layout has caught up.
        QTimer.singleShot(30, widget, lambda: self.scroller.ensureWidgetVisible(widget, 0, 30))

    def _show_experiment(self) -> None:
        before, now = self._shown, self._document.experiment
        if now is before:
            return
        self._shown = now
        self.clear_problems()
        for panel in self._panels:
            if before is None or any(getattr(before, part) is not getattr(now, part) for part in panel.parts):
                panel.show_experiment(now)
