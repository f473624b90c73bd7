"""What the window, the command line and the manual need of a finished study."""

from abc import abstractmethod
from typing import ClassVar

from mklgui.core.spec import Spec
from mklgui.experiments.experiment import Experiment


class Study(Spec):
    title: ClassVar[str]

    notes: tuple[str, ...] = ()

    @property
    @abstractmethod
    def header(self) -> tuple[str, ...]: ...

    @property
    @abstractmethod
    def cells(self) -> list[tuple[str, ...]]:
        """The printed figures beside ours, one line for each row of the study."""

    @property
    @abstractmethod
    def caption(self) -> str:
        """How to read the cells."""

    @property
    @abstractmethod
    def findings(self) -> list[str]:
        """The paper's claims, each with the count that bears on it."""

    @abstractmethod
    def records(self) -> list[dict[str, object]]:
        """The rows at full precision, for scripts."""

    @abstractmethod
    def experiments(self, row: int) -> dict[str, Experiment]:
        """The ordinary runs behind a row, by name."""
