"""What the formats are called, and asking where an export should go."""

from collections.abc import Iterable
from pathlib import Path

from PySide6.QtWidgets import QWidget

from mklgui.gui.messages import prompts
from mklgui.gui.state.storage import last_folder
from mklgui.publishing.text import for_file_name

FORMAT_NAMES = {
    ".pdf": "PDF",
    ".svg": "SVG",
    ".png": "PNG",
    ".html": "HTML",
    ".csv": "CSV",
    ".xlsx": "Excel",
    ".tex": "LaTeX",
    ".md": "Markdown",
}


def ask_where(parent: QWidget, title: str, stem: str, suffixes: Iterable[str]) -> Path | None:
    """A path that ends in one of `suffixes`. The first is the one suggested."""
    kinds = {suffix: FORMAT_NAMES[suffix] for suffix in suffixes}
    suggested = last_folder() / f"{for_file_name(stem)}{next(iter(kinds))}"
    return prompts.file_to_save(parent, title, suggested, kinds)
