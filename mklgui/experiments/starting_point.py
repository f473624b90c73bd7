"""Settings to start from on new data. The paper's C and ε suit clean series, and fit others wildly."""

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.data import Dataset
from mklgui.dynamics import Embedding
from mklgui.experiments.experiment import Experiment, SeriesTask
from mklgui.kernels import Gaussian, Linear
from mklgui.kernels.inspection import spread_rows
from mklgui.models import MachineSettings, Scaler

_GENTLE = MachineSettings(C=1.0, epsilon=0.05)
_CLOSE_RIDGE, _GENTLE_RIDGE = 1e-5, 0.3
# The trial has fewer pairs than the real fit, which favours the gentle one.
_CLEAR_GAIN = 2 / 3
_MOST_ROWS, _FEWEST_PAIRS, _TRIAL_PAIRS = 20_000, 20, 250


def starting_point(data: Dataset, task: SeriesTask | None = None) -> Experiment:
    """The defaults, or a gentler fit where that predicts clearly better inside the training part."""
    task = task or SeriesTask(columns=(data.preferred,), inputs=data.inputs)
    training = data.column(task.columns[0]).values[: task.split(len(data))]
    experiment = Experiment(data=data, task=task)
    return experiment.replace(machine=_GENTLE) if _close_fits_fail(training[-_MOST_ROWS:]) else experiment


def _close_fits_fail(values: Floats) -> bool:
    """Kernel ridge stands in for the real fits, since it answers in milliseconds."""
    embedding = Embedding()
    rows = embedding.usable_rows(values)
    if len(rows) < _FEWEST_PAIRS:
        return False
    known, held_out = (spread_rows(part, _TRIAL_PAIRS) for part in np.split(rows, [3 * len(rows) // 4]))
    scaled = Scaler.learn(values[known], "symmetric").apply(values)
    X = embedding.inputs(scaled, np.concatenate([known, held_out]))
    gram, cross = np.split(Gaussian()(X, X[: len(known)]) + Linear()(X, X[: len(known)]), [len(known)])

    def error(ridge: float) -> float:
        coefficients = np.linalg.solve(gram + ridge * np.eye(len(known)), scaled[known])
        return float(np.linalg.norm(cross @ coefficients - scaled[held_out]))

    return error(_GENTLE_RIDGE) < _CLEAR_GAIN * error(_CLOSE_RIDGE)
