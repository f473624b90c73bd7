"""The pages under their tabs, with the status at the tabs' right."""

from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from mklgui.gui.pages.page import Page, Workspace
from mklgui.gui.shell.page_list import PAGES
from mklgui.gui.shell.status import Status
from mklgui.gui.widgets import layouts, rule, tooltip
from mklgui.gui.widgets.actions import action


class PageStack(QWidget):
    turned = Signal()

    def __init__(self, workspace: Workspace, status: Status, notices: list[QWidget]) -> None:
        super().__init__()
        self._workspace, self._status = workspace, status
        self._built: dict[str, Page] = {}
        self._stack = QStackedWidget()
        self.tabs = QTabBar(drawBase=False, expanding=False, usesScrollButtons=False)
        self.tabs.setProperty("role", "pages")
        self.tabs.setAccessibleName("Pages")
        self.turns = {
            title: action(self, f"&{title}", partial(self.turn_to, title), f"Ctrl+{number}", entry.help)
            for number, (title, entry) in enumerate(PAGES.items(), 1)
        }
        for title, entry in PAGES.items():
            self.tabs.setTabToolTip(self.tabs.addTab(title), tooltip(entry.help))
        self.tabs.currentChanged.connect(self._show_current)
        top = layouts.row(spacing=12)
        top.addWidget(self.tabs)
        top.addWidget(status, 1)
        below = layouts.column(body := QWidget(), spacing=6)
        below.setContentsMargins(0, 8, 0, 0)
        for notice in notices:
            below.addWidget(notice)
        below.addWidget(self._stack, 1)
        layout = layouts.column(self, spacing=0)
        layout.setContentsMargins(2, 0, 8, 8)
        layout.addLayout(top)
        layout.addWidget(rule())
        layout.addWidget(body, 1)
        self._show_current()

    @property
    def title(self) -> str:
        return list(PAGES)[self.tabs.currentIndex()]

    @property
    def current(self) -> Page:
        return self[self.title]

    def __getitem__(self, title: str) -> Page:
        if title not in self._built:
            page = self._built[title] = PAGES[title].build(self._workspace)
            page.said.connect(self._status.say)
            page.turn_to.connect(self.turn_to)
            self._status.watch(page.lane)
            self._workspace.commands.watch(page.lane)
            self._stack.addWidget(page)
        return self._built[title]

    def turn_to(self, title: str) -> Page:
        if title == self.title:
            self.current.refresh()
        self.tabs.setCurrentIndex(list(PAGES).index(title))
        return self.current

    def _show_current(self) -> None:
        self._stack.setCurrentWidget(self.current)
        self.turned.emit()
