"""Looks inside a kernel set: what its kernels see, and what each adds."""

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.experiments.evaluation import SplitSeries
from mklgui.experiments.experiment import Experiment, SeriesTask
from mklgui.experiments.result import Result, TableResult
from mklgui.experiments.selection import TrainingProblem
from mklgui.experiments.table_run import table_rows
from mklgui.kernels import gram_matrices
from mklgui.models.machine import Machine
from mklgui.models.scaling import Scaler

_MOST_SHARED_ROWS = 5_000
_ROWS_AT_ONCE = 100


def training_problem(experiment: Experiment) -> TrainingProblem:
    """What the experiment's kernel set learns from."""
    if isinstance(experiment.task, SeriesTask):
        return SplitSeries.of(experiment).training_problem(experiment)
    _, X, y = table_rows(experiment)
    return TrainingProblem(X, y)


def scaled_inputs(experiment: Experiment, most: int = 120) -> Floats:
    """An even spread of the training inputs, as the kernels see them."""
    X = training_problem(experiment).X
    return Scaler.learn(X, experiment.machine.scaling).apply(X[:: max(1, len(X) // most)])


def kernel_claims(machine: Machine) -> Floats:
    """βᵀKβ for each kernel: the rate at which more weight on it would lower the objective.

    Weights that sum to 1 go only to kernels whose claim is the largest, by the conditions for an optimum.
    """
    fit, claims = machine.expansion, np.zeros(len(machine.weights))
    for first in range(0, len(fit.vectors), _ROWS_AT_ONCE):
        rows = slice(first, first + _ROWS_AT_ONCE)
        claims += (
            gram_matrices(fit.kernels, fit.vectors[rows], fit.vectors)
            @ fit.coefficients
            @ fit.coefficients[rows]
        )
    return claims


def kernel_shares(result: Result, channel: int = 0) -> tuple[Integers, Floats]:
    """Rows around the split, and each kernel's part of their direct predictions, shaped (kernels, rows).

    The parts are in prepared units, and sum to the prediction less a constant.
    """
    if isinstance(result, TableResult):
        return result.rows, result.machine.shares(table_rows(result.experiment)[1])
    start = max(0, result.split - _MOST_SHARED_ROWS // 2)
    if (problem := result.predictor.kernel_problem(result.record, start, start + _MOST_SHARED_ROWS)) is None:
        return np.empty(0, np.int64), np.empty((0, 0))
    return problem.rows, result.machines[channel].shares(problem.X)
