"""The ways that new rows reach a model: another file, a paste, a reload, and following a logger."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QApplication, QWidget

from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.data import PASTED, Dataset, FileOrigin, ReadOptions, read_more
from mklgui.experiments import Use
from mklgui.experiments.applying import FileWatch, Outlook, caught_up, grown, read_for
from mklgui.experiments.applying.following import POLL_SECONDS
from mklgui.gui.files.sources import data_files
from mklgui.gui.live.bench import Bench
from mklgui.gui.messages import prompts
from mklgui.gui.state import storage

_OTHER_DATA = "change of the data applied to"


class Feed(QObject):
    following_changed = Signal()

    def __init__(self, bench: Bench, window: QWidget) -> None:
        super().__init__(window)
        self._bench, self._window = bench, window
        self.watch: FileWatch | None = None
        self._timer = QTimer(self, singleShot=True, interval=round(1000 * POLL_SECONDS))
        self._timer.timeout.connect(self._poll)
        self._is_behind = False
        self._path: Path | None = None
        """The file that was read last."""
        bench.left.connect(self.stop_following)
        bench.document.replaced.connect(self.stop_following)

    @property
    def data(self) -> Dataset:
        return self._bench.use.data or self._bench.result.experiment.data

    def take_own_data(self) -> None:
        self.stop_following()
        self._bench.change("return to the run's data", data=None, origin=None, earlier=(), learning=False)

    def choose_file(self) -> None:
        if path := prompts.file_to_open(self._window, "Apply the model to", data_files()):
            self.open(path)

    def open(self, path: Path) -> None:
        self.stop_following()
        result, work, use = self._bench.result, self._bench.work(), self._fresh()
        self._remember(path)

        def read(monitor: Monitor) -> Outlook:
            return work(use.replace(data=read_for(result.task, path, monitor=monitor)), monitor)

        self._bench.carry_out(_OTHER_DATA, read)

    def remedies(self, error: BaseException) -> dict[str, Callable[[], object]]:
        if (
            self._path is None
            or not isinstance(error, Refusal)
            or error.setting not in ReadOptions.model_fields
        ):
            return {}
        return {"Change how it is read…": partial(self._ask_how_to_read, self._path)}

    def paste(self) -> None:
        text, data = QApplication.clipboard().text(), self.data
        self._path = None
        self._grow("pasting of rows", lambda _: data.appended(read_more(text, data)))

    def reload(self) -> None:
        if path := self._find_file():
            result, options = self._bench.result, self._options
            self._grow("reload", lambda monitor: read_for(result.task, path, options, monitor))

    def follow(self) -> None:
        if path := self._find_file():
            self.watch = FileWatch(path)
            self._bench.change("following of a file", origin=None, learning=self._should_learn)
            self._timer.start()
        self.following_changed.emit()

    def stop_following(self) -> None:
        self.watch = None
        self._timer.stop()
        self.following_changed.emit()

    @property
    def _options(self) -> ReadOptions:
        """The last line that was once chosen would hide the new ones."""
        origins = (each.origin for each in (self.data, self._bench.result.experiment.data))
        options = next((each.options for each in origins if isinstance(each, FileOrigin)), ReadOptions())
        return options.replace(last_line=None)

    @property
    def _should_learn(self) -> bool:
        """The run's own data are learned from as they grow, until the user says otherwise."""
        return self._bench.use.learning or self._bench.use.data is None

    def _fresh(self) -> Use:
        return self._bench.use.replace(origin=None, earlier=(), learning=False)

    def _find_file(self) -> Path | None:
        """A session keeps no folder, so it is the latest file of that name, or else the user is asked."""
        name = self.data.name
        known = (path for path in storage.recent_files() if path.name == name and path.is_file())
        title = "The file that has the new rows" if name == PASTED else f"Where is {name}?"
        if path := next(known, None) or prompts.file_to_open(self._window, title, data_files()):
            self._remember(path)
        return path

    def _remember(self, path: Path) -> None:
        self._path = path
        storage.remember_file(path)

    def _grow(self, label: str, read: Callable[[Monitor], Dataset]) -> None:
        bench = self._bench
        work, last, use = (
            bench.work(),
            bench.outlook,
            bench.use.replace(origin=None, learning=self._should_learn),
        )
        bench.carry_out(label, lambda monitor: work(grown(use, read(monitor), last), monitor))

    def _ask_how_to_read(self, path: Path) -> None:
        from mklgui.gui.importing import ImportDialog

        dialog, fresh = ImportDialog(path, ReadOptions(), self._window), dict(self._fresh())
        dialog.accepted.connect(lambda: self._bench.change(_OTHER_DATA, **fresh | {"data": dialog.dataset}))
        dialog.finished.connect(dialog.deleteLater)
        dialog.open()

    def _poll(self) -> None:
        """The user's own requests go first. If one cuts a reading short, the file is read again."""
        bench, watch = self._bench, self.watch
        if watch is None:
            return
        self._timer.start()
        self._is_behind |= watch.changed()
        if self._is_behind and not bench.lane.busy and not bench.dragging and (last := bench.outlook):
            options, self._is_behind = self._options, False

            def read(monitor: Monitor) -> Outlook:
                try:
                    return caught_up(last, watch.path, options, monitor)
                finally:
                    self._is_behind |= monitor.cancelled

            bench.carry_out("following of a file", read)
