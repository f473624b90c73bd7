"""The Explore page: a tab for each view, and the slow work that they ask for."""

from collections import deque
from functools import partial
from typing import Any

from PySide6.QtWidgets import QStackedWidget, QTabBar

from mklgui.core.errors import Refusal
from mklgui.core.monitor import Progress
from mklgui.experiments import SeriesResult
from mklgui.experiments.exploring.scene import Scene
from mklgui.gui.explore.bifurcation import BifurcationView
from mklgui.gui.explore.butterfly import ButterflyView
from mklgui.gui.explore.climate import ClimateView
from mklgui.gui.explore.horizon import HorizonView
from mklgui.gui.explore.section import SectionView
from mklgui.gui.explore.view import View
from mklgui.gui.messages.errors import explain
from mklgui.gui.pages.page import Page, Workspace
from mklgui.gui.state import edits
from mklgui.gui.widgets import Note, layouts, tooltip

VIEWS: dict[str, tuple[str, str, type[View]]] = {
    "butterfly": ("Butterfly effect", "Watch a cloud of futures spread over the attractor.", ButterflyView),
    "section": ("Sections", "Cut the attractor with a plane, and see the rule between returns.", SectionView),
    "bifurcation": ("Bifurcations", "Where does the motion settle as a parameter varies?", BifurcationView),
    "horizon": ("Predictability", "From where can one see furthest ahead?", HorizonView),
    "climate": ("Climate", "Does a long free run behave as the data do?", ClimateView),
}
_REMEMBERED = 12
_WORKING = "Working…"


class ExplorePage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._scene: Scene | None = None
        self._asked: tuple[View, object] | None = None
        self._drawn: object = None
        self._pending = False
        self._done: deque[tuple[object, Any]] = deque(maxlen=_REMEMBERED)
        self.lesson = Note(role="lesson")
        self.tabs, self._stack = (
            QTabBar(drawBase=False, expanding=False, usesScrollButtons=False),
            QStackedWidget(),
        )
        self.tabs.setAccessibleName("Views")
        bar = layouts.row(spacing=8)
        bar.addWidget(self.tabs)
        bar.addStretch()
        bar.addStrut(28)
        self.views = {key: kind(self.document) for key, (_, _, kind) in VIEWS.items()}
        for (title, help, _), view in zip(VIEWS.values(), self.views.values(), strict=True):
            self.tabs.setTabToolTip(self.tabs.addTab(title), tooltip(help))
            self._stack.addWidget(view)
            # All at once, they would widen the window.
            view.controls.hide()
            bar.addWidget(view.controls)
            view.headed.connect(self.headline.say)
            view.said.connect(self.said)
            view.stale.connect(self.refresh)
        self.tabs.currentChanged.connect(lambda place: self.view.choose(view=list(VIEWS)[place]))
        self.tabs.tabBarClicked.connect(lambda _: self.refresh())
        self.lane.progressed.connect(self._show_partial)
        self.lane.busy_changed.connect(self._notice_cancelling)
        self.body.insertWidget(0, self.lesson)
        self.body.addLayout(bar)
        self.body.addWidget(self._stack, 1)

    @property
    def view(self) -> View:
        return self.views[self.document.session.exploration.view]

    def refresh(self) -> None:
        view, settings = self.view, self.document.session.exploration
        self.lesson.say(settings.lesson * (settings.view == settings.lesson_view))
        self.tabs.setCurrentIndex(list(VIEWS).index(settings.view))
        self._stack.setCurrentWidget(view)
        view.scene = self._current_scene()
        try:
            depends_on, work = view.work()
        except Refusal as refusal:
            self._asked = None
            self.lane.abandon()
            self._show_problem(refusal)
            return
        for each in self.views.values():
            each.controls.setVisible(each is view)
        if (asked := (view, depends_on)) != self._asked:
            self._asked, self._pending = asked, False
            self.lane.abandon()
            if remembered := [outcome for key, outcome in self._done if key == asked]:
                view.take(remembered[0])
            else:
                self._pending = True
                self.headline.say(_WORKING, passing=True)
                view.explain(_WORKING)
                self.lane.submit(work, partial(self._show_outcome, asked), self._show_problem)
        elif (view.scene, settings) != self._drawn and view.outcome is not None:
            view.draw()
        self._drawn = view.scene, settings

    def _current_scene(self) -> Scene:
        """The same one for as long as possible, since it keeps its long runs."""
        results = [run.result for run in edits.selected_runs(self.document.session)]
        result = results[-1] if results and isinstance(results[-1], SeriesResult) else None
        experiment = result.experiment if result else self.document.experiment
        new = Scene(experiment, result, self.document.session.wording.names_of(experiment.data))
        if self._scene is None or _subject(self._scene) != _subject(new):
            self._scene = new
        return self._scene

    def _show_partial(self, progress: Progress) -> None:
        if progress.partial is not None and self._asked:
            self._asked[0].take(progress.partial)

    def _show_outcome(self, asked: tuple[View, object], outcome: object) -> None:
        self._pending = False
        self._done.append((asked, outcome))
        asked[0].take(outcome)

    def _show_problem(self, error: BaseException) -> None:
        self._pending = False
        self.headline.say(explain(error))
        self.view.explain("Nothing to show.")
        for each in self.views.values():
            each.controls.setVisible(each is self.view and self._asked is not None)

    def _notice_cancelling(self, busy: bool) -> None:
        if not busy and self._pending:
            self._pending, self._asked = False, None
            self.headline.say("Stopped.", ["Choose the view again to start afresh."])
            if self.view.outcome is None:
                self.view.explain("Stopped.")


def _subject(scene: Scene) -> tuple[object, ...]:
    return id(scene.result), scene.experiment.data, scene.experiment.task, scene.names
