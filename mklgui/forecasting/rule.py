"""What every fitted way of continuing a series can do."""

from abc import abstractmethod
from typing import Annotated, Any, NamedTuple

from mklgui.core.arrays import Floats, Integers
from mklgui.core.family import Family
from mklgui.core.spec import Spec
from mklgui.forecasting.record import Record
from mklgui.forecasting.report import Report, Units
from mklgui.forecasting.start import Runs, Start
from mklgui.models.machine import Machine

USUAL_HISTORY = 100
"""The rows that Auto counts on having before a forecast."""

_HEAVY = 3000
_RULES = Family("Rule")


class KernelProblem(NamedTuple):
    """The rows that solved kernel machines can predict, and what they see of each."""

    rows: Integers
    X: Floats
    training_rows: Integers


class Rule(Spec):
    """It works in the rows and units of its method's frame. A subclass with a `type` can be saved."""

    @classmethod
    def __pydantic_init_subclass__(cls, **kwargs: Any) -> None:
        _RULES.add(cls)

    @property
    @abstractmethod
    def label(self) -> str: ...

    @property
    @abstractmethod
    def window(self) -> int:
        """How many rows of history a free run starts from."""

    @abstractmethod
    def launch(self, start: Start) -> Runs:
        """Run free. Sampled paths carry the doubt in the present state, in the model and in the process."""

    @abstractmethod
    def report(self, units: Units) -> Report: ...

    @property
    def cost(self) -> int:
        """The work of one step of one path, in kernel values. It sets how many paths are sampled."""
        return 100

    @property
    def is_heavy(self) -> bool:
        """Whether its runs gain from threads. Lighter ones are mostly Python, and only slow each other."""
        return self.cost >= _HEAVY

    @property
    def shortest_window(self) -> int:
        """The fewest rows that `launch` can make do with, where no more have been observed."""
        return self.window

    @property
    def direct_window(self) -> int:
        """The rows that each prediction from true values reads."""
        return self.window

    @property
    def long_window(self) -> int:
        """The rows that it also reads where there are that many, though gaps in them have to be bridged."""
        return 0

    @property
    def steps_ahead(self) -> int:
        """How far each of those looks past the last value that it is given."""
        return 1

    @property
    def machines(self) -> tuple[Machine, ...]:
        """Those that the certified solver fitted, one for each channel."""
        return ()

    def kernel_problem(self, record: Record, start: int, stop: int) -> KernelProblem | None:
        """For a rule with `machines`, on the rows from `start` to before `stop`."""
        return None


AnyRule = Annotated[Rule, _RULES]
