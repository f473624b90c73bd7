"""Where the window keeps what outlasts it: preferences, the log and autosaves."""

import json
import os
from pathlib import Path

from platformdirs import user_state_path
from PySide6.QtCore import QSettings

MOST_RECENT_FILES = 10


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


def recent_files() -> list[Path]:
    return [Path(name) for name in json.loads(str(preferences().value("recent", "[]")))]


def remember_file(file: Path) -> None:
    remember_folder(file)
    files = dict.fromkeys([file.resolve(), *recent_files()])
    preferences().setValue("recent", json.dumps(list(map(str, files))[:MOST_RECENT_FILES]))


def forget_files() -> None:
    preferences().remove("recent")
