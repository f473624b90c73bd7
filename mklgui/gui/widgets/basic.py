"""Labels, buttons and boxes."""

from collections.abc import Callable
from html import escape

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QResizeEvent, QWheelEvent
from PySide6.QtWidgets import QComboBox, QFrame, QLabel, QMenu, QPushButton, QSizePolicy, QToolButton, QWidget

from mklgui.gui.widgets import theme
from mklgui.gui.widgets.icons import icon

_WINDOW_FRAME = QSize(20, 50)


def tooltip(text: str) -> str:
    """Qt wraps a tooltip only if it is markup, so the text is escaped and marked up."""
    return "<qt>" + escape(text).replace("\n", "<br>") + "</qt>" if text else ""


def menu_text(text: str) -> str:
    """Text in which an ampersand stays an ampersand, and does not mark a shortcut."""
    return text.replace("&", "&&")


class Note(QLabel):
    """Wrapped plain text, which takes no room while it is empty."""

    def __init__(self, text: str = "", role: str = "muted") -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText, wordWrap=True)
        self.setProperty("role", role)
        self.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        # Otherwise one long word, such as a path, would widen the whole panel.
        self.setMinimumWidth(1)
        if not text:
            self.hide()

    def say(self, text: str, role: str | None = None) -> None:
        self.setText(text)
        self.setVisible(bool(text))
        if role and role != self.property("role"):
            self.setProperty("role", role)
            self.style().polish(self)
        # Finding widgets by name is far quicker than asking each one.
        self.setObjectName(self.property("role") if text else "")


class ElidedLabel(QLabel):
    """One line of plain text, cut short to fit."""

    def __init__(self, role: str = "muted") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), self.alignment() | Qt.AlignmentFlag.AlignVCenter, text)


class ComboBox(QComboBox):
    """Shrinks to its place, and leaves the wheel to the panel that it scrolls in."""

    def __init__(self) -> None:
        super().__init__(minimumContentsLength=6, maxVisibleItems=20)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(self.view().sizeHintForColumn(0) + 24)
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class MenuButton(QPushButton):
    """Looks like a combo box, and opens a menu."""

    def __init__(self) -> None:
        super().__init__()
        self._label = ""
        self.setProperty("role", "menu")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def set_label(self, text: str) -> None:
        self._label = text
        fitted = self.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, self.width() - 32)
        # Qt ignores the left padding of a button that has a menu.
        self.setText(f"  {menu_text(fitted)}")

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.set_label(self._label)


class TickMenu(QMenu):
    """Stays open while its entries are ticked."""

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if (action := self.activeAction()) and action.isCheckable():
            action.trigger()
        else:
            super().mouseReleaseEvent(event)


class ToolButton(QToolButton):
    """A flat button that does something or opens a menu. Without `text` it shows only its icon."""

    def __init__(
        self, help: str, action: Callable[[], object] | QMenu, *, icon: str = "", text: str = ""
    ) -> None:
        super().__init__()
        self.setText(text)
        self.setToolTip(tooltip(help))
        self.setAccessibleName(text or help)
        self.setIconSize(QSize(14, 14))
        style = Qt.ToolButtonStyle
        beside = style.ToolButtonTextBesideIcon if icon else style.ToolButtonTextOnly
        self.setToolButtonStyle(beside if text else style.ToolButtonIconOnly)
        if isinstance(action, QMenu):
            self.setMenu(action)
            self.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        else:
            self.clicked.connect(lambda: action())
        self.show_icon(icon)
        theme.changed.connect(self._ink)

    def show_icon(self, name: str) -> None:
        self._icon = name
        self._ink()

    def _ink(self) -> None:
        if self._icon:
            self.setIcon(icon(self._icon))


def describe(widget: QWidget, name: str, help: str) -> None:
    """Give a control its tooltip, and its name for screen readers."""
    widget.setAccessibleName(name)
    widget.setAccessibleDescription(help)
    widget.setToolTip(tooltip(help))


def push_button(text: str, help: str, action: Callable[[], object]) -> QPushButton:
    """For a dialog, where Enter must not press it."""
    button = QPushButton(text, autoDefault=False)
    describe(button, text.replace("&", ""), help)
    button.clicked.connect(lambda: action())
    return button


def size_dialog(dialog: QWidget, width: int, height: int) -> None:
    """At most this large, and always clear of the taskbar, its title bar included."""
    dialog.resize(QSize(width, height).boundedTo(dialog.screen().availableSize() - _WINDOW_FRAME))


def rule() -> QFrame:
    line = QFrame()
    line.setProperty("role", "rule")
    return line
