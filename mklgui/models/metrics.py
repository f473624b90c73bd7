"""Scores of predictions. Places with a missing value are left out; with none left, a score is NaN."""

import math

import numpy as np
from numpy.typing import ArrayLike

from mklgui.core.arrays import Floats


def mse(actual: ArrayLike, predicted: ArrayLike) -> float:
    truth, guess = _present(actual, predicted)
    return float(np.mean((truth - guess) ** 2)) if truth.size else math.nan


def rmse(actual: ArrayLike, predicted: ArrayLike) -> float:
    return math.sqrt(mse(actual, predicted))


def nrmse(actual: ArrayLike, predicted: ArrayLike) -> float:
    """RMSE over the actual values' standard deviation. Several columns each count on their own scale."""
    truth, guess = np.asarray(actual, float), np.asarray(predicted, float)
    if truth.ndim == 2 and truth.shape == guess.shape:
        return math.sqrt(np.mean([nrmse(*columns) ** 2 for columns in zip(truth.T, guess.T, strict=True)]))
    truth, guess = _present(truth, guess)
    return rmse(truth, guess) / float(truth.std()) if _varies(truth) else math.nan


def scc(actual: ArrayLike, predicted: ArrayLike) -> float:
    """The squared correlation coefficient. A constant prediction scores 0."""
    truth, guess = _present(actual, predicted)
    if not _varies(truth):
        return math.nan
    return float(np.corrcoef(truth, guess)[0, 1] ** 2) if _varies(guess) else 0.0


def _varies(values: Floats) -> bool:
    return bool(values.size and values.max() > values.min())


def _present(actual: ArrayLike, predicted: ArrayLike) -> tuple[Floats, Floats]:
    truth, guess = np.asarray(actual, float), np.asarray(predicted, float)
    if truth.shape != guess.shape:
        raise ValueError(f"Actual values have shape {truth.shape}, but predictions have shape {guess.shape}.")
    present = ~(np.isnan(truth) | np.isnan(guess))
    return truth[present], guess[present]
