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
    count, block = runs * start.copies, np.arange(ahead)[:, None]
    paths = np.empty((count, known + start.steps + ahead, channels))
    paths[:, :known] = start.copied(start.histories)
    shocks = residuals.sampler(count, start.random) if start.samples and residuals is not None else None
    has_inputs, last = len(input_lags) * start.inputs.shape[2] > 0, start.inputs.shape[1] - 1
    for step in start.each_step(ahead):
        row = known + step
        regressors = windows = paths[:, row + block - lags].reshape(count * ahead, -1)
        if has_inputs:
            given = start.copied(start.inputs[:, np.minimum(row + block - input_lags, last)])
            regressors = np.hstack([windows, given.reshape(count * ahead, -1)])
        predicted = predict(regressors)
        if shocks is not None:
            predicted = predicted + shocks(predicted, windows)
        paths[:, row : row + ahead] = predicted.reshape(count, ahead, channels)
    return paths[:, known : known + start.steps]
