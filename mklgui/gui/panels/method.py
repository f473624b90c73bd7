"""The choice of method, and the editor of any that is not the user's own kernel set."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt, QTimer
from PySide6.QtWidgets import QTreeWidgetItem, QWidget

from mklgui.core.errors import Refusal
from mklgui.core.spec import Spec
from mklgui.experiments import Experiment, Run, SeriesResult, SeriesTask, as_edited, with_learned_widths
from mklgui.forecasting import Framing, Method, method_named
from mklgui.forecasting.report import Units
from mklgui.gui.forms import SpecForm
from mklgui.gui.forms.fold import Fold, FoldRow, unusual
from mklgui.gui.panels.panel import Panel
from mklgui.gui.panels.part_editor import PartEditor
from mklgui.gui.state import edits
from mklgui.gui.state.document import Document
from mklgui.gui.state.edits import Place
from mklgui.gui.state.outline import EDITABLE_METHODS, Part, blank_at, outline
from mklgui.gui.widgets import ComboBox, ToolButton, describe, layouts
from mklgui.gui.widgets.tree import WrappingTree

_WITH_WIDTHS = "Kernel set, with the widths that Auto learned"
_MOST_ROWS_IN_VIEW = 7
_FRAMING = ("framing",)


class MethodPanel(Panel):
    parts = ("data", "task", "method")

    def __init__(self, document: Document) -> None:
        super().__init__(document, "Method", "How to forecast. After Auto, this holds what Auto chose.")
        self.rows: dict[Place, QTreeWidgetItem] = {}
        self._parts: dict[Place, Part] = {}
        self._switched_off: dict[Place, Spec] = {}
        """So that a part comes back as it was, for as long as the method is the one `_edited` here."""
        self._edited: object = None
        self.chooser, self.own, self.tree, self.part = ComboBox(), PartEditor(), WrappingTree(), PartEditor()
        describe(self.chooser, "Method", "Your kernel set is kept while you try another method.")
        for kind in EDITABLE_METHODS:
            self.chooser.addItem(kind.label, kind.model_fields["type"].default)
        self.header.insertWidget(2, self.chooser, 1)
        self.tree.setHeaderHidden(True)
        self.tree.setIndentation(12)
        describe(self.tree, "Parts", "The method's parts. Choose one to edit it below.")
        self.duplicate_button = ToolButton("Add a copy of this member", self.duplicate, icon="duplicate")
        self.remove_button = ToolButton("Remove this member", self.remove, icon="remove")
        beside = layouts.column(buttons := QWidget(), spacing=0)
        beside.addWidget(self.duplicate_button)
        beside.addWidget(self.remove_button)
        beside.addStretch()
        self.framing = SpecForm(Framing())
        self.framing_fold = Fold(
            "Framing", "A transform, a stride or a difference that the method works through.", self.framing
        )
        self._listing = QWidget()
        row = layouts.row(self._listing, spacing=2)
        row.addWidget(self.tree, 1, Qt.AlignmentFlag.AlignTop)
        row.addWidget(buttons)
        for widget in (self.own, self._listing, self.part, FoldRow(self.framing_fold)):
            self.body.addWidget(widget)

        self.chooser.activated.connect(self._choose)
        self.tree.currentItemChanged.connect(self._show_part)
        self.tree.itemChanged.connect(self._switch)
        for resized in (self.tree.expanded, self.tree.collapsed, self.tree.header().sectionResized):
            resized.connect(self._fit_tree)
        for editor in (self.own, self.part):
            editor.edited.connect(self._edit)
        self.framing.changed.connect(partial(self._edit, _FRAMING, finished=True))
        document.changed.connect(self._offer_widths)
        self._offer_widths()

    @property
    def method(self) -> Method:
        return as_edited(self.document.experiment).full_method

    @property
    def chosen(self) -> Part:
        return self._parts[next(place for place, row in self.rows.items() if row is self.tree.currentItem())]

    def show_experiment(self, experiment: Experiment) -> None:
        if experiment.method is not self._edited:
            self._switched_off.clear()
        self.setVisible(isinstance(experiment.task, SeriesTask))
        self.chooser.setCurrentIndex(self.chooser.findText(as_edited(experiment).full_method.label))
        self.fold.conceal(edits.edits_kernel_set(experiment))
        if not edits.edits_kernel_set(experiment):
            whole = outline(self.method)
            self.own.show_places(self.method, whole.sections, self._units())
            self.framing.set_spec(self.method.framing)
            self.framing_fold.summarise(unusual(self.framing))
            parts = tuple(part for part in whole.parts if part.place != _FRAMING)
            for widget in (self._listing, self.part):
                widget.setVisible(bool(parts))
            if parts:
                self._list(replace(whole, parts=parts))
                self._show_part()

    def show_problem(self, refusal: Refusal) -> QWidget | None:
        if edits.edits_kernel_set(self.document.experiment):
            return None
        if self.framing.show_problem(refusal):
            return self.framing.problem
        return self.own.show_problem(refusal) or self.part.show_problem(refusal)

    def duplicate(self) -> None:
        self._change_count("duplicate member", 2)

    def remove(self) -> None:
        self._change_count("removal of member", 0)

    def _units(self) -> Units:
        task = self.document.experiment.series_task
        return Units(task.columns, task.inputs)

    def _list(self, whole: Part) -> None:
        """The rows are made anew only if there are others, so that a drag does not disturb them."""
        self._parts = {part.place: part for part in whole.walk() if part is not whole}
        with QSignalBlocker(self.tree):
            if list(self._parts) != list(self.rows):
                kept = next((place for place, row in self.rows.items() if row is self.tree.currentItem()), ())
                self.rows = {}
                self.tree.clear()
                for owner in whole.walk():
                    for part in owner.parts:
                        self.rows[part.place] = QTreeWidgetItem(self.rows.get(owner.place, self.tree))
                self.rows = {place: self.rows[place] for place in self._parts}
                self.tree.setCurrentItem(self.rows.get(kept) or next(iter(self.rows.values())))
            for place, row in self.rows.items():
                part, states = (
                    self._parts[place],
                    {True: Qt.CheckState.Checked, False: Qt.CheckState.Unchecked},
                )
                row.setText(0, part.title)
                if part.switched_on is not None:
                    row.setCheckState(0, states[part.switched_on])
                    row.setDisabled(not (part.switched_on or self._switched_on(place)))
        self.tree.setRootIsDecorated(any(part.parts for part in whole.parts))
        self._fit_tree()

    def _fit_tree(self) -> None:
        height, row = 2 * self.tree.frameWidth(), self.tree.topLevelItem(0)
        for _ in range(_MOST_ROWS_IN_VIEW):
            if row is not None:
                height += self.tree.sizeHintForIndex(self.tree.indexFromItem(row)).height()
                row = self.tree.itemBelow(row)
        self.tree.setFixedHeight(height)

    def _show_part(self) -> None:
        part = self.chosen
        self.part.show_places(self.method, part.sections, self._units())
        self.duplicate_button.setEnabled(part.is_listed)
        self.remove_button.setEnabled(part.is_listed and len(edits.part_at(self.method, part.place[:-1])) > 1)

    def _change_count(self, label: str, copies: int) -> None:
        *owner, position = self.chosen.place
        assert isinstance(position, int)
        held = edits.part_at(self.method, owner)
        self._switched_off.clear()
        self._set(label, tuple(owner), (*held[:position], *[held[position]] * copies, *held[position + 1 :]))
        self.tree.setCurrentItem(self.rows[*owner, max(position + copies - 1, 0)])

    def _switched_on(self, place: Place) -> Spec | None:
        return self._switched_off.get(place) or blank_at(self.method, place)

    def _switch(self, row: QTreeWidgetItem) -> None:
        place = next(place for place, each in self.rows.items() if each is row)
        made = None
        if row.checkState(0) == Qt.CheckState.Checked:
            made = self._switched_on(place)
        else:
            self._switched_off[place] = edits.part_at(self.method, place)
        # The rows may be made anew, which Qt cannot bear while it is still changing one.
        QTimer.singleShot(0, self, partial(self._set, f"switch of {place[-1]}", place, made))

    def _set(self, label: str, place: Place, part: object) -> None:
        self.document.revise(label, self._with(place, part))

    def _edit(self, place: Place, spec: Spec, finished: bool) -> None:
        try:
            experiment = self._with(place, spec)
        except Refusal as refusal:
            self.show_experiment(self.document.experiment)
            self.problem.say(str(refusal))
        else:
            self.revise(edits.part_at(self.method, place), spec, experiment, finished=finished)

    def _with(self, place: Place, part: object) -> Experiment:
        self._edited = edits.with_part(self.method, place, part)
        return self.document.experiment.replace(method=self._edited)

    def _choose(self, index: int) -> None:
        editor = self.document.experiment
        if (name := self.chooser.itemData(index)) is None:
            run = self._run_with_widths()
            learned = with_learned_widths(run.result) if run else None
            assert learned is not None
            chosen = editor.with_method(learned.full_method)
        elif (method := method_named(name, editor.seed)).label == as_edited(editor).full_method.label:
            return
        else:
            chosen = editor.replace(method=name if editor.replace(method=name).uses_kernel_set else method)
        self.fold.set_open(True)
        self.document.revise("change of method", chosen)
        self.show_experiment(chosen)

    def _run_with_widths(self) -> Run | None:
        editor = self.document.experiment
        if not isinstance(editor.task, SeriesTask):
            return None
        columns = editor.task.columns, editor.task.inputs
        for run in reversed(self.document.session.runs):
            if not isinstance(result := run.result, SeriesResult) or result.model.kernel_set is None:
                continue
            if (result.task.columns, result.task.inputs) == columns and result.experiment.data == editor.data:
                return run
        return None

    def _offer_widths(self) -> None:
        offered, wanted = self.chooser.findText(_WITH_WIDTHS), self._run_with_widths() is not None
        if wanted and offered < 0:
            self.chooser.insertItem(1, _WITH_WIDTHS)
        elif offered >= 0 and not wanted:
            self.chooser.removeItem(offered)
