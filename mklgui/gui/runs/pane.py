"""The runs table, with what can be done to the selected runs."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QLabel, QMenu

from mklgui.experiments import Run, differences
from mklgui.gui.runs.differences import DifferencesDialog
from mklgui.gui.runs.table import RunsTable
from mklgui.gui.state import edits
from mklgui.gui.state.document import Document
from mklgui.gui.widgets import Note, ToolButton, layouts
from mklgui.gui.widgets.actions import action

_MOST_NAMED = 4


class RunsPane(QFrame):
    def __init__(self, document: Document) -> None:
        super().__init__()
        self._document = document
        self._shown: list[int] | None = None
        self.table = RunsTable(document)
        self.restore = action(
            self, "&Edit its model", self._restore, help="Put this run's model back in the side panel."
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
        self.table.addActions([self.restore, self.compare, self.rename, self.delete])
        self.table.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)

        title = QLabel("Runs")
        title.setProperty("role", "heading")
        self.differing = Note()
        menu = QMenu(self)
        menu.addActions(self.table.actions())
        header = layouts.row(spacing=4)
        header.addWidget(title, 1)
        header.addWidget(
            ToolButton("Choose which scores the table shows.", self.table.column_menu, text="Columns")
        )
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
        self.compare.setText("&Differences" if len(runs) > 1 else "All settin&gs")
        self.differing.say(_differing(runs) if len(runs) > 1 else "")

    def _restore(self) -> None:
        self._document.commit("restoring of settings", edits.with_model_in_view(self._document.session))

    def _compare(self) -> None:
        DifferencesDialog(self.selected, self).show()

    def _delete(self) -> None:
        session = self._document.session
        self._document.commit("deletion", edits.without_runs(session, session.selected))


def _differing(runs: list[Run]) -> str:
    """A setting counts where the runs that have it disagree."""
    found = differences([run.result.experiment for run in runs])
    titles = [title for title, values in found.items() if len(set(values) - {"–"}) > 1] or list(found)
    more = f" and {len(titles) - _MOST_NAMED} more" * (len(titles) > _MOST_NAMED)
    return (
        f"These differ in: {', '.join(titles[:_MOST_NAMED])}{more}"
        if titles
        else "These have the same settings."
    )
