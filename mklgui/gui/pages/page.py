"""What every page has: a headline, a body, and a lane for its slow work."""

from dataclasses import dataclass

from PySide6.QtCore import Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from mklgui.charts import Chart
from mklgui.gui.plots import Plot
from mklgui.gui.runs.commands import RunCommands
from mklgui.gui.state.document import Document
from mklgui.gui.state.lane import Lane
from mklgui.gui.state.runner import Runner
from mklgui.gui.widgets import layouts
from mklgui.gui.widgets.headline import Headline


@dataclass(frozen=True)
class Workspace:
    """What the pages share."""

    document: Document
    runner: Runner
    commands: RunCommands


class Page(QWidget):
    """A subclass fills `body`, defines `refresh`, and has a line in `shell/page_list.py`."""

    said = Signal(str)
    """Brief news, for the status beside the tabs."""
    turn_to = Signal(str)
    """Asks for the page with this title."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__()
        self.document, self.runner, self.commands = workspace.document, workspace.runner, workspace.commands
        self.lane = Lane(self)
        """The status shows its progress, and Esc stops it."""
        self.headline = Headline()
        self.body = layouts.column(self, spacing=6)
        self.body.addWidget(self.headline)
        self.document.changed.connect(self._refresh_in_sight)
        self.runner.changed.connect(self._refresh_in_sight)

    def refresh(self) -> None:
        """Catch up with the session. It is called often while in sight: do nothing if nothing is new."""
        raise NotImplementedError

    def charts(self) -> dict[str, Chart]:
        """What Export ▸ Figure offers, by name."""
        plots = (plot for plot in self.findChildren(Plot) if plot.isVisibleTo(self) and not plot.chart.empty)
        return {plot.chart.title: plot.as_seen() for plot in plots}

    def reset_zoom(self) -> None:
        for plot in self.findChildren(Plot):
            plot.reset_zoom()

    def showEvent(self, event: QShowEvent) -> None:
        if not event.spontaneous():
            self.refresh()

    def _refresh_in_sight(self) -> None:
        if self.isVisible():
            self.refresh()
