"""The dialogs that analyse data and reproduce the papers. Each is imported when it is first opened."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QDialog, QWidget

from mklgui.experiments import Experiment, as_edited
from mklgui.gui.state.document import Document
from mklgui.gui.state.runner import Runner
from mklgui.gui.widgets.actions import action

if TYPE_CHECKING:
    from mklgui.gui.tools.studies.dialog import ResultsDialog
    from mklgui.gui.tools.sweeps import SweepDialog


class Tools(QObject):
    def __init__(self, document: Document, runner: Runner, window: QWidget) -> None:
        super().__init__(window)
        self._document, self._runner, self._window = document, runner, window
        self.analyses = [
            action(self, "&Sweep settings…", self._sweep, "Ctrl+G", "Score a range of one or two settings."),
            action(self, "Chebyshev &kinds…", self._kinds, help="Compare the first and second kinds here."),
        ]
        self.studies = [
            action(self, "&MKL-SVR paper (Zhang and Hu)…", self._mkl_paper),
            action(self, "&Chebyshev paper (Zhao, Feng and Yan)…", self._chebyshev_paper),
        ]

    def _sweep(self) -> None:
        from mklgui.gui.tools.sweeps import SweepDialog

        self._show_for_runs(SweepDialog(as_edited(self._document.experiment), self._window))

    def _kinds(self) -> None:
        from mklgui.gui.tools.studies import KindsDialog

        self._show_for_runs(KindsDialog(self._document.experiment, self._window))

    def _mkl_paper(self) -> None:
        from mklgui.gui.tools.studies import MklStudyDialog

        self._show_for_runs(MklStudyDialog(self._window))

    def _chebyshev_paper(self) -> None:
        from mklgui.gui.tools.studies import ChebyshevStudyDialog

        self._show_for_runs(ChebyshevStudyDialog(self._window))

    def _show_for_runs(self, dialog: "SweepDialog | ResultsDialog") -> None:
        dialog.experiment_chosen.connect(self._open)
        _show(dialog)

    def _open(self, experiment: Experiment) -> None:
        self._document.revise("opening of a run", as_edited(experiment))
        self._runner.start("run", [experiment])


def _show(dialog: QDialog) -> None:
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.show()
