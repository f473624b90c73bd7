"""A driven machine's free runs, and their derivatives with respect to its weights."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from mklgui.core.arrays import Floats, StoredFloats
from mklgui.core.spec import Spec
from mklgui.forecasting.methods.driven.features import Features
from mklgui.forecasting.methods.driven.lags import Lags
from mklgui.forecasting.start import Start


class Course(NamedTuple):
    paths: Floats
    regressors: Floats
    """Shaped (paths, steps, regressors). Sampled paths keep none."""


class Recursion(Spec):
    """Each row is the last, plus a weighted sum of the features, held between the limits."""

    lags: Lags
    features: Features
    limits: StoredFloats
    """Shaped (2, channels)."""

    def run(
        self, start: Start, weights: Floats, shocks: Callable[[int, Floats], Floats] | None = None
    ) -> Course:
        """`weights` are shaped (groups, features, channels), for that many equal groups of paths.

        Where the history is shorter than the window, its first row stands for those before it.
        """
        lags, span, (low, high) = self.lags, self.lags.span, self.limits
        missing = ((0, 0), (max(lags.window - start.histories.shape[1], 0), 0), (0, 0))
        given = lags.of_inputs(np.pad(start.inputs, missing, "edge"), start.steps)
        paths = np.empty((len(given) * start.copies, span + start.steps, lags.channels))
        paths[:, :span] = start.copied(np.pad(start.histories, missing, "edge")[:, -span:])
        seen = np.empty((len(paths), 1 if start.samples else start.steps, len(self.features.metric)))
        for step in start.each_step():
            regressors = seen[:, 0 if start.samples else step]
            regressors[:, : lags.fed_back] = lags.of_values(paths[:, step : step + span])
            regressors[:, lags.fed_back :] = start.copied(given[:, step])
            features = self.features.of(regressors).reshape(len(weights), -1, weights.shape[1])
            value = paths[:, span + step - 1] + (features @ weights).reshape(len(paths), -1)
            if shocks is not None:
                value += shocks(step, value)
            paths[:, span + step] = np.minimum(np.maximum(value, low), high)
        return Course(paths[:, span:], seen)

    def jacobian(self, course: Course, weights: Floats) -> Floats:
        """Of each value of the runs with respect to each weight, both flattened.

        A value depends on the weights directly and through the rows before it, which is a banded triangular
        system.
        """
        from scipy.linalg.lapack import dtbtrs

        (runs, steps, channels), lags = course.paths.shape, self.lags
        regressors = course.regressors.reshape(runs * steps, -1)
        free = ((self.limits[0] < course.paths) & (course.paths < self.limits[1])).reshape(-1, channels, 1)
        direct = self.features.of(regressors)[:, None, :, None] * (np.eye(channels) * free)[:, :, None]
        direct = direct.reshape(course.paths.size, -1)
        if steps == 1:
            return np.asarray(direct)
        slopes = self.features.slopes(regressors, weights, lags.fed_back)
        by_lag = (slopes.reshape(runs * steps, channels, channels, -1) @ lags.averager.T).swapaxes(2, 3)
        by_lag[:, :, -1] += np.eye(channels)
        by_lag *= (np.tile(np.arange(steps), runs)[:, None] >= np.arange(lags.span, 0, -1))[:, None, :, None]
        reach = lags.span * channels
        band = np.zeros((runs * steps, channels, reach + channels))
        for channel in range(channels):
            first = channels - 1 - channel
            band[:, channel, first : first + reach] = (
                -by_lag[:, channel].reshape(-1, reach) * free[:, channel]
            )
        return np.asarray(dtbtrs(band.reshape(len(direct), -1).T, direct, trans="T", diag="U")[0])
