"""The titles, axis labels and legend entries of a figure, each open to change."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QLineEdit, QScrollArea, QWidget

from mklgui.charts import Chart
from mklgui.charts.wording import texts
from mklgui.experiments.wording import Role, Wording
from mklgui.gui.widgets import Note, describe, layouts

_HEADINGS: dict[Role, str] = {"title": "Titles", "axis": "Axis labels", "legend": "Legend"}


class TextEditor(QScrollArea):
    changed = Signal(object)

    def __init__(self, wording: Wording) -> None:
        super().__init__(widgetResizable=True)
        self.wording = wording
        self.fields: dict[tuple[Role, str], QLineEdit] = {}
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)

    def show_charts(self, charts: Sequence[Chart]) -> None:
        found = list(dict.fromkeys(text for chart in charts for text in texts(chart)))
        if set(found) == set(self.fields):
            return
        self.fields, layout = {}, layouts.column(page := QWidget(), spacing=3)
        for role, heading in _HEADINGS.items():
            if originals := [text for its_role, text in found if its_role == role]:
                layout.addSpacing(4)
                layout.addWidget(Note(heading))
            for original in originals:
                field = self.fields[role, original] = QLineEdit(self.wording.text(role, original))
                field.setPlaceholderText(f"No “{original}”")
                field.setCursorPosition(0)
                describe(field, f"{heading}: {original}", f"In place of “{original}”. Empty leaves it out.")
                field.editingFinished.connect(partial(self._edit, role, original))
                layout.addWidget(field)
        layout.addStretch(1)
        self.setWidget(page)

    def _edit(self, role: Role, original: str) -> None:
        field = self.fields.get((role, original))
        if field is not None and field.text() != self.wording.text(role, original):
            self.wording = self.wording.with_text(role, original, field.text())
            self.changed.emit(self.wording)
