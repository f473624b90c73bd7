"""A place for a plot. It offers a few charts under tabs, and can fill its page."""

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtWidgets import QTabBar

from mklgui.charts.catalogue import Topic
from mklgui.charts.subject import Subject
from mklgui.gui.messages.errors import explaining
from mklgui.gui.plots.plot import Plot
from mklgui.gui.widgets import ToolButton, tooltip


class PlotPanel(Plot):
    enlarging = Signal()
    topic_changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.topics: tuple[Topic, ...] = ()
        self._picked = ""
        """The tab that the user last chose, which comes back whenever it is offered."""
        self.tabs = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
        self.tabs.setProperty("role", "plots")
        self.setProperty("role", "plot")
        self.tabs.setAccessibleName("Plot to show")
        self.tabs.currentChanged.connect(self._pick)
        self.enlarge = ToolButton("Enlarge this plot, or put it back", self.enlarging.emit, icon="enlarge")
        self.title.hide()
        self.header.insertWidget(0, self.tabs)
        self.header.insertStretch(1)
        self.header.addWidget(self.enlarge)

    @property
    def topic(self) -> Topic:
        return self.topics[self.tabs.currentIndex()]

    def offer(self, topics: tuple[Topic, ...]) -> None:
        if topics == self.topics:
            return
        self.topics = topics
        with QSignalBlocker(self.tabs):
            while self.tabs.count():
                self.tabs.removeTab(0)
            for topic in topics:
                self.tabs.setTabToolTip(self.tabs.addTab(topic.name), tooltip(topic.help))
                if topic.name == self._picked:
                    self.tabs.setCurrentIndex(self.tabs.count() - 1)

    def draw(self, subject: Subject) -> None:
        """A fault in this chart is shown in its place, and costs no other."""
        with explaining(self.explain):
            self.show_subject(subject)

    def show_subject(self, subject: Subject) -> None:
        self.show_chart(self.topic.chart(subject))

    def _pick(self) -> None:
        self._picked = self.topic.name
        self.topic_changed.emit()
