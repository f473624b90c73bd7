"""The reading options as a form, and the question that an ambiguous file raises."""

from functools import partial
from typing import get_args

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFrame, QHBoxLayout, QLineEdit, QMenu

from mklgui.core.monitor import Monitor
from mklgui.core.spec import settings_of
from mklgui.data import Ambiguous, ReadOptions
from mklgui.data.reading.record import Reading
from mklgui.gui.forms import SpecForm
from mklgui.gui.widgets import ComboBox, Note, ToolButton, describe, menu_text

_OFFERED = ("column", "sheet", "member", "group", "time")
_ONLY_IF_OFFERED = ("sheet", "member", "group")
_WHOLE = {"all": "All, as separate recordings", "none": "None: the rows are one series"}


def choice_label(name: str, value: str) -> str:
    """What the form calls a value of an option."""
    if name in _ONLY_IF_OFFERED and value in _WHOLE:
        return _WHOLE[value]
    values = get_args(ReadOptions.model_fields[name].annotation)
    return dict(zip(values, settings_of(ReadOptions)[name].labels, strict=False)).get(value, value)


class OptionsForm(SpecForm):
    """Each automatic choice shows what it came to, and free text has a menu of what the file offers."""

    def __init__(self, options: ReadOptions) -> None:
        super().__init__(options)
        self.menus = {name: QMenu(self) for name in _OFFERED}
        for name, menu in self.menus.items():
            self.controls[name].row.addWidget(ToolButton(f"Choose the {name}", menu, text="Pick"))
        self.show_reading(Reading("", options, Monitor()))

    def show_reading(self, reading: Reading) -> None:
        for name, control in self.controls.items():
            found = reading.found.get(name)
            automatic = f"Auto: {choice_label(name, found)}" if found else "Automatic"
            if isinstance(control.field, QLineEdit):
                control.field.setPlaceholderText(automatic)
            elif isinstance(control.field, QComboBox) and choice_label(name, "auto") == "Automatic":
                control.field.setItemText(0, automatic if getattr(self.spec, name) == "auto" else "Automatic")
        for name, menu in self.menus.items():
            menu.clear()
            for value in ("", *reading.offers.get(name, ())):
                action = menu.addAction(menu_text(choice_label(name, value)) or "Automatic")
                action.triggered.connect(partial(self._pick, name, value))
        for name in _ONLY_IF_OFFERED:
            self.set_row_visible(
                name, len(reading.offers.get(name, ())) > 1 or bool(getattr(self.spec, name))
            )

    def _pick(self, name: str, value: str, _checked: bool = False) -> None:
        self.controls[name].edited.emit(value)


class Question(QFrame):
    """Why the file cannot be imported yet and, where a choice would settle it, the choices."""

    answered = Signal(str, object)

    def __init__(self) -> None:
        super().__init__()
        self.cause = Note(role="problem")
        self.answers = ComboBox()
        self.answers.setPlaceholderText("Choose…")
        self.answers.setFixedWidth(292)
        self.answers.activated.connect(self._answer)
        self._setting = ""
        describe(self.answers, "Answer", "The ways in which this file can be read.")
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 4)
        row.setSpacing(14)
        row.addWidget(self.answers)
        row.addWidget(self.cause, 1)
        self.hide()

    def put(self, cause: str, question: Ambiguous | None = None) -> None:
        self.cause.say(cause, "warning" if question else "problem")
        self.setVisible(bool(cause))
        self.answers.clear()
        self.answers.setVisible(question is not None)
        if question is not None and question.setting:
            self._setting = question.setting
            for choice in question.choices:
                self.answers.addItem(choice_label(question.setting, choice), choice)
            self.answers.setCurrentIndex(-1)
            self.answers.setFocus()

    def _answer(self, index: int) -> None:
        self.answered.emit(self._setting, self.answers.itemData(index))
