"""The window: it puts the parts together, and leaves the work to them."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QDialog, QMainWindow

from mklgui.core.errors import Refusal
from mklgui.experiments import Session, default_experiment
from mklgui.gui.files.session_files import SessionFiles
from mklgui.gui.files.sources import Sources, can_take
from mklgui.gui.live.commands import LiveCommands
from mklgui.gui.messages.errors import explain, show_error
from mklgui.gui.pages.forecast import ForecastPage
from mklgui.gui.pages.page import Workspace
from mklgui.gui.panels.sidebar import Sidebar
from mklgui.gui.runs.commands import RunCommands
from mklgui.gui.shell import appearance
from mklgui.gui.shell.exports import ExportActions
from mklgui.gui.shell.menus import add_menus, source_menu
from mklgui.gui.shell.page_stack import PageStack
from mklgui.gui.shell.status import Status
from mklgui.gui.shell.tools import Tools
from mklgui.gui.state.document import Document
from mklgui.gui.state.lane import Lane
from mklgui.gui.state.runner import Runner
from mklgui.gui.state.worker import stop_all_jobs
from mklgui.gui.widgets import layouts
from mklgui.gui.widgets.focus import move_focus
from mklgui.gui.widgets.notice import Notice


class MainWindow(QMainWindow):
    def __init__(self, session: Session | None = None) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.document = Document(session or Session(experiment=default_experiment()), self)
        self.loading = Lane(self)
        self.runner = Runner(self.document, self)
        self.commands = RunCommands(self.document, self.runner, self.loading, self)
        self.notice = Notice()
        self.files = SessionFiles(self.document, self.loading, self)
        self.sources = Sources(self.document, self.loading, self.files, self.notice, self)
        self.sidebar = Sidebar(self.document, self.runner, self.loading, self.commands, source_menu(self))
        self.status = Status([self.loading, self.runner.lane, self.files.saving], self.commands.stop)
        workspace = Workspace(self.document, self.runner, self.commands)
        self.pages = PageStack(workspace, self.status, [self.files.recovery, self.notice])
        forecast = self.pages["Forecast"]
        assert isinstance(forecast, ForecastPage)
        self.results, self.runs = forecast, forecast.runs
        self.live = LiveCommands(workspace, self.pages.turn_to, self.notice, self)
        self.pages.turned.connect(self.live.offer.withdraw)
        self.sources.many_chosen.connect(self.live.forecast_each)
        self.tools = Tools(self.document, self.runner, self)
        self.exports = ExportActions(
            self, self.results.plots, lambda: self.document.session, lambda: self.pages.current.charts()
        )
        self._may_close = False
        halves = layouts.splitter(
            "side panel", Qt.Orientation.Horizontal, [(self.sidebar, 300), (self.pages, 980)]
        )
        halves.setStretchFactor(1, 1)
        self.setCentralWidget(halves)
        add_menus(self)

        self.document.changed.connect(self._show_title)
        for moved_on in (self.document.replaced, self.commands.starting):
            moved_on.connect(self.notice.hide)
        self.sidebar.parted.connect(self.status.warn)
        self.document.replaced.connect(self._turn_to_lesson, Qt.ConnectionType.QueuedConnection)
        self.commands.starting.connect(self.sidebar.clear_problems)
        self.commands.starting.connect(self._turn_to_result)
        self.commands.diagnosis_asked.connect(lambda: self.pages.turn_to("Diagnose"))
        self.runner.failed.connect(self._show_run_failure)
        self.files.failed.connect(self._show_load_failure)
        for speaker in (self.document, self.files, self.sources, self.exports):
            speaker.said.connect(self.status.say)
        self._show_title()
        self.results.refresh()
        self.sidebar.show_run()
        appearance.restore_layout(self)
        self.sidebar.run_bar.buttons["auto"].setFocus()

    def _turn_to_result(self) -> None:
        if self.pages.title == "Diagnose":
            self.pages.turn_to("Forecast")

    def _turn_to_lesson(self) -> None:
        if self.document.session.exploration.lesson:
            self.pages.turn_to("Explore")

    def _show_title(self) -> None:
        path = self.document.path
        self.setWindowTitle(f"{path.name if path else 'Untitled'}[*] – mklgui")
        if self.document.modified != self.isWindowModified():
            self.setWindowModified(self.document.modified)

    def _show_run_failure(self, error: BaseException) -> None:
        if isinstance(error, Refusal):
            self.sidebar.show_problem(error)
        else:
            show_error(self, error)

    def _show_load_failure(self, error: BaseException) -> None:
        self.notice.tell(explain(error))

    def focusNextPrevChild(self, forward: bool) -> bool:
        return move_focus(self, forward)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if can_take(event.mimeData()):
            self._accept_as_copy(event)

    def dropEvent(self, event: QDropEvent) -> None:
        self._accept_as_copy(event)
        self.sources.take(event.mimeData())

    @staticmethod
    def _accept_as_copy(event: QDropEvent) -> None:
        """Accepting a move would tell the file manager to delete the original."""
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self._may_close:
            self.files.once_safe(self._allow_close)
        event.setAccepted(self._may_close)
        if self._may_close:
            self._shut_down()

    def _allow_close(self) -> None:
        """Called within `closeEvent`, where closing again does nothing, or later, once a save has ended."""
        self._may_close = True
        self.close()

    def _shut_down(self) -> None:
        appearance.save_layout(self)
        self.hide()
        for dialog in self.findChildren(QDialog):
            dialog.close()
        for lane in self.findChildren(Lane):
            lane.abandon()
        stop_all_jobs()
        self.files.close()
