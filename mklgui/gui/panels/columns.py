"""Which columns are predicted, and from what."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QLabel, QWidget

from mklgui.core.errors import Refusal
from mklgui.experiments import Experiment, SeriesTask
from mklgui.gui.messages.errors import explain
from mklgui.gui.state import edits
from mklgui.gui.state.document import Document
from mklgui.gui.state.lane import Lane
from mklgui.gui.widgets import ComboBox, MenuButton, Note, describe, layouts, menu_text
from mklgui.gui.widgets.basic import TickMenu


class _ColumnSet(MenuButton):
    chosen = Signal(list)

    def __init__(self, blank: str = "No other column") -> None:
        super().__init__()
        self._blank = blank
        self._names: Sequence[str] = ()
        self._ticked: Sequence[str] = ()
        self.setMenu(TickMenu(self))
        self.menu().aboutToShow.connect(self._fill)
        self.menu().triggered.connect(self._choose)

    def show_columns(self, names: Sequence[str], ticked: Sequence[str]) -> None:
        self._names, self._ticked = names, ticked
        self.set_label(", ".join(ticked) or self._blank)
        for action in self.menu().actions():
            action.setChecked(action.data() in ticked)

    def _fill(self) -> None:
        self.menu().clear()
        self.menu().addAction("All").setData(True)
        self.menu().addAction("None").setData(False)
        self.menu().addSeparator()
        for name in self._names:
            action = self.menu().addAction(menu_text(name))
            action.setData(name)
            action.setCheckable(True)
            action.setChecked(name in self._ticked)

    def _choose(self, action: QAction) -> None:
        if action.isCheckable():
            ticked = {*self._ticked} ^ {action.data()}
            self.chosen.emit([name for name in self._names if name in ticked])
        else:
            self.chosen.emit(list(self._names) if action.data() else [])


class ColumnChooser(QWidget):
    def __init__(self, document: Document, loading: Lane) -> None:
        super().__init__()
        self._document, self._loading = document, loading
        self._unfollowed: tuple[Experiment, Experiment] | None = None
        """While the defaults have yet to follow the inputs: the settings before the ticks, and after them."""
        self.kind, self.main, self.others = ComboBox(), ComboBox(), _ColumnSet()
        self.inputs, self.problem = _ColumnSet("None"), Note(role="problem")
        self._labels = [QLabel("Treat as"), QLabel(), QLabel(), QLabel()]
        grid = layouts.labelled_grid(self)
        for row, control in enumerate((self.kind, self.main, self.others, self.inputs)):
            grid.addWidget(self._labels[row], row, 0)
            grid.addWidget(control, row, 1)
        grid.addWidget(self.problem, 4, 0, 1, 2)
        self.kind.addItems(["Time series", "Regression table"])
        describe(
            self.kind,
            "Treat as",
            "A series is forecast from its own past. In a table, each row's inputs predict its target.",
        )
        self.kind.activated.connect(self._choose_kind)
        self.main.textActivated.connect(self._choose_main)
        self.others.chosen.connect(self._choose_others)
        self.inputs.chosen.connect(self._choose_inputs)
        self._name(
            3,
            self.inputs,
            "Known inputs",
            "Columns that act on the series and are never forecast, such as a drive. "
            "Rows after the last response give their future.",
        )

    def show_experiment(self, experiment: Experiment) -> None:
        data, series = experiment.data, isinstance(experiment.task, SeriesTask)
        main, numeric = edits.main_column(experiment), edits.numeric_columns(data)
        if numeric != [self.main.itemText(index) for index in range(self.main.count())]:
            self.main.clear()
            self.main.addItems(numeric)
        self.kind.setCurrentIndex(0 if series else 1)
        self.main.setCurrentText(main)
        offered = [name for name in (numeric if series else data.names) if name != main]
        self.others.show_columns(offered, edits.other_columns(experiment))
        if series:
            self._name(1, self.main, "Column", "The column to forecast.")
            self._name(2, self.others, "Together with", "Columns forecast jointly. Each informs the others.")
        else:
            self._name(1, self.main, "Target", "The column to predict.")
            self._name(2, self.others, "Inputs", "The columns to predict it from. Categories may be used.")
        self._offer(0, self.kind, not series or (len(data.names) > 1 and not edits.is_simulated(experiment)))
        self._offer(2, self.others, bool(offered))
        possible = [name for name in offered if not data.is_clock(data.column(name))]
        self.inputs.show_columns(possible, experiment.task.inputs)
        self._offer(3, self.inputs, series and bool(possible) and not edits.is_simulated(experiment))
        self.problem.say("")

    def _offer(self, row: int, control: QWidget, offered: bool) -> None:
        self._labels[row].setVisible(offered)
        control.setVisible(offered)

    def _name(self, row: int, control: QWidget, name: str, help: str) -> None:
        self._labels[row].setText(name)
        describe(control, name, help)

    def _choose_kind(self, index: int) -> None:
        if bool(index) == isinstance(self._document.experiment.task, SeriesTask):
            self._revise(edits.as_table if index else edits.as_series)

    def _choose_main(self, name: str) -> None:
        """A column that was among the others swaps places with the old one."""
        old = edits.main_column(self._document.experiment)
        others = [old if other == name else other for other in edits.other_columns(self._document.experiment)]
        self._revise(lambda experiment: edits.with_columns(experiment, name, others))

    def _choose_others(self, names: list[str]) -> None:
        self._revise(lambda experiment: edits.with_columns(experiment, edits.main_column(experiment), names))

    def _choose_inputs(self, names: list[str]) -> None:
        """The tick shows at once, and the defaults follow in the same step of undo."""
        now = self._document.experiment
        before = self._unfollowed[0] if self._unfollowed and self._unfollowed[1] is now else now
        self._revise(lambda experiment: edits.with_inputs(experiment, names))
        after = self._document.experiment
        self._unfollowed = before, after

        def follow(experiment: Experiment) -> None:
            if self._document.experiment is after and experiment is not after:
                self._document.amend(self._document.session.replace(experiment=experiment))
                self._document.revised.emit(True)

        self._loading.submit(
            lambda _: edits.following_defaults(before, after), follow, lambda e: self.problem.say(explain(e))
        )

    def _revise(self, edit: Callable[[Experiment], Experiment]) -> None:
        try:
            self._document.revise("choice of columns", edit(self._document.experiment))
        except Refusal as refusal:
            self.show_experiment(self._document.experiment)
            self.problem.say(str(refusal))
