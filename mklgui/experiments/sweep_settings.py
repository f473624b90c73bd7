"""The settings of an experiment that a sweep can vary, found from their declarations."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, get_args

import numpy as np

from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.core.spec import Hints, Spec, choices_of, settings_of
from mklgui.core.typed import split_values
from mklgui.data import Equations, Simulation
from mklgui.experiments.describe import setting_text
from mklgui.experiments.experiment import Experiment, SeriesTask

Value = bool | int | float | str | None
Place = tuple[str | int, ...]
"""The fields and positions that lead from an experiment to one of its parts."""

MOST_VALUES = 1000
_USUAL_COUNT, _MOST_WHOLE_NUMBERS = 7, 20
_METHOD: Place = ("method",)
_SIMULATION: Place = ("data", "origin")


@dataclass(frozen=True)
class Sweepable:
    key: str
    """Such as "embedding.dimension" or "kernel2.sigma"."""
    title: str
    place: Place
    owner: Spec
    name: str

    @property
    def help(self) -> str:
        return type(self.owner).model_fields[self.name].description or ""

    @property
    def hints(self) -> Hints:
        return settings_of(type(self.owner))[self.name]

    @property
    def choices(self) -> tuple[Value, ...]:
        """Empty for a number."""
        return (False, True) if self._kind is bool else choices_of(type(self.owner), self.name)

    @property
    def whole(self) -> bool:
        return self._kind is int or int in get_args(self._kind)

    @property
    def _kind(self) -> Any:
        return type(self.owner).model_fields[self.name].annotation

    def label(self, value: Value) -> str:
        return setting_text(self.owner.model_copy(update={self.name: value}), self.name)

    def suggestion(self) -> str:
        """Values worth trying, in the form that `parse` reads."""
        current = getattr(self.owner, self.name)
        if self.choices:
            return ", ".join(map(str, self.choices))
        if self.hints.usual:
            return "{:g}..{:g}".format(*self.hints.usual)
        if current is None or not (current or self.whole):
            return ""
        near = [current * k for k in (0.5, 0.75, 1, 1.5, 2)]
        if self.whole:
            near = [*(range(current, current + 5) if current < _MOST_WHOLE_NUMBERS else map(round, near))]
        return ", ".join(dict.fromkeys(filter(self._allows, (f"{value:.10g}" for value in near))))

    def parse(self, text: str) -> tuple[Value, ...]:
        """Values and ranges between commas: "1, 2, 5", "2..8", or "0.1..100:4" for four values."""
        parts = split_values(text, self.key, whole=self.whole or bool(self.choices))
        if not parts:
            raise Refusal(f"Give some values for {self.title}, such as 1, 2, 5 or 1..10.", self.key)
        wanted = [v for part in parts for v in (self._range(part) if ".." in part else [self._named(part)])]
        try:
            values = [getattr(self.owner.replace(**{self.name: value}), self.name) for value in wanted]
        except Refusal as refusal:
            raise Refusal(str(refusal), self.key) from refusal
        return tuple(dict.fromkeys(values))

    def _allows(self, text: str) -> bool:
        try:
            self.parse(text)
        except Refusal:
            return False
        return True

    def _named(self, text: str) -> Value:
        """A choice goes by its label or its name. Anything else is left for the declaration to judge."""
        for value in self.choices or (None,):
            if text.casefold() in (self.label(value).casefold(), str(value).casefold()):
                return value
        return text.replace("−", "-")

    def _range(self, text: str) -> list[Value]:
        ends, _, wanted = text.replace("−", "-").partition(":")
        try:
            low, high = map(float, ends.split(".."))
            count = int(wanted) if wanted else None
        except ValueError:
            low, high, count = math.nan, math.nan, None
        if not math.isfinite(high - low) or not 2 <= (2 if count is None else count) <= MOST_VALUES:
            raise Refusal(
                f"{text!r} is not a range. Write FROM..TO, or FROM..TO:COUNT for 2 to {MOST_VALUES} values.",
                self.key,
            )
        log = self.hints.log and min(low, high) > 0
        if count is None:
            count = _USUAL_COUNT
            if self.whole and abs(high - low) < _MOST_WHOLE_NUMBERS:
                count, log = round(abs(high - low)) + 1, False
            elif log and 4 <= (decades := round(abs(math.log10(high) - math.log10(low)), 9)) <= 12:
                count = round(decades) + 1
        points = (np.geomspace if log else np.linspace)(low, high, count).tolist()
        if self.whole:
            return [round(point) for point in points]
        return [low, *(_tidy(point, abs(point - before)) for before, point in pairwise(points[:-1])), high]


def _tidy(point: float, spacing: float) -> float:
    """Rounded to a hundredth or so of the spacing, so that labels stay short."""
    return round(point, 2 - math.floor(math.log10(spacing))) + 0.0 if spacing else point


def sweepable(experiment: Experiment) -> dict[str, Sweepable]:
    """By key. Parts that the experiment's method does not use are left out."""
    found = {}
    for prefix, heading, place in _parts(experiment):
        owner = experiment.full_method if place == _METHOD else _part(experiment, place)
        for name in settings_of(type(owner)):
            if _applies(experiment, name) and not isinstance(getattr(owner, name), tuple):
                key, title = f"{prefix}.{name}", str(type(owner).model_fields[name].title)
                found[key] = Sweepable(key, f"{heading} {title}".strip(), place, owner, name)
    return found


def find_setting(experiment: Experiment, name: str) -> Sweepable:
    """By its key, or by the part after the dot where only one setting has it."""
    settings = sweepable(experiment)
    matches = [
        each for each in settings.values() if name.casefold() in (each.key.casefold(), each.name.casefold())
    ]
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise Refusal(f"{name} could be {' or '.join(each.key for each in matches)}. Give one in full.")
    raise Refusal(f"This experiment has no setting named {name!r}. It has {', '.join(settings)}.")


def with_settings(
    experiment: Experiment, values: Mapping[str, Value], monitor: Monitor | None = None
) -> Experiment:
    """A copy with these settings, by key. Where they change a simulation, its data are generated anew."""
    settings, changed = sweepable(experiment), experiment
    if "run.method" in values and any(settings[key].place[:1] == _METHOD for key in values):
        raise Refusal("A method's own setting cannot be varied together with the method.")
    # Settings of one part change together, since it may check them against each other.
    for place in dict.fromkeys(settings[key].place for key in values):
        changes = {settings[key].name: value for key, value in values.items() if settings[key].place == place}
        if place == _METHOD:
            changed = changed.replace(method=changed.full_method)
        changed = _replaced(changed, place, changes)
    simulation = changed.data.origin
    if isinstance(simulation, Simulation) and simulation != experiment.data.origin:
        return changed.replace(data=simulation.generate(monitor))
    return changed


def _applies(experiment: Experiment, name: str) -> bool:
    if not isinstance(experiment.task, SeriesTask):
        return name not in ("method", "follow_trend")
    return {"follow_trend": experiment.uses_kernel_set, "future": bool(experiment.task.inputs)}.get(
        name, True
    )


def _method_parts(spec: Spec, prefix: str, heading: str, place: Place) -> Iterator[tuple[str, str, Place]]:
    """A method and all its parts, with keys such as "method.member2.kernel.sigma"."""
    yield prefix, heading, place
    for name, value in spec:
        if isinstance(value, Spec):
            yield from _method_parts(
                value, f"{prefix}.{name}", f"{heading} {name.capitalize()}:", (*place, name)
            )
        elif isinstance(value, tuple):
            for index, part in enumerate(value):
                if isinstance(part, Spec):
                    one = name.removesuffix("s")
                    key, title = f"{prefix}.{one}{index + 1}", f"{heading} {one.capitalize()} {index + 1}:"
                    yield from _method_parts(part, key, title, (*place, name, index))


def _parts(experiment: Experiment) -> Iterator[tuple[str, str, Place]]:
    series = isinstance(experiment.task, SeriesTask)
    if isinstance(experiment.method, Spec):
        yield from _method_parts(experiment.method, "method", "", _METHOD)
    elif experiment.uses_kernel_set:
        if series:
            yield "embedding", "", ("embedding",)
            yield "pairs", "", ("pairs",)
        yield "machine", "", ("machine",)
        for index, kernel in enumerate(experiment.machine.kernels):
            if kernel.enabled:
                yield (
                    f"kernel{index + 1}",
                    f"Kernel {index + 1}, {kernel.label}",
                    ("machine", "kernels", index),
                )
        for name in ("validation", "tuning"):
            if getattr(experiment, name) is not None:
                yield name, f"{name.capitalize()}:", (name,)
    else:
        yield "method", "", _METHOD
    if isinstance(experiment.data.origin, Simulation):
        yield "simulation", "", _SIMULATION
        yield "system", experiment.data.origin.system.label, (*_SIMULATION, "system")
        if isinstance(experiment.data.origin.system, Equations):
            yield "parameter", "Parameter", (*_SIMULATION, "system", "parameters")
    if series:
        yield "preparation", "", ("task", "preparation")
        yield "task", "", ("task",)
    yield "run", "", ()


def _part(whole: Any, place: Place) -> Any:
    for step in place:
        whole = whole[step] if isinstance(step, int) else getattr(whole, step)
    return whole


def _replaced(whole: Any, place: Place, changes: Mapping[str, Value]) -> Any:
    if not place:
        return whole.replace(**changes)
    step, part = place[0], _replaced(_part(whole, place[:1]), place[1:], changes)
    return (
        (*whole[:step], part, *whole[step + 1 :]) if isinstance(step, int) else whole.replace(**{step: part})
    )
