"""The menus' commands for a running experiment. What they open is imported when it is first needed."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, cast

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from mklgui.experiments import SeriesResult
from mklgui.gui.files.sources import data_files
from mklgui.gui.live.offers import FutureOffer
from mklgui.gui.pages.page import Page, Workspace
from mklgui.gui.state import storage
from mklgui.gui.widgets.actions import action
from mklgui.gui.widgets.notice import Notice

if TYPE_CHECKING:
    from mklgui.gui.live.page import ApplyPage


class LiveCommands(QObject):
    def __init__(
        self, workspace: Workspace, turn_to: Callable[[str], Page], notice: Notice, window: QWidget
    ) -> None:
        super().__init__(window)
        self._document, self._turn_to, self._window = workspace.document, turn_to, window
        self.offer = FutureOffer(workspace.document, workspace.runner, notice)
        self.many = action(
            self, "Forecast &many files…", self._choose_many, help="Each on its own, with one summary table."
        )
        self.on_model = [
            action(
                self,
                "Apply the model to a &file…",
                lambda: self._page().feed.choose_file(),
                help="Forecast and score it, with no refit.",
            ),
            action(
                self,
                "Save the mo&del…",
                lambda: self._page().save_model(),
                help="The run in view's, for Open, scripts and --model.",
            ),
        ]
        self._document.changed.connect(self._show_state)
        self._show_state()

    def forecast_each(self, paths: Sequence[Path]) -> None:
        from mklgui.gui.live.many_files import ManyFilesDialog

        dialog = ManyFilesDialog(self._document, paths, self._window)
        dialog.opened.connect(self._turn_to)
        dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        dialog.show()

    def _choose_many(self) -> None:
        kinds = f"{data_files()};;All files (*)"
        names, _ = QFileDialog.getOpenFileNames(self._window, "Forecast", str(storage.last_folder()), kinds)
        if names:
            storage.remember_folder(Path(names[0]))
            self.forecast_each(list(map(Path, names)))

    def _page(self) -> "ApplyPage":
        return cast("ApplyPage", self._turn_to("Apply"))

    def _show_state(self) -> None:
        session = self._document.session
        has_model = any(isinstance(session.runs[place].result, SeriesResult) for place in session.selected)
        for command in self.on_model:
            command.setEnabled(has_model)
