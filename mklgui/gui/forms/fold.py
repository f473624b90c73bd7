"""Controls that are folded away until they are wanted."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from mklgui.experiments import setting_text
from mklgui.gui.forms import SpecForm
from mklgui.gui.widgets import Note, ToolButton, layouts


class Fold(QWidget):
    """Shown and hidden by its `button`, which the owner places. Folded, its `summary` says what it hides."""

    opened = Signal()

    def __init__(self, title: str, help: str, *widgets: QWidget, role: str = "fold") -> None:
        super().__init__()
        self.setObjectName(title)
        self.hide()
        self.button = ToolButton(help, self._toggle, icon="folded", text=title)
        self.button.setProperty("role", role)
        self.button.setCheckable(True)
        self.summary = Note()
        self.body = layouts.column(self, spacing=4)
        self.body.setContentsMargins(0, 2, 0, 0)
        for widget in widgets:
            self.body.addWidget(widget)
        self._offered, self._concealed = True, False

    @property
    def is_open(self) -> bool:
        return self.button.isChecked()

    def set_open(self, is_open: bool) -> None:
        self.button.setChecked(is_open)
        self.button.show_icon("unfolded" if is_open else "folded")
        self._show()
        if is_open:
            self.opened.emit()

    def offer(self, offered: bool) -> None:
        """A fold that does not apply to these data goes altogether."""
        self._offered = offered
        self.button.setVisible(offered)
        self._show()

    def conceal(self, concealed: bool) -> None:
        """Its button stays, as a heading with nothing under it."""
        self._concealed = concealed
        self._show()

    def summarise(self, parts: Iterable[str]) -> None:
        self.summary.setText(", ".join(parts))
        self._show()

    def _show(self) -> None:
        self.setVisible(self._offered and self.is_open and not self._concealed)
        self.summary.setVisible(self._offered and not self.is_open and bool(self.summary.text()))

    def _toggle(self) -> None:
        self.set_open(self.is_open)


class FoldRow(QWidget):
    """Folds whose buttons share a line, and of which one is open at a time."""

    def __init__(self, *folds: Fold, lead: QWidget | None = None) -> None:
        super().__init__()
        self._folds = folds
        buttons = layouts.row(spacing=0)
        layout = layouts.column(self, spacing=0)
        layout.addLayout(buttons)
        if lead:
            buttons.addWidget(lead, 1)
        for fold in folds:
            buttons.addWidget(fold.button)
            fold.opened.connect(partial(self._close_all_but, fold))
        buttons.addStretch()
        for fold in folds:
            layout.addWidget(fold)
        for fold in folds:
            layout.addWidget(fold.summary)

    def _close_all_but(self, kept: Fold) -> None:
        for fold in self._folds:
            if fold is not kept:
                fold.set_open(False)


def unusual(*forms: SpecForm) -> list[str]:
    """The forms' settings that are not at their defaults, so that a fold hides no surprise."""
    return [
        f"{field.title}: {setting_text(form.spec, name)}"
        for form in forms
        for name, field in type(form.spec).model_fields.items()
        if name in form.controls and getattr(form.spec, name) != field.default
    ]
