"""Panels that show one subject. Their time axes are linked, and any one can fill the space of all."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QSplitter, QWidget

from mklgui.charts.catalogue import Groups
from mklgui.charts.subject import Subject
from mklgui.gui.plots.panel import PlotPanel
from mklgui.gui.widgets import layouts


class PlotGroup(QWidget):
    """A subclass puts its panels, and whatever stands among them, into splitters, and calls `arrange`."""

    def __init__(self, panels: Sequence[PlotPanel], topics: Callable[[Subject], Groups]) -> None:
        super().__init__()
        self.panels, self._topics = panels, topics
        self.subject: Subject | None = None
        self.enlarged: PlotPanel | None = None
        for panel in panels:
            panel.enlarging.connect(partial(self.toggle_enlarged, panel))
            panel.topic_changed.connect(self.redraw)
            panel.canvas.zoomed.connect(partial(self._link_time, panel))

    def arrange(self, splitter: QSplitter) -> None:
        layouts.column(self, spacing=0).addWidget(splitter)
        self._splitters = self.findChildren(QSplitter)

    def show_subject(self, subject: Subject) -> None:
        before, self.subject = self.subject, subject
        if before is None or (before.data.name, len(before.data)) != (subject.data.name, len(subject.data)):
            self.reset_zoom()
        for panel, offered in zip(self.panels, self._topics(subject), strict=True):
            panel.offer(offered)
        self._show_parts()
        self.redraw()

    def reset_zoom(self) -> None:
        for panel in self.panels:
            panel.canvas.reset_zoom()

    def toggle_enlarged(self, chosen: PlotPanel) -> None:
        self.enlarged = None if self.enlarged is chosen else chosen
        for panel in self.panels:
            panel.enlarge.show_icon("shrink" if panel is self.enlarged else "enlarge")
        self._show_parts()
        self.redraw()

    def redraw(self) -> None:
        if (subject := self.subject) is None:
            return
        in_sight = self.in_sight()
        for panel in in_sight:
            repeats = panel is not in_sight[0] and len(subject.runs) > 1
            panel.legend.known = {run.name for run in subject.runs} if repeats else set()
            panel.draw(subject)
        if in_sight:
            self._link_time(in_sight[0])

    def in_sight(self) -> list[PlotPanel]:
        return [panel for panel in self.panels if panel.topics and self.enlarged in (None, panel)]

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape and self.enlarged is not None:
            self.toggle_enlarged(self.enlarged)
        else:
            super().keyPressEvent(event)

    def _show_parts(self) -> None:
        if self.enlarged is not None and not self.enlarged.topics:
            self.toggle_enlarged(self.enlarged)
        # The innermost splitters go first, since one that has nothing left to show goes too.
        for splitter in reversed(self._splitters):
            for part in filter(None, map(splitter.widget, range(splitter.count()))):
                if isinstance(part, QSplitter):
                    inner = filter(None, map(part.widget, range(part.count())))
                    part.setVisible(any(not each.isHidden() for each in inner))
                else:
                    part.setVisible(part in self.in_sight() if part in self.panels else self.enlarged is None)

    def _link_time(self, source: PlotPanel) -> None:
        if source.chart.x.time is None:
            return
        span = source.canvas.zoom[0]
        for panel in self.panels:
            if panel.chart.x.time is not None and panel.canvas.zoom[0] != span:
                panel.canvas.zoom_to(span)
