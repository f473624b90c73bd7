"""What the panels share: a heading that folds, and forms tied to a part of the experiment."""

from collections.abc import Iterable
from functools import partial

from PySide6.QtWidgets import QWidget

from mklgui.core.errors import Refusal
from mklgui.core.spec import Spec
from mklgui.experiments import Experiment
from mklgui.gui.forms import SpecForm
from mklgui.gui.forms.fold import Fold
from mklgui.gui.state import edits
from mklgui.gui.state.document import Document
from mklgui.gui.widgets import Note, layouts


def change_label(before: Spec, after: Spec) -> str:
    if type(before) is not type(after):
        return "change of kind"
    fields = type(after).model_fields.items()
    titles = (field.title or name for name, field in fields if getattr(before, name) != getattr(after, name))
    return f"change of {next(titles, 'setting')}"


class Panel(QWidget):
    """Subclasses build their controls, and extend `show_experiment` to keep them up to date."""

    parts: tuple[str, ...]
    """The fields of the experiment that it shows."""
    own_settings: tuple[str, ...] = ()
    """What a refusal may name in this panel, beside the settings in its forms."""

    def __init__(self, document: Document, title: str, help: str) -> None:
        super().__init__()
        self.document = document
        self.problem = Note(role="problem")
        self._forms: list[tuple[SpecForm, tuple[str, ...], Spec]] = []
        self._drag_label: str | None = None
        self.fold = Fold(title, help, self.problem, role="section")
        self.body = self.fold.body
        self.body.setContentsMargins(4, 2, 0, 0)
        heading = QWidget()
        self.header = layouts.row(heading, spacing=2)
        self.header.addWidget(self.fold.button)
        self.header.addWidget(self.fold.summary)
        self.header.addStretch()
        layout = layouts.column(self, spacing=0)
        layout.addWidget(heading)
        layout.addWidget(self.fold)
        self.fold.set_open(True)

    def form(self, path: str, blank: Spec, names: Iterable[str] | None = None) -> SpecForm:
        """A form on the part of the experiment at a dotted path. It shows `blank` while there is none."""
        steps = tuple(filter(None, path.split(".")))
        form = SpecForm(blank, names)
        form.changed.connect(partial(self._edit_part, steps, blank, finished=True))
        form.dragged.connect(partial(self._edit_part, steps, blank, finished=False))
        self._forms.append((form, steps, blank))
        return form

    def show_experiment(self, experiment: Experiment) -> None:
        for form, path, blank in self._forms:
            part = edits.part_at(experiment, path)
            form.set_spec(part if isinstance(part, type(blank)) else blank)

    def show_problem(self, refusal: Refusal) -> QWidget | None:
        """Returns the widget that now holds the message, or None if it is about another panel."""
        if refusal.setting in self.own_settings:
            self.problem.say(str(refusal))
            return self.problem
        return next((form.problem for form, _, _ in self._forms if form.show_problem(refusal)), None)

    def revise(self, before: Spec, after: Spec, experiment: Experiment, *, finished: bool) -> None:
        """Record that a part changed. By the end of a drag it already has, so its name is kept till then."""
        label = self._drag_label or change_label(before, after)
        self._drag_label = None if finished else label
        self.document.revise(label, experiment, finished=finished)

    def _edit_part(self, path: tuple[str, ...], blank: Spec, part: Spec, *, finished: bool) -> None:
        experiment = self.document.experiment
        before = edits.part_at(experiment, path) or blank
        self.revise(before, part, edits.with_part(experiment, path, part), finished=finished)
