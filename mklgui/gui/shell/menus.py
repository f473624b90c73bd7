"""Every menu, with its shortcuts."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Protocol

from PySide6.QtGui import QAction, QActionGroup, QKeySequence
from PySide6.QtWidgets import QMenu, QMenuBar, QWidget

from mklgui.data import EXAMPLES, SYSTEM_PRESETS
from mklgui.experiments import GALLERY
from mklgui.gui.files.session_files import SessionFiles
from mklgui.gui.files.sources import Sources
from mklgui.gui.live.commands import LiveCommands
from mklgui.gui.panels.sidebar import Sidebar
from mklgui.gui.runs.commands import RunCommands
from mklgui.gui.runs.pane import RunsPane
from mklgui.gui.shell import appearance
from mklgui.gui.shell.exports import ExportActions
from mklgui.gui.shell.help import show_about, show_guide
from mklgui.gui.shell.page_stack import PageStack
from mklgui.gui.shell.tools import Tools
from mklgui.gui.state import storage
from mklgui.gui.state.document import Document
from mklgui.gui.widgets import menu_text
from mklgui.gui.widgets.actions import action

_Keys = QKeySequence.StandardKey


class Window(Protocol):
    """The parts whose commands the menus offer."""

    document: Document
    files: SessionFiles
    sources: Sources
    commands: RunCommands
    live: LiveCommands
    tools: Tools
    exports: ExportActions
    pages: PageStack
    runs: RunsPane
    sidebar: Sidebar

    def menuBar(self) -> QMenuBar: ...

    def window(self) -> QWidget: ...


def add_menus(window: Window) -> None:
    for title, fill in {
        "&File": _file,
        "&Edit": _edit,
        "&Run": _run,
        "&Analyse": _analyse,
        "Re&produce": _reproduce,
        "E&xport": _export,
        "&View": _view,
        "&Gallery": _gallery,
        "&Help": _help,
    }.items():
        menu = window.menuBar().addMenu(title)
        menu.setToolTipsVisible(True)
        fill(menu, window)
        # macOS would move any entry that starts like "Settings" or "Options" into the application's menu.
        for entry in menu.actions():
            if entry.menuRole() == QAction.MenuRole.TextHeuristicRole:
                entry.setMenuRole(QAction.MenuRole.NoRole)


def source_menu(window: Window) -> QMenu:
    """For the Dataset panel's button."""
    menu, sources = QMenu(window.window()), window.sources
    _add(menu, "Open a file…", sources.choose_file)
    _add(menu, "Paste a table", sources.paste)
    reread = _add(menu, "Change how it was read…", sources.reread)
    menu.aboutToShow.connect(lambda: reread.setEnabled(sources.can_reread))
    menu.addSeparator()
    _add_each(menu, SYSTEM_PRESETS, sources.simulate)
    _add(menu, "Type your own equations", lambda: window.sidebar.dataset.type_equations())
    menu.addSeparator()
    _add_each(menu, EXAMPLES, sources.open_example)
    return menu


def _add(
    menu: QMenu, text: str, slot: Callable[[], object], keys: str | _Keys = "", help: str = ""
) -> QAction:
    made = action(menu, text, slot, keys, help)
    menu.addAction(made)
    return made


def _add_each(menu: QMenu, titles: Iterable[str], choose: Callable[[str], object]) -> list[QAction]:
    return [_add(menu, menu_text(title), partial(choose, title)) for title in titles]


def _file(menu: QMenu, window: Window) -> None:
    files, sources = window.files, window.sources
    _add(menu, "&New session", files.new, _Keys.New)
    _add(menu, "&Open…", sources.choose_file, _Keys.Open, "A data file or a saved session.")
    _add(
        menu, "&Import with options…", sources.choose_file_and_options, "Ctrl+Shift+O", "Preview a data file."
    )
    recent = menu.addMenu("Open &recent")
    recent.aboutToShow.connect(partial(_recent, recent, window))
    _add_each(menu.addMenu("Chaotic s&ystem"), SYSTEM_PRESETS, sources.simulate)
    _add(menu, "&Type your own equations", window.sidebar.dataset.type_equations)
    _add_each(menu.addMenu("&Example data"), EXAMPLES, sources.open_example)
    menu.addSeparator()
    _add(menu, "&Save", files.save, _Keys.Save, "The data, the settings and every run, in one file.")
    _add(menu, "Save &as…", files.save_as, "Ctrl+Shift+S")
    menu.addSeparator()
    menu.addActions([*window.live.on_model, window.live.many])
    menu.addSeparator()
    _add(menu, "&Quit", window.window().close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)


def _recent(menu: QMenu, window: Window) -> None:
    menu.clear()
    menu.setToolTipsVisible(True)
    files = storage.recent_files()
    for path in files:
        _add(menu, menu_text(path.name), partial(window.sources.open, path), help=str(path))
    menu.addSeparator()
    _add(menu, "&Clear the list", storage.forget_files).setEnabled(bool(files))


def _edit(menu: QMenu, window: Window) -> None:
    document = window.document
    undo = _add(menu, "&Undo", document.undo, _Keys.Undo)
    redo = _add(menu, "&Redo", document.redo, "Ctrl+Shift+Z Ctrl+Y")

    def show_history() -> None:
        for command, verb, label in (
            (undo, "&Undo", document.undo_label),
            (redo, "&Redo", document.redo_label),
        ):
            command.setEnabled(label is not None)
            command.setText(f"{verb} {label or ''}".strip())

    document.changed.connect(show_history)
    show_history()
    menu.addSeparator()
    _add(menu, "&Paste data", window.sources.paste, _Keys.Paste, "A column or a table from the clipboard.")
    menu.addAction(window.sidebar.dataset.rename)
    menu.addSeparator()
    menu.addActions(window.runs.table.actions())


def _run(menu: QMenu, window: Window) -> None:
    menu.addActions([*window.commands.starts.values(), window.commands.stop])
    menu.addSeparator()
    menu.addAction(window.commands.live)


def _analyse(menu: QMenu, window: Window) -> None:
    menu.addActions([window.commands.diagnose, *window.tools.analyses])


def _reproduce(menu: QMenu, window: Window) -> None:
    menu.addActions(window.tools.studies)


def _export(menu: QMenu, window: Window) -> None:
    menu.addActions(window.exports.actions)


def _view(menu: QMenu, window: Window) -> None:
    menu.addActions(list(window.pages.turns.values()))
    menu.addSeparator()
    _add(menu, "Reset &zoom", lambda: window.pages.current.reset_zoom(), "Ctrl+0")
    group = QActionGroup(menu)
    for choice in _add_each(menu.addMenu("&Theme"), appearance.THEMES, appearance.choose_theme):
        choice.setCheckable(True)
        choice.setChecked(choice.text() == appearance.chosen_theme())
        group.addAction(choice)


def _gallery(menu: QMenu, window: Window) -> None:
    _add_each(menu, GALLERY, lambda title: window.files.open_example(GALLERY[title]))


def _help(menu: QMenu, window: Window) -> None:
    _add(menu, "&Quick guide", partial(show_guide, window.window()), _Keys.HelpContents)
    _add(menu, "&About mklgui", partial(show_about, window.window())).setMenuRole(QAction.MenuRole.AboutRole)
