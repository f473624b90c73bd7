"""The Help menu. The guide is in the app, since many lab computers are offline."""

from PySide6.QtCore import Qt, qVersion
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QMessageBox, QTextBrowser, QVBoxLayout, QWidget

from mklgui import __version__
from mklgui.core.resources import resource
from mklgui.gui.state.storage import home
from mklgui.gui.widgets import size_dialog


def show_guide(parent: QWidget) -> None:
    dialog = QDialog(parent)
    dialog.setWindowTitle("Quick guide")
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    page = QTextBrowser()
    page.setAccessibleName("Quick guide")
    page.document().setDocumentMargin(16)
    page.setMarkdown(resource("guide.md").read_text("utf-8"))
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    buttons.rejected.connect(dialog.reject)
    layout = QVBoxLayout(dialog)
    layout.addWidget(page)
    layout.addWidget(buttons)
    size_dialog(dialog, 680, 620)
    dialog.show()


def show_about(parent: QWidget) -> None:
    box = QMessageBox(parent, textFormat=Qt.TextFormat.PlainText)
    box.setWindowTitle("About mklgui")
    box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    box.setIconPixmap(parent.windowIcon().pixmap(64))
    box.setText(
        f"mklgui {__version__}\n"
        "Forecasting chaotic series with multiple-kernel support vector regression.\n\n"
        f"MIT licence. Built on Qt {qVersion()}, under the LGPL.\n\n"
        f"Preferences, autosaves and the log are in {home()}."
    )
    box.open()
