"""Auto as a contender: it searches once, and then only updates."""

import numpy as np

from benchmarks.measured.protocol import DECILES, Task


def deciles_of(forecast) -> np.ndarray:
    return np.stack([forecast.quantile(level) for level in DECILES], axis=-1)


class Auto:
    def __init__(self, task: Task, monitor=None) -> None:
        # The peers run in an environment that has no mklgui.
        from mklgui import Forecaster

        self.forecaster = Forecaster().fit(task.training, monitor)
        self.horizon, self.seen = task.horizon, len(task.training)

    def learn(self, rows):
        self.forecaster.update(rows[self.seen :])
        self.seen = len(rows)

    def deciles(self, histories):
        return np.array([deciles_of(self.forecaster.forecast(self.horizon, history=h)) for h in histories])
