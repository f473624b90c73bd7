"""What is remembered of how the window looks: its theme, its size, its dividers and its folds."""

from PySide6.QtCore import QByteArray, QSize, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QMainWindow, QSplitter

from mklgui.figures.colours import DARK, LIGHT
from mklgui.gui.forms.fold import Fold
from mklgui.gui.state.storage import preferences
from mklgui.gui.widgets import theme

THEMES = {"System": None, "Light": LIGHT, "Dark": DARK}
_FIRST_SIZE = QSize(1500, 920)


def chosen_theme() -> str:
    return str(preferences().value("theme", "System"))


def choose_theme(name: str) -> None:
    preferences().setValue("theme", name)
    apply_chosen_theme()


def apply_chosen_theme() -> None:
    dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
    theme.apply(THEMES.get(chosen_theme()) or (DARK if dark else LIGHT))


def save_layout(window: QMainWindow) -> None:
    stored = preferences()
    stored.setValue("geometry", window.saveGeometry())
    for splitter in _splitters(window):
        stored.setValue(f"dividers/{splitter.objectName()}", splitter.saveState())
    for fold in window.findChildren(Fold):
        stored.setValue(f"folds/{fold.objectName()}", fold.is_open)


def restore_layout(window: QMainWindow) -> None:
    stored = preferences()
    geometry = stored.value("geometry")
    if not (isinstance(geometry, QByteArray) and window.restoreGeometry(geometry)):
        screen = window.screen().availableSize()
        window.resize(_FIRST_SIZE.boundedTo(screen))
        if window.size() != _FIRST_SIZE:
            window.setWindowState(Qt.WindowState.WindowMaximized)
    for splitter in _splitters(window):
        if isinstance(state := stored.value(f"dividers/{splitter.objectName()}"), QByteArray):
            splitter.restoreState(state)
    for fold in window.findChildren(Fold):
        fold.set_open(bool(stored.value(f"folds/{fold.objectName()}", fold.is_open, type=bool)))


def _splitters(window: QMainWindow) -> list[QSplitter]:
    return [splitter for splitter in window.findChildren(QSplitter) if splitter.objectName()]
