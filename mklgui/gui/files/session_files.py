"""Opening, saving and recovering sessions, without ever dropping unsaved work."""

from collections.abc import Callable
from functools import partial
from itertools import count
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from mklgui.core.errors import Refusal
from mklgui.core.files import fingerprint
from mklgui.core.monitor import Monitor
from mklgui.experiments import Session, default_experiment, load_session, save_session
from mklgui.gui.messages import prompts
from mklgui.gui.messages.errors import explain, show_error
from mklgui.gui.messages.prompts import Answer
from mklgui.gui.state import edits, storage
from mklgui.gui.state.autosave import Autosave, AutosaveFile, orphan
from mklgui.gui.state.document import Document
from mklgui.gui.state.lane import Lane
from mklgui.gui.widgets.notice import Notice

SUFFIX = ".json"


class _ChangedOnDisk(Exception):
    """Carries the fingerprint that the file has now."""


class SessionFiles(QObject):
    said = Signal(str)
    failed = Signal(object)

    def __init__(self, document: Document, loading: Lane, window: QWidget) -> None:
        super().__init__(window)
        self.saving = Lane(self)
        self.autosave = Autosave(document, self)
        self.recovery = Notice()
        self._document, self._loading, self._window = document, loading, window
        self._orphan: AutosaveFile | None = None
        self._on_disk: str | None = None
        """The fingerprint of the document's file, as this window last read or wrote it."""
        self.autosave.failed.connect(self._report_autosave)

    def new(self) -> None:
        self._load(lambda: Session(experiment=default_experiment()), self._document.reset)

    def open(self, path: Path) -> None:
        found = None

        def read() -> Session:
            nonlocal found
            found = fingerprint(path)
            return edits.as_opened(load_session(path))

        def take(session: Session) -> None:
            self._on_disk = found
            self._document.reset(session, path)
            storage.remember_file(path)

        self._load(read, take)

    def open_example(self, path: Path) -> None:
        """With no file of its own, so that Save cannot overwrite the example."""
        self._load(lambda: edits.with_model_in_view(load_session(path)), self._document.reset)

    def save(self, then: Callable[[], object] | None = None) -> None:
        if self._document.path is None:
            self.save_as(then)
        else:
            self.save_to(self._document.path, then)

    def save_as(self, then: Callable[[], object] | None = None) -> None:
        if path := self._ask_where(self._document.path or storage.last_folder() / f"session{SUFFIX}"):
            self.save_to(path, then)

    def save_to(self, path: Path, then: Callable[[], object] | None = None) -> None:
        session = self._document.session

        def write(_: Monitor) -> str | None:
            own = self._document.path
            found = fingerprint(path) if own and own.resolve() == path.resolve() else None
            if found not in (None, self._on_disk):
                raise _ChangedOnDisk(found)
            save_session(session, path)
            return fingerprint(path)

        def finish(written: str | None) -> None:
            self._on_disk = written
            self._document.mark_saved(session, path)
            storage.remember_file(path)
            self.said.emit(f"Saved {path.name}.")
            if then:
                self.once_safe(then)

        def fail(error: BaseException) -> None:
            if isinstance(error, _ChangedOnDisk):
                self._save_beside(path, error.args[0], then)
            else:
                self._report_save(error)

        self.saving.submit(write, finish, fail)

    def once_safe(self, proceed: Callable[[], object]) -> None:
        """Proceed once the work is saved, or the user has given it up."""
        if not self._document.modified:
            proceed()
            return
        name = self._document.path.name if self._document.path else "this session"
        choices = Answer.Save | Answer.Discard | Answer.Cancel
        answer = prompts.ask(self._window, f"Save the changes to {name}?", choices, Answer.Save)
        if answer == Answer.Save:
            self.save(proceed)
        elif answer == Answer.Discard:
            proceed()

    def offer_recovery(self) -> None:
        if file := orphan():
            self._orphan = file
            self.recovery.tell(
                f"mklgui ended without saving your work of {file.saved_at:%d %B, %H:%M}.",
                {"Recover": partial(self._recover, file), "Discard": partial(self._discard, file)},
            )

    def close(self) -> None:
        """Work that was offered but neither recovered nor discarded is offered again next time."""
        self.autosave.close()
        if self._orphan:
            self._orphan.release()

    def _ask_where(self, suggested: Path) -> Path | None:
        return prompts.file_to_save(self._window, "Save session", suggested, {SUFFIX: "mklgui sessions"})

    def _save_beside(self, changed: Path, found: str, then: Callable[[], object] | None) -> None:
        question = (
            f"{changed.name} has been changed by another window or program. "
            "Save under another name, to keep both? To replace it, choose the same name."
        )
        if prompts.ask(self._window, question, Answer.Save | Answer.Cancel, Answer.Save) != Answer.Save:
            return
        names = (changed.with_stem(f"{changed.stem}-{number}") for number in count(2))
        if path := self._ask_where(next(name for name in names if not name.exists())):
            if path.resolve() == changed.resolve():
                self._on_disk = found
            self.save_to(path, then)

    def _recover(self, file: AutosaveFile) -> None:
        def take(session: Session) -> None:
            self._document.reset(session, saved=False)
            self.autosave.adopt(file)

        self._load(partial(load_session, file.path), take)

    def _discard(self, file: AutosaveFile) -> None:
        file.discard()
        self.offer_recovery()

    def _load(self, read: Callable[[], Session], take: Callable[[Session], None]) -> None:
        """The file is read first, so that a damaged one costs the user no question and no work."""

        def offer(session: Session) -> None:
            self.once_safe(partial(replace, session, was_modified=self._document.modified))

        def replace(session: Session, was_modified: bool) -> None:
            if was_modified and not self._document.modified:
                # The work has just been saved, perhaps over the very file that was read.
                self._load(read, take)
            else:
                self.saving.abandon()
                take(session)

        self._loading.abandon()
        self._loading.submit(lambda _: read(), offer, self.failed.emit)

    def _report_save(self, error: BaseException) -> None:
        if isinstance(error, Refusal):
            error = Refusal(f"{error} Your work is still open, and File ▸ Save as can put it elsewhere.")
        show_error(self._window, error)

    def _report_autosave(self, error: BaseException) -> None:
        self.said.emit(f"Autosave failed. {explain(error)}")
