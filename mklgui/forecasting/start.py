"""What free runs start from, and what they give."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from mklgui.core.arrays import Floats, Integers
from mklgui.core.monitor import Monitor

_STEPS_PER_REPORT = 50


class Runs(NamedTuple):
    paths: Floats
    """Shaped (runs × copies, steps, channels), with the copies of each run together."""
    astray: NDArray[np.bool_] | None = None
    """Shaped (runs, steps): where an unperturbed run was outside the states seen in training, or was held."""


@dataclass(frozen=True)
class Start:
    histories: Floats
    """Shaped (runs, rows, channels), with no gaps."""
    inputs: Floats
    """The known inputs beside the histories and the steps to come, shaped (runs, rows + steps, inputs)."""
    positions: Integers
    """The row of its recording at which each run starts, for a trend or a phase."""
    steps: int
    samples: int = 0
    """How many sampled paths to make for each run. With none, each is run once, unperturbed."""
    random: np.random.Generator = field(default_factory=lambda: np.random.default_rng(0))
    monitor: Monitor | None = None

    @classmethod
    def of(cls, histories: Floats, steps: int, inputs: Floats | None = None) -> Self:
        runs, rows, _ = histories.shape
        known = np.empty((runs, rows + steps, 0)) if inputs is None else inputs
        return cls(histories, known, np.full(runs, rows), steps)

    @property
    def copies(self) -> int:
        return max(self.samples, 1)

    def copied(self, by_run: Floats) -> Floats:
        """An entry for each path, from one for each run."""
        return np.repeat(by_run, self.copies, axis=0)

    def recent(self, rows: int) -> Self:
        """With no more history than this."""
        older = max(self.histories.shape[1] - rows, 0)
        return replace(self, histories=self.histories[:, older:], inputs=self.inputs[:, older:])

    def only(self, runs: slice) -> Self:
        return replace(
            self, histories=self.histories[runs], inputs=self.inputs[runs], positions=self.positions[runs]
        )

    def each_step(self, stride: int = 1) -> Iterator[int]:
        """The steps of a free run, which reports its progress and can be cancelled."""
        for count, step in enumerate(range(0, self.steps, stride)):
            if self.monitor is not None and count % _STEPS_PER_REPORT == 0:
                self.monitor.report("Forecasting", step / self.steps)
            yield step


def draws(means: Floats, covariances: Floats, copies: int, random: np.random.Generator) -> Floats:
    """That many normal draws for each of `means`, together. They come in antithetic pairs."""
    variances, axes = np.linalg.eigh(covariances)
    scores = random.standard_normal((len(means), (copies + 1) // 2, means.shape[1]))
    scores = np.concatenate([scores, -scores], axis=1)[:, :copies] * np.sqrt(variances.clip(0))[:, None]
    return np.asarray(means[:, None] + scores @ axes.swapaxes(1, 2)).reshape(-1, means.shape[1])
