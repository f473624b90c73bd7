"""The run in view at work, kept in step with the session. All of its computing is off the window's thread."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, Signal

from mklgui.core.monitor import Monitor
from mklgui.experiments import Run, SeriesResult, Use
from mklgui.experiments.applying import Applied, Outlook
from mklgui.gui.state import edits
from mklgui.gui.state.document import Document
from mklgui.gui.state.lane import Lane


class Bench(QObject):
    """A change enters the session only once it has given a forecast, so a refused one leaves no trace."""

    changed = Signal()
    failed = Signal(object)
    idle = Signal()
    left = Signal()
    """Another run has come into view, or an undo has taken back a change."""

    def __init__(self, document: Document, lane: Lane, parent: QObject) -> None:
        super().__init__(parent)
        self.document, self.lane = document, lane
        self.run: Run | None = None
        self.outlook: Outlook | None = None
        self.use = Use()
        """As last asked for. The outlook may be behind."""
        self.dragging = False
        document.replaced.connect(lane.abandon)
        lane.busy_changed.connect(self._settle)

    @property
    def result(self) -> SeriesResult:
        assert self.run is not None
        assert isinstance(self.run.result, SeriesResult)
        return self.run.result

    def catch_up(self) -> None:
        runs = [
            each
            for each in edits.selected_runs(self.document.session)
            if isinstance(each.result, SeriesResult)
        ]
        before, self.run = self.run, runs[-1] if runs else None
        is_same_model = bool(before and self.run and before.result is self.run.result)
        if before is self.run or (is_same_model and before and self.run and before.use is self.run.use):
            return
        self.left.emit()
        self.lane.abandon()
        self.use, self.dragging = (self.run and self.run.use) or Use(), False
        if not is_same_model:
            self.outlook = None
            self.changed.emit()
        if self.run is not None:
            self.lane.submit(partial(self.work(), self.use), self._show, self.failed.emit)

    def change(self, label: str, **changes: object) -> None:
        """The label finishes the phrase "Undo …"."""
        self.use = self.use.replace(**changes)
        self.carry_out(label, partial(self.work(), self.use))

    def carry_out(self, label: str, work: Callable[[Monitor], Outlook]) -> None:
        self.dragging = False
        self.lane.abandon()
        self.lane.submit(work, partial(self._keep, label), self._fail)

    def sketch(self, origin: int | None) -> None:
        """One that is under way is left to finish, so that a steady drag still redraws."""
        if self.outlook is not None:
            if not self.dragging:
                self.lane.abandon()
            self.dragging, applied, use = True, self.outlook.applied, self.outlook.use.replace(origin=origin)
            # Too little history is only told once the marker is let go there.
            self.lane.submit(
                lambda monitor: applied.outlook(use, monitor, sketch=True), self._show, lambda _: None
            )

    def work(self) -> Callable[[Use, Monitor], Outlook]:
        """For another thread. The scores and the update are kept, unless the data or the learning change."""
        result, last = self.result, self.outlook

        def outlook(use: Use, monitor: Monitor) -> Outlook:
            is_known = last and use.data is last.use.data and use.learning == last.use.learning
            applied = last.applied if last and is_known else Applied.of(result, use, monitor)
            return applied.outlook(use, monitor)

        return outlook

    def _settle(self, busy: bool) -> None:
        """Work that was stopped leaves the session's own settings in the controls."""
        kept = (self.run and self.run.use) or Use()
        if not busy and not self.dragging and (self.use != kept or self.outlook is None):
            self.use = kept
            self.idle.emit()

    def _show(self, outlook: Outlook) -> None:
        self.outlook = outlook
        self.changed.emit()

    def _keep(self, label: str, outlook: Outlook) -> None:
        session, before = self.document.session, self.run
        self.use = outlook.use
        if before is not None and outlook.use != (before.use or Use()):
            self.run = before.replace(use=outlook.use)
            runs = tuple(self.run if each.result is before.result else each for each in session.runs)
            if label == self.document.undo_label and label.startswith("following"):
                # Hours of a logger's rows are one step to undo.
                self.document.amend(session.replace(runs=runs))
            else:
                self.document.commit(label, session.replace(runs=runs))
        self._show(outlook)

    def _fail(self, error: BaseException) -> None:
        self.use = (self.run and self.run.use) or Use()
        if self.outlook is not None and self.outlook.use != self.use:
            # What is shown is a sketch from a drag that has come to nothing.
            self.lane.submit(partial(self.work(), self.use), self._show_and_fail(error), self.failed.emit)
        else:
            self.changed.emit()
            self.failed.emit(error)

    def _show_and_fail(self, error: BaseException) -> Callable[[Outlook], None]:
        def show(outlook: Outlook) -> None:
            self._show(outlook)
            self.failed.emit(error)

        return show
