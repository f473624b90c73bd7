"""The runs table, with what can be done to the selected runs."""

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QFrame, QLabel, QMenu

from mklgui.core.errors import Refusal
from mklgui.experiments import Experiment, Result, Run, describe_settings, differences, editable
from mklgui.gui.runs.differences import DifferencesDialog
from mklgui.gui.runs.table import RunsTable
from mklgui.gui.state import edits
from mklgui.gui.state.document import Document
from mklgui.gui.widgets import Note, ToolButton, layouts
from mklgui.gui.widgets.actions import action


class RunsPane(QFrame):
    refused = Signal(str)

    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._shown: list[int] | None = None
        self.table = RunsTable(document)
        self.open_choice = action(
            self, "&Edit its choice", self._open_choice, help="Put what Auto or Tune chose into the editor."
        )
        self.restore = action(
            self, "Re&store settings", self._restore, help="Put this run's data and settings into the editor."
        )
        self.compare = action(
            self,
            "&Differences",
            self._compare,
            "Ctrl+I",
            "List one run's settings, or those in which runs differ.",
        )
        self.rename = action(self, "Re&name", self.table.rename, "F2", "Legends and tables use this name.")
        self.delete = action(self, "De&lete", self._delete, "Del", "Undo brings deleted runs back.")
        self.delete.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self.table.addActions([self.open_choice, self.restore, self.compare, self.rename, self.delete])
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)

        title = QLabel("Runs")
        title.setProperty("role", "heading")
        self.differing = Note()
        menu = QMenu(self)
        menu.addActions(self.table.actions())
        header = layouts.row(spacing=4)
        header.addWidget(title, 1)
        header.addWidget(ToolButton("Rename, compare or delete the selected runs.", menu, text="Selected"))
        layout = layouts.column(self, spacing=2)
        layout.setContentsMargins(6, 3, 4, 4)
        layout.addLayout(header)
        layout.addWidget(self.table, 1)
        layout.addWidget(self.differing)
        self.setProperty("role", "card")
        document.changed.connect(self._show_selection)
        self._show_selection()

    @property
    def selected(self) -> list[Run]:
        return edits.selected_runs(self._document.session)

    def _show_selection(self) -> None:
        runs = self.selected
        if (shown := list(map(id, runs))) == self._shown:
            return
        self._shown = shown
        for command in (self.restore, self.rename):
            command.setEnabled(len(runs) == 1)
        for command in (self.compare, self.delete):
            command.setEnabled(bool(runs))
        self.open_choice.setEnabled(len(runs) == 1 and _chose_settings(runs[0].result))
        self.compare.setText("&Differences" if len(runs) > 1 else "All settin&gs")
        self.differing.say(_differing(runs) if len(runs) > 1 else "")

    def _restore(self) -> None:
        self._edit("restoring of settings", self.selected[0].result.experiment.replace(method="kernels"))

    def _open_choice(self) -> None:
        try:
            self._edit("opening of a choice", editable(self.selected[0].result))
        except Refusal as refusal:
            self.refused.emit(str(refusal))

    def _edit(self, label: str, experiment: Experiment) -> None:
        self._document.commit(label, self._document.session.replace(experiment=experiment))

    def _compare(self) -> None:
        DifferencesDialog(self.selected, self).show()

    def _delete(self) -> None:
        session = self._document.session
        self._document.commit("deletion", edits.without_runs(session, session.selected))


def _differing(runs: list[Run]) -> str:
    """Settings that only some of the methods have are left to the full list."""
    experiments = [run.result.experiment for run in runs]
    shared = set.intersection(*(set(describe_settings(experiment)) for experiment in experiments))
    titles = differences(experiments)
    named = ", ".join([title for title in titles if title in shared] or titles)
    return f"These differ in: {named}" if titles else "These have the same settings."


def _chose_settings(result: Result) -> bool:
    return result.tuned is not None or result.experiment.method == "auto"
