"""The valid time: how long a free run stays within 0.4 standard deviations of the truth."""

from collections.abc import Callable

import numpy as np

from benchmarks.forecasts.series import TRAINING

HISTORY = 100
THRESHOLD = 0.4
ORIGINS = TRAINING + HISTORY + 200 * np.arange(24)

Run = Callable[[np.ndarray, int], np.ndarray]
"""Continues histories shaped (runs, HISTORY) by a number of steps."""


def around(values: np.ndarray, origins: np.ndarray, first: int, last: int) -> np.ndarray:
    return values[origins[:, None] + np.arange(first, last)]


def valid_time(run: Run, observed: np.ndarray, truth: np.ndarray, exponent: float, limit=None) -> float:
    """The mean over `ORIGINS`, in Lyapunov times. Runs that last are repeated for longer, up to 60."""
    limit = limit or THRESHOLD * truth.std()
    lasted = np.zeros(len(ORIGINS))
    going = np.arange(len(ORIGINS))
    for times in (5, 16, 60):
        steps = min(round(times / exponent), len(truth) - ORIGINS[-1])
        with np.errstate(all="ignore"):
            predicted = run(around(observed, ORIGINS[going], -HISTORY, 0), steps)
            errors = (predicted - around(truth, ORIGINS[going], 0, steps)).reshape(len(going), steps, -1)
            lasted[going] = np.cumprod(np.linalg.norm(errors, axis=2) <= limit, axis=1).sum(axis=1)
        going = going[lasted[going] == steps]
        if not len(going):
            break
    return float(lasted.mean() * exponent)


def validation_loss(run: Run, training: np.ndarray, exponent: float) -> float:
    """The mean log of the running maximum error, capped at the threshold, on the last quarter.

    The quarter is too short for the valid time itself to tell good settings apart.
    """
    steps = min(125, round(10 / exponent))
    origins = np.linspace(3 * len(training) // 4, len(training) - steps, 12).astype(int)
    with np.errstate(all="ignore"):
        predicted = run(around(training, origins, -HISTORY, 0), steps)
        errors = np.nan_to_num(np.abs(predicted - around(training, origins, 0, steps)), nan=np.inf)
    return float(np.log(np.clip(np.maximum.accumulate(errors, axis=1), 1e-17, THRESHOLD)).mean())
