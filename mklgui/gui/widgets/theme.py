"""The look that the widgets take from the light or the dark colours."""

from dataclasses import asdict
from string import Template

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from mklgui.core.resources import resource
from mklgui.figures.colours import LIGHT, Theme


class _Changes(QObject):
    changed = Signal(object)


_changes = _Changes()
changed = _changes.changed
"""Emitted with the new `Theme`. Connect a QObject's method, so that the link ends with the object."""
_current = LIGHT


def current() -> Theme:
    return _current


def apply(theme: Theme) -> None:
    """Restyle the application. A label's role is "plain", "muted", "heading", "warning" or "problem"."""
    global _current
    application = QApplication.instance()
    assert isinstance(application, QApplication)
    sheet = Template(resource("style.qss").read_text("utf-8")).substitute(
        asdict(theme),
        large=round(1.2 * application.font().pointSizeF(), 1),
        icons=resource("icons").as_posix(),
        shade="dark" if theme.dark else "light",
    )
    if sheet == application.styleSheet():
        return
    previous, _current = _current, theme
    if not application.styleSheet():
        application.setStyle("Fusion")
    application.setPalette(_palette(theme))
    application.setStyleSheet(sheet)
    if theme != previous:
        changed.emit(theme)


def _palette(theme: Theme) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(theme.surface), QColor(theme.window))
    inks = (role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.HighlightedText)
    for colour, roles in (
        (theme.text, inks),
        (theme.surface, (role.Base, role.ToolTipBase)),
        (theme.window, (role.AlternateBase,)),
        (theme.muted, (role.PlaceholderText,)),
        (theme.selection, (role.Highlight,)),
        (theme.accent, (role.Link, role.LinkVisited, role.Accent)),
        (theme.border, (role.Mid, role.Dark)),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    faint = QColor(theme.muted)
    faint.setAlphaF(0.65)
    for each in inks:
        palette.setColor(QPalette.ColorGroup.Disabled, each, faint)
    return palette
