"""What every built-in system offers, and what all flows and all maps share."""

import math
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any, ClassVar

from mklgui.core.spec import Spec, setting
from mklgui.data.integrators import State, Velocity, flow_orbit, steps_within


class System(Spec):
    label: ClassVar[str]
    formula: ClassVar[str]
    coordinates: ClassVar[tuple[str, ...]]
    remedy: ClassVar[str] = "Bring its parameters and its start nearer to the defaults."
    usual_step: ClassVar[float]
    published: ClassVar[tuple[tuple[Mapping[str, float], float], ...]] = ()
    """Parameter values, each with its published largest Lyapunov exponent per unit of time."""

    @abstractmethod
    def orbit(self, step: float) -> Iterator[State]:
        """The state at times 0, step, 2 step, …"""

    @abstractmethod
    def updates_per_sample(self, step: float) -> int:
        """How many iterations or integration steps lie between two samples."""

    def sampling_step(self, wanted: float | None) -> float:
        """The step that the system really takes when asked for this one."""
        return wanted or self.usual_step

    def time_name(self, step: float) -> str:
        return "time"

    @property
    def published_exponent(self) -> float | None:
        for parameters, exponent in self.published:
            # The tolerance lets a typed 2.6667 stand for 8/3.
            if all(math.isclose(getattr(self, name), v, rel_tol=2e-5) for name, v in parameters.items()):
                return exponent
        return None


class Continuous(System):
    """A system in continuous time."""

    remedy = "Bring its parameters and its start nearer to the defaults, or shorten the integration step."
    integration_step: float

    def updates_per_sample(self, step: float) -> int:
        return steps_within(step, self.integration_step)


class Flow(Continuous):
    """Three ordinary differential equations."""

    coordinates = ("x", "y", "z")
    x0: float
    y0: float
    z0: float

    @abstractmethod
    def velocity(self) -> Velocity:
        """The right-hand side, as a function of x, y and z."""

    def orbit(self, step: float) -> Iterator[State]:
        return flow_orbit(self.velocity(), (self.x0, self.y0, self.z0), step, self.integration_step)


class Map(System):
    """A system in discrete time. A step above 1 keeps every so many iterates."""

    usual_step = 1.0

    @abstractmethod
    def iterates(self) -> Iterator[State]: ...

    def updates_per_sample(self, step: float) -> int:
        return max(1, round(step))

    def sampling_step(self, wanted: float | None) -> float:
        return float(self.updates_per_sample(wanted or self.usual_step))

    def time_name(self, step: float) -> str:
        """Where every iterate is kept, time is just the count of steps, and needs no second mention."""
        return "step" if step == 1 else "iteration"

    def orbit(self, step: float) -> Iterator[State]:
        return islice(self.iterates(), 0, None, self.updates_per_sample(step))


def start_setting(default: float, coordinate: str) -> Any:
    return setting(default, f"Start {coordinate}", f"The value of {coordinate} at time 0.")


def integration_setting(default: float) -> Any:
    return setting(
        default,
        "Integration step",
        "The longest Runge-Kutta step taken between samples. Lower it for accuracy; raise it for speed.",
        ge=1e-4,
    )
