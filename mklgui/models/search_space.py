"""The settings that a search may change, as the axes of a unit cube. Ranges come from their declarations."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.spec import Spec, setting, settings_of
from mklgui.models.settings import MachineSettings


class Tuning(Spec):
    method: Literal["swarm", "grid"] = setting(
        "swarm",
        "Search",
        "A particle swarm closes in on good settings. A grid covers them evenly, and suits two or three.",
        labels=("Particle swarm", "Grid"),
    )
    budget: int = setting(
        120, "Trials", "The most settings to try. Raise it for a more thorough search.", ge=4, le=100_000
    )
    loss: bool = setting(True, "Tune the loss", "Try both the ε-insensitive and the squared loss.")
    C: bool = setting(True, "Tune C", "Search the price of a training error.")
    epsilon: bool = setting(True, "Tune ε", "Search the width of the tube.")
    kernels: bool = setting(
        True, "Tune the kernels", "Search each kernel's width, order and other parameters."
    )


@dataclass(frozen=True)
class Axis:
    name: str
    kernel: int | None = None
    """The position of the kernel that owns this setting, or None for a setting of the machine."""
    choices: tuple[Any, ...] = ()
    bounds: tuple[float, float] = (0.0, 1.0)
    log: bool = False

    def value(self, position: float) -> Any:
        if self.choices:
            return self.choices[min(int(position * len(self.choices)), len(self.choices) - 1)]
        low, high = self.bounds
        value = low * (high / low) ** position if self.log else low + (high - low) * position
        # Three digits are what the editor and the tables show, so what is shown is what was scored.
        return float(f"{value:.3g}")

    def position(self, value: Any) -> float:
        if self.choices:
            return (self.choices.index(value) + 0.5) / len(self.choices) if value in self.choices else 0.5
        low, high = self.bounds
        value = min(max(value, low), high)
        return float(math.log(value / low, high / low) if self.log else (value - low) / (high - low))


class SearchSpace:
    def __init__(self, start: MachineSettings, tuning: Tuning) -> None:
        self.start = start
        wanted = {"C": tuning.C, "epsilon": tuning.epsilon and (tuning.loss or start.loss == "epsilon")}
        self.axes = [Axis("loss", choices=("epsilon", "squared"))] if tuning.loss else []
        self.axes += [axis for axis in _declared_axes(start) if wanted.get(axis.name)]
        for index, kernel in enumerate(start.kernels):
            if tuning.kernels and kernel.enabled:
                self.axes += _declared_axes(kernel, index)

    @property
    def origin(self) -> Floats:
        """The point nearest to the starting settings."""
        owners = (
            self.start if axis.kernel is None else self.start.kernels[axis.kernel] for axis in self.axes
        )
        return np.array(
            [axis.position(getattr(owner, axis.name)) for axis, owner in zip(self.axes, owners, strict=True)]
        )

    def settings(self, point: Floats) -> MachineSettings:
        changes: dict[int | None, dict[str, Any]] = {None: {}}
        for axis, position in zip(self.axes, point.tolist(), strict=True):
            changes.setdefault(axis.kernel, {})[axis.name] = axis.value(position)
        machine = changes[None]
        if machine.get("loss") == "squared":
            machine.pop("epsilon", None)
        kernels = tuple(k.model_copy(update=changes.get(i)) for i, k in enumerate(self.start.kernels))
        return self.start.replace(kernels=kernels, **machine)


def _declared_axes(spec: Spec, kernel: int | None = None) -> Iterator[Axis]:
    for name, hints in settings_of(type(spec)).items():
        if hints.usual is not None:
            whole = type(spec).model_fields[name].annotation is int
            choices = tuple(range(int(hints.usual[0]), int(hints.usual[1]) + 1)) if whole else ()
            yield Axis(name, kernel, choices, hints.usual, hints.log)
