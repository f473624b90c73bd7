"""What every system offers, and what those given by equations share."""

import math
from abc import abstractmethod
from collections.abc import Iterator, Mapping
from operator import add
from typing import Any, ClassVar, Self

from mklgui.core.arrays import Floats
from mklgui.core.spec import Spec, setting, settings_of
from mklgui.data.equations import Rules, State, parse, updater
from mklgui.data.integrators import Kicks, steps_within


class System(Spec):
    label: ClassVar[str]
    formula: ClassVar[str]
    main_control: ClassVar[str] = ""
    """The parameter that a bifurcation diagram varies first, where that is not the first."""
    usual_step: ClassVar[float] = 1.0
    escaped: ClassVar[float] = 1e6
    """No attractor of a built-in system comes near this size."""
    published: ClassVar[tuple[tuple[Mapping[str, float], float], ...]] = ()
    """Parameter values, each with its published largest Lyapunov exponent per unit of time."""

    @property
    @abstractmethod
    def coordinates(self) -> tuple[str, ...]: ...

    @property
    @abstractmethod
    def is_flow(self) -> bool:
        """Whether time is continuous. In a map, a step above 1 keeps every so many iterates."""

    @abstractmethod
    def orbit(self, step: float, kicks: Kicks = None) -> Iterator[State]:
        """The state at times 0, step, 2 step, … One of `kicks` is added after each update."""

    @property
    def longest_update(self) -> float:
        return float(getattr(self, "integration_step")) if self.is_flow else 1.0  # noqa: B009

    @property
    def most_updates(self) -> float:
        """How many updates one simulation may take."""
        return math.inf

    @property
    def parameters(self) -> Spec:
        """What declares the parameters as settings."""
        return self

    @property
    def controls(self) -> dict[str, tuple[float, float]]:
        """The parameters that are worth varying, each with its usual range."""
        return {
            name: hints.usual for name, hints in settings_of(type(self.parameters)).items() if hints.usual
        }

    def with_parameters(self, **values: float) -> Self:
        return self.replace(**values)

    def observed(self, states: Floats) -> Floats:
        """What an instrument shows of states whose last axis is the coordinates."""
        return states

    def updates_per_sample(self, step: float) -> int:
        """How many iterations or integration steps lie between two samples."""
        return steps_within(step, self.longest_update) if self.is_flow else max(1, round(step))

    def sampling_step(self, wanted: float | None) -> float:
        """The step that the system really takes when asked for this one."""
        step = wanted or (self.usual_step if self.is_flow else 1.0)
        return step if self.is_flow else float(self.updates_per_sample(step))

    def time_name(self, step: float) -> str:
        """Where every iterate is kept, time is just the count of steps, and needs no second mention."""
        return "time" if self.is_flow else "step" if step == 1 else "iteration"

    @property
    def published_exponent(self) -> float | None:
        for parameters, exponent in self.published:
            # The tolerance lets a typed 2.6667 stand for 8/3.
            if all(math.isclose(getattr(self, name), v, rel_tol=2e-5) for name, v in parameters.items()):
                return exponent
        return None


class Written(System):
    """A flow or a map that is given by a text of equations."""

    @abstractmethod
    def as_text(self) -> str:
        """The equations, parameters and start, as a user could type them."""

    @property
    def rules(self) -> Rules:
        return parse(self.as_text())

    @property
    def coordinates(self) -> tuple[str, ...]:
        return tuple(self.rules.changes)

    @property
    def is_flow(self) -> bool:
        return self.rules.is_flow

    def orbit(self, step: float, kicks: Kicks = None) -> Iterator[State]:
        rules, updates = self.rules, range(self.updates_per_sample(step))
        values = {name: parameter.value for name, parameter in rules.parameters.items()}
        update, state = updater(rules, values, step / len(updates)), (*rules.start, 0.0)
        while True:
            yield state[:-1]
            for _ in updates:
                state = update(*state)
                if kicks:
                    state = (*map(add, state, next(kicks)), state[-1])


class BuiltIn(Written):
    """Its settings are its parameters, and the starts of its variables: `x0` is that of x."""

    equations: ClassVar[str]

    def as_text(self) -> str:
        ranges = {
            name: "{} in [{:g}, {:g}]".format(getattr(self, name), *r) for name, r in self.controls.items()
        }
        lines = [f"{name} = {text}" for name, text in ranges.items()]
        lines += [
            f"{name[:-1]}(0) = {value}" for name, value in self if name[-1] == "0" and name not in ranges
        ]
        return "\n".join([*self.equations.split("; "), *lines])


def start_setting(default: float, coordinate: str) -> Any:
    return setting(default, f"Start {coordinate}", f"The value of {coordinate} at time 0.")


def integration_setting(default: float) -> Any:
    return setting(
        default,
        "Integration step",
        "The longest Runge-Kutta step taken between samples. Lower it for accuracy; raise it for speed.",
        ge=1e-4,
    )
