"""Scores of a forecast's spread on the simulated series."""

import numpy as np
from scipy.stats import spearmanr

from benchmarks.forecasts.measure import HISTORY, THRESHOLD, steps_within
from benchmarks.forecasts.series import TRAINING
from benchmarks.measured.auto import deciles_of
from benchmarks.measured.protocol import DECILES, Task, around, crps

CLOUD_ORIGINS = TRAINING + HISTORY + 100 * np.arange(48)
ROUGH_HORIZON = 4
"""In Lyapunov times. In heavy noise, every method knows only the series' spread by then."""
ROUGH_HISTORY = 400
"""The longest window of any quick peer."""


def cloud_scores(forecasts: list, observed: np.ndarray, truth: np.ndarray) -> dict:
    """How well the spread of the forecasts from `CLOUD_ORIGINS` follows the state."""
    central = np.array([forecast.mean for forecast in forecasts])
    actual, clean = (around(values, CLOUD_ORIGINS, 0, central.shape[1]) for values in (observed, truth))
    # No offsets that ignore the state have a lower pinball loss than the errors' own quantiles.
    best_offsets = np.quantile(actual - central, DECILES, axis=0, method="inverted_cdf").T
    fixed = crps(central[..., None] + best_offsets, actual)

    stated = [forecast.reliable_steps for forecast in forecasts]
    realised = steps_within(THRESHOLD * truth.std(), central - clean)

    lower, upper = np.stack([(forecast.lower, forecast.upper) for forecast in forecasts], axis=1)
    inside = (lower <= actual) & (actual <= upper)
    calm, stormy = np.split(np.argsort((upper - lower).mean(axis=1)), 2)
    return {
        "over_fixed": crps(np.array([deciles_of(forecast) for forecast in forecasts]), actual) / fixed,
        "rank": float(spearmanr(stated, realised).statistic) if np.ptp(stated) and np.ptp(realised) else 0.0,
        "held": [
            float(part.mean()) for part in (*np.array_split(inside, 3, 1), inside[calm], inside[stormy])
        ],
    }


def rough_crps(method, observed: np.ndarray, exponent: float) -> float:
    """The CRPS of one fit of a contender, in standard deviations of the training values."""
    task = Task(observed[:TRAINING], round(ROUGH_HORIZON / exponent))
    deciles = method(task).deciles(list(around(observed, CLOUD_ORIGINS, -ROUGH_HISTORY, 0)))
    return crps(deciles, around(observed, CLOUD_ORIGINS, 0, task.horizon)) / float(task.training.std())
