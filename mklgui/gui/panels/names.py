"""What plots, tables and reports call a dataset, its time and its columns."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QGridLayout, QLabel, QLineEdit, QVBoxLayout, QWidget

from mklgui.core.errors import Refusal
from mklgui.experiments.wording import Quantity
from mklgui.gui.state import edits
from mklgui.gui.state.document import Document
from mklgui.gui.widgets import Note, describe

_MOST_COLUMNS = 10


class NamesDialog(QDialog):
    """It lists the columns in use first, and as many others as there is room for."""

    def __init__(self, document: Document, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Names and units")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(460)
        experiment, self._document = document.experiment, document
        self._names = document.session.wording.names_of(data := experiment.data)
        self._grid = QGridLayout()
        self._grid.setColumnStretch(1, 3)
        self._grid.setColumnStretch(2, 1)
        for column, heading in enumerate(("Name", "Unit"), 1):
            self._grid.addWidget(Note(heading), 0, column)
        self.title = self._add_row("Data", Quantity(name=self._names.title), has_unit=False)[0]
        self.time = self._add_row("Time axis", self._names.time, has_unit=not data.time.is_date)
        used = dict.fromkeys([edits.main_column(experiment), *edits.other_columns(experiment), *data.names])
        called = dict(self._names.columns)
        self.columns = {name: self._add_row(name, called[name]) for name in list(used)[:_MOST_COLUMNS]}
        self.problem = Note(role="problem")
        buttons = QDialogButtonBox(
            QDialogButtonBox.StandardButton.Ok | QDialogButtonBox.StandardButton.Cancel
        )
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)
        layout = QVBoxLayout(self)
        layout.addWidget(Note("Every axis, table and report uses these. The numbers are not converted."))
        layout.addLayout(self._grid)
        layout.addWidget(self.problem)
        layout.addWidget(buttons)
        first = next(iter(self.columns.values()))[0]
        first.setFocus()
        first.selectAll()

    def accept(self) -> None:
        def typed(fields: tuple[QLineEdit, QLineEdit]) -> Quantity:
            return Quantity(name=fields[0].text().strip(), unit=fields[1].text().strip())

        columns = dict(self._names.columns) | {name: typed(fields) for name, fields in self.columns.items()}
        names = self._names.replace(
            title=self.title.text().strip(), time=typed(self.time), columns=tuple(columns.items())
        )
        try:
            self._document.reword(self._document.session.wording.with_names(names))
        except Refusal as refusal:
            self.problem.say(str(refusal))
        else:
            super().accept()

    def _add_row(self, what: str, called: Quantity, has_unit: bool = True) -> tuple[QLineEdit, QLineEdit]:
        row, name, unit = self._grid.rowCount(), QLineEdit(called.name, self), QLineEdit(called.unit, self)
        describe(name, f"Name of {what}", f"What to call {what}.")
        describe(unit, f"Unit of {what}", "Such as mA or m/s.")
        self._grid.addWidget(QLabel(what, textFormat=Qt.TextFormat.PlainText, wordWrap=True), row, 0)
        self._grid.addWidget(name, row, 1)
        self._grid.addWidget(unit, row, 2)
        unit.setVisible(has_unit)
        return name, unit
