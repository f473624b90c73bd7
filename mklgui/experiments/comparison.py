"""How a result relates to the settings in the editor."""

from collections import Counter

from mklgui.experiments.experiment import Experiment
from mklgui.experiments.result import Result, SeriesResult
from mklgui.forecasting.methods.kernel_set import machine_label
from mklgui.kernels import PRESETS
from mklgui.models.settings import MachineSettings


def default_name(result: Result) -> str:
    if not result.experiment.uses_kernel_set:
        return result.experiment.full_method.label
    settings = result.machines[0].settings
    kinds = Counter(kernel.label for kernel in settings.active_kernels)
    if settings.active_kernels == MachineSettings().kernels:
        name = machine_label(settings)
    elif len(settings.active_kernels) == 1:
        name = settings.active_kernels[0].describe()
    else:
        counted = (label if count == 1 else f"{count} {label}" for label, count in kinds.items())
        presets = {kernels: title for title, kernels in PRESETS.items()}
        name = presets.get(settings.active_kernels, " + ".join(counted))
    return f"{name}, tuned" if result.tuned else name


def as_edited(experiment: Experiment) -> Experiment:
    """What Run runs. The editor also holds the settings for Tune, which Run leaves aside."""
    # A name is only what a button asked for, as when the command line saved the session.
    return experiment.replace(
        method="kernels" if isinstance(experiment.method, str) else experiment.method, tuning=None
    )


def editable(result: Result) -> Experiment:
    """What was fitted, with every choice that Auto or tuning made. Running it gives the same model."""
    experiment = as_edited(result.experiment)
    if result.experiment.uses_kernel_set or not isinstance(result, SeriesResult):
        return experiment.replace(machine=result.machines[0].settings)
    return experiment.replace(task=result.task, validation=None).with_method(
        result.predictor.method.for_editor
    )


def with_learned_widths(result: Result) -> Experiment | None:
    """The MKL-SVR nearest to Auto's choice, as the user's kernel set. None if the run learned no widths."""
    if not isinstance(result, SeriesResult) or result.model.kernel_set is None:
        return None
    return as_edited(result.experiment).with_method(result.model.kernel_set)
