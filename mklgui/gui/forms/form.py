"""A form for any specification, built from the settings that it declares."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLabel, QWidget

from mklgui.core.errors import Refusal
from mklgui.core.spec import Hints, Spec, settings_of
from mklgui.gui.forms.controls import Control, control_for
from mklgui.gui.widgets import Note, layouts, tooltip


class SpecForm(QWidget):
    """Edits the settings `names` of `spec`, or all of them. `spec` is always valid, and is what is shown.

    A value that is refused is put back, with the reason under its control.
    """

    changed = Signal(object)
    """The user finished an edit, or let go of a slider. Carries the new specification."""
    dragged = Signal(object)
    """A slider is moving. `changed` follows when it is let go."""

    def __init__(self, spec: Spec, names: Iterable[str] | None = None, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.spec: Any = spec
        self.controls: dict[str, Control] = {}
        self.problem = Note(role="problem")
        self._labels: dict[str, QLabel] = {}
        self._grid = layouts.labelled_grid(self)
        self._grid.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.problem.setParent(self)
        for name in settings_of(type(spec)) if names is None else names:
            self._add_row(name)

    def set_spec(self, spec: Spec) -> None:
        """Show another value of the same class. Emits nothing."""
        previous, self.spec = self.spec, spec
        for name, control in self.controls.items():
            if getattr(spec, name) != getattr(previous, name):
                control.show_value(getattr(spec, name))
                self.clear_problem()

    def set_row_visible(self, name: str, visible: bool) -> None:
        self._labels[name].setVisible(visible)
        self.controls[name].setVisible(visible)

    def show_problem(self, refusal: Refusal) -> bool:
        """Put the message under the control that it names. False if this form has no such control."""
        if refusal.setting not in self.controls:
            return False
        self._explain(refusal.setting, str(refusal))
        return True

    def clear_problem(self) -> None:
        self.problem.say("")

    def _add_row(self, name: str) -> None:
        field = type(self.spec).model_fields[name]
        title, help = field.title or name.capitalize(), field.description or ""
        control = control_for(field, settings_of(type(self.spec)).get(name, Hints()))
        control.describe(title, help)
        control.show_value(getattr(self.spec, name))
        control.edited.connect(partial(self._edit, name, finished=True))
        control.dragged.connect(partial(self._edit, name, finished=False))
        control.refused.connect(partial(self._refuse, name))
        label = QLabel(title)
        label.setToolTip(tooltip(help))
        label.setBuddy(control.field)
        # Odd rows are left free for the problem.
        row = 2 * len(self.controls)
        self._grid.addWidget(label, row, 0)
        self._grid.addWidget(control, row, 1)
        self.controls[name], self._labels[name] = control, label

    def _edit(self, name: str, value: object, *, finished: bool) -> None:
        try:
            self.spec = self.spec.replace(**{name: value})
        except Refusal as refusal:
            self._refuse(name, refusal)
            return
        self.controls[name].show_value(getattr(self.spec, name))
        self.clear_problem()
        (self.changed if finished else self.dragged).emit(self.spec)

    def _refuse(self, name: str, refusal: Refusal) -> None:
        self.controls[name].show_value(getattr(self.spec, name))
        self._explain(name, str(refusal).replace(", unable to parse string as", ", written as"))

    def _explain(self, name: str, message: str) -> None:
        self._grid.removeWidget(self.problem)
        self._grid.addWidget(self.problem, 2 * list(self.controls).index(name) + 1, 0, 1, 2)
        self.problem.say(message)


class VariantForm(QWidget):
    """A form for a specification whose class varies, such as a kernel or a system."""

    changed = Signal(object)
    dragged = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self.form: SpecForm | None = None
        self._layout = layouts.column(self, spacing=0)

    def set_spec(self, spec: Spec) -> None:
        if self.form is not None and type(self.form.spec) is type(spec):
            self.form.set_spec(spec)
            return
        if self.form is not None:
            self.form.hide()
            self.form.deleteLater()
        hints = settings_of(type(spec))
        # Settings with a slider are the ones worth exploring, so they come first.
        self.form = SpecForm(spec, sorted(hints, key=lambda name: hints[name].usual is None))
        self.form.changed.connect(self.changed)
        self.form.dragged.connect(self.dragged)
        self._layout.addWidget(self.form)
        self.setVisible(bool(self.form.controls))
