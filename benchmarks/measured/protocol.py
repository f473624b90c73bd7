"""Rolling forecasts of a series' deciles, scored by their pinball loss."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

import numpy as np

DECILES = np.arange(1, 10) / 10
MOST_TRAINING = MOST_TESTED = 4000
HISTORY = 2048
GROUPS, GROUP_SIZE = 5, 8


@dataclass(frozen=True)
class Task:
    """What a method is told before its first forecast."""

    training: np.ndarray
    horizon: int
    season: int = 1
    """The rows in a calendar or tidal period, for the peers that have such a setting."""


class Contender(Protocol):
    def learn(self, rows: np.ndarray) -> None:
        """Called before each group of origins but the first, with every row so far."""

    def deciles(self, histories: list[np.ndarray]) -> np.ndarray:
        """Shaped (histories, horizon, 9)."""


@dataclass(frozen=True)
class Series:
    values: np.ndarray
    cycle: int
    """The rows in a typical cycle."""
    season: int = 1

    @property
    def task(self) -> Task:
        training = min(7 * len(self.values) // 10, MOST_TRAINING)
        return Task(self.values[:training], int(np.clip(2 * self.cycle, 12, 60)), self.season)

    @property
    def origins(self) -> np.ndarray:
        """The first row of each forecast, shaped (groups, origins)."""
        first = len(self.task.training)
        last = min(len(self.values), first + MOST_TESTED) - self.task.horizon
        return np.linspace(first, last, GROUPS * GROUP_SIZE).astype(int).reshape(GROUPS, GROUP_SIZE)


def around(values: np.ndarray, origins: np.ndarray, first: int, last: int) -> np.ndarray:
    return values[origins[:, None] + np.arange(first, last)]


def crps(deciles: np.ndarray, actual: np.ndarray) -> float:
    """Twice the mean pinball loss of the deciles, which approximates the CRPS."""
    errors = actual[..., None] - deciles
    return float(2 * np.maximum(DECILES * errors, (DECILES - 1) * errors).mean())


def rolling_deciles(method: Callable[[Task], Contender], series: Series) -> np.ndarray:
    contender, deciles = method(series.task), []
    for number, group in enumerate(series.origins):
        if number:
            contender.learn(series.values[: group[0]])
        deciles.append(contender.deciles([series.values[:origin][-HISTORY:] for origin in group]))
    return np.concatenate(deciles)


def score(deciles: np.ndarray, series: Series) -> dict[str, float]:
    """The CRPS in standard deviations of the training rows, and the share of values in the 80% band."""
    actual = around(series.values, series.origins.ravel(), 0, series.task.horizon)
    inside = (deciles[..., 0] <= actual) & (actual <= deciles[..., -1])
    return {"crps": crps(deciles, actual) / float(series.task.training.std()), "held": float(inside.mean())}
