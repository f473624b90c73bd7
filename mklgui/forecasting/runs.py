"""Free runs from many origins, and the score that ranks them."""

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.core.errors import Refusal
from mklgui.core.monitor import Monitor
from mklgui.forecasting.predictor import Predictor
from mklgui.forecasting.series import complete, complete_lengths
from mklgui.kernels.inspection import spread_rows

FEWEST_RUNS = 5


def choose_origins(values: Floats, window: int, start: int, steps: int, most: int = 60) -> Integers:
    """Evenly spread rows of `values[start:]` that follow `window` complete rows.

    Runs of `steps` are preferred to end within it, but the first half of the stretch is always used.
    """
    ready = 1 + np.flatnonzero(complete_lengths(complete(values[:-1])) >= window)
    ready = ready[ready >= start]
    ready = ready[
        : max((len(ready) + 1) // 2, int(np.searchsorted(ready, len(values) - steps, side="right")))
    ]
    return spread_rows(ready, most)


def stretches(values: Floats, origins: Integers, first: int, last: int) -> Floats:
    """Rows from `origin + first` to before `origin + last` for each origin, with NaN past either end."""
    rows = origins[:, None] + np.arange(first, last)
    inside = (rows >= 0) & (rows < len(values))
    return np.where(inside[..., None], values[np.clip(rows, 0, len(values) - 1)], np.nan)


def held_out_runs(
    predictor: Predictor, values: Floats, start: int, steps: int, monitor: Monitor | None = None
) -> tuple[Integers, Floats]:
    """Many origins from row `start` on, and the free run from each."""
    window = predictor.window
    origins = choose_origins(values, window, start, steps)
    if len(origins) < FEWEST_RUNS:
        window = predictor.shortest_window
        origins = choose_origins(values, window, start, steps)
    if not len(origins):
        raise Refusal(
            f"No held-out value follows {window} values in a row, so the errors cannot be measured."
        )
    return origins, predictor.run(stretches(values, origins, -window, 0), steps, monitor)


def run_losses(predicted: Floats, actual: Floats, floor: float = 1e-15) -> Floats:
    """Each run's mean log of its running error, for values in standard deviations.

    The log counts digits, and in chaos each digit buys the same extra time. Unlike the time to a threshold,
    it also ranks forecasts that never fail, and those of series too noisy ever to pass.
    Errors under `floor` earn nothing more.
    """
    squared = np.mean((predicted - actual) ** 2, axis=2)
    seen = np.isfinite(actual).all(axis=2)
    running = np.cumsum(np.where(seen, squared, 0.0), axis=1) / np.maximum(np.cumsum(seen, axis=1), 1)
    logs = np.where(seen, 0.5 * np.log(running + floor**2), 0.0)
    return np.asarray(logs.sum(axis=1) / np.maximum(seen.sum(axis=1), 1))
