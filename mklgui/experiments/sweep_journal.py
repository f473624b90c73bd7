"""A file of finished cells, one to a line, from which an interrupted sweep carries on."""

import hashlib
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from mklgui import __version__
from mklgui.core.errors import Refusal
from mklgui.core.files import patiently
from mklgui.core.spec import Spec
from mklgui.experiments.experiment import Experiment
from mklgui.experiments.sweep import Cell

_HEADER = b'{"format":"mklgui-sweep-journal"}'


class _Entry(Spec):
    experiment: str
    """A fingerprint, so that a cell is never reused once the data, another setting or mklgui has changed."""
    cell: Cell


class Journal:
    """Lines are only ever added, so a crash can cost at most the line that was being written."""

    def __init__(self, path: str | Path, experiment: Experiment) -> None:
        self.path = Path(path)
        self._fingerprint = hashlib.sha256(
            f"{__version__}{experiment.model_dump_json()}".encode()
        ).hexdigest()
        self.cells: list[Cell] = []
        """Those of this experiment that the file held when it was opened."""
        try:
            with patiently(lambda: self.path.open("ab+")) as file:
                file.seek(0)
                header = file.readline(len(_HEADER) + 2).rstrip()
                if header != _HEADER and file.tell():
                    raise Refusal(f"{self.path} is not a sweep journal, so it was left alone.", "journal")
                for line in file:
                    self._recall(line)
                if not header:
                    file.write(_HEADER)
        except OSError as error:
            raise self._unwritable(error) from error

    def add(self, cell: Cell) -> None:
        line = _Entry(experiment=self._fingerprint, cell=cell).model_dump_json()
        try:
            with patiently(lambda: self.path.open("ab")) as file:
                # The line break comes first, to close a line that a crash left unfinished.
                file.write(f"\n{line}".encode())
        except OSError as error:
            raise self._unwritable(error) from error

    def _recall(self, line: bytes) -> None:
        with suppress(ValidationError):
            entry = _Entry.model_validate_json(line)
            if entry.experiment == self._fingerprint:
                self.cells.append(entry.cell)

    def _unwritable(self, error: OSError) -> Refusal:
        return Refusal(f"Could not write the journal {self.path}: {error.strerror}.", "journal")
