"""Runs an experiment on a regression table: cross-validate, then fit on every row."""

import numpy as np

from mklgui.core.arrays import LARGEST_TO_SQUARE, Floats, Integers
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.experiments.drafts import drafting
from mklgui.experiments.experiment import Experiment, TableTask
from mklgui.experiments.result import TableResult
from mklgui.experiments.selection import Selection, TrainingProblem, select
from mklgui.models.design import design_matrix
from mklgui.models.machine import Machine, Snapshot, fit_machine
from mklgui.models.metrics import nrmse
from mklgui.models.validation import Validation

_FEWEST_ROWS = 4
_CURVE_POINTS = 300


def table_rows(experiment: Experiment) -> tuple[Integers, Floats, Floats]:
    """The complete rows, with their inputs and targets."""
    task = experiment.task
    assert isinstance(task, TableTask)
    target = experiment.data.column(task.target)
    if target.categories:
        raise Refusal(f"{target.name} holds text, and the target must be numbers.", "target")
    if task.target in task.inputs:
        raise Refusal(f"{target.name} is the target, so it cannot be an input too.", "inputs")
    X, _ = design_matrix(experiment.data, task.inputs)
    rows = np.flatnonzero(np.isfinite(X).all(axis=1) & np.isfinite(target.values))
    if len(rows) < _FEWEST_ROWS:
        raise Refusal(
            f"The table has {len(rows)} complete rows, and needs at least {_FEWEST_ROWS}.", "inputs"
        )
    low, high = float(target.values[rows].min()), float(target.values[rows].max())
    if low == high:
        raise Refusal(f"{target.name} does not vary, so there is nothing to predict.", "target")
    if not 1 / LARGEST_TO_SQUARE < high - low < LARGEST_TO_SQUARE:
        raise Refusal(f"{target.name} is too large or too small to square. Give it in other units.", "target")
    return rows, X[rows], target.values[rows]


def run_table(experiment: Experiment, monitor: Monitor, draft: bool) -> TableResult:
    if not experiment.uses_kernel_set:
        raise Refusal("Auto and the baselines forecast series. For a table, use Run or Tune.", "method")
    rows, X, y = table_rows(experiment)
    selection = Selection(experiment.machine)
    if not draft:
        selection = select(experiment, TrainingProblem(X, y), experiment.validation or Validation(), monitor)

    def sketch(machine: Machine) -> TableResult:
        curve = None
        if X.shape[1] == 1:
            along = np.linspace(X.min(), X.max(), _CURVE_POINTS)
            curve = np.column_stack([along, machine.predict(along[:, None])])
        fitted = machine.predict(X)
        return TableResult(
            experiment=experiment, machine=machine, rows=rows, fitted=fitted, curve=curve, draft=True
        )

    streaming = drafting(monitor, lambda step: sketch(step.machine()) if isinstance(step, Snapshot) else None)
    result = sketch(fit_machine(selection.settings, X, y, streaming))
    if selection.validation is None:
        return result
    notes = [*result.machine.notes, *selection.validation.notes]
    if incomplete := len(experiment.data) - len(rows):
        notes.append(f"Rows with a missing value were left out ({incomplete:,} of them).")
    return result.replace(
        draft=False,
        tuned=selection.tuned,
        validation=selection.validation,
        summary=_summary(nrmse(y, selection.validation.predicted)),
        notes=tuple(dict.fromkeys(notes)),
    )


def _summary(held_out_error: float) -> str:
    if not held_out_error < 0.95:
        return "On held-out rows, no better than predicting the mean."
    return f"On held-out rows, the error is {100 * held_out_error:.2g}% of the target's spread."
