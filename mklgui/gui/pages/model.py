"""The Model page: what the run in view has learned."""

from dataclasses import replace

from PySide6.QtCore import Qt

from mklgui.charts.catalogue import find_shares, model_topics
from mklgui.charts.subject import Subject
from mklgui.experiments import Run
from mklgui.gui.messages.errors import explain
from mklgui.gui.pages.page import Page, Workspace
from mklgui.gui.plots.group import PlotGroup
from mklgui.gui.plots.panel import PlotPanel
from mklgui.gui.state import edits
from mklgui.gui.widgets import layouts


class ModelPage(Page):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace)
        self._run: Run | None = None
        self.plots = PlotGroup([PlotPanel(), PlotPanel()], model_topics)
        parts = [(panel, 1000) for panel in self.plots.panels]
        self.plots.arrange(layouts.splitter("model plots", Qt.Orientation.Vertical, parts))
        self.body.addWidget(self.plots, 1)

    def refresh(self) -> None:
        runs = edits.selected_runs(self.document.session)
        if runs and runs[-1] is self._run:
            return
        self._run = runs[-1] if runs else None
        self.headline.say(runs[-1].name if runs else "There is no model yet. Press Auto or Run.")
        subject = Subject.of(runs[-1:]) if runs else Subject(self.document.experiment)
        self.plots.show_subject(subject)
        self.lane.abandon()
        self.lane.submit(
            lambda _: replace(subject, shares=find_shares(subject)),
            self.plots.show_subject,
            lambda error: self.said.emit(explain(error)),
        )
