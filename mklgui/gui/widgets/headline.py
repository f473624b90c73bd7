"""The sentence at the top of a page, and the notes that qualify it."""

from collections.abc import Sequence

from PySide6.QtCore import QRect, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QPlainTextEdit, QWidget

from mklgui.gui.widgets import layouts
from mklgui.gui.widgets.basic import Note, ToolButton

_FOLDED_LINES, _UNFOLDED_LINES = 2, 6


class Headline(QWidget):
    """As many whole notes as fit two lines stand under the sentence, and a button unfolds the rest."""

    def __init__(self) -> None:
        super().__init__()
        self.sentence, self.remark = Note(" ", role="headline"), Note(" ")
        self.notes = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.notes.setAccessibleName("Notes")
        self.notes.setFixedHeight(_UNFOLDED_LINES * self.fontMetrics().height())
        self.more = ToolButton("Show or hide the other notes.", self._show_notes, icon="folded", text="More")
        self.more.setCheckable(True)
        self.more.setProperty("role", "fold")
        self.line = layouts.row(spacing=8)
        """The sentence's own line. A page may add a few controls at its right."""
        self.line.addWidget(self.sentence, 1)
        under = layouts.row(spacing=8)
        under.addWidget(self.remark, 1, Qt.AlignmentFlag.AlignTop)
        under.addWidget(self.notes, 1)
        under.addWidget(self.more, 0, Qt.AlignmentFlag.AlignTop)
        layout = layouts.column(self, spacing=2)
        layout.setContentsMargins(2, 0, 0, 0)
        layout.addLayout(self.line)
        layout.addLayout(under)
        self.say("")

    def say(self, sentence: str, notes: Sequence[str] = (), *, passing: bool = False) -> None:
        """Give the notes that matter most first. A `passing` sentence does not let the plots jump upwards."""
        self.setMinimumHeight(self.height() if passing else 0)
        self.sentence.setText(sentence)
        self.said = list(filter(None, notes))
        self._show_notes()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if event.size().width() != event.oldSize().width():
            self._show_notes()

    def _fits(self, count: int) -> bool:
        metrics = self.remark.fontMetrics()
        room = QRect(0, 0, self.width() - metrics.horizontalAdvance("99 more notes") - 40, 10_000)
        needed = metrics.boundingRect(room, Qt.TextFlag.TextWordWrap, " ".join(self.said[:count]))
        return needed.height() <= _FOLDED_LINES * metrics.lineSpacing() + 1

    def _show_notes(self) -> None:
        total = len(self.said)
        count = next((count for count in range(1, total) if not self._fits(count + 1)), total)
        unfolded = self.more.isChecked() and count < total
        self.more.setText("Fewer" if unfolded else f"{total - count} more note{'s' * (total - count > 1)}")
        self.more.show_icon("unfolded" if unfolded else "folded")
        self.more.setVisible(count < total)
        self.remark.setText(" ".join(self.said[:count]))
        self.remark.setVisible(not unfolded)
        self.notes.setPlainText("\n".join(self.said) if unfolded else "")
        self.notes.setVisible(unfolded)
