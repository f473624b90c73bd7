"""The free run of a rule that predicts a row from a delay vector."""

from collections.abc import Callable

import numpy as np

from mklgui.core.arrays import Floats, Integers
from mklgui.forecasting.residuals import Residuals
from mklgui.forecasting.start import Start


def iterate(
    start: Start,
    lags: Integers,
    input_lags: Integers,
    predict: Callable[[Floats], Floats],
    residuals: Residuals | None = None,
    ahead: int = 1,
) -> Floats:
    """Feed `predict`, which takes `Record.regressors`, on its own output, with shocks for sampled paths.

    A rule whose newest lag is `ahead` has the regressors for that many rows at once.
    """
    runs, known, channels = start.histories.shape
    count, reach = runs * start.copies, np.arange(ahead)[:, None] - lags
    # Time comes first, so that each lag of every path is one stretch of memory.
    paths = np.empty((known + start.steps + ahead, count, channels))
    paths[:known] = start.copied(start.histories).swapaxes(0, 1)
    shocks = residuals.sampler(count, start.random) if start.samples and residuals is not None else None
    has_inputs, last = len(input_lags) * start.inputs.shape[2] > 0, start.inputs.shape[1] - 1
    for step in start.each_step(ahead):
        row = known + step
        regressors = windows = paths.take(row + reach, 0).transpose(2, 0, 1, 3).reshape(count * ahead, -1)
        if has_inputs:
            given = start.inputs[:, np.minimum(row + np.arange(ahead)[:, None] - input_lags, last)]
            regressors = np.hstack([windows, start.copied(given).reshape(count * ahead, -1)])
        predicted = predict(regressors)
        if shocks is not None:
            predicted = predicted + shocks(predicted, windows)
        paths[row : row + ahead] = predicted.reshape(count, ahead, channels).swapaxes(0, 1)
    return np.ascontiguousarray(paths[known : known + start.steps].swapaxes(0, 1))
