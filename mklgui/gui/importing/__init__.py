"""The import dialog: a preview of how a file is read, with every choice open to change."""

from mklgui.gui.importing.dialog import ImportDialog

__all__ = ["ImportDialog"]
