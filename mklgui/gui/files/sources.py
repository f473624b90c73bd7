"""The ways that data gets in: files, pastes, systems and examples."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, QObject, Signal
from PySide6.QtWidgets import QApplication, QWidget

from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.data import (
    EXAMPLES,
    SYSTEM_PRESETS,
    Dataset,
    FileOrigin,
    ReadOptions,
    file_suffixes,
    read_dataset,
    read_pasted,
)
from mklgui.data.sources import Source
from mklgui.experiments import Experiment, SeriesResult
from mklgui.forecasting.model_file import is_model_file
from mklgui.gui.files.session_files import SUFFIX, SessionFiles
from mklgui.gui.messages import prompts
from mklgui.gui.messages.errors import explain
from mklgui.gui.state import edits, storage
from mklgui.gui.state.document import Document
from mklgui.gui.state.lane import Lane
from mklgui.gui.widgets.notice import Notice


class Sources(QObject):
    said = Signal(str)
    many_chosen = Signal(list)
    """Files that are each to be forecast on their own."""

    def __init__(
        self, document: Document, loading: Lane, sessions: SessionFiles, notice: Notice, window: QWidget
    ) -> None:
        super().__init__(window)
        self._document, self._loading, self._sessions = document, loading, sessions
        self._notice, self._window = notice, window
        self._last_read: tuple[Source, FileOrigin] | None = None

    def choose_file(self) -> None:
        if path := prompts.file_to_open(self._window, "Open", f"Data and sessions ({_patterns()} *{SUFFIX})"):
            self.open(path)

    def choose_file_and_options(self) -> None:
        if path := prompts.file_to_open(self._window, "Import", data_files()):
            self.ask_how_to_read(path)

    def open(self, path: Path) -> None:
        if path.suffix.lower() == SUFFIX and is_model_file(path):
            self._open_model(path)
        elif path.suffix.lower() == SUFFIX:
            self._sessions.open(path)
        else:
            self._load(partial(read_dataset, path, ReadOptions()), path)

    def paste(self) -> None:
        self.take(QApplication.clipboard().mimeData())

    def take(self, content: QMimeData | None) -> None:
        """From the clipboard or a drop: a file if there is one, and otherwise a table as text."""
        if content is None or not can_take(content):
            self._notice.tell("There is nothing to paste. Copy a column or a table of numbers first.")
        elif files := _local_files(content):
            self._take_files(files)
        else:
            text = content.text()
            self._load(lambda _: read_pasted(text, ReadOptions()), text)

    def simulate(self, title: str) -> None:
        self._load(SYSTEM_PRESETS[title].generate)

    def open_example(self, title: str) -> None:
        self._load(lambda _: EXAMPLES[title]())

    @property
    def can_reread(self) -> bool:
        """A session keeps no path, so only what this window read last can be read again."""
        return self._last_read is not None and self._last_read[1] is self._document.experiment.data.origin

    def reread(self) -> None:
        assert self._last_read
        source, origin = self._last_read
        self.ask_how_to_read(source, origin.options)

    def ask_how_to_read(self, source: Source, options: ReadOptions | None = None) -> None:
        from mklgui.gui.importing import ImportDialog

        dialog = ImportDialog(source, options or ReadOptions(), self._window)
        dialog.accepted.connect(lambda: self._take_read(dialog.dataset, source))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _take_read(self, data: Dataset, source: Source) -> None:
        self._load(lambda _: data, source)

    def _take_files(self, files: list[Path]) -> None:
        if len(files) == 1:
            self.open(files[0])
            return
        choices: dict[str, Callable[[], object]] = {
            "Join them as recordings": partial(self.ask_how_to_read, tuple(files)),
            "Forecast each": partial(self.many_chosen.emit, files),
        }
        self._notice.tell(
            f"These {len(files):,} files may be trials of one system, or separate series.", choices
        )

    def _open_model(self, path: Path) -> None:
        from mklgui.experiments.applying import load_model

        def keep(result: SeriesResult) -> None:
            self._document.commit(
                "opening of a model", edits.with_run_in_view(self._document.session, result)
            )

        self._loading.abandon()
        self._loading.submit(partial(load_model, path), keep, partial(self._refuse, None))

    def _load(self, read: Callable[[Monitor], Dataset], source: Source | None = None) -> None:
        before = self._document.experiment

        def work(monitor: Monitor) -> tuple[Experiment, bool]:
            # Each of these makes trial fits.
            return edits.defaults_for(read(monitor)), edits.has_own_model(before)

        self._loading.abandon()
        self._loading.submit(work, lambda found: self._use(source, *found), partial(self._refuse, source))

    def _use(self, source: Source | None, start: Experiment, had_own_model: bool) -> None:
        """Earlier runs stay in the table, and Undo brings the earlier data back."""
        before, data = self._document.experiment, start.data
        self._notice.hide()
        # Settings that suit a clean simulation overfit a measured series, so they carry over only on request.
        self._document.revise("change of data", start)
        if had_own_model:
            choices = {"Keep my settings": partial(self._carry_over, before)}
            self._notice.tell("New data starts with the default kernel set.", choices)
        if source is not None and isinstance(data.origin, FileOrigin):
            self._last_read = (source, data.origin)
        if isinstance(source, Path):
            storage.remember_file(source)

    def _carry_over(self, before: Experiment) -> None:
        self._document.revise("keeping of settings", edits.with_model_of(before, self._document.experiment))

    def _refuse(self, source: Source | None, error: BaseException) -> None:
        if source is not None and isinstance(error, Refusal) and error.setting:
            self.ask_how_to_read(source)
        else:
            self._notice.tell(explain(error))


def can_take(content: QMimeData) -> bool:
    return bool(_local_files(content)) or bool(content.text().strip())


def data_files() -> str:
    """A file dialog's filter."""
    return f"Data ({_patterns()})"


def _patterns() -> str:
    return " ".join(f"*.{suffix}" for suffix in file_suffixes())


def _local_files(content: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in content.urls() if url.isLocalFile()]
