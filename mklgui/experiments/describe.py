"""An experiment's settings in words, for tables, the methods paragraph and telling runs apart."""

from collections.abc import Sequence

from mklgui.core.spec import Spec, choices_of, settings_of
from mklgui.data import Equations, Simulation
from mklgui.experiments.experiment import Experiment, SeriesTask
from mklgui.forecasting import Method
from mklgui.kernels import Kernel
from mklgui.models.settings import MachineSettings
from mklgui.models.validation import Validation


def setting_text(spec: Spec, name: str) -> str:
    """One declared setting's value, as the editor shows it."""
    value, labels = getattr(spec, name), settings_of(type(spec))[name].labels
    if value is None:
        return labels[0] if labels else "none"
    if isinstance(value, Method):
        return value.label
    if isinstance(value, bool):
        return "yes" if value else "no"
    if labels and value in (choices := choices_of(type(spec), name)):
        return labels[choices.index(value)]
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)


def describe_settings(experiment: Experiment) -> dict[str, str]:
    """Every setting that bears on the result, by title. Those that its method ignores are left out."""
    data, task = experiment.data, experiment.task
    described = {"Data": f"{data.name}, {len(data)} rows"}
    if isinstance(data.origin, Simulation):
        as_sampled = data.origin.replace(step=data.origin.sampling_step)
        if isinstance(system := data.origin.system, Equations):
            described |= {"System: Equations": system.statements} | _declared(system.parameters, "System")
        described |= _declared(data.origin.system, "System") | _declared(as_sampled, "Simulation")
    if isinstance(task, SeriesTask):
        described["Columns"] = ", ".join(task.columns)
        described["Preparation"] = ", ".join(experiment.series_task.preparation.describe()) or "none"
        described |= _declared(task) | _declared(experiment, only="method")
        if task.inputs:
            described["Known inputs"] = ", ".join(task.inputs)
        else:
            del described["Future inputs"]
        if isinstance(experiment.method, Method):
            described |= _nested(experiment.method)
        elif experiment.uses_kernel_set:
            described |= _declared(experiment, only="follow_trend")
            described |= _declared(experiment.embedding) | _declared(experiment.pairs)
            if experiment.pairs.sampling == "random":
                described["Draw"] = str(experiment.pairs.draw)
            described |= _learning(experiment.machine, experiment.validation, experiment.tuning)
    else:
        described |= {"Inputs": ", ".join(task.inputs), "Target": task.target}
        described |= _learning(experiment.machine, experiment.validation or Validation(), experiment.tuning)
    return described | _declared(experiment, only="seed")


def differences(experiments: Sequence[Experiment]) -> dict[str, list[str]]:
    """The settings that are not the same in all of them, with each experiment's value."""
    described = [describe_settings(experiment) for experiment in experiments]
    # Two files may share a name and a length.
    versions = list(dict.fromkeys(experiment.data for experiment in experiments))
    if len({settings["Data"] for settings in described}) < len(versions):
        for settings, experiment in zip(described, experiments, strict=True):
            settings["Data"] += f" (version {versions.index(experiment.data) + 1})"
    titles = dict.fromkeys(title for settings in described for title in settings)
    rows = {title: [settings.get(title, "–") for settings in described] for title in titles}
    return {title: values for title, values in rows.items() if len(set(values)) > 1}


def _learning(machine: MachineSettings, validation: Spec | None, tuning: Spec | None) -> dict[str, str]:
    ignored = {
        "epsilon": machine.loss == "squared",
        "p": machine.weighting != "lp",
    }
    described = {"Kernels": "; ".join(map(_kernel_text, machine.active_kernels))}
    for name in settings_of(MachineSettings):
        if not ignored.get(name):
            described |= _declared(machine, only=name)
    for prefix, spec in ("Validation", validation), ("Tuning", tuning):
        if spec is not None:
            described |= _declared(spec, prefix)
    return described


def _nested(spec: Spec, prefix: str = "") -> dict[str, str]:
    """The settings of a method and of all its parts. A part that is left as it comes is passed over."""
    described = _declared(spec, prefix)
    for name, value in spec:
        field = type(spec).model_fields[name]
        if (
            name in settings_of(type(spec))
            or name == "type"
            or (name == "framing" and value == field.default)
        ):
            continue
        title = f"{prefix}, {name}" if prefix else name.capitalize()
        if isinstance(value, Kernel):
            described[title] = _kernel_text(value)
        elif isinstance(value, Spec):
            described |= {title: value.label} if isinstance(value, Method) else {}
            described |= _nested(value, title)
        elif isinstance(value, tuple) and value and isinstance(value[0], Kernel):
            described[title] = "; ".join(map(_kernel_text, value))
        elif isinstance(value, tuple) and value and isinstance(value[0], Spec):
            for number, part in enumerate(value, 1):
                described |= _nested(part, f"{title.removesuffix('s')} {number}")
        elif value != field.default:
            described[title] = str(value)
    return described


def _kernel_text(kernel: Kernel) -> str:
    """In full, since the kernel's own short description rounds."""
    parameters = [f"{title} = {text}" for title, text in _declared(kernel).items()]
    if kernel.widths is not None:
        parameters.append(f"widths = {' '.join(map(repr, kernel.widths))}")
        parameters += ["mixed"] * (kernel.mixing is not None)
    if seen := kernel.variables or kernel.positions:
        parameters.append(f"on {' and '.join(map(str, seen))}")
    return f"{kernel.label} ({', '.join(parameters)})" if parameters else kernel.label


def _declared(spec: Spec, prefix: str = "", only: str | None = None) -> dict[str, str]:
    fields = type(spec).model_fields
    return {
        f"{prefix}: {fields[name].title}" if prefix else str(fields[name].title): setting_text(spec, name)
        for name in ([only] if only else settings_of(type(spec)))
    }
