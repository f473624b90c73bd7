"""The questions that wait for an answer: which file, and whether to go on."""

import os
from collections.abc import Mapping
from itertools import count
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from mklgui.gui.state.storage import last_folder, remember_folder

Answer = QMessageBox.StandardButton


def ask(parent: QWidget, question: str, choices: Answer, default: Answer) -> Answer:
    box = QMessageBox(QMessageBox.Icon.Question, "mklgui", question, choices, parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    box.setDefaultButton(default)
    answer = Answer(box.exec())
    box.deleteLater()
    return answer


def file_to_open(parent: QWidget, title: str, kinds: str) -> Path | None:
    name, _ = QFileDialog.getOpenFileName(parent, title, str(last_folder()), f"{kinds};;All files (*)")
    if not name:
        return None
    remember_folder(Path(name))
    return Path(name)


def file_to_save(parent: QWidget, title: str, suggested: Path, kinds: Mapping[str, str]) -> Path | None:
    """A path that ends in one of the suffixes that `kinds` names."""
    filters = {f"{name} (*{suffix})": suffix for suffix, name in kinds.items()}
    name, chosen = QFileDialog.getSaveFileName(parent, title, str(suggested), ";;".join(filters))
    if not name:
        return None
    path = Path(name)
    if path.suffix.lower() not in kinds:
        path = Path(name + filters.get(chosen, suggested.suffix))
        # The file dialog has asked about replacing only the name as it was typed.
        question = f"{path.name} already exists. Replace it?"
        if (
            os.path.lexists(path)
            and ask(parent, question, Answer.Yes | Answer.Cancel, Answer.Cancel) != Answer.Yes
        ):
            return None
    remember_folder(path)
    return path


def new_folder(parent: QWidget, title: str, stem: str) -> Path | None:
    """A name that is free inside a folder that the user picks, so that none of their files is replaced."""
    if not (chosen := QFileDialog.getExistingDirectory(parent, title, str(last_folder()))):
        return None
    names = (Path(chosen, f"{stem}-{number}") for number in count(1))
    folder = next(name for name in names if not os.path.lexists(name))
    remember_folder(folder)
    return folder
