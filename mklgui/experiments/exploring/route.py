"""The route to chaos: a parameter of the equations, or a constant of the recordings, and what it does."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.data import Simulation
from mklgui.dynamics.sections import return_map
from mklgui.dynamics.stepping import Diagram, Stepper, bifurcation_diagram, system_stepper
from mklgui.experiments.exploring.scene import Scene
from mklgui.forecasting.as_system import ModelStepper

BEYOND = 0.15
"""How far past the measured values a model's diagram goes, as a share of their range."""
_NO_CONTROL = (
    "A diagram needs a system with a parameter, or a model fitted to recordings at several values of a "
    "constant, with that constant as a known input."
)


@dataclass(frozen=True, eq=False)
class Control(ABC):
    scene: Scene
    name: str

    @property
    @abstractmethod
    def title(self) -> str: ...

    @property
    @abstractmethod
    def span(self) -> tuple[float, float]:
        """The range that is usually worth seeing."""

    @property
    @abstractmethod
    def depends_on(self) -> object:
        """Two controls with equal ones give the same diagrams."""

    @abstractmethod
    def stepper(self) -> tuple[Stepper, int]:
        """With the position of the scene's first column in its paths."""

    def measured(self) -> dict[float, Floats]:
        """At each value for which there is a recording, its points of the diagram."""
        return {}

    def diagram(self, span: tuple[float, float], monitor: Monitor) -> Diagram:
        stepper, coordinate = self.stepper()
        return bifurcation_diagram(stepper, *span, coordinate=coordinate, monitor=monitor)


class Parameter(Control):
    @property
    def simulation(self) -> Simulation:
        origin = self.scene.experiment.data.origin
        assert isinstance(origin, Simulation)
        return origin

    @property
    def title(self) -> str:
        return type(self.simulation.system.parameters).model_fields[self.name].title or self.name

    @property
    def span(self) -> tuple[float, float]:
        return self.simulation.system.controls[self.name]

    @property
    def value(self) -> float:
        return float(getattr(self.simulation.system.parameters, self.name))

    @property
    def depends_on(self) -> object:
        return self.name, self.at(sum(self.span) / 2).system, self.scene.data.time.step, self.scene.columns[0]

    def at(self, value: float) -> Simulation:
        system = self.simulation.system
        whole = type(system.parameters).model_fields[self.name].annotation is int
        return self.simulation.replace(
            system=system.with_parameters(**{self.name: round(value) if whole else value})
        )

    def stepper(self) -> tuple[Stepper, int]:
        assert self.scene.simulation
        return system_stepper(self.scene.simulation, self.name), self.scene.data.names.index(
            self.scene.columns[0]
        )


class Constant(Control):
    @property
    def title(self) -> str:
        return self.scene.label(self.name)

    @property
    def values(self) -> Floats:
        """In each recording."""
        return self.scene.data.column(self.name).values[list(self.scene.data.starts)]

    @property
    def span(self) -> tuple[float, float]:
        margin = BEYOND * float(np.ptp(self.values))
        return float(self.values.min()) - margin, float(self.values.max()) + margin

    @property
    def depends_on(self) -> object:
        return self.name, self.scene

    def stepper(self) -> tuple[Stepper, int]:
        scene = self.scene
        assert scene.result
        return ModelStepper(scene.result.model.predictor, scene.record, scene.task.inputs.index(self.name)), 0

    def measured(self) -> dict[float, Floats]:
        """From the later half of each recording, by when a transient has usually passed."""
        halves = (
            each[len(each) // 2 :]
            for each in np.split(self.scene.record.values[:, 0], self.scene.data.starts[1:])
        )
        return {
            float(value): return_map(half, self.scene.is_flow)[-300:, 1]
            for value, half in zip(self.values, halves, strict=True)
        }

    def series(self, value: float, monitor: Monitor) -> Floats:
        """The model's first column at this value, once it has settled."""
        stepper = self.stepper()[0]
        path = stepper.follow(stepper.starts(np.array([value])), stepper.most_steps, monitor)[0, :, 0]
        return path[len(path) // 2 :]


def controls(scene: Scene) -> list[Control]:
    """The most telling comes first."""
    inputs, found = scene.task.inputs, list[Control]()
    if scene.simulation:
        system = scene.simulation.system
        found += (
            Parameter(scene, n) for n in sorted(system.controls, key=lambda n: n != system.main_control)
        )
    for name in inputs if scene.result else ():
        parts = np.split(scene.data.column(name).values, scene.data.starts[1:])
        if all(np.ptp(part) == 0 for part in parts) and len({part[0] for part in parts}) > 1:
            found.append(Constant(scene, name))
    if not found:
        raise Refusal(_NO_CONTROL)
    return found
