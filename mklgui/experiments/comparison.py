"""How a result relates to the settings in the editor."""

from collections import Counter

from mklgui.core.errors import Refusal
from mklgui.experiments.describe import differences, setting_text
from mklgui.experiments.experiment import Experiment
from mklgui.experiments.result import Result, SeriesResult
from mklgui.forecasting import AutoModel, KernelPredictor
from mklgui.forecasting.kernel_predictor import Pairs, machine_label
from mklgui.kernels import PRESETS
from mklgui.models.settings import MachineSettings


def is_outdated(result: Result, experiment: Experiment) -> bool:
    """Whether running the result's method on `experiment` would be a different run."""
    ran = result.experiment
    tuning = None if ran.tuning is None else experiment.tuning or ran.tuning
    return bool(differences([ran, experiment.replace(method=ran.method, tuning=tuning)]))


def default_name(result: Result) -> str:
    if result.experiment.method != "kernels":
        return setting_text(result.experiment, "method")
    settings = result.machines[0].settings
    presets = {kernels: title for title, kernels in PRESETS.items()}
    kinds = Counter(kernel.label for kernel in settings.active_kernels)
    if settings.active_kernels == MachineSettings().kernels:
        name = machine_label(settings)
    elif len(settings.active_kernels) == 1:
        name = settings.active_kernels[0].describe()
    else:
        counted = (label if count == 1 else f"{count} {label}" for label, count in kinds.items())
        name = presets.get(settings.active_kernels, " + ".join(counted))
    return f"{name}, tuned" if result.tuned else name


def as_edited(experiment: Experiment) -> Experiment:
    """What Run runs. The editor also holds the settings for Tune, which Run leaves aside."""
    return experiment.replace(method="kernels", tuning=None)


def editable(result: Result) -> Experiment:
    """What Auto or tuning chose, as a kernel set to edit and run."""
    experiment = as_edited(result.experiment)
    if not isinstance(result, SeriesResult):
        return experiment.replace(machine=result.machine.settings)
    if isinstance(result.predictor, KernelPredictor):
        if result.experiment.method != "kernels":
            experiment = experiment.replace(pairs=Pairs(count=len(result.predictor.rows)), validation=None)
        return experiment.replace(embedding=result.predictor.embedding, machine=result.machines[0].settings)
    if isinstance(result.predictor, AutoModel):
        embedding, machine = result.predictor.editable()
        return experiment.replace(
            embedding=embedding, machine=machine, pairs=experiment.pairs.replace(count=2000)
        )
    raise Refusal(f"{result.predictor.label} has no kernels to edit.")
