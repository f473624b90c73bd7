"""The editor for typed equations, which marks a mistake where it is."""

from PySide6.QtCore import QSignalBlocker, QTimer, Signal
from PySide6.QtGui import QColor, QFontDatabase, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QPlainTextEdit, QTextEdit, QWidget

from mklgui.data.equations import FUNCTIONS, Mistake, parse
from mklgui.gui.widgets import Note, describe, layouts, theme

_PAUSE_MILLISECONDS, _LINES = 600, 8
_HELP = (
    "x' = … makes a flow, and x(n+1) = … a map. t is the time.\n"
    "a = 2 in [0, 5] is a parameter with its slider's range, and x(0) = 1 a start.\n"
    f"Functions: {', '.join(FUNCTIONS)}."
)


class EquationsEditor(QWidget):
    edited = Signal(str)
    """Once the typing pauses, if the text has no mistake."""

    def __init__(self) -> None:
        super().__init__()
        self._shown = self._sent = ""
        self.field, self.problem = QPlainTextEdit(tabChangesFocus=True), Note(role="problem")
        self.field.setFont(QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont))
        self.field.setFixedHeight(_LINES * self.field.fontMetrics().lineSpacing() + 12)
        describe(self.field, "Equations", _HELP)
        self.field.setPlaceholderText(_HELP)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self.check)
        self.field.textChanged.connect(self._pause.start)
        layout = layouts.column(self, spacing=2)
        layout.addWidget(self.field)
        layout.addWidget(self.problem)

    def show_text(self, text: str) -> None:
        """Only a change from elsewhere replaces what is being typed, and Undo here brings that back."""
        if text not in (self._shown, self._sent):
            with QSignalBlocker(self.field):
                cursor = self.field.textCursor()
                cursor.select(QTextCursor.SelectionType.Document)
                cursor.insertText(text)
            self._sent = ""
            self._mark(None)
        self._shown = text

    def check(self) -> None:
        self._pause.stop()
        text = self.field.toPlainText()
        try:
            parse(text)
        except Mistake as mistake:
            self._mark(mistake)
        else:
            self._mark(None)
            self._sent = text
            self.edited.emit(text)

    def _mark(self, mistake: Mistake | None) -> None:
        self.problem.say(str(mistake or ""))
        marks = []
        if mistake is not None and mistake.end:
            text, mark = self.field.toPlainText(), QTextEdit.ExtraSelection()
            # The end of a line cannot be underlined, so the character before it is.
            start = mistake.start - (not text[mistake.start : mistake.end].strip())
            cursor, look, colour = self.field.textCursor(), QTextCharFormat(), QColor(theme.current().problem)
            for place, mode in (start, cursor.MoveMode.MoveAnchor), (mistake.end, cursor.MoveMode.KeepAnchor):
                cursor.setPosition(len(text[: max(place, 0)].encode("utf-16-le")) // 2, mode)
            look.setUnderlineStyle(QTextCharFormat.UnderlineStyle.WaveUnderline)
            look.setUnderlineColor(colour)
            colour.setAlphaF(0.2)
            look.setBackground(colour)
            mark.cursor, mark.format = cursor, look
            marks.append(mark)
        self.field.setExtraSelections(marks)
