"""The open session, its file, and its history for undo."""

from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal

from mklgui.experiments import Experiment, Session, Wording
from mklgui.gui.state import edits

MOST_UNDO_STEPS = 500


@dataclass
class _Step:
    label: str
    session: Session
    """After the step. Sessions share whatever did not change, so a step costs almost no memory."""


class Document(QObject):
    changed = Signal()
    """For any reason, undo included."""
    revised = Signal(bool)
    """The user changed a setting. False while a slider is still moving."""
    said = Signal(str)
    replaced = Signal()
    """Another session is about to take this one's place."""

    def __init__(self, session: Session, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.session, self.modified = session, False
        self.reset(session)

    @classmethod
    def behind(cls, part: QObject | None) -> "Document | None":
        """That of the window which a widget or a dialog belongs to."""
        while part is not None:
            if found := part.findChild(cls, options=Qt.FindChildOption.FindDirectChildrenOnly):
                return found
            part = part.parent()
        return None

    def reset(self, session: Session, path: Path | None = None, *, saved: bool = True) -> None:
        self.replaced.emit()
        self.path = path
        self._saved = session if saved else None
        self._steps = [_Step("", session)]
        self._go_to(0)

    @property
    def experiment(self) -> Experiment:
        return self.session.experiment

    def mark_saved(self, session: Session, path: Path) -> None:
        self._saved, self.path = session, path
        self._show(self.session)

    def commit(self, label: str, session: Session) -> None:
        """Make a change that can be undone. The label finishes the phrase "Undo …"."""
        if _same_work(session, self._steps[self._position].session):
            self.amend(session)
            return
        self._steps = [*self._steps[: self._position + 1][-MOST_UNDO_STEPS:], _Step(label, session)]
        self._go_to(len(self._steps) - 1)

    def amend(self, session: Session) -> None:
        """Make a change that is part of the last step."""
        self._steps[self._position].session = session
        self._go_to(self._position)

    def revise(self, label: str, experiment: Experiment, *, finished: bool = True) -> None:
        """Change the settings. A drag is one step: unfinished changes are shown, but not recorded."""
        session = edits.with_experiment(self.session, experiment)
        if finished:
            self.commit(label, session)
        else:
            self._show(session)
        self.revised.emit(finished)

    def reword(self, wording: Wording) -> None:
        self.commit("change of wording", self.session.replace(wording=wording))

    def select(self, positions: tuple[int, ...]) -> None:
        """The editor follows. That is an edit to undo and to save only if it replaces settings never run."""
        if positions == self.session.selected:
            return
        session = edits.with_model_in_view(self.session.replace(selected=positions))
        if edits.has_unrun_edits(self.session):
            displaced = session.experiment != self.experiment
            self.commit("choice of a run", session)
            if displaced:
                self.said.emit("Undo brings back the settings that you had not run.")
        else:
            self._saved = self._saved if self.modified else session
            self.amend(session)

    @property
    def undo_label(self) -> str | None:
        return self._steps[self._position].label if self._position else None

    @property
    def redo_label(self) -> str | None:
        return self._steps[self._position + 1].label if self._position + 1 < len(self._steps) else None

    def undo(self) -> None:
        self._go_to(max(self._position - 1, 0))

    def redo(self) -> None:
        self._go_to(min(self._position + 1, len(self._steps) - 1))

    def _go_to(self, position: int) -> None:
        self._position = position
        self._show(self._steps[position].session)

    def _show(self, session: Session) -> None:
        self.session = session
        self.modified = self._saved is None or not _same_work(session, self._saved)
        self.changed.emit()


def _same_work(left: Session, right: Session) -> bool:
    """Which runs are selected, and which view is open, is not work that could be lost."""
    exploration = left.exploration.replace(view=right.exploration.view)
    return left.model_copy(update={"selected": right.selected, "exploration": exploration}) == right
