"""Settings to start from on new data. The paper's C and ε suit clean series, and fit others wildly."""

from contextlib import suppress

import numpy as np

from mklgui.core.arrays import Floats
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.data import Dataset
from mklgui.dynamics import Embedding
from mklgui.experiments.evaluation import SplitSeries
from mklgui.experiments.experiment import Experiment, SeriesTask
from mklgui.forecasting import KernelSet, Pairs, Record
from mklgui.forecasting.series import strongest_period
from mklgui.forecasting.spikes import fences, without_spikes
from mklgui.kernels import Gaussian, Linear
from mklgui.models import MachineSettings, Scaler

_MACHINES = {
    300.0: MachineSettings(C=0.003, epsilon=0.05),
    0.3: MachineSettings(C=1.0, epsilon=0.05),
    0.01: MachineSettings(),
    1e-5: MachineSettings(),
}
"""From the flattest to the closest, each under the ridge that stands in for it. The trial has fewer pairs
than the real fit, so a middling ridge also speaks for the closest."""
_CHANCE = 1.5
"""A closer fit must lower the error by this share over the root of the number of pairs."""
_CYCLE_GAIN = 0.97
"""A window that spans a whole cycle must lower the error to this share."""
_LONGEST_CYCLE = 24
_MOST_ROWS, _TRIAL_PAIRS = 4000, 250


def starting_point(data: Dataset, task: SeriesTask | None = None) -> Experiment:
    """The flattest fit that predicts the training part about as well as any."""
    experiment = Experiment.usual(data, task or SeriesTask(columns=(data.preferred,), inputs=data.inputs))
    with suppress(Refusal):
        record = SplitSeries.of(experiment).training.tail(_MOST_ROWS)
        record = without_spikes(record, fences(record.values))[0]
        record = KernelSet().choose(record, Monitor()).method.framing.frame(record)[1]
        embedding, cycle = Embedding(), Embedding(dimension=min(strongest_period(record.values), 1000))
        error, machine = _best_machine(record, embedding)
        if record.inputs.size:
            return experiment if machine == MachineSettings() else experiment.replace(machine=machine)
        if embedding.dimension < cycle.dimension <= min(_LONGEST_CYCLE, len(record) // 6):
            cycle_error, cycle_machine = _best_machine(record, cycle)
            if cycle_error < _CYCLE_GAIN * error:
                embedding, machine = cycle, cycle_machine
        return experiment.replace(embedding=embedding, machine=machine)
    return experiment


def _best_machine(record: Record, embedding: Embedding) -> tuple[float, MachineSettings]:
    rows, X, _ = KernelSet(embedding=embedding, pairs=Pairs(count=_TRIAL_PAIRS)).problem(record)
    errors = _ridge_errors(
        *(Scaler.learn(part, "symmetric").apply(part) for part in (X, record.values[rows]))
    )
    flattest = int(np.argmax(errors <= errors.min() * (1 + _CHANCE / np.sqrt(len(rows)))))
    return float(errors[flattest]), list(_MACHINES.values())[flattest]


def _ridge_errors(X: Floats, Y: Floats) -> Floats:
    """Kernel ridge stands in for the real fits, since all its leave-one-out errors take milliseconds."""
    sizes, axes = np.linalg.eigh(Gaussian()(X, X) + Linear()(X, X) / X.shape[1] + 1e4)
    inverses = (1 / (sizes.clip(0) + ridge) for ridge in _MACHINES)
    misses = [(axes * each) @ (axes.T @ Y) / (axes**2 @ each)[:, None] for each in inverses]
    return np.asarray(np.abs(misses).mean(axis=(1, 2)))
