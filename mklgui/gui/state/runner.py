"""Runs experiments off the window's thread, and adds their results to the session."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject, Signal

from mklgui.core.errors import Refusal
from mklgui.core.monitor import Progress
from mklgui.experiments import Experiment, Result, Run, Session, as_edited, run
from mklgui.forecasting import BASELINES
from mklgui.gui.state import edits
from mklgui.gui.state.document import Document
from mklgui.gui.state.lane import Lane
from mklgui.models.tuning import Tuning


class Runner(QObject):
    changed = Signal()
    """`draft`, `activity` or `live` changed."""
    failed = Signal(object)

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self.lane = Lane(self)
        self.draft: Run | None = None
        """The unfinished run that the plots show in place of the selected ones."""
        self.activity: str | None = None
        """What the user started: "run", "auto", "tune" or "baselines". Live refits do not count."""
        self.live = False
        self._document = document
        self._queue: list[Experiment] = []
        self._started_from: Experiment | None = None
        """While the editor still holds this, it takes what the run chose. Edits made meanwhile are kept."""
        self._live_run: Run | None = None
        self._dragging = False
        self.lane.progressed.connect(self._stream)
        self.lane.busy_changed.connect(self._settle)
        document.revised.connect(self._follow)
        document.replaced.connect(self.abandon)

    def run(self) -> None:
        self.start("run", [as_edited(self._document.experiment)])

    def auto(self) -> None:
        self.start("auto", [as_edited(self._document.experiment).replace(method="auto")])

    def tune(self) -> None:
        experiment = self._document.experiment
        self.start("tune", [as_edited(experiment).replace(tuning=experiment.tuning or Tuning())])

    def baselines(self) -> None:
        experiment = as_edited(self._document.experiment)
        self.start("baselines", [experiment.replace(method=name) for name in BASELINES])

    def start(self, activity: str, experiments: Sequence[Experiment]) -> None:
        self.abandon()
        self.activity, self._queue = activity, list(experiments)
        self._started_from = self._document.experiment
        self._take_next()
        self.changed.emit()

    def stop(self) -> None:
        """Auto keeps its best forecast so far, and so do the baselines that have finished."""
        self._queue.clear()
        self.lane.stop()

    def abandon(self) -> None:
        self._queue.clear()
        self.draft, self._dragging = None, False
        self.lane.abandon()

    def set_live(self, live: bool) -> None:
        self.live, self._live_run = live, None
        self.changed.emit()
        self._follow(finished=True)

    def _take_next(self) -> None:
        if self._queue:
            self.lane.submit(partial(run, self._queue.pop(0)), self._keep, self._fail)

    def _keep(self, result: Result) -> None:
        self.draft = None
        session = edits.with_run(self._document.session, result)
        if self.activity == "baselines":
            # Baselines are for the table. Five more curves at once would bury the run being judged.
            session = session.replace(selected=self._document.session.selected)
        elif session.experiment is self._started_from:
            session = edits.with_model_in_view(session)
        self._document.commit("run", session)
        self._take_next()

    def _fail(self, error: BaseException) -> None:
        self.draft = None
        self.failed.emit(error)
        if isinstance(error, Refusal):
            self._take_next()

    def _stream(self, progress: Progress) -> None:
        if self.activity not in (None, "baselines") and isinstance(progress.partial, Result):
            self._show_draft(progress.partial, self._document.session)

    def _show_draft(self, result: Result, session: Session) -> None:
        self.draft = edits.next_run(session, result)
        self.changed.emit()

    def _settle(self, busy: bool) -> None:
        if not busy and not self._dragging:
            self.draft, self.activity = None, None
            self.changed.emit()

    def _follow(self, finished: bool) -> None:
        """Live mode. A draft under way is left to finish, so that a steady drag still redraws."""
        if not self.live or self.activity:
            self._dragging = False
            return
        if finished or not self._dragging:
            self.lane.abandon()
        self._dragging = not finished
        experiment = as_edited(self._document.experiment)
        # With nobody listening, the run spends no time on previews.
        self.lane.submit(
            lambda monitor: run(experiment, monitor.child(), draft=not finished),
            self._keep_live if finished else self._show_live,
            self._fail,
        )

    def _without_live_run(self) -> Session:
        """Live mode keeps one row in the table. Renaming that row makes it an ordinary run."""
        session = self._document.session
        return edits.without_runs(session, [i for i, run in enumerate(session.runs) if run is self._live_run])

    def _show_live(self, result: Result) -> None:
        self._show_draft(result, self._without_live_run())

    def _keep_live(self, result: Result) -> None:
        self.draft = None
        # An undo may have overtaken it.
        if result.experiment == as_edited(self._document.experiment):
            session = edits.with_run(self._without_live_run(), result)
            self._live_run = session.runs[-1]
            self._document.amend(session)
