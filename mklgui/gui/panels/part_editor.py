"""The settings of one part of a method, such as a member and its kernel."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLabel, QWidget

from mklgui.core.errors import Refusal
from mklgui.core.spec import Spec
from mklgui.forecasting.report import Units
from mklgui.gui.forms import VariantForm
from mklgui.gui.panels.widths import WidthsPlot
from mklgui.gui.state.edits import Place, part_at
from mklgui.gui.state.outline import as_kind, kinds_at, label_of
from mklgui.gui.widgets import ComboBox, describe, layouts


class Section(QWidget):
    """One specification: its kind, its settings and, for its owner to place, any widths."""

    edited = Signal(object, bool)

    def __init__(self) -> None:
        super().__init__()
        self.place: Place = ()
        self.kind, self.settings, self.widths = ComboBox(), VariantForm(), WidthsPlot()
        self._label, self._choice = QLabel(), QWidget()
        grid = layouts.labelled_grid(self._choice)
        grid.addWidget(self._label, 0, 0)
        grid.addWidget(self.kind, 0, 1)
        layout = layouts.column(self, spacing=4)
        for widget in (self._choice, self.settings):
            layout.addWidget(widget)
        self.kind.activated.connect(lambda at: self.edited.emit(as_kind(self._spec, self._kinds[at]), True))
        self.settings.changed.connect(lambda spec: self.edited.emit(spec, True))
        self.settings.dragged.connect(lambda spec: self.edited.emit(spec, False))
        self.widths.edited.connect(
            lambda widths, finished: self.edited.emit(self._spec.replace(widths=widths), finished)
        )

    def show_place(self, root: Spec, place: Place, units: Units) -> None:
        self.place = place
        self._spec: Spec = part_at(root, place)
        self._kinds: Sequence[type[Spec]] = tuple(
            dict.fromkeys([*(kinds_at(root, place) if place else ()), type(self._spec)])
        )
        labels = list(map(label_of, self._kinds))
        if labels != [self.kind.itemText(at) for at in range(self.kind.count())]:
            self.kind.clear()
            self.kind.addItems(labels)
        self.kind.setCurrentIndex(self._kinds.index(type(self._spec)))
        name = place[-1].capitalize() if place and isinstance(place[-1], str) else "Kind"
        self._label.setText(name)
        describe(self.kind, name, "Settings that the kinds share are kept when you change it.")
        self._choice.setVisible(len(labels) > 1)
        self.settings.set_spec(self._spec)
        assert self.settings.form
        if "input_lags" in self.settings.form.controls:
            self.settings.form.set_row_visible("input_lags", bool(units.inputs))
        inputs = _inputs_of(part_at(root, place[:-1]), units)
        self.widths.show_widths(getattr(self._spec, "widths", None), inputs)
        self.setVisible(not all(each.isHidden() for each in (self._choice, self.settings)))


def _inputs_of(owner: object, units: Units) -> list[str]:
    """What a kernel sees, where its owner has a window of lags."""
    lags, delay = getattr(owner, "lags", 0), getattr(owner, "delay", 1)
    return units.regressors(range(1, lags * delay + 1, delay), range(getattr(owner, "input_lags", 0)))


class PartEditor(QWidget):
    edited = Signal(object, object, bool)
    """A place, what is to stand there, and whether the user has let go."""

    def __init__(self) -> None:
        super().__init__()
        self.sections: list[Section] = []
        self._layout = layouts.column(self, spacing=4)

    def show_places(self, root: Spec, places: Sequence[Place], units: Units) -> None:
        while len(self.sections) < len(places):
            self.sections.append(section := Section())
            section.edited.connect(partial(self._pass_on, section))
            self._layout.addWidget(section)
            # Widths say most about a member, so they stand above its settings.
            self._layout.insertWidget(0, section.widths)
        for section, place in zip(self.sections, places, strict=False):
            section.show_place(root, place, units)
        for section in self.sections[len(places) :]:
            section.hide()
            section.widths.hide()

    def show_problem(self, refusal: Refusal) -> QWidget | None:
        forms = (each.settings.form for each in self.sections if each.isVisibleTo(self))
        return next((form.problem for form in forms if form and form.show_problem(refusal)), None)

    def _pass_on(self, section: Section, spec: Spec, finished: bool) -> None:
        self.edited.emit(section.place, spec, finished)
