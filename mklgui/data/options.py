"""The choices behind a reading. The dialog's form and the command line's options derive from them."""

from collections.abc import Sequence
from typing import Literal

from mklgui.core.errors import Refusal
from mklgui.core.spec import Spec, setting


class ReadOptions(Spec):
    """Every choice is made from the file unless it is given here."""

    column: str = setting("", "Column", "The series to read: a name, or a number from 1.")


class FileOrigin(Spec):
    type: Literal["file"] = "file"
    file_name: str
    """Without its folder, so that a shared session does not reveal it."""
    options: ReadOptions = ReadOptions()


class Ambiguous(Refusal):
    """The file can be read in several ways. Giving `setting` one of `choices` settles it."""

    def __init__(self, cause: str, setting: str, choices: Sequence[str]) -> None:
        super().__init__(cause, setting)
        self.choices = tuple(choices)
