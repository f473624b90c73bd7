"""What is offered when the known inputs have no future."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject

from mklgui.experiments import SeriesResult
from mklgui.experiments.experiment import Future
from mklgui.experiments.series_run import with_future
from mklgui.gui.messages.errors import explain
from mklgui.gui.state import edits
from mklgui.gui.state.document import Document
from mklgui.gui.state.lane import Lane
from mklgui.gui.state.runner import Runner
from mklgui.gui.widgets.notice import Notice


def future_choices(choose: Callable[[Future], object]) -> dict[str, Callable[[], object]]:
    return {
        "Hold the last value": partial(choose, "hold"),
        "Repeat the last cycle": partial(choose, "repeat"),
    }


class FutureOffer(QObject):
    """After a run that could not forecast. Either choice completes that run, with no refit."""

    def __init__(self, document: Document, runner: Runner, notice: Notice) -> None:
        super().__init__(notice)
        self._document, self._notice, self.lane = document, notice, Lane(self)
        self._message = ""
        runner.lane.busy_changed.connect(self._offer)

    def withdraw(self) -> None:
        if self._notice.message.text() == self._message:
            self._notice.hide()

    def _offer(self, busy: bool) -> None:
        runs = edits.selected_runs(self._document.session)
        result = runs[-1].result if runs and not busy else None
        if isinstance(result, SeriesResult) and result.forecast is None:
            self._ask(result, f"To forecast, choose a future for {', '.join(result.task.inputs)}.")

    def _ask(self, result: SeriesResult, message: str) -> None:
        self._message = message
        self._notice.tell(message, future_choices(partial(self._choose, result)))

    def _choose(self, result: SeriesResult, how: Future) -> None:
        work = partial(with_future, result, how)
        self.lane.submit(
            work, partial(self._replace, result), lambda error: self._ask(result, explain(error))
        )

    def _replace(self, before: SeriesResult, result: SeriesResult) -> None:
        session = self._document.session
        runs = tuple(each.replace(result=result) if each.result is before else each for each in session.runs)
        editor = session.experiment
        if editor.task == before.experiment.task:
            editor = editor.replace(task=result.experiment.task)
        self._document.commit("choice of future inputs", session.replace(runs=runs, experiment=editor))
        self._offer(busy=False)
