"""One row of the sweep's form: a setting, and the values to give it."""

from collections.abc import Mapping

from PySide6.QtWidgets import QGridLayout, QLabel, QLineEdit, QWidget

from mklgui.core.errors import Refusal
from mklgui.experiments.sweep_settings import Sweepable
from mklgui.gui.widgets import ComboBox, Note, describe

_VALUES_HELP = "Values between commas, such as 1, 2, 5; or a range: 2..8, or 0.1..100:4 for four values."
_MOST_SHOWN = 12


def row_label(text: str, buddy: QWidget) -> QLabel:
    """All of one width, so that the rows line up."""
    label = QLabel(text)
    label.setMinimumWidth(48)
    label.setBuddy(buddy)
    return label


class AxisEditor(QWidget):
    def __init__(self, name: str, settings: Mapping[str, Sweepable], key: str | None, optional: bool) -> None:
        super().__init__()
        self._name, self._settings = name, settings
        self.setting, self.values, self.preview = ComboBox(), QLineEdit(), Note()
        self.setting.setMinimumContentsLength(22)
        if optional:
            self.setting.addItem("Nothing: draw a curve", None)
        for each in settings.values():
            self.setting.addItem(each.title, each.key)
        describe(self.values, f"{name} values", _VALUES_HELP)
        grid = QGridLayout(self)
        grid.setContentsMargins(0, 0, 0, 0)
        for column, widget in enumerate(
            (row_label(name, self.setting), self.setting, self.values, self.preview)
        ):
            grid.addWidget(widget, 0, column)
        grid.setColumnStretch(2, 2)
        grid.setColumnStretch(3, 3)
        self.setting.setCurrentIndex(max(0, self.setting.findData(key)))
        self._suggest()
        self.setting.currentIndexChanged.connect(self._suggest)
        self.values.textChanged.connect(self._show_preview)

    @property
    def wanted(self) -> list[tuple[str, str]]:
        """The setting's key and its values as typed, or nothing."""
        key = self.setting.currentData()
        return [(key, self.values.text())] if key else []

    def _suggest(self) -> None:
        setting = self._settings.get(self.setting.currentData())
        describe(self.setting, self._name, setting.help if setting else "A second setting makes a heat map.")
        self.values.setEnabled(setting is not None)
        self.values.setText(setting.suggestion() if setting else "")
        self._show_preview()

    def _show_preview(self) -> None:
        setting = self._settings.get(self.setting.currentData())
        try:
            labels = [setting.label(value) for value in setting.parse(self.values.text())] if setting else []
        except Refusal as refusal:
            self.preview.say(str(refusal), "problem")
        else:
            if len(labels) > _MOST_SHOWN:
                labels = [*labels[: _MOST_SHOWN // 2], "…", f"{labels[-1]} ({len(labels)} values)"]
            self.preview.say(", ".join(labels), "muted")
