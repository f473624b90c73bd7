"""Forecasting with a kernel set that the user chose: one machine for each channel, on a delay embedding."""

import math
from typing import Literal

import numpy as np

from mklgui.core.arrays import Floats, Integers, StoredFloats, StoredIntegers
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.core.spec import Spec, setting
from mklgui.dynamics.embedding import Embedding
from mklgui.forecasting.predictor import Predictor, counted
from mklgui.forecasting.series import complete
from mklgui.models.machine import Machine, fit_machine
from mklgui.models.settings import MachineSettings

# A free run is held within this many training ranges of the training values.
_RANGES_BEYOND = 10


class Pairs(Spec):
    """Which of the training part's (window, next value) pairs a machine learns from."""

    count: int | None = setting(
        500,
        "Training pairs",
        "The most pairs to learn from. Raise it for accuracy; lower it for speed.",
        ge=2,
        usual=(50, 2000),
        log=True,
        labels=("All",),
    )
    sampling: Literal["even", "consecutive", "random"] = setting(
        "even",
        "Taken",
        "Spread evenly, pairs cover more of the attractor. Consecutive pairs are the latest ones.",
        labels=("Spread evenly", "Consecutive", "At random"),
    )
    draw: int = 0
    """The seed of a random choice."""

    def rows(self, values: Floats, embedding: Embedding) -> Integers:
        """The rows of `values` that serve as targets."""
        usable = embedding.usable_rows(values)
        if len(usable) < 2:
            raise Refusal(
                f"The training part has {len(usable)} gap-free windows of {embedding.span + 1} values, "
                "and needs at least 2. Lower the dimension or the delay.",
                "dimension",
            )
        if self.count is None or self.count >= len(usable):
            return usable
        if self.sampling == "consecutive":
            return usable[-self.count :]
        if self.sampling == "random":
            return np.sort(np.random.default_rng(self.draw).choice(usable, self.count, replace=False))
        return usable[np.linspace(0, len(usable) - 1, self.count).round().astype(np.int64)]


class KernelPredictor(Predictor):
    type: Literal["kernels"] = "kernels"
    embedding: Embedding
    machines: tuple[Machine, ...]
    rows: StoredIntegers
    bounds: StoredFloats
    """The lowest and highest value that a free run may reach, shaped (2, channels)."""

    @classmethod
    def of(
        cls, machines: tuple[Machine, ...], values: Floats, embedding: Embedding, rows: Integers
    ) -> "KernelPredictor":
        low, high = np.nanmin(values, axis=0), np.nanmax(values, axis=0)
        bounds = np.array([low - _RANGES_BEYOND * (high - low), high + _RANGES_BEYOND * (high - low)])
        return cls(embedding=embedding, machines=machines, rows=rows, bounds=bounds)

    @property
    def label(self) -> str:
        return machine_label(self.machines[0].settings)

    @property
    def window(self) -> int:
        return self.embedding.span

    @property
    def steps_ahead(self) -> int:
        return self.embedding.horizon

    def direct(self, values: Floats, rows: Integers) -> Floats:
        predicted = np.full((len(rows), len(self.machines)), np.nan)
        places = np.flatnonzero(rows >= self.window)
        inputs = self.embedding.inputs(values, rows[places])
        whole = complete(inputs)
        predicted[places[whole]] = self._predict(inputs[whole])
        return predicted

    def run(self, histories: Floats, steps: int, monitor: Monitor | None = None) -> Floats:
        runs, window, channels = histories.shape
        stride = self.embedding.horizon
        # A model that looks `stride` rows ahead has the inputs for that many rows at once.
        offsets = np.arange(stride)[:, None] - self.embedding.lags
        paths = np.concatenate([histories, np.empty((runs, steps + stride, channels))], axis=1)
        for step in counted(math.ceil(steps / stride), monitor):
            row = window + step * stride
            inputs = paths[:, row + offsets].reshape(runs * stride, -1)
            predicted = self._predict(inputs).clip(self.bounds[0], self.bounds[1])
            paths[:, row : row + stride] = predicted.reshape(runs, stride, channels)
        return paths[:, window : window + steps]

    def _predict(self, inputs: Floats) -> Floats:
        return np.column_stack([machine.predict(inputs) for machine in self.machines])


def machine_label(settings: MachineSettings) -> str:
    name = "LS-SVR" if settings.loss == "squared" else "SVR"
    return f"MKL-{name}" if len(settings.active_kernels) > 1 else name


def fit_kernel_predictor(
    values: Floats,
    embedding: Embedding,
    settings: MachineSettings,
    pairs: Pairs,
    monitor: Monitor | None = None,
) -> KernelPredictor:
    """Fit on `values`, the training part, shaped (rows, channels)."""
    rows = pairs.rows(values, embedding)
    inputs = embedding.inputs(values, rows)
    machines = tuple(fit_machine(settings, inputs, target, monitor) for target in values[rows].T)
    return KernelPredictor.of(machines, values, embedding, rows)
