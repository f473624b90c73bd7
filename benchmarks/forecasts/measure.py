"""The valid time: how long a free run stays within 0.4 standard deviations of the truth."""

from collections.abc import Callable

import numpy as np

from benchmarks.forecasts.series import TRAINING
from benchmarks.measured.protocol import around

HISTORY = 100
THRESHOLD = 0.4
FIRST_RUN = 8
"""In Lyapunov times."""
ORIGINS = TRAINING + HISTORY + 200 * np.arange(24)

Run = Callable[[np.ndarray, int], np.ndarray]
"""Continues histories shaped (runs, HISTORY) by a number of steps."""


def free_runs(forecaster) -> Run:
    """The central forecasts, from all origins at once."""

    def run(histories, steps):
        paths = forecaster.model_.predictor.run(np.atleast_3d(histories), steps)
        return paths.reshape(len(histories), steps, *histories.shape[2:])

    return run


def steps_within(limit: float, errors: np.ndarray) -> np.ndarray:
    """How long each run lasts, from errors shaped (runs, steps) or (runs, steps, channels)."""
    return np.cumprod(np.linalg.norm(np.atleast_3d(errors), axis=2) <= limit, axis=1).sum(axis=1)


def valid_time(run: Run, observed: np.ndarray, truth: np.ndarray, exponent: float, limit=None) -> float:
    """The mean over `ORIGINS`, in Lyapunov times. Runs that last are repeated for longer, up to 60."""
    limit = limit or THRESHOLD * truth.std()
    lasted = np.zeros(len(ORIGINS))
    going = np.arange(len(ORIGINS))
    for times in (FIRST_RUN, 24, 60):
        steps = min(round(times / exponent), len(truth) - ORIGINS[-1])
        with np.errstate(all="ignore"):
            predicted = run(around(observed, ORIGINS[going], -HISTORY, 0), steps)
            lasted[going] = steps_within(limit, predicted - around(truth, ORIGINS[going], 0, steps))
        going = going[lasted[going] == steps]
        if not len(going):
            break
    return float(lasted.mean() * exponent)


def validation_errors(run: Run, training: np.ndarray, exponent: float) -> np.ndarray:
    """The running maximum error of runs in the last quarter, capped at the threshold."""
    steps = min(125, round(10 / exponent))
    origins = np.linspace(3 * len(training) // 4, len(training) - steps, 12).astype(int)
    with np.errstate(all="ignore"):
        predicted = run(around(training, origins, -HISTORY, 0), steps)
        errors = np.nan_to_num(np.abs(predicted - around(training, origins, 0, steps)), nan=np.inf)
    return np.clip(np.maximum.accumulate(errors, axis=1), 1e-17, THRESHOLD)
