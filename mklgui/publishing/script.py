"""A short Python script that repeats a run."""

import math
import textwrap
from collections import defaultdict
from collections.abc import Collection
from datetime import datetime
from importlib import import_module

import numpy as np

from mklgui import __version__
from mklgui.core.spec import Spec, settings_of
from mklgui.data import EXAMPLES, PASTED, Dataset, FileOrigin, ReadOptions, Simulation
from mklgui.dynamics import Embedding
from mklgui.experiments import Experiment, Result, SeriesResult, SeriesTask, measures
from mklgui.kernels import Kernel
from mklgui.models.settings import MachineSettings

_WIDTH = 100
_PUBLIC = [
    f"mklgui.{name}"
    for name in (
        "data",
        "kernels",
        "models",
        "models.tuning",
        "models.validation",
        "dynamics",
        "experiments",
        "forecasting",
    )
]
_REPORTED = ("reliable_steps", "direct_rmse", "free_run_rmse", "cv_mse", "cv_scc")


def python_script(result: Result) -> str:
    """Users' text appears only inside string literals, so it cannot become code."""
    writer, experiment = _Writer(), result.experiment
    data = writer.data(experiment)
    settings = {"data": "data"} | {
        name: writer.source(value) for name, value in _given(experiment) if name != "data"
    }
    built = writer.call(Experiment, settings)
    writer.imports["mklgui.experiments"] |= {"measures", "run"}
    lines = [f"# Repeats a run of mklgui {__version__}. Settings that are left out have their defaults."]
    if result.stopped_early:
        lines.append("# That run was stopped early. This one goes on to the end, so its numbers may differ.")
    lines += [
        f"from {module} import {', '.join(sorted(names))}" for module, names in sorted(writer.imports.items())
    ]
    lines += [
        "",
        data,
        f"experiment = {built}",
        "",
        'if __name__ == "__main__":',
        "    result = run(experiment)",
    ]
    lines.append("    scores = measures(result)")
    for key, value in measures(result).items():
        if key in _REPORTED and isinstance(value, int | float):
            lines.append(f'    print("{key}", scores["{key}"])  # The run gave {value:.6g}.')
    if isinstance(result, SeriesResult):
        lines.append("    forecast = result.forecast  # It has .values, .lower and .upper.")
    return "\n".join(lines) + "\n"


def _given(spec: Spec) -> list[tuple[str, object]]:
    """The fields that differ from their defaults, and those that a reader would look for."""
    always: Collection[str] = ()
    if isinstance(spec, Kernel):
        always = settings_of(type(spec))
    elif isinstance(spec, Experiment) and spec.uses_kernel_set:
        always = ("embedding", "machine") if isinstance(spec.task, SeriesTask) else ("machine",)
    elif isinstance(spec, MachineSettings | Embedding):
        always = ("kernels", "C", "dimension", "delay")
    return [
        (name, getattr(spec, name))
        for name, field in type(spec).model_fields.items()
        if field.is_required()
        or name in always
        or getattr(spec, name) != field.get_default(call_default_factory=True)
    ]


class _Writer:
    """Turns values into source, and notes what that needs imported."""

    def __init__(self) -> None:
        self.imports: dict[str, set[str]] = defaultdict(set)

    def data(self, experiment: Experiment) -> str:
        data, origin = experiment.data, experiment.data.origin
        if isinstance(origin, Simulation):
            return f"data = {self.source(origin)}.generate()"
        if data.name in EXAMPLES and EXAMPLES[data.name]().columns == data.columns:
            self.imports["mklgui.data"].add("EXAMPLES")
            return f"data = EXAMPLES[{data.name!r}]()"
        if isinstance(origin, FileOrigin) and origin.file_name != PASTED:
            self.imports["mklgui.data"].add("read_dataset")
            options = [] if origin.options == ReadOptions() else [self.source(origin.options)]
            call = _bracketed("read_dataset(", [repr(origin.file_name), *options], ")")
            return f"# Run this in the file's folder, or give its path.\ndata = {call}"
        return f"data = {self.source(_used_part(data, experiment))}"

    def source(self, value: object) -> str:
        if isinstance(value, Spec):
            return self.call(type(value), {name: self.source(field) for name, field in _given(value)})
        if isinstance(value, tuple):
            return _bracketed("(", [self.source(item) for item in value], ",)" if len(value) == 1 else ")")
        if isinstance(value, np.ndarray):
            numbers = ", ".join(self.source(number) for number in value.tolist())
            return (
                "[\n"
                + textwrap.indent(textwrap.fill(numbers, _WIDTH - 20, break_on_hyphens=False), "    ")
                + "\n]"
            )
        if isinstance(value, float) and not math.isfinite(value):
            self.imports["math"].add(repr(abs(value)))
        return repr(value.isoformat() if isinstance(value, datetime) else value)

    def call(self, kind: type, arguments: dict[str, str]) -> str:
        homes = (module for module in _PUBLIC if getattr(import_module(module), kind.__name__, None) is kind)
        self.imports[next(homes, kind.__module__)].add(kind.__name__)
        return _bracketed(f"{kind.__name__}(", [f"{name}={text}" for name, text in arguments.items()], ")")


def _bracketed(opening: str, items: list[str], closing: str) -> str:
    line = opening + ", ".join(items) + closing
    if len(line) <= _WIDTH - 20 and "\n" not in line:
        return line
    return f"{opening}\n" + textwrap.indent("".join(f"{item},\n" for item in items), "    ") + closing[-1]


def _used_part(data: Dataset, experiment: Experiment) -> Dataset:
    """Data with no file behind it goes into the script, so only what the run read is kept."""
    task = experiment.task
    names = task.columns + task.inputs if isinstance(task, SeriesTask) else (task.target, *task.inputs)
    return data.replace(columns=tuple(map(data.column, names)), preferred=names[0], origin=None, notes=())
