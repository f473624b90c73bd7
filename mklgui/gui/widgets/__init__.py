"""Small widgets that every view shares, with their theme, icons and layouts."""

from mklgui.gui.widgets.basic import (
    ComboBox,
    ElidedLabel,
    MenuButton,
    Note,
    ToolButton,
    describe,
    menu_text,
    push_button,
    rule,
    size_dialog,
    tooltip,
)

__all__ = [
    "ComboBox",
    "ElidedLabel",
    "MenuButton",
    "Note",
    "ToolButton",
    "describe",
    "menu_text",
    "push_button",
    "rule",
    "size_dialog",
    "tooltip",
]
