"""How the machine is fitted, validated and tuned."""

from PySide6.QtWidgets import QCheckBox

from mklgui.core.spec import settings_of
from mklgui.experiments import Experiment, TableTask
from mklgui.gui.forms.fold import Fold, FoldRow, unusual
from mklgui.gui.panels.panel import Panel
from mklgui.gui.state import edits
from mklgui.gui.state.document import Document
from mklgui.gui.widgets import describe
from mklgui.models.settings import MachineSettings
from mklgui.models.tuning import Tuning
from mklgui.models.validation import Validation

_IN_VIEW = ("C", "epsilon")
_FOR_SERIES = Validation(scheme="blocked", repeats=1)


class SolverPanel(Panel):
    parts = ("task", "method", "machine", "validation", "tuning", "seed")

    def __init__(self, document: Document) -> None:
        super().__init__(document, "Solver", "How closely the model follows its training data.")
        self.fit = self.form("machine", MachineSettings(), _IN_VIEW)
        self.body.addWidget(self.fit)
        rest = [name for name in settings_of(MachineSettings) if name not in _IN_VIEW]
        self.advanced = self.form("machine", MachineSettings(), rest)
        self.seed = self.form("", document.experiment, ["seed"])
        self.advanced_fold = Fold(
            "Advanced", "The loss, the kind of weights, scaling and the solver.", self.advanced, self.seed
        )

        self.validate = QCheckBox("Cross-validate each run")
        describe(self.validate, "Cross-validate", "Also score blocks of the training part. It takes longer.")
        self.validate.clicked.connect(self._switch_validation)
        self.validation = self.form("validation", Validation())
        self.validation_fold = Fold(
            "Validation", "Scores from rows that the fit did not see.", self.validate, self.validation
        )
        self.tuning = self.form("tuning", Tuning())
        self.tuning_fold = Fold("Tuning", "What the Tune button searches, and how.", self.tuning)
        self.body.addWidget(FoldRow(self.advanced_fold, self.validation_fold, self.tuning_fold))

    def show_experiment(self, experiment: Experiment) -> None:
        super().show_experiment(experiment)
        self.setVisible(edits.edits_kernel_set(experiment))
        self.fit.controls["epsilon"].setEnabled(experiment.machine.loss == "epsilon")
        self.advanced.set_row_visible("p", experiment.machine.weighting == "lp")
        self.advanced_fold.summarise(unusual(self.advanced, self.seed))

        table = isinstance(experiment.task, TableTask)
        validated = table or experiment.validation is not None
        self.validate.setVisible(not table)
        self.validate.setChecked(validated)
        self.validation.setVisible(validated)
        validation = self.validation.spec
        self.validation_fold.summarise(
            [f"Validation: {validation.scheme}, {validation.folds} folds"] if validated else []
        )
        self.tuning_fold.summarise(unusual(self.tuning))

    def _switch_validation(self, on: bool) -> None:
        experiment = self.document.experiment.replace(validation=_FOR_SERIES if on else None)
        self.document.revise("change of validation", experiment)
