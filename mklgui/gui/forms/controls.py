"""The editor for each kind of setting."""

import math
from types import NoneType, UnionType
from typing import Any, Literal, Union, get_args, get_origin

from pydantic.fields import FieldInfo
from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence, QWheelEvent
from PySide6.QtWidgets import QCheckBox, QHBoxLayout, QLineEdit, QSlider, QWidget

from mklgui.core.errors import Refusal
from mklgui.core.spec import Hints
from mklgui.core.typed import parse_number, split_values
from mklgui.gui.widgets import ComboBox, describe

_SLIDER_STEPS = 200
_NARROW_FIELD = 8
"""The characters that fit beside a slider."""
# A mouse reports far more often than a fit can follow, and each report takes time from the fit.
_DRAG_MILLISECONDS = 28
_COMMAND_KEYS = Qt.Key.Key_D, Qt.Key.Key_E, Qt.Key.Key_U
"""With Ctrl, a field on Linux would take these for its Emacs commands."""


class Control(QWidget):
    """`field` takes the keyboard. Values are passed on unchecked, for the specification to judge."""

    edited = Signal(object)
    dragged = Signal(object)
    refused = Signal(object)
    """What was typed could not be read. Carries the refusal."""

    def __init__(self, field: QWidget) -> None:
        super().__init__()
        self.field = field
        self.row = QHBoxLayout(self)
        self.row.setContentsMargins(0, 0, 0, 0)
        self.row.addWidget(field)
        self.setFocusProxy(field)

    def show_value(self, value: Any) -> None:
        raise NotImplementedError

    def describe(self, name: str, help: str) -> None:
        describe(self.field, name, help)


class Switch(Control):
    field: QCheckBox

    def __init__(self) -> None:
        super().__init__(QCheckBox())
        self.field.toggled.connect(self._toggle)

    def show_value(self, value: bool) -> None:
        with QSignalBlocker(self.field):
            self.field.setChecked(value)

    def _toggle(self, on: bool) -> None:
        self.edited.emit(on)


class Choice(Control):
    field: ComboBox

    def __init__(self, values: tuple[Any, ...], labels: tuple[str, ...]) -> None:
        super().__init__(ComboBox())
        self._values = values
        self.field.addItems(labels)
        self.field.currentIndexChanged.connect(self._choose)

    def show_value(self, value: Any) -> None:
        with QSignalBlocker(self.field):
            self.field.setCurrentIndex(self._values.index(value))

    def _choose(self, index: int) -> None:
        self.edited.emit(self._values[index])


class _LineEdit(QLineEdit):
    stepped = Signal(int)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := {Qt.Key.Key_Up: 1, Qt.Key.Key_Down: -1}.get(Qt.Key(event.key())):
            self.stepped.emit(step)
        else:
            super().keyPressEvent(event)

    def event(self, event: Any) -> bool:
        if event.type() == event.Type.ShortcutOverride:
            keys = QKeySequence.StandardKey
            # With nothing typed, Undo and Redo belong to the window.
            if not self.isModified() and (event.matches(keys.Undo) or event.matches(keys.Redo)):
                return False
            if event.key() in _COMMAND_KEYS and event.modifiers() == Qt.KeyboardModifier.ControlModifier:
                return False
        return super().event(event)


class Text(Control):
    field: _LineEdit

    def __init__(self, blank: str = "", optional: bool = False) -> None:
        super().__init__(_LineEdit(placeholderText=blank))
        self._optional = optional
        self._shown = ""
        self.field.setMinimumWidth(44)
        self.field.editingFinished.connect(self._commit)

    def show_value(self, value: Any) -> None:
        self._shown = "" if value is None else self._format(value)
        self.field.setText(self._shown)
        self.field.setCursorPosition(0)

    def _commit(self) -> None:
        # Leaving a field untouched must not round its value to the digits shown.
        if (text := self.field.text()) != self._shown:
            try:
                self.edited.emit(None if self._optional and not text.strip() else self._parse(text))
            except Refusal as refusal:
                self.refused.emit(refusal)

    def _format(self, value: Any) -> str:
        return str(value)

    def _parse(self, text: str) -> Any:
        return text


def format_number(value: float, most_digits: int = 6) -> str:
    if isinstance(value, int):
        return str(value)
    digits, _, exponent = f"{value:.{most_digits}g}".partition("e")
    return f"{digits}e{int(exponent)}" if exponent else digits


class Numbers(Text):
    def _format(self, value: tuple[float, ...]) -> str:
        return ", ".join(map(format_number, value))

    def _parse(self, text: str) -> tuple[float | str, ...]:
        return tuple(map(parse_number, split_values(text, single=True)))


class _Slider(QSlider):
    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Number(Text):
    """The arrow keys step it. A setting with a usual range also gets a slider."""

    def __init__(self, whole: bool, optional: bool, hints: Hints) -> None:
        super().__init__(hints.labels[0] if hints.labels else "None" if optional else "", optional)
        self._whole, self._hints = whole, hints
        self._value: float | None = None
        self.field.stepped.connect(self._step)
        self.slider: QSlider | None = None
        if hints.usual:
            low, high = hints.usual
            steps = int(min(high - low, _SLIDER_STEPS)) if whole and not hints.log else _SLIDER_STEPS
            self.slider = _Slider(Qt.Orientation.Horizontal)
            self.slider.setMaximum(steps)
            self.slider.setPageStep(max(steps // 10, 1))
            # The field beside it serves the keyboard, so Tab stops once for each setting.
            self.slider.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
            self._drag, self._has_moved = QTimer(self, interval=_DRAG_MILLISECONDS), False
            self._drag.timeout.connect(self._tell_of_drag)
            self.slider.valueChanged.connect(self._slide)
            self.slider.sliderReleased.connect(self._release)
            self.field.setFixedWidth(80 if optional else 74)
            self.row.addWidget(self.slider, 1)

    def describe(self, name: str, help: str) -> None:
        super().describe(name, help)
        if self.slider:
            describe(self.slider, f"{name} slider", help)

    def show_value(self, value: float | None) -> None:
        super().show_value(value)
        self._value = value
        if self.slider and not self.slider.isSliderDown():
            low, high = self._ends()
            place = 0 if value is None else (self._scaled(value) - low) / (high - low)
            with QSignalBlocker(self.slider):
                self.slider.setValue(round(min(max(place, 0), 1) * self.slider.maximum()))

    def _format(self, value: float) -> str:
        """Beside a slider there is little room, and an exponent that is cut off would mislead."""
        texts = [format_number(value, digits) for digits in range(6, 1, -1)]
        return next((text for text in texts if not self.slider or len(text) <= _NARROW_FIELD), texts[-1])

    def _parse(self, text: str) -> float | str:
        return parse_number(text)

    def _scaled(self, value: float) -> float:
        return math.log(max(value, 1e-300)) if self._hints.log else value

    def _ends(self) -> tuple[float, float]:
        assert self._hints.usual
        return self._scaled(self._hints.usual[0]), self._scaled(self._hints.usual[1])

    def _slider_value(self) -> float:
        assert self.slider
        low, high = self._ends()
        value = low + (high - low) * self.slider.value() / self.slider.maximum()
        value = math.exp(value) if self._hints.log else value
        return round(value) if self._whole else float(f"{value:.3g}")

    def _slide(self) -> None:
        assert self.slider
        if not self.slider.isSliderDown():
            self.edited.emit(self._slider_value())
            return
        self._has_moved = True
        if not self._drag.isActive():
            self._drag.start()

    def _tell_of_drag(self) -> None:
        """At a steady beat. Waiting afresh after each move would add the mouse's own interval to it."""
        if self._has_moved:
            self._has_moved = False
            self.dragged.emit(self._slider_value())
        else:
            self._drag.stop()

    def _release(self) -> None:
        if self._drag.isActive():
            self._drag.stop()
            self._value = self._slider_value()
        self.edited.emit(self._value)

    def _step(self, direction: int) -> None:
        self._commit()
        value = self._value or 0
        if self._whole:
            self.edited.emit(value + direction)
        elif self._hints.log and value:
            self.edited.emit(float(f"{value * 10 ** (direction / 10):.3g}"))
        else:
            size = 10 ** (math.floor(math.log10(abs(value))) - 1) if value else 0.01
            self.edited.emit(float(f"{value + direction * size:.6g}"))


def control_for(field: FieldInfo, hints: Hints) -> Control:
    kinds = get_args(field.annotation) if get_origin(field.annotation) in (Union, UnionType) else ()
    optional = NoneType in kinds
    kind = next((each for each in kinds if each is not NoneType), field.annotation)
    blank = hints.labels[0] if hints.labels else ""
    if get_origin(kind) is Literal or (kind is bool and optional):
        values = (None,) * optional + (get_args(kind) or (True, False))
        names = {"None": "Automatic", "True": "Yes", "False": "No"}
        plain = tuple(names.get(str(value), str(value).capitalize()) for value in values)
        return Choice(values, plain[: len(values) - len(hints.labels)] + hints.labels)
    if kind is bool:
        return Switch()
    if kind in (int, float):
        return Number(kind is int, optional, hints)
    return Text(blank, optional) if kind is str else Numbers(blank, optional)
