"""Where the window keeps what outlasts it: preferences, the log and autosaves."""

import os
from pathlib import Path

from platformdirs import user_state_path
from PySide6.QtCore import QSettings


def home() -> Path:
    """MKLGUI_HOME moves it all, for a portable or shared installation."""
    return Path(os.environ.get("MKLGUI_HOME") or user_state_path("mklgui", appauthor=False))


def preferences() -> QSettings:
    return QSettings(str(home() / "preferences.ini"), QSettings.Format.IniFormat)


def last_folder() -> Path:
    """Where file dialogs start."""
    return Path(str(preferences().value("folder", str(Path.cwd()))))


def remember_folder(file: Path) -> None:
    preferences().setValue("folder", str(file.resolve().parent))
