"""Tuning and cross-validation of a kernel set, on the rows that it may learn from."""

from dataclasses import dataclass
from typing import NamedTuple

from mklgui.core.arrays import Floats
from mklgui.core.monitor import Monitor
from mklgui.experiments.drafts import captioned
from mklgui.experiments.experiment import Experiment
from mklgui.models.settings import MachineSettings
from mklgui.models.tuning import Tuned, tune
from mklgui.models.validation import CrossValidation, Validation, cross_validate


class TrainingProblem(NamedTuple):
    X: Floats
    y: Floats
    gap: int = 0
    """Rows this close together share values, so they may not fall on opposite sides of a fold."""


@dataclass(frozen=True)
class Selection:
    settings: MachineSettings
    tuned: Tuned | None = None
    validation: CrossValidation | None = None


def select(
    experiment: Experiment, problem: TrainingProblem, validation: Validation | None, monitor: Monitor
) -> Selection:
    """After tuning, the validation is nested: each fold is scored by settings tuned without it."""
    settings, tuning, seed = experiment.machine, experiment.tuning, experiment.seed
    X, y, gap = problem
    tuned = scores = None
    if tuning is not None:
        # Its partial results are not drafts, so they are held back.
        searching = monitor.child(lambda progress: monitor.report(progress.stage, progress.fraction))
        tuned = tune(settings, X, y, tuning, validation or Validation(), seed, gap, searching)
    if validation is not None:
        scoring = captioned(monitor, "Cross-validating")
        scores = cross_validate(
            settings, X, y, validation, seed=seed, gap=gap, monitor=scoring, tuning=tuning
        )
    return Selection(tuned.settings if tuned else settings, tuned, scores)
