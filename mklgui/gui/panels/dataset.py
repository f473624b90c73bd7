"""The data: where it came from, which columns count, and how it is prepared and split."""

from functools import partial

from PySide6.QtWidgets import QMenu

from mklgui.core.monitor import Monitor
from mklgui.data import Dataset, Equations, Preparation, Simulation
from mklgui.experiments import Experiment, SeriesTask
from mklgui.gui.forms.fold import Fold, FoldRow, unusual
from mklgui.gui.messages.errors import explain
from mklgui.gui.panels.columns import ColumnChooser
from mklgui.gui.panels.names import NamesDialog
from mklgui.gui.panels.panel import Panel
from mklgui.gui.panels.system import SystemEditor
from mklgui.gui.state import edits
from mklgui.gui.state.document import Document
from mklgui.gui.state.lane import Lane
from mklgui.gui.widgets import MenuButton, Note, ToolButton, describe
from mklgui.gui.widgets.actions import action

_BLANK_TASK = SeriesTask(columns=("x",))


class DatasetPanel(Panel):
    parts = ("data", "task")
    own_settings = ("columns", "inputs", "target", "data")

    def __init__(self, document: Document, loading: Lane, sources: QMenu) -> None:
        super().__init__(document, "Dataset", "What to predict, and how much of it to hold back for testing.")
        self._loading = loading
        self.source = MenuButton()
        self.source.setMenu(sources)
        describe(self.source, "Data source", "Open a file, paste a table, or take a system or an example.")
        self.rename = action(
            self,
            "Names and &units…",
            self._rename,
            "Ctrl+U",
            "What plots, tables and reports call these data.",
        )
        self.header.addWidget(
            ToolButton(self.rename.statusTip(), self.rename.trigger, icon="rename", text="Names")
        )
        self.facts = Note()
        self.columns = ColumnChooser(document, loading)
        self.future = self.form("task", _BLANK_TASK, ["future"])
        self.split = self.form("task", _BLANK_TASK, ["test_fraction"])

        self.notes = Note()
        self.notes_fold = Fold("Notes", "How the data was read, and where it is from.", self.notes)
        self.system = SystemEditor()
        self.system_fold = Fold("System", "The equations, and how they are sampled.", self.system)
        self.preparation = self.form("task.preparation", Preparation())
        self.preparation_fold = Fold(
            "Preparation",
            "Steps before fitting. Forecasts come back in the original units.",
            self.preparation,
        )
        self.forecast = self.form("task", _BLANK_TASK, ["steps", "level"])
        self.forecast_fold = Fold("Forecast", "How far it goes, and its band.", self.forecast)

        facts = FoldRow(self.notes_fold, lead=self.facts)
        folds = FoldRow(self.system_fold, self.preparation_fold, self.forecast_fold)
        for widget in (self.source, facts, self.columns, self.future, self.split, folds):
            self.body.addWidget(widget)

        self.system.edited.connect(self._simulate)
        loading.busy_changed.connect(self._show_simulation)

    def show_experiment(self, experiment: Experiment) -> None:
        super().show_experiment(experiment)
        data = experiment.data
        self.source.set_label(data.name)
        self.facts.say(_facts(data))
        self.columns.show_experiment(experiment)
        series = isinstance(experiment.task, SeriesTask)
        self.split.setVisible(series)
        self.future.setVisible(series and bool(experiment.task.inputs))
        self.preparation_fold.offer(series)
        self.forecast_fold.offer(series)
        self.notes.say("\n\n".join(data.notes))
        self.notes_fold.offer(bool(data.notes))
        self.notes_fold.button.setText(f"Notes ({len(data.notes)})")
        self.preparation_fold.summarise(self.preparation.spec.describe())
        self.forecast_fold.summarise(unusual(self.forecast))
        self._show_simulation()

    def _rename(self) -> None:
        NamesDialog(self.document, self).open()

    def _show_simulation(self) -> None:
        simulation = self.document.experiment.data.origin
        self.system_fold.offer(isinstance(simulation, Simulation))
        # While a simulation is being made, the forms are ahead of the data.
        if isinstance(simulation, Simulation) and not self._loading.busy:
            self.system.show_simulation(simulation)
            self.system_fold.summarise(self.system.summary)

    def type_equations(self) -> None:
        """Open the editor, on an example unless there are typed equations already."""
        if not (edits.is_simulated(self.document.experiment) and self.system.is_typed):
            self._simulate(Simulation(system=Equations()), True)
        self.fold.set_open(True)
        self.system_fold.set_open(True)

    def _simulate(self, simulation: Simulation, finished: bool) -> None:
        if finished:
            self._loading.abandon()
        before = self.document.experiment

        def simulated(monitor: Monitor) -> Dataset | Experiment:
            data = simulation.generate(monitor)
            same_columns = edits.is_simulated(before) and data.names == before.data.names
            return data if same_columns else edits.defaults_for(data)

        self._loading.submit(simulated, partial(self._use, finished=finished), self._refuse)

    def _use(self, made: Dataset | Experiment, *, finished: bool) -> None:
        experiment = self.document.experiment.replace(data=made) if isinstance(made, Dataset) else made
        self.document.revise("change of system", experiment, finished=finished)

    def _refuse(self, error: BaseException) -> None:
        (self.system.equations.problem if self.system.is_typed else self.problem).say(explain(error))


def _facts(data: Dataset) -> str:
    step = data.time.step_text
    recordings = f" in {len(data.starts):,} recordings" * (len(data.starts) > 1)
    return f"{len(data):,} rows{recordings}" + (f", step {step}" if step else "")
