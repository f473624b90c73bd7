"""A bar for news that should be seen, but should not interrupt."""

from collections.abc import Callable, Mapping
from functools import partial

from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton

from mklgui.gui.widgets import Note, ToolButton


class Notice(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.hide()
        self.setProperty("role", "notice")
        self.message = Note(role="plain")
        self.buttons: dict[str, QPushButton] = {}
        self._row = QHBoxLayout(self)
        self._row.setContentsMargins(10, 5, 5, 5)
        self._row.addWidget(self.message, 1)
        self._row.addWidget(ToolButton("Dismiss", self.hide, icon="close"))

    def tell(self, message: str, choices: Mapping[str, Callable[[], object]] | None = None) -> None:
        while self.buttons:
            _, button = self.buttons.popitem()
            button.hide()
            button.deleteLater()
        for title, choose in (choices or {}).items():
            self.buttons[title] = QPushButton(title)
            self.buttons[title].clicked.connect(partial(self._choose, choose))
            self._row.insertWidget(len(self.buttons), self.buttons[title])
        self.message.say(message)
        self.show()

    def _choose(self, choose: Callable[[], object]) -> None:
        self.hide()
        choose()
